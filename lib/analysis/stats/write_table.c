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
    CONCURRENCY,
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
    if (id < BAR && tk_group_has_metric(group, (tracekit_metric)id))
        tk_add_metric(&cell->text, (tracekit_metric)id,
                      tracekit_group_metric(group, (tracekit_metric)id));
    else if (id == BAR)
        cell->share = tk_fraction((uint64_t)ranked[row].value, (uint64_t)ranked[0].value);
    else if (id == UNFINISHED && group->unfinished)
        tk_add_count(&cell->text, group->unfinished);
    else if (id == CONCURRENCY)
        tk_add_factor(&cell->text, tk_mean_concurrency(group));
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
    if (stats->inputs.count > 1 && !tk_keys_have(&stats->keys, TK_KEY_FILE))
        tk_table_add(table, "in file", TK_COLUMN_NAME, LONGEST_FILE, spare);
    for (size_t at = 0; at < stats->keys.count; at++)
        tk_table_add(table, stats->keys.items[at].title, TK_COLUMN_NAME, FIRST_KEY + (int)at, 0);
}

/* Returns whether all columns had room. */
static bool write_groups(const tk_stats *stats, tk_page *page, const tk_ranked_group *groups,
                         size_t rows)
{
    static const struct {
        tracekit_metric metric;
        unsigned spare; /* 0 for one that is shown only where it orders the rows */
    } columns[TK_METRIC_COUNT] = {
        {TRACEKIT_METRIC_TOTAL, 1}, {TRACEKIT_METRIC_SELF, 2}, {TRACEKIT_METRIC_CPU, 6},
        {TRACEKIT_METRIC_WALL, 8},  {TRACEKIT_METRIC_PEAK, 8}, {TRACEKIT_METRIC_COUNT, 3},
        {TRACEKIT_METRIC_MEAN, 10}, {TRACEKIT_METRIC_P50, 9},  {TRACEKIT_METRIC_P99, 7},
        {TRACEKIT_METRIC_MAX, 4},   {TRACEKIT_METRIC_MIN, 0}};
    /* Where no spans run at once, the wall time is the total. */
    bool overlap = false;
    for (size_t row = 0; row < rows; row++)
        overlap |= tracekit_group_metric(groups[row].group, TRACEKIT_METRIC_PEAK) > 1;
    tk_table table = {.row_count = rows, .fill = fill_group, .context = groups};
    for (size_t at = 0; at < TK_COUNT(columns); at++) {
        tracekit_metric metric = columns[at].metric;
        bool orders = metric == stats->order;
        bool is_plain =
            !overlap && (metric == TRACEKIT_METRIC_WALL || metric == TRACEKIT_METRIC_PEAK);
        if (orders || (columns[at].spare && !is_plain))
            tk_table_add(&table, tracekit_metric_name(metric), TK_COLUMN_FIGURE, (int)metric,
                         orders ? 0 : columns[at].spare);
        if (orders)
            tk_table_add(&table, "", TK_COLUMN_BAR, BAR, 5);
        if (metric == TRACEKIT_METRIC_WALL && overlap)
            tk_table_add(&table, "parallel", TK_COLUMN_FIGURE, CONCURRENCY, orders ? 0 : 8);
        if (metric == TRACEKIT_METRIC_COUNT)
            tk_table_add(&table, "unfinished", TK_COLUMN_FIGURE, UNFINISHED, 11);
    }
    add_last_columns(&table, stats, 12);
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

/* A figure's column has the figure as its id. */
enum {
    MAX_TIME = TRACEKIT_COUNTER_LAST + 1,
    LABEL
};

static void fill_series(const void *context, size_t row, int id, tk_cell *cell)
{
    const tk_series *series = ((const tk_series *const *)context)[row];
    if (id == LABEL)
        tk_add_series_label(&cell->text, series);
    else if (id == MAX_TIME)
        tk_add_time(&cell->text, series->max_time);
    else
        tk_add_short_real(&cell->text, tracekit_counter_value(series, (tracekit_counter_figure)id));
}

static void write_counters(const tk_stats *stats, tk_page *page)
{
    size_t count = stats->counters.series.entries.count;
    const tk_series **series = tk_counters_sorted(&stats->counters);
    page->text.failed |= !series;
    if (series && count) {
        tk_table table = {
            .columns = {{"samples", TK_COLUMN_FIGURE, TRACEKIT_COUNTER_SAMPLES, 1},
                        {"min", TK_COLUMN_FIGURE, TRACEKIT_COUNTER_MIN, 0},
                        {"mean", TK_COLUMN_FIGURE, TRACEKIT_COUNTER_MEAN, 3},
                        {"over time", TK_COLUMN_FIGURE, TRACEKIT_COUNTER_TIME_MEAN, 2},
                        {"max", TK_COLUMN_FIGURE, TRACEKIT_COUNTER_MAX, 0},
                        {"max at", TK_COLUMN_FIGURE, MAX_TIME, 5},
                        {"last", TK_COLUMN_FIGURE, TRACEKIT_COUNTER_LAST, 4},
                        {"counter", TK_COLUMN_NAME, LABEL, 0}},
            .column_count = 8,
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
    uint64_t timed = 0;
    for (size_t row = 0; row < stats->ranking.count; row++)
        timed += stats->ranking.items[row].group->cpu_count;
    if (timed && timed < stats->spans) {
        tk_buffer_add_text(words, " CPU time is that of the ");
        tk_add_counted(words, timed, "span that has it.", "spans that have it.");
    }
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
