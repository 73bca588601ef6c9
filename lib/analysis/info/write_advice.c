/* Commands that would make a trace smaller, with what each would leave. */
#include "analysis/info/info.h"
#include "base/utf8.h"
#include "report/figures.h"
#include "report/table.h"

enum {
    MOST_CUTS = 10,
    LONGEST_PATTERN = 48,
    /* Viewers open a smaller trace with ease. */
    WORTH_SHRINKING = 1 << 20,
    PIECE_MIB = 20
};

/* A cut that removes less is not worth a line; nor is one that leaves less. */
#define LEAST_SHARE 0.1
#define LEAST_LEFT 0.02

typedef struct cut_list {
    const tk_info *info;
    struct cut {
        tk_buffer options;
        uint64_t left;
    } items[MOST_CUTS];
    size_t count;
} cut_list;

/* The buffer for the options of a new cut, or NULL if it removes too little. */
static tk_buffer *add_cut(cut_list *cuts, uint64_t removed, const char *option)
{
    uint64_t size = cuts->info->size;
    if (tk_fraction(removed, size) < LEAST_SHARE)
        return NULL;
    struct cut *cut = &cuts->items[cuts->count++];
    cut->left = size - TK_MIN(removed, size);
    tk_buffer_add_text(&cut->options, option);
    return &cut->options;
}

static bool has_any(tk_str text, const char *bytes)
{
    for (size_t at = 0; at < text.size; at++) {
        if (strchr(bytes, text.data[at]))
            return true;
    }
    return false;
}

/* Whether it reads the same on a terminal, inside a shell's single quotes, and as a pattern. */
static bool can_be_typed(tk_str name)
{
    for (size_t at = 0; at < name.size; at++) {
        if (name.data[at] < ' ' || name.data[at] > '~')
            return false;
    }
    return name.size && name.size <= LONGEST_PATTERN && !has_any(name, "'*?[\\");
}

static void cut_largest(cut_list *cuts, tk_list_kind kind, const char *option)
{
    const tk_share_list *list = &cuts->info->lists[kind];
    for (size_t at = 0; at < list->shares.count; at++) {
        const tk_share *share = &list->shares.items[at];
        bool is_list = kind != TK_LIST_NAMES && has_any(share->name, ",");
        if (!can_be_typed(share->name) || is_list ||
            tk_fraction(share->tally.bytes, cuts->info->size) > 1 - LEAST_LEFT)
            continue;
        tk_buffer *options = add_cut(cuts, share->tally.bytes, option);
        const char *quote = has_any(share->name, " !\"#$&();<>]^`{|}~") ? "'" : "";
        if (options)
            tk_buffer_printf(options, "%s%.*s%s", quote, TK_STR_ARGS(share->name), quote);
        return;
    }
}

/* The two shortest limits that each remove a fair share more than the one before. */
static void cut_short_spans(cut_list *cuts)
{
    const tk_info *info = cuts->info;
    uint64_t removed = 0;
    size_t first = cuts->count;
    for (size_t order = 0; order + 1 < TK_LENGTH_CLASSES && cuts->count < first + 2; order++) {
        uint64_t bytes = info->summary.lengths[order].bytes;
        uint64_t left_before = info->size - TK_MIN(removed, info->size);
        removed += bytes;
        tk_buffer *options = tk_fraction(bytes, left_before) >= 2 * LEAST_SHARE
                                 ? add_cut(cuts, removed, "--min-duration ")
                                 : NULL;
        if (options)
            tk_add_time(options, tk_length_class_limit(order));
    }
}

/* From 5 to 2, from 2 to 1, and from 10 to 5, at any power of ten. */
static int64_t next_shorter_step(int64_t step)
{
    int64_t digit = step;
    while (digit >= 10)
        digit /= 10;
    return digit == 5 ? step / 5 * 2 : step / 2;
}

/* The start of the busiest period, for as long as makes a piece that viewers open with ease. */
static void cut_to_busiest_period(cut_list *cuts)
{
    const tk_period_list *periods = &cuts->info->periods;
    const tk_period *busiest = periods->items;
    uint64_t all = 0;
    for (const tk_period *period = busiest; period < periods->items + periods->count; period++) {
        all += period->tally.bytes;
        busiest = period->tally.bytes > busiest->tally.bytes ? period : busiest;
    }
    const tk_density *density = &cuts->info->summary.density;
    int64_t duration = periods->step;
    uint64_t kept = busiest->tally.bytes;
    while (kept > TK_MIB(PIECE_MIB) && duration > density->width) {
        int64_t length = next_shorter_step(duration);
        uint64_t fewer = tk_density_bytes(density, busiest->start, length);
        if (fewer < TK_MIB(PIECE_MIB) / 4)
            break;
        kept = fewer;
        duration = length;
    }
    tk_buffer *options = add_cut(cuts, all - kept, "--start ");
    if (options) {
        tk_add_time(options, busiest->start);
        tk_buffer_add_text(options, " --duration ");
        tk_add_time(options, duration);
    }
}

enum {
    LEFT,
    OPTIONS
};

static void fill_cut(const void *context, size_t row, int id, tk_cell *cell)
{
    const struct cut *cut = (const struct cut *)context + row;
    if (id == LEFT)
        tk_add_size(&cell->text, cut->left);
    else
        tk_buffer_add_str(&cell->text, tk_buffer_str(&cut->options));
}

static void write_cuts(const tk_info *info, tk_page *page, tk_buffer *words)
{
    cut_list cuts = {.info = info};
    cut_to_busiest_period(&cuts);
    cut_short_spans(&cuts);
    cut_largest(&cuts, TK_LIST_CATEGORIES, "--exclude-category ");
    cut_largest(&cuts, TK_LIST_NAMES, "--exclude-name ");
    cut_largest(&cuts, TK_LIST_MEMBERS, "--drop-members=");
    add_cut(&cuts, info->summary.arg_bytes, "--drop-args");
    if (cuts.count == 0)
        return;

    tk_buffer_add_text(words, "To make it smaller: tracekit filter IN -o OUT, with any of");
    tk_page_paragraph(page, TK_STYLE_HEADING, "");
    tk_table table = {.columns = {{"leaves about", TK_COLUMN_FIGURE, LEFT, 1},
                                  {"options", TK_COLUMN_WORD, OPTIONS, 0}},
                      .column_count = 2,
                      .row_count = cuts.count,
                      .fill = fill_cut,
                      .context = cuts.items};
    tk_table_write(&table, page);
    for (size_t at = 0; at < cuts.count; at++) {
        page->text.failed |= cuts.items[at].options.failed;
        tk_buffer_free(&cuts.items[at].options);
    }
}

void tk_info_write_advice(const tk_info *info, tk_page *page)
{
    if (info->size < WORTH_SHRINKING)
        return;
    tk_page_end_line(page);
    tk_buffer *words = &page->words;
    write_cuts(info, page, words);
    if (info->size > TK_MIB(PIECE_MIB))
        tk_buffer_printf(words, "tracekit split IN --max-size %dM -o PREFIX", PIECE_MIB);
    tk_page_paragraph(page, TK_STYLE_PLAIN, "In pieces:     ");
    if (!tracekit_format_is_binary(info->format) || !tk_info_compression_name(info))
        tk_buffer_add_text(words, "tracekit convert IN OUT.fxt.gz");
    tk_page_paragraph(page, TK_STYLE_PLAIN, "With no loss:  ");
}
