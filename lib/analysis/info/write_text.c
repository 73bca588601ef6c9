/* The info as text. */
#include <time.h>

#include "analysis/info/info.h"
#include "base/printable.h"
#include "base/utf8.h"
#include "formats/table.h"
#include "report/figures.h"
#include "report/omissions.h"
#include "report/table.h"

/* The largest top-level members are named, and the others counted. */
enum {
    LISTED_MEMBERS = 4
};

static void add_format(tk_buffer *words, const tk_info *info)
{
    tk_buffer_printf(words, "%s, ", tk_format_row(info->format)->title);
    tk_add_size(words, info->size);
    if (tk_info_compression_name(info)) {
        tk_buffer_add_text(words, " (");
        tk_add_size(words, info->stored_size);
        tk_buffer_printf(words, " as stored, with %s)", tk_info_compression_name(info));
    }
    tk_buffer_printf(words, "%s%s", info->cut ? ", cut short" : "",
                     info->damaged ? ", damaged" : "");
}

static void add_events(tk_buffer *words, const tk_summary *summary)
{
    tk_add_count(words, summary->all.events);
    const char *separator = ": ";
    for (tk_event_kind kind = 0; kind < TK_KIND_COUNT; kind++) {
        if (summary->kinds[kind].events) {
            tk_buffer_add_text(words, separator);
            tk_add_count(words, summary->kinds[kind].events);
            tk_buffer_printf(words, " %s", tk_event_kind_name(kind));
            separator = ", ";
        }
    }
}

static void add_time_range(tk_buffer *words, const tk_summary *summary)
{
    tk_add_time(words, summary->start);
    tk_buffer_add_text(words, " to ");
    tk_add_time(words, summary->end);
    tk_buffer_add_text(words, ", lasting ");
    tk_add_length(words, tk_subtract_clamped(summary->end, summary->start));
    if (summary->out_of_order)
        tk_buffer_add_text(words, "; not in time order");
}

static void add_date(tk_buffer *words, const tk_info *info)
{
    const tk_summary *summary = &info->summary;
    int64_t start = info->strays.count ? info->strays.first : summary->start;
    int64_t end = info->strays.count ? info->strays.last : summary->end;
    int64_t base;
    if (!tk_wall_clock_base(&summary->clock, start, end, &base))
        return;
    time_t seconds = (time_t)(tk_add_clamped(base, start) / 1000000000);
    struct tm date;
    if (gmtime_r(&seconds, &date))
        tk_buffer_printf(words, "%04d-%02d-%02d %02d:%02d:%02d UTC", date.tm_year + 1900,
                         date.tm_mon + 1, date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec);
}

static void add_members(tk_buffer *words, const tk_share_list *list)
{
    for (size_t at = 0; at < list->shares.count && at < LISTED_MEMBERS; at++) {
        tk_buffer_add_text(words, at ? ", " : "");
        tk_add_name(words, tk_utf8_prefix(list->shares.items[at].name, 40));
        tk_buffer_add_text(words, " (");
        tk_add_size(words, list->shares.items[at].tally.bytes);
        tk_buffer_add_byte(words, ')');
    }
    if (list->shares.count > LISTED_MEMBERS) {
        tk_buffer_add_text(words, " and ");
        tk_add_count(words, list->shares.count - LISTED_MEMBERS);
        tk_buffer_add_text(words, " more");
    }
}

static void write_file(const tk_info *info, tk_page *page)
{
    tk_add_printable(&page->words, info->file);
    tk_page_paragraph(page, TK_STYLE_HEADING, "file      ");
    add_format(&page->words, info);
    tk_page_paragraph(page, TK_STYLE_PLAIN, "format    ");
}

static void write_brief_summary(const tk_info *info, tk_page *page)
{
    write_file(info, page);
    tk_add_count(&page->words, info->summary.all.events);
    tk_page_paragraph(page, TK_STYLE_PLAIN, "events    ");
    if (tracekit_info_time_range(info, NULL, NULL))
        add_time_range(&page->words, &info->summary);
    tk_page_paragraph(page, TK_STYLE_PLAIN, "time      ");
}

static void write_summary(const tk_info *info, tk_page *page)
{
    const tk_summary *summary = &info->summary;
    tk_buffer *words = &page->words;
    write_file(info, page);
    tk_buffer_add_text(words, summary->producer.name ? summary->producer.name : "");
    tk_page_paragraph(page, TK_STYLE_PLAIN, "producer  ");
    add_events(words, summary);
    tk_page_paragraph(page, TK_STYLE_PLAIN, "events    ");
    tk_describe_omissions(words, &summary->omissions);
    tk_page_paragraph(page, TK_STYLE_PLAIN, "left out  ");
    if (tracekit_info_time_range(info, NULL, NULL)) {
        add_time_range(words, summary);
        if (info->strays.count) {
            tk_buffer_add_text(words, "; ");
            tk_add_counted(words, info->strays.count, "event has a stray time",
                           "events have stray times");
        }
        tk_page_paragraph(page, TK_STYLE_PLAIN, "time      ");
        add_date(words, info);
        tk_page_paragraph(page, TK_STYLE_PLAIN, "started   ");
    }
    if (summary->samples.count) {
        tk_add_count(words, summary->samples.count);
        tk_buffer_add_text(words, "; 'tracekit stats --samples' shows their stacks");
        tk_page_paragraph(page, TK_STYLE_PLAIN, "samples   ");
    }
    add_members(words, &info->lists[TK_LIST_MEMBERS]);
    tk_page_paragraph(page, TK_STYLE_PLAIN, "members   ");
}

