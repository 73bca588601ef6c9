#include "formats/fxt/write/indexer.h"

#include <stdlib.h>

#include "formats/fxt/write/tracks.h"
#include "model/samples.h"
#include "timeline/series.h"

/* Fixed, so that the bytes do not depend on --memory. */
#define TABLE_MEMORY TK_MIB(16)

enum {
    MOST_CELLS = 1 << 16,
    EVENTS_PER_CELL = 128 /* which keeps the activity below 1% of the file */
};

#define TO_THE_END UINT32_MAX

/* A point of a flow, under the timeline's number. */
typedef struct point {
    uint64_t address;
    uint64_t key;
    uint32_t first;  /* the number of its flow's first point */
    uint32_t anchor; /* or 0 */
    uint32_t last;   /* in the first: the last section whose windows may keep one of its arrows */
    bool is_carried;
} point;

/* A slice that a flow binds to. Without it, the flow would bind to the slice's parent. */
typedef struct anchor {
    uint64_t begin;
    uint64_t end; /* these are addresses; 0 if it has no event for its end */
    int64_t end_time;
} anchor;

void tk_indexer_start(tk_indexer *indexer, tk_layout *layout, const tk_options *options)
{
    indexer->layout = layout;
    indexer->trace_end = indexer->open.last_time = INT64_MIN;
    indexer->activity.most_cells = MOST_CELLS;
    indexer->activity.events_per_cell = EVENTS_PER_CELL;
    indexer->budget.limit = TABLE_MEMORY;
    indexer->shared_keys = TK_WORD_MAP_WITHIN(&indexer->budget, uint32_t);
    indexer->series = TK_WORD_MAP_WITHIN(&indexer->budget, uint64_t);
    tk_paged_array_init(&indexer->crossings, options, &indexer->error);
    tk_paged_array_init(&indexer->points, options, &indexer->error);
    tk_paged_array_init(&indexer->anchors, options, &indexer->error);
}

void tk_indexer_stop(tk_indexer *indexer)
{
    tk_fail(&indexer->error, TRACEKIT_ERROR_LIMIT, "the index serves no windows");
}

static bool has_stopped(tk_indexer *indexer)
{
    if (!indexer->error.status && (indexer->layout->restarts || indexer->point_count == UINT32_MAX))
        tk_indexer_stop(indexer);
    return indexer->error.status;
}

/* A lack of room ends the windows, but a lack of memory must not change the bytes. */
static void *get_entry(tk_indexer *indexer, tk_word_map *map, uint64_t key)
{
    void *entry = tk_word_map_get(map, key, NULL);
    if (!entry && indexer->budget.exceeded)
        tk_indexer_stop(indexer);
    else if (!entry)
        tk_fail_memory(&indexer->error);
    return entry;
}

static point *point_at(tk_indexer *indexer, uint64_t number)
{
    return TK_PAGED_AT(&indexer->points, point, number);
}

static anchor *anchor_at(tk_indexer *indexer, uint32_t number)
{
    return TK_PAGED_AT(&indexer->anchors, anchor, number);
}

static void add_crossing(tk_indexer *indexer, uint64_t address, uint32_t first, uint32_t last)
{
    if (first != last || first != tk_section_of(address))
        *TK_PAGED_AT(&indexer->crossings, tk_crossing, indexer->crossing_count++) =
            (tk_crossing){address, first, last};
}

static void add_until(tk_indexer *indexer, uint64_t address, uint32_t last)
{
    add_crossing(indexer, address, tk_section_of(address), last);
}

void tk_index_halves(tk_indexer *indexer, const tk_slice *closed)
{
    if (has_stopped(indexer))
        return;
    const tk_indexed_slice *own = TK_DATA(tk_indexed_slice, closed);
    add_until(indexer, own->begin, tk_section_of(own->end));
    add_crossing(indexer, own->end, tk_section_of(own->begin), tk_section_of(own->end));
    if (own->anchor)
        *anchor_at(indexer, own->anchor) = (anchor){own->begin, own->end, closed->end};
}

