#include <inttypes.h>
#include <stdlib.h>

#include "analysis/profile/profile.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/omissions.h"
#include "report/table.h"

enum {
    TOTAL,
    SELF,
    WEIGHT,
    TOTAL_TIME,
    SELF_TIME,
    BAR,
    NAME
};

/* The rows of one part that the layout has room for. */
typedef struct listing {
    tracekit_profile_part part;
    tk_frame **rows;
    size_t count;
    double whole;
    bool has_times;
} listing;

static uint64_t rounded(double weight)
{
    return weight < 1e19 ? (uint64_t)(weight + 0.5) : UINT64_MAX;
}

/* A frame never comes before its parent. */
static int compare_weights(const void *left, const void *right)
{
    const tk_frame *a = *(tk_frame *const *)left;
    const tk_frame *b = *(tk_frame *const *)right;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static int compare_places(const void *left, const void *right)
{
    const tk_frame *a = *(tk_frame *const *)left;
    const tk_frame *b = *(tk_frame *const *)right;
    return a->next_row - a->rows < b->next_row - b->rows ? -1 : a != b;
}

static listing list_part(tk_profile *profile, tracekit_profile_part part, const tk_layout *layout)
{
    const tk_frame_tree *tree = &profile->parts[part];
    size_t all = tree->root.rows;
    listing list = {part, malloc((all + 1) * sizeof(tk_frame *)), 0,
                    tracekit_profile_weight(profile), tree->root.total_time != 0};
    if (!list.rows) {
        tk_fail_memory(&profile->error);
        return list;
    }
    memcpy(list.rows, tree->rows, all * sizeof(tk_frame *));
    list.count = tk_rows_shown(layout, all);
    if (list.count < all) {
        qsort(list.rows, all, sizeof(tk_frame *), compare_weights);
        qsort(list.rows, list.count, sizeof(tk_frame *), compare_places);
    }
    return list;
}

static void fill_cell(const void *context, size_t row, int id, tk_cell *cell)
{
    const listing *list = context;
    const tk_frame *frame = list->rows[row];
    if (id == TOTAL) {
        tk_add_percent(&cell->text, frame->total / list->whole);
    } else if (id == SELF && frame->self > 0) {
        tk_add_percent(&cell->text, frame->self / list->whole);
    } else if (id == WEIGHT) {
        tk_add_count(&cell->text, rounded(frame->total));
    } else if (id == TOTAL_TIME && frame->total_time > 0) {
        tk_add_length(&cell->text, frame->total_time);
    } else if (id == SELF_TIME && frame->self_time > 0) {
        tk_add_length(&cell->text, frame->self_time);
    } else if (id == BAR) {
        cell->share = frame->total / list->whole;
    } else if (id == NAME) {
        tk_add_indent(&cell->text, frame->level - 1);
        tk_add_name(&cell->text, frame->name);
    }
}

static void write_table(tk_page *page, const listing *list)
{
    static const char *const titles[] = {"frame", "activity", "counter"};
    tk_table table = {.row_count = list->count, .fill = fill_cell, .context = list};
    bool is_hits = list->part == TRACEKIT_PROFILE_HITS;
    if (!is_hits)
        tk_table_add(&table, "total", TK_COLUMN_FIGURE, TOTAL, 0);
    if (list->part == TRACEKIT_PROFILE_FRAMES)
        tk_table_add(&table, "self", TK_COLUMN_FIGURE, SELF, 1);
    tk_table_add(&table, is_hits ? "hits" : "samples", TK_COLUMN_FIGURE, WEIGHT, 0);
    if (list->has_times) {
        tk_table_add(&table, "time", TK_COLUMN_FIGURE, TOTAL_TIME, 1);
        tk_table_add(&table, "self time", TK_COLUMN_FIGURE, SELF_TIME, 2);
    }
    if (!is_hits)
        tk_table_add(&table, "", TK_COLUMN_BAR, BAR, 2);
    tk_table_add(&table, titles[list->part], TK_COLUMN_NAME, NAME, 0);
    tk_table_write(&table, page);
}

static void write_tables(tk_page *page, tk_profile *profile)
{
    for (tracekit_profile_part part = 0; part <= TRACEKIT_PROFILE_HITS; part++) {
        listing list = list_part(profile, part, &page->layout);
        if (list.count) {
            if (part > 0 && tracekit_profile_weight(profile) > 0)
                tk_page_end_line(page);
            write_table(page, &list);
            tk_write_rows_left(page, list.count, tracekit_profile_row_count(profile, part));
        }
        free(list.rows);
    }
}

static void write_folded(tk_page *page, const tk_frame_tree *tree)
{
    tk_buffer stack = {0};
    size_t ends[TK_PROFILE_MAX_DEPTH + 1] = {0};
    for (size_t i = 0; i < tree->root.rows && !stack.failed; i++) {
        const tk_frame *frame = tree->rows[i];
        stack.size = ends[frame->level - 1];
        if (frame->level > 1)
            tk_buffer_add_byte(&stack, ';');
        tk_add_folded_name(&stack, frame->name);
        ends[frame->level] = stack.size;
        if (frame->self > 0) {
            tk_buffer_add_str(&page->text, tk_buffer_str(&stack));
            tk_buffer_printf(&page->text, " %" PRIu64, TK_MAX(rounded(frame->self), 1));
            tk_page_end_line(page);
        }
    }
    if (stack.failed)
        tk_fail_memory(page->error);
    tk_buffer_free(&stack);
}

void tk_flame_add_profile(tk_flame *flame, size_t side, const tk_profile *profile, bool across_runs)
{
    const tk_frame_tree *tree = &profile->parts[TRACEKIT_PROFILE_FRAMES];
    uint32_t stack[TK_PROFILE_MAX_DEPTH + 1] = {0};
    for (size_t i = 0; i < tree->root.rows; i++) {
        const tk_frame *frame = tree->rows[i];
        tk_str name = across_runs ? tk_frame_name_across_runs(frame) : frame->name;
        stack[frame->level] = tk_flame_enter(flame, stack[frame->level - 1], name);
        tk_flame_add(flame, stack[frame->level], side, tk_frame_self(frame, profile->is_timed));
    }
}

/* The graph has no frame that the profile lacks, so it needs no budget of its own. */
static void write_flame(tk_page *page, const tk_profile *profile)
{
    tk_flame flame;
    tk_flame_init(&flame, NULL);
    tk_flame_add_profile(&flame, 0, profile, false);
    tk_buffer *words = &page->words;
    tk_buffer_add_text(words, "The samples of ");
    tk_add_name(words, tk_str_from(tk_profile_file(profile)));
    tk_buffer_printf(words, ". Each frame is below its caller, and as wide as its %s.",
                     profile->is_timed ? "total time" : "share of the samples");
    if (tk_omits_spans(&profile->omissions) || tk_tells_of_loss(&profile->omissions)) {
        tk_buffer_add_text(words, " Left out: ");
        tk_describe_omissions(words, &profile->omissions);
        tk_buffer_add_byte(words, '.');
    }
    tk_flame_write(&flame, &(tk_flame_style){"Flame graph", .is_time = profile->is_timed}, page);
    tk_flame_free(&flame);
}

static json_t *weight_value(double weight)
{
    bool is_whole = rounded(weight) <= INT64_MAX && (double)rounded(weight) == weight;
    return is_whole ? json_integer((json_int_t)weight) : tk_json_real(weight);
}

static json_t *frame_row(const void *context, size_t row)
{
    const listing *list = context;
    const tk_frame *frame = list->rows[row];
    json_t *object = json_pack("{so so}", "name", tk_json_text(frame->name), "total",
                               weight_value(frame->total));
    if (list->part != TRACEKIT_PROFILE_FRAMES)
        return object;
    if (list->has_times)
        object =
            tk_json_join(object, json_pack("{sI sI}", "total_ns", (json_int_t)frame->total_time,
                                           "self_ns", (json_int_t)frame->self_time));
    return tk_json_join(object, json_pack("{so sI}", "self", weight_value(frame->self), "depth",
                                          (json_int_t)frame->level - 1));
}

static void write_json(tk_page *page, tk_profile *profile)
{
    static const char *const keys[] = {"frames", "activities", "hits"};
    listing lists[TK_COUNT(keys)];
    tk_json_rows arrays[TK_COUNT(keys)];
    for (tracekit_profile_part part = 0; part < TK_COUNT(keys); part++) {
        lists[part] = list_part(profile, part, &page->layout);
        arrays[part] = (tk_json_rows){keys[part], lists[part].count, frame_row, &lists[part]};
    }
    tk_write_json(page,
                  json_pack("{so so}", "weight", weight_value(tracekit_profile_weight(profile)),
                            "left_out", tk_json_omissions(&profile->omissions)),
                  arrays, TK_COUNT(arrays));
    for (size_t part = 0; part < TK_COUNT(keys); part++)
        free(lists[part].rows);
}

tracekit_status tracekit_profile_write(tracekit_profile *profile, const tracekit_layout *layout,
                                       tracekit_write_callback write, void *context)
{
    TK_TRY(tracekit_profile_status(profile));
    tk_page page = tk_page_open(layout, write, context, &profile->error);
    tracekit_layout_format format = page.layout.format;
    if (format == TRACEKIT_LAYOUT_TEXT || format == TRACEKIT_LAYOUT_MARKDOWN)
        write_tables(&page, profile);
    else if (format == TRACEKIT_LAYOUT_FOLDED)
        write_folded(&page, &profile->parts[TRACEKIT_PROFILE_FRAMES]);
    else if (format == TRACEKIT_LAYOUT_JSON)
        write_json(&page, profile);
    else if (format == TRACEKIT_LAYOUT_SVG)
        write_flame(&page, profile);
    else
        tk_page_refuse_format(&page, "a profile");
    return tk_page_close(&page);
}
