#include "formats/fxt/write/placer.h"

#include <stdlib.h>

#include "formats/fxt/kinds.h"
#include "model/ahead.h"

/* Where a start or a step was written. */
typedef struct tk_flow_source {
    uint64_t number;
    uint64_t time;
    tk_shown_thread thread;
} tk_flow_source;

static tk_fxt_event_type type_of_link(char phase)
{
    return (tk_fxt_event_type)(strchr(TK_FXT_PHASES, tk_modern_phase(phase)) - TK_FXT_PHASES);
}

static bool place_alone(tk_placements *out, const tk_event *event)
{
    return tk_place_as(out, (tk_placement){event, .kind = TK_PLACED_ALONE});
}

/* In place: a copy of the whole would have to wait for the stores of its parts. */
TK_ALWAYS_INLINE tk_placement *place(tk_placements *out, const tk_event *event, tk_placed kind)
{
    if (!TK_RESERVE(out->list, 1))
        return NULL;
    tk_placement *placement = &out->list.items[out->list.count++];
    placement->event = event;
    placement->kind = kind;
    return placement;
}

/* Without an event the record is hidden. The caller fills it; NULL if there is no memory. */
TK_ALWAYS_INLINE tk_linked_record *place_link(tk_placements *out, const tk_event *event)
{
    tk_linked_record *linked = tk_arena_take(&out->arena, sizeof *linked);
    tk_placement *placement =
        linked ? place(out, event, event ? TK_PLACED_LINK : TK_PLACED_HIDDEN_LINK) : NULL;
    if (placement)
        placement->linked = linked;
    return placement ? linked : NULL;
}

static bool place_unshown(tk_placer *placer, const tk_event *event)
{
    tk_fxt_tracks *tracks = &placer->tracks;
    tk_layout_skip(&tracks->layout, event);
    bool of_process = tk_event_is_metadata(event, TK_STR("process_name"));
    const tk_arg *name = TK_ARG(event, "name");
    if (!(of_process || tk_event_is_metadata(event, TK_STR("thread_name"))) || !name ||
        name->type != TRACEKIT_TYPE_STRING)
        return place_alone(tracks->out, event);
    tk_placement placement = {event,
                              .kind = of_process ? TK_PLACED_PROCESS_NAME : TK_PLACED_THREAD_NAME};
    return (of_process
                ? tk_fxt_show_process(tracks, event, true, &placement.thread.pid)
                : tk_fxt_show_named_thread(tracks, event, placer->sorted, &placement.thread)) &&
           tk_place_as(tracks->out, placement);
}

/* FXT pairs flows by id alone, and an end frees its id. So a fan-out needs a start of its own. */
static bool start_again(tk_placer *placer, const tk_flow_point *point, tk_event_record start)
{
    const tk_flow_source *source = &placer->flow_sources[point->from % TK_FXT_FLOW_SOURCES];
    start.type = TK_FXT_FLOW_BEGIN;
    start.time = source->time;
    start.thread = source->thread;
    if (source->number != point->from)
        return true;
    tk_linked_record *linked = place_link(placer->tracks.out, NULL);
    if (linked)
        linked->record = start;
    return linked;
}

static bool prepare_flow_sources(tk_placer *placer)
{
    if (placer->restarts != placer->tracks.layout.restarts) {
        placer->restarts = placer->tracks.layout.restarts;
        free(placer->flow_sources);
        placer->flow_sources = NULL;
    }
    return placer->flow_sources ||
           (placer->flow_sources = calloc(TK_FXT_FLOW_SOURCES, sizeof(tk_flow_source)));
}

/* Places the record of a flow's point. `record` lies in its slice. */
static bool place_point(tk_placer *placer, const tk_event *event, const tk_flow_point *point,
                        tk_event_record record)
{
    record.type = type_of_link(point->phase);
    record.last_word = placer->sorted && point->new_id ? point->new_id : tk_link_key(point->link);
    if (placer->sorted) {
        if (!prepare_flow_sources(placer) ||
            (point->fans_out && !start_again(placer, point, record)))
            return false;
        if (point->phase != 'f')
            placer->flow_sources[point->number % TK_FXT_FLOW_SOURCES] =
                (tk_flow_source){point->number, record.time, record.thread};
    }
    tk_linked_record *linked = place_link(placer->tracks.out, event);
    if (linked) {
        linked->record = record;
        linked->link = point->link;
        linked->has_link = record.last_word == tk_link_key(point->link);
    }
    return linked;
}