static uint32_t anchor_of(tk_indexer *indexer, tk_slice *slice, int64_t end)
{
    tk_indexed_slice *own = TK_DATA(tk_indexed_slice, slice);
    if (own->anchor)
        return own->anchor;

    *anchor_at(indexer, ++indexer->anchor_count) = (anchor){own->begin, own->end, end};
    return own->anchor = indexer->anchor_count;
}

void tk_index_flows(tk_indexer *indexer, const tk_event *event, const tk_step *step)
{
    if (has_stopped(indexer))
        return;
    tk_slice *slice = step->role == TK_ROLE_ASYNC_STEP ? NULL : step->slice;
    int64_t end = step->role == TK_ROLE_COMPLETE ? tk_span_end(event) : slice ? slice->end : 0;
    uint32_t bound = slice ? anchor_of(indexer, slice, end) : 0;
    for (const tk_waiting_flow *flow = step->arrived; flow; flow = flow->next)
        point_at(indexer, flow->point.number)->anchor = bound;
    const tk_flow_point *flow = step->flow;
    if (!flow)
        return;
    uint32_t number = ++indexer->point_count;
    uint64_t earlier = flow->phase == 's' ? flow->early : flow->from;
    uint32_t first = earlier ? point_at(indexer, earlier)->first : number;
    bool is_carried = step->role != TK_ROLE_FLOW;
    uint64_t key = tk_link_key(flow->link);
    *point_at(indexer, number) = (point){indexer->address, key, first, bound, 0, is_carried};
    point_at(indexer, first)->last = tk_section_of(indexer->address);
    indexer->has_carried_flows |= is_carried;
    bool is_lone = !earlier && flow->phase != 's';
    if (is_carried ? is_lone || flow->reuse != TK_ID_IS_NEW
                   : is_lone && number > indexer->layout->timeline.flows.most_ended)
        get_entry(indexer, &indexer->shared_keys, key);
}

/* A selection may take a counter's values from one thread or category only. */
void tk_index_counter(tk_indexer *indexer, const tk_event *counter)
{
    indexer->has_counters = true;
    uint64_t key = tk_hash_bytes(counter->category.data, counter->category.size,
                                 tk_thread_hash(counter, tk_counter_key(counter)));
    uint64_t added = 0;
    for (uint32_t index = 0; index < counter->arg_count && !has_stopped(indexer); index++) {
        uint64_t *last =
            get_entry(indexer, &indexer->series, tk_series_key(key, &counter->args[index]));
        if (!last)
            return;
        if (*last && *last != added)
            add_until(indexer, (added = *last) - 1, tk_section_of(indexer->address));
        *last = indexer->address + 1;
    }
}

/* Samples that are held in bulk have times of their own, which no section tells. */
void tk_index_for_all(tk_indexer *indexer, const tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_MEMBER ? tk_starts_samples(event) : tk_v8_kind_of(event))
        tk_indexer_stop(indexer);
    if (!tk_event_is_timed(event) || has_stopped(indexer))
        return;
    /*
     * Reports count what is lost wherever that is. A complete event without a length takes flows
     * that the layout binds elsewhere. And a snapshot builds on its object, unless that was
     * deleted.
     */
    if (tk_may_be_omission(event) || event->phase == TRACEKIT_PHASE_COMPLETE)
        add_crossing(indexer, indexer->address, 0, TO_THE_END);
    else if (event->phase == 'N' || event->phase == 'D')
        add_until(indexer, indexer->address, TO_THE_END);
}

bool tk_index_aside(tk_indexer *indexer, const tk_event *event)
{
    tk_index_for_all(indexer, event);
    indexer->address++;
    if (!tk_event_is_timed(event)) {
        indexer->members += event->phase == TRACEKIT_PHASE_MEMBER;
        indexer->is_disordered |= indexer->open.first_time <= indexer->open.last_time;
        return true;
    }
    tk_index_time(indexer, event->time);
    indexer->intricacies = 1;
    tk_thread *thread = tk_timeline_thread(&indexer->layout->timeline, event, 0);
    if (!thread)
        return false;
    TK_DATA(tk_fxt_track, thread)->has_events = true;
    tk_activity_add(&indexer->activity, event, TK_ROLE_ALONE, thread, event->time);
    return true;
}

