/* The stats for people: text and Markdown. */
#include <stdlib.h>

#include "analysis/stats/stats.h"
#include "base/utf8.h"
#include "report/figures.h"
#include "report/omissions.h"
#include "report/table.h"

/* A metric's column has the metric as its id. */
enum {
    BAR = TK_METRIC_COUNT,
    UNFINISHED,
    LONGEST_START,
    LONGEST_THREAD,
    LONGEST_FILE,
    FIRST_KEY
};

/* Where the main table has no room to say where its longest spans are, a short one does. */
enum {
    LONGEST_ROWS = 5
};

static void fill_group(const void *context, size_t row, int id, tk_cell *cell)
{
    const tk_ranked_group *ranked = context;
    const tk_group *group = ranked[row].group;
    if (id < BAR)
        tk_add_metric(&cell->text, (tracekit_metric)id,
                      tracekit_group_metric(group, (tracekit_metric)id));
    else if (id == BAR)
        cell->share = tk_fraction((uint64_t)ranked[row].value, (uint64_t)ranked[0].value);
    else if (id == UNFINISHED && group->unfinished)
        tk_add_count(&cell->text, group->unfinished);
    else if (id == LONGEST_START)
        tk_add_time(&cell->text, group->max_start);
    else if (id == LONGEST_THREAD)
        tk_add_printable_label(&cell->text, group->max_thread, tk_add_label);
    else if (id == LONGEST_FILE)
        tk_add_name(&cell->text, tk_str_from(group->max_thread->file));
    else if (id >= FIRST_KEY)
        tk_add_name(&cell->text, tk_group_value(group, (size_t)(id - FIRST_KEY)));
}

/* `spare` is for all that says where the longest span is. */
static void add_last_columns(tk_table *table, const tk_stats *stats, unsigned spare)
{
    tk_table_add(table, "max at", TK_COLUMN_FIGURE, LONGEST_START, spare);
    if (!tk_keys_have(&stats->keys, TK_KEY_THREAD))
        tk_table_add(table, "on thread", TK_COLUMN_NAME, LONGEST_THREAD, spare);
    if (stats->inputs.count > 1)
        tk_table_add(table, "in file", TK_COLUMN_NAME, LONGEST_FILE, spare);
    for (size_t at = 0; at < stats->keys.count; at++)
        tk_table_add(table, stats->keys.items[at].title, TK_COLUMN_NAME, FIRST_KEY + (int)at, 0);
}

/* Returns whether all columns had room. */
static bool write_groups(const tk_stats *stats, tk_page *page, const tk_ranked_group *groups,
                         size_t rows)
{
    static const unsigned spare[TK_METRIC_COUNT] = {
        [TRACEKIT_METRIC_TOTAL] = 1, [TRACEKIT_METRIC_SELF] = 2, [TRACEKIT_METRIC_COUNT] = 3,
        [TRACEKIT_METRIC_MAX] = 4,   [TRACEKIT_METRIC_P99] = 6,  [TRACEKIT_METRIC_P50] = 7,
        [TRACEKIT_METRIC_MEAN] = 8};
    tk_table table = {.row_count = rows, .fill = fill_group, .context = groups};
    for (tracekit_metric metric = 0; tracekit_metric_name(metric); metric++) {
        bool orders = metric == stats->order;
        if (orders || spare[metric])
            tk_table_add(&table, tracekit_metric_name(metric), TK_COLUMN_FIGURE, (int)metric,
                         orders ? 0 : spare[metric]);
        if (orders)
            tk_table_add(&table, "", TK_COLUMN_BAR, BAR, 5);
        if (metric == TRACEKIT_METRIC_COUNT)
            tk_table_add(&table, "unfinished", TK_COLUMN_FIGURE, UNFINISHED, 9);
    }
    add_last_columns(&table, stats, 10);
    return tk_table_write(&table, page);
}

static void write_longest(const tk_stats *stats, tk_page *page, const tk_ranked_group *groups,
                          size_t rows)
{
    tk_ranked_group longest[LONGEST_ROWS + 1];
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        const tk_group *group = groups[row].group;
        size_t at = count;
        for (; at > 0 && longest[at - 1].value < group->max; at--)
            longest[at] = longest[at - 1];
        longest[at] = (tk_ranked_group){group->max, group};
        count += count < LONGEST_ROWS;
    }
    tk_table table = {.row_count = count, .fill = fill_group, .context = longest};
    tk_table_add(&table, "max", TK_COLUMN_FIGURE, TRACEKIT_METRIC_MAX, 0);
    add_last_columns(&table, stats, 0);
    tk_page_end_line(page);
    tk_table_write(&table, page);
}

enum {
    SAMPLES,
    MIN,
    MEAN,
    MAX,
    LAST,
    MAX_TIME,
    LABEL
};

static void fill_series(const void *context, size_t row, int id, tk_cell *cell)
{
    const tk_series *series = ((const tk_series *const *)context)[row];
    const double values[] = {[SAMPLES] = (double)series->samples,
                             [MIN] = series->min,
                             [MEAN] = series->sum / (double)series->samples,
                             [MAX] = series->max,
                             [LAST] = series->last};
    if (id == LABEL)
        tk_add_series_label(&cell->text, series);
    else if (id == MAX_TIME)
        tk_add_time(&cell->text, series->max_time);
    else
        tk_add_short_real(&cell->text, values[id]);
}