enum {
    EVENTS,
    EVENT_SHARE,
    BYTES,
    BYTE_SHARE,
    BAR,
    PLACE, /* the id of a thread or process, or the start of a period */
    NAME
};

/* The rows of one table: shares, or else periods. */
typedef struct tally_rows {
    const tk_info *info;
    const tk_share *shares;
    uint64_t most_bytes;
} tally_rows;

static void fill_tally(const tally_rows *rows, tk_tally tally, int id, tk_cell *cell)
{
    if (id == EVENTS)
        tk_add_count(&cell->text, tally.events);
    else if (id == EVENT_SHARE)
        tk_add_percent(&cell->text, tk_fraction(tally.events, rows->info->summary.all.events));
    else if (id == BYTES)
        tk_add_size(&cell->text, tally.bytes);
    else if (id == BYTE_SHARE)
        tk_add_percent(&cell->text, tk_fraction(tally.bytes, rows->info->size));
    else if (id == BAR)
        cell->share = tk_fraction(tally.bytes, rows->most_bytes);
}

static void fill_share(const void *context, size_t row, int id, tk_cell *cell)
{
    const tally_rows *rows = context;
    const tk_share *share = &rows->shares[row];
    if (id == PLACE && share->label)
        tk_add_printable_label(&cell->text, share->label, tk_add_label_id);
    else if (id == NAME && (share->name.size || !share->label))
        tk_add_name(&cell->text, share->name);
    else
        fill_tally(rows, share->tally, id, cell);
}

static void fill_period(const void *context, size_t row, int id, tk_cell *cell)
{
    const tally_rows *rows = context;
    const tk_period *period = &rows->info->periods.items[row];
    if (id == PLACE)
        tk_add_time(&cell->text, period->start);
    else if (period->tally.events || id == EVENTS)
        fill_tally(rows, period->tally, id, cell);
    if (period->tally.events == 0)
        cell->style = TK_STYLE_FAINT;
}

static void write_heading(tk_page *page)
{
    tk_page_end_line(page);
    tk_page_paragraph(page, TK_STYLE_HEADING, "");
}

static void write_list(const tk_info *info, tk_page *page, tk_list_kind kind)
{
    static const struct {
        const char *one;
        const char *several;
        const char *id;
    } titles[] = {[TK_LIST_PROCESSES] = {"process", "processes", "pid"},
                  [TK_LIST_THREADS] = {"thread", "threads", "pid:tid"},
                  [TK_LIST_CATEGORIES] = {"category", "categories", ""},
                  [TK_LIST_NAMES] = {"name", "names", ""}};
    const tk_share_list *list = &info->lists[kind];
    const tk_share *shares = list->shares.items;
    size_t count = list->shares.count;
    if (count == 0 || (count == 1 && !shares[0].label && shares[0].name.size == 0))
        return;

    tk_buffer *words = &page->words;
    tk_buffer_add_text(words, list->unlisted.events ? "The first " : "");
    tk_add_counted(words, count, titles[kind].one, titles[kind].several);
    if (list->unlisted.events) {
        tk_buffer_add_text(words, "; later ones take ");
        tk_add_size(words, list->unlisted.bytes);
    }
    write_heading(page);

    tally_rows rows = {info, shares, shares[0].tally.bytes};
    tk_table table = {.columns = {{"events", TK_COLUMN_FIGURE, EVENTS, 1},
                                  {"%", TK_COLUMN_FIGURE, EVENT_SHARE, 2},
                                  {"bytes", TK_COLUMN_FIGURE, BYTES, 0},
                                  {"%", TK_COLUMN_FIGURE, BYTE_SHARE, 0},
                                  {titles[kind].id, TK_COLUMN_NAME, PLACE, 0},
                                  {titles[kind].one, TK_COLUMN_NAME, NAME, 0}},
                      .column_count = 6,
                      .row_count = tk_rows_shown(&page->layout, count),
                      .fill = fill_share,
                      .context = &rows};
    tk_table_write(&table, page);
    tk_write_rows_left(page, table.row_count, count);
}

static void write_periods(const tk_info *info, tk_page *page)
{
    const tk_period_list *periods = &info->periods;
    if (periods->count < 2)
        return;
    tk_buffer *words = &page->words;
    tk_buffer_add_text(words, "Over time, in steps of ");
    tk_add_time(words, periods->step);
    write_heading(page);

    tally_rows rows = {.info = info};
    for (size_t at = 0; at < periods->count; at++)
        rows.most_bytes = TK_MAX(rows.most_bytes, periods->items[at].tally.bytes);
    tk_table table = {.columns = {{"from", TK_COLUMN_FIGURE, PLACE, 0},
                                  {"events", TK_COLUMN_FIGURE, EVENTS, 1},
                                  {"bytes", TK_COLUMN_FIGURE, BYTES, 0},
                                  {"", TK_COLUMN_BAR, BAR, 0}},
                      .column_count = 4,
                      .row_count = periods->count,
                      .fill = fill_period,
                      .context = &rows};
    tk_table_write(&table, page);
}

void tk_info_write_text(const tk_info *info, tk_page *page)
{
    page->layout.bars = true; /* they are what shows the density */
    if (info->is_brief) {
        write_brief_summary(info, page);
        write_periods(info, page);
        return;
    }
    write_summary(info, page);
    for (tk_list_kind kind = 0; kind < TK_LIST_MEMBERS; kind++)
        write_list(info, page, kind);
    write_periods(info, page);
    tk_info_write_advice(info, page);
}
