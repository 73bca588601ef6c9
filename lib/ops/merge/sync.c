#include "ops/merge/sync.h"

#include <stdlib.h>

#include "base/number_format.h"
#include "ops/merge/inner_times.h"

enum {
    MAX_POINTS = 500000
};

/* Two inputs saw one moment: `to`'s clock plus `offset` is `from`'s. */
typedef struct edge {
    size_t from;
    size_t to;
    int64_t offset;
    int64_t uncertainty;
    size_t order;
} edge;

/* A forest of related clocks: a clock plus its offset is its parent's. */
typedef struct clock_node {
    size_t parent;
    size_t size;
    int64_t offset;
} clock_node;

/* 7 and "7" are one id. */
static uint64_t hash_of(const tk_arg *id)
{
    if (tk_type_has_text(id->type))
        return tk_hash_bytes(id->text.data, id->text.size, 0);
    char digits[TK_NUMBER_MAX];
    return tk_hash_bytes(digits, (size_t)(tk_put_int(digits, id->integer) - digits), 0);
}

tracekit_status tk_sync_note(tk_sync_points *points, const tk_event *event, size_t input,
                             const char *name, tk_error *error)
{
    const tk_arg *id = TK_ARG(event, "sync_id");
    if (!id)
        return TRACEKIT_OK;
    if (points->count == MAX_POINTS)
        return tk_fail(error, TRACEKIT_ERROR_LIMIT,
                       "%s: the inputs have over %d clock-sync events; align them in another way",
                       name, MAX_POINTS);
    tk_sync_point point = {hash_of(id), input, event->time, 0};
    int64_t issued;
    /* The other side's event happened between the request and the answer; the middle is the best
     * guess. */
    if (tk_arg_as_time(TK_ARG(event, "issue_ts"), &issued) && issued < event->time) {
        point.uncertainty = tk_subtract_clamped(event->time, issued);
        point.time = issued + point.uncertainty / 2;
    }
    return TK_PUSH(*points, point) ? TRACEKIT_OK : tk_fail_memory(error);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_points(const void *left, const void *right)
{
    const tk_sync_point *a = left;
    const tk_sync_point *b = right;
    if (a->id != b->id)
        return COMPARE(a->id, b->id);
    if (a->uncertainty != b->uncertainty)
        return COMPARE(a->uncertainty, b->uncertainty);
    return a->input != b->input ? COMPARE(a->input, b->input) : COMPARE(a->time, b->time);
}

static int compare_edges(const void *left, const void *right)
{
    const edge *a = left;
    const edge *b = right;
    return a->uncertainty != b->uncertainty ? COMPARE(a->uncertainty, b->uncertainty)
                                            : COMPARE(a->order, b->order);
}

/* Joins each point to the best one of its id. Returns the count, with the best edge first. */
static size_t find_edges(tk_sync_points *points, edge *edges)
{
    if (points->count == 0)
        return 0;
    qsort(points->items, points->count, sizeof *points->items, compare_points);
    size_t count = 0;
    const tk_sync_point *best = points->items;
    for (const tk_sync_point *point = best; point < points->items + points->count; point++) {
        if (point->id != best->id)
            best = point;
        if (point->input == best->input)
            continue;
        edges[count] =
            (edge){best->input, point->input, tk_subtract_clamped(best->time, point->time),
                   tk_add_clamped(best->uncertainty, point->uncertainty), count};
        count++;
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    return count;
}

static size_t root_of(const clock_node *clocks, size_t input, int64_t *offset)
{
    for (*offset = 0; clocks[input].parent != input; input = clocks[input].parent)
        *offset = tk_add_clamped(*offset, clocks[input].offset);
    return input;
}

static void attach(clock_node *clocks, size_t child, size_t parent, int64_t offset)
{
    clocks[child].parent = parent;
    clocks[child].offset = offset;
    clocks[parent].size += clocks[child].size;
}

static void join_clocks(clock_node *clocks, const edge *link)
{
    int64_t from_offset;
    int64_t to_offset;
    size_t from = root_of(clocks, link->from, &from_offset);
    size_t to = root_of(clocks, link->to, &to_offset);
    int64_t offset = tk_subtract_clamped(tk_add_clamped(link->offset, from_offset), to_offset);
    if (from == to)
        return;
    if (clocks[from].size >= clocks[to].size)
        attach(clocks, to, from, offset);
    else
        attach(clocks, from, to, tk_subtract_clamped(0, offset));
}

static tracekit_status set_shifts(const clock_node *clocks, tk_merge_inputs *inputs,
                                  tk_error *error)
{
    int64_t least;
    size_t root = root_of(clocks, 0, &least);
    for (size_t index = 0; index < inputs->count; index++) {
        tk_merge_input *input = &inputs->items[index];
        if (root_of(clocks, index, &input->shift) != root)
            return tk_fail(error, TRACEKIT_ERROR_MISSING,
                           "%s: no clock-sync event ties it to %s, directly or through other "
                           "inputs; align them in another way",
                           input->name, inputs->items[0].name);
        least = TK_MIN(least, input->shift);
    }
    for (size_t index = 0; index < inputs->count; index++)
        inputs->items[index].shift = tk_subtract_clamped(inputs->items[index].shift, least);
    return TRACEKIT_OK;
}

tracekit_status tk_sync_align(tk_sync_points *points, tk_merge_inputs *inputs, tk_error *error)
{
    edge *edges = calloc(points->count + 1, sizeof *edges);
    clock_node *clocks = calloc(inputs->count, sizeof *clocks);
    tracekit_status status;
    if (edges && clocks) {
        for (size_t index = 0; index < inputs->count; index++)
            clocks[index] = (clock_node){index, 1, 0};
        size_t count = find_edges(points, edges);
        for (size_t index = 0; index < count; index++)
            join_clocks(clocks, &edges[index]);
        status = set_shifts(clocks, inputs, error);
    } else {
        status = tk_fail_memory(error);
    }
    free(edges);
    free(clocks);
    return status;
}