static void write_counters(const tk_stats *stats, tk_page *page)
{
    size_t count = stats->counters.series.entries.count;
    const tk_series **series = tk_counters_sorted(&stats->counters);
    page->text.failed |= !series;
    if (series && count) {
        tk_table table = {.columns = {{"samples", TK_COLUMN_FIGURE, SAMPLES, 1},
                                      {"min", TK_COLUMN_FIGURE, MIN, 0},
                                      {"mean", TK_COLUMN_FIGURE, MEAN, 2},
                                      {"max", TK_COLUMN_FIGURE, MAX, 0},
                                      {"max at", TK_COLUMN_FIGURE, MAX_TIME, 4},
                                      {"last", TK_COLUMN_FIGURE, LAST, 3},
                                      {"counter", TK_COLUMN_NAME, LABEL, 0}},
                          .column_count = 7,
                          .row_count = tk_rows_shown(&page->layout, count),
                          .fill = fill_series,
                          .context = series};
        tk_page_end_line(page);
        tk_table_write(&table, page);
        tk_write_rows_left(page, table.row_count, count);
    }
    free(series);
}

void tk_add_stats_inputs(tk_buffer *text, const tk_stats *stats, const tk_page *page)
{
    if (stats->inputs.count != 1) {
        tk_add_counted(text, stats->inputs.count, "trace", "traces");
        return;
    }
    tk_buffer name = {0};
    tk_add_name(&name, tk_str_from(stats->inputs.items[0].file));
    if (page->layout.format == TRACEKIT_LAYOUT_MARKDOWN)
        tk_add_markdown_code(text, tk_buffer_str(&name));
    else
        tk_buffer_add_str(text, tk_buffer_str(&name));
    text->failed |= name.failed;
    tk_buffer_free(&name);
}

void tk_add_stats_omissions(tk_buffer *text, const tk_stats *stats, const char *opening)
{
    bool omits = tk_omits_spans(&stats->omissions) || tk_tells_of_loss(&stats->omissions);
    if (!omits && !stats->stray_ends)
        return;
    tk_buffer_printf(text, " %s: ", opening);
    tk_describe_omissions(text, &stats->omissions);
    if (stats->stray_ends) {
        tk_buffer_add_text(text, omits ? "; " : "");
        tk_add_counted(text, stats->stray_ends, "end without a begin", "ends without a begin");
    }
    tk_buffer_add_byte(text, '.');
}

static void add_summary(tk_buffer *words, const tk_stats *stats, const tk_page *page, size_t rows)
{
    tk_add_counted(words, stats->spans, "span", "spans");
    tk_buffer_add_text(words, " in ");
    tk_add_counted(words, stats->ranking.count, "group", "groups");
    tk_buffer_add_text(words, ", from ");
    tk_add_stats_inputs(words, stats, page);
    tk_buffer_add_byte(words, '.');
    if (stats->unfinished) {
        tk_buffer_add_byte(words, ' ');
        tk_add_counted(words, stats->unfinished, "span is unfinished, and counts",
                       "spans are unfinished, and count");
        tk_buffer_add_text(words, " up to the end of the trace, or of a span around it.");
    }
    if (stats->async_left_out) {
        tk_buffer_add_byte(words, ' ');
        tk_add_counted(words, stats->async_left_out, "async span is", "async spans are");
        tk_buffer_add_text(words,
                           " left out, since they keep no thread busy; --phase b selects them.");
    }
    tk_add_stats_omissions(words, stats, "Left out");
    bool approximate = false;
    for (size_t row = 0; row < rows; row++)
        approximate |= stats->ranking.items[row].group->lengths.count > TK_EXACT_VALUES;
    if (approximate) {
        tk_buffer_add_text(words, " Percentiles are within ");
        tk_add_percent(words, TK_PERCENTILE_ERROR);
        tk_buffer_add_byte(words, '.');
    } else if (rows) {
        tk_buffer_add_text(words, " Percentiles are exact.");
    }
}

/* Async spans overlap freely, so their times would dwarf those of the threads. */
static void write_kind(const tk_stats *stats, tk_page *page, bool is_async)
{
    tk_ranked_group *groups = malloc((stats->ranking.count + 1) * sizeof *groups);
    page->text.failed |= !groups;
    size_t count = 0;
    for (size_t at = 0; groups && at < stats->groups.entries.count; at++) {
        const tk_group *group = stats->groups.entries.items[at].value;
        group = is_async ? group->async : group;
        if (group && group->lengths.count)
            groups[count++] = (tk_ranked_group){tracekit_group_metric(group, stats->order), group};
    }
    if (groups)
        qsort(groups, count, sizeof *groups, tk_compare_ranked);
    size_t shown = tk_rows_shown(&page->layout, count);
    if (shown && is_async) {
        tk_page_end_line(page);
        tk_buffer_add_text(&page->text, "Async spans:");
        tk_page_end_line(page);
    }
    if (shown) {
        tk_page_end_line(page);
        bool whole = write_groups(stats, page, groups, shown);
        tk_write_rows_left(page, shown, count);
        if (!whole)
            write_longest(stats, page, groups, shown);
    }
    free(groups);
}

void tk_stats_write_table(const tk_stats *stats, tk_page *page)
{
    size_t rows = tk_rows_shown(&page->layout, stats->ranking.count);
    tk_buffer *words = &page->words;
    add_summary(words, stats, page, rows);
    tk_page_paragraph(page, TK_STYLE_PLAIN, "");
    write_kind(stats, page, false);
    write_kind(stats, page, true);
    write_counters(stats, page);
}