static TK_NEVER_INLINE bool place_points_in(tk_placer *placer, const tk_event *slice,
                                            const tk_step *step, tk_shown_thread thread)
{
    tk_event_record record = tk_record_of(slice, TK_FXT_INSTANT, thread);
    for (const tk_waiting_flow *flow = step->arrived; flow; flow = flow->next) {
        if (!place_point(placer, NULL, &flow->point, record))
            return false;
    }
    return !step->flow || place_point(placer, NULL, step->flow, record);
}

TK_ALWAYS_INLINE bool move_to_lane(tk_placer *placer, const tk_step *step, tk_shown_thread *thread)
{
    return TK_LIKELY(!step->slice || !step->slice->lane) ||
           tk_fxt_show_lane(&placer->tracks, step->thread, step->slice->lane, thread);
}

TK_ALWAYS_INLINE bool place_slice(tk_placer *placer, const tk_event *event, tk_role role,
                                  const tk_step *step, tk_fxt_track *track)
{
    tk_placed kind = role == TK_ROLE_COMPLETE ? TK_PLACED_COMPLETE
                     : role == TK_ROLE_BEGIN  ? TK_PLACED_BEGIN
                     : role == TK_ROLE_END    ? TK_PLACED_END
                                              : TK_PLACED_INSTANT;
    /* Viewers close the innermost begin, whatever an end is called. */
    if (role == TK_ROLE_END && TK_UNLIKELY(step->oddities & TK_STRAY) && track->open_begins &&
        !placer->tracks.layout.restarts)
        kind = TK_PLACED_ALONE;
    else if (role == TK_ROLE_BEGIN && TK_UNLIKELY(event->flags & TK_PASSED_OVER) && placer->sorted)
        kind = TK_PLACED_PASSED_OVER;
    else if (step->slice && !step->slice->lane)
        track->open_begins += (role == TK_ROLE_BEGIN) - (role == TK_ROLE_END);
    tk_shown_thread thread = track->shown;
    tk_placement *placement =
        move_to_lane(placer, step, &thread) ? place(placer->tracks.out, event, kind) : NULL;
    if (!placement)
        return false;
    placement->thread = thread;
    return role == TK_ROLE_END || TK_LIKELY(!step->arrived && !step->flow) ||
           place_points_in(placer, event, step, thread);
}

/* An end must repeat the id, category and name of its begin, which JSON may leave out. */
static bool place_async(tk_placements *out, const tk_event *event, const tk_step *step,
                        tk_shown_thread thread)
{
    tk_fxt_event_type type = type_of_link(event->phase);
    tk_linked_record *linked = place_link(out, event);
    if (!linked)
        return false;
    tk_event_record *record = &linked->record;
    record->type = type;
    record->thread = thread;
    record->time = (uint64_t)TK_MAX(event->time, 0);
    record->name = event->name;
    record->category = event->category;
    record->args = NULL;
    record->arg_count = 0;
    linked->has_link = true;
    linked->link = step->link.track;
    record->last_word = tk_link_key(linked->link);
    if (!step->slice || record->type != TK_FXT_ASYNC_END)
        return true;
    const tk_labels *labels = step->slice->labels;
    if (!event->name.size)
        record->name = tk_arena_copy(&out->arena, labels->name);
    if (!event->category.size)
        record->category = tk_arena_copy(&out->arena, labels->category);
    record->last_word = step->slice->track;
    linked->link.scope = record->last_word - linked->link.number;
    return !out->arena.failed;
}

/* FXT binds a flow only to the slice around it, so one that waits is shown inside its slice. */
static bool place_flow(tk_placer *placer, const tk_event *event, const tk_step *step,
                       tk_shown_thread thread)
{
    if (!step->flow || step->flow->waits)
        return place_alone(placer->tracks.out, event);
    tk_event_record record = tk_record_of(event, TK_FXT_INSTANT, thread);
    if (step->slice && (step->oddities & TK_FOLLOWS_END) && step->slice->start < event->time)
        record.time -= record.time > 0;
    return move_to_lane(placer, step, &record.thread) &&
           place_point(placer, event, step->flow, record);
}