static void close_section(tk_indexer *indexer)
{
    if (indexer->sections.count == 0)
        return;
    indexer->open.events = (uint32_t)indexer->address;
    indexer->open.bytes = TK_LAST(indexer->sections).bytes;
    TK_LAST(indexer->sections) = indexer->open;
    indexer->trace_end = TK_MAX(indexer->trace_end, indexer->open.last_time);
}

bool tk_indexer_open_section(tk_indexer *indexer, const tk_event *first)
{
    close_section(indexer);
    indexer->address = tk_address_of(indexer->sections.count, 0);
    bool was_timed = indexer->sections.count && indexer->open.first_time <= indexer->open.last_time;
    bool is_timed = first && tk_event_is_timed(first);
    indexer->is_disordered |= was_timed && !is_timed;
    indexer->open.first_time = is_timed ? first->time : INT64_MAX;
    indexer->open.latest_end = INT64_MIN;
    return TK_PUSH(indexer->sections, (tk_fxt_section){0});
}

/* The last section whose windows a span with that end can reach into. */
static uint32_t section_at(const tk_indexer *indexer, int64_t time)
{
    size_t count = tk_sections_until(indexer->sections.items, indexer->sections.count, time);
    return (uint32_t)(count - (count > 0));
}

/*
 * Joins the flows of each shared key. And an arrow that its slices carry stays wherever they do.
 */
static void widen_flows(tk_indexer *indexer)
{
    for (uint64_t number = 1; number <= indexer->point_count; number++) {
        point own = *point_at(indexer, number);
        uint32_t *shared = tk_word_map_find(&indexer->shared_keys, own.key);
        if (shared)
            own.first = point_at(indexer, number)->first = *shared = *shared ? *shared : own.first;
        uint32_t last = own.is_carried && own.anchor
                            ? section_at(indexer, anchor_at(indexer, own.anchor)->end_time)
                            : 0;
        point *first = point_at(indexer, own.first);
        first->last = TK_MAX(first->last, TK_MAX(last, tk_section_of(own.address)));
    }
}

static void add_anchor(tk_indexer *indexer, anchor slice, uint32_t first, uint32_t last)
{
    uint32_t reach = slice.end ? tk_section_of(slice.end) : section_at(indexer, slice.end_time);
    if (tk_section_of(slice.begin) <= first && reach >= last)
        return;
    add_crossing(indexer, slice.begin, first, last);
    if (slice.end > slice.begin)
        add_crossing(indexer, slice.end, first, last);
}

static void add_flows(tk_indexer *indexer)
{
    if (indexer->shared_keys.count || indexer->has_carried_flows)
        widen_flows(indexer);
    for (uint64_t number = 1; number <= indexer->point_count; number++) {
        point own = *point_at(indexer, number);
        point first = *point_at(indexer, own.first);
        add_crossing(indexer, own.address, tk_section_of(first.address), first.last);
        if (own.anchor)
            add_anchor(indexer, *anchor_at(indexer, own.anchor), tk_section_of(first.address),
                       first.last);
    }
}

void tk_indexer_finish(tk_indexer *indexer)
{
    close_section(indexer);
    if (has_stopped(indexer) || indexer->sections.count == 1)
        return;
    uint32_t last = (uint32_t)indexer->sections.count - 1;
    tk_slices open = {0};
    if (!tk_timeline_list_open(&indexer->layout->timeline, &open))
        tk_fail_memory(&indexer->error);
    for (size_t index = 0; index < open.count; index++) {
        if (!open.items[index]->is_passed_over)
            add_until(indexer, TK_DATA(tk_indexed_slice, open.items[index])->begin, last);
    }
    free(open.items);
    size_t cursor = 0;
    for (const uint64_t *value; (value = tk_word_map_next(&indexer->series, &cursor, NULL));)
        add_until(indexer, *value - 1, last);
    add_flows(indexer);
}

void tk_indexer_free(tk_indexer *indexer)
{
    free(indexer->sections.items);
    tk_activity_free(&indexer->activity);
    tk_paged_array_free(&indexer->crossings);
    tk_paged_array_free(&indexer->points);
    tk_paged_array_free(&indexer->anchors);
    tk_word_map_free(&indexer->shared_keys);
    tk_word_map_free(&indexer->series);
}