TK_ALWAYS_INLINE bool may_be_native(const tk_event *event, tk_role role)
{
    return (role == TK_ROLE_INSTANT || role == TK_ROLE_METADATA) && event->field_count - 1 < 2 &&
           TK_FIELD(event, TK_KIND_FIELD) && !tk_id_is_text(event->pid) &&
           !tk_id_is_text(event->tid);
}

/* Takes an event that the timeline has no use for. */
static bool place_aside(tk_placer *placer, const tk_event *event, unsigned features, bool is_native)
{
    if (features == TK_LAYOUT_SORTED && !tk_index_aside(&placer->indexer, event))
        return false;
    return is_native ? tk_fxt_place_native(&placer->tracks, event) : place_unshown(placer, event);
}

TK_ALWAYS_INLINE bool place_event(tk_placer *placer, const tk_event *event, unsigned features,
                                  tk_role role)
{
    if (TK_UNLIKELY(may_be_native(event, role)))
        return place_aside(placer, event, features, true);
    if (TK_UNLIKELY(role == TK_ROLE_ALONE || role >= TK_ROLE_METADATA))
        return place_aside(placer, event, features, false);
    tk_step step;
    tk_fxt_track *track = &(tk_fxt_track){0};
    if (!features)
        tk_step_alone(event, &step);
    else if (TK_LIKELY(tk_layout_step(&placer->tracks.layout, event, role, &step, features)))
        track = TK_DATA(tk_fxt_track, step.thread);
    else
        return false;
    if (features == TK_LAYOUT_SORTED) {
        track->has_events |= role != TK_ROLE_END;
        tk_index_step(&placer->indexer, event, role, &step);
    }
    if (TK_UNLIKELY(!track->is_known) && !tk_fxt_show_thread(&placer->tracks, event, false, track))
        return false;
    tk_placements *out = placer->tracks.out;
    if (role <= TK_ROLE_END)
        return place_slice(placer, event, role, &step, track);
    if (role == TK_ROLE_COUNTER)
        return tk_place_as(out, (tk_placement){event, {0}, track->shown, TK_PLACED_COUNTER});
    return role == TK_ROLE_FLOW ? place_flow(placer, event, &step, track->shown)
                                : place_async(out, event, &step, track->shown);
}

TK_ALWAYS_INLINE bool place_events(tk_placer *placer, const tk_event *event, size_t count,
                                   unsigned features)
{
    for (; count; count--, event++) {
        tk_expect_later_events(event, count);
        tk_expect_later_flows(&placer->tracks.layout.timeline.flows, event, count);
        if (TK_UNLIKELY(!TK_WITH_ROLE_OF(event, place_event, placer, event, features)))
            return false;
    }
    return true;
}

bool tk_place_events(tk_placer *placer, const tk_event *events, size_t count, tk_placements *out)
{
    placer->tracks.out = out;
    return placer->sorted ? place_events(placer, events, count, TK_LAYOUT_SORTED)
                          : place_events(placer, events, count, TK_LAYOUT_IN_ANY_ORDER);
}

bool tk_place_standalone(const tk_event *event, tk_placements *out)
{
    /* Only what it reads is set, since a recorder does this for single events. */
    tk_placer placer;
    placer.sorted = false;
    tk_fxt_tracks_start_alone(&placer.tracks, out);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): only a sorted placer allocates. */
    return place_event(&placer, event, 0, tk_role_of(event));
}

void tk_placer_start(tk_placer *placer, bool sorted, const tk_options *options)
{
    placer->sorted = sorted;
    tk_fxt_tracks_start(&placer->tracks, sizeof(tk_indexed_slice));
    tk_indexer_start(&placer->indexer, &placer->tracks.layout, options);
}

void tk_placer_free(tk_placer *placer)
{
    free(placer->flow_sources);
    tk_indexer_free(&placer->indexer);
    tk_fxt_tracks_free(&placer->tracks);
}
