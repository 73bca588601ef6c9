#include "ops/filter/prescan.h"

#include "model/edit.h"
#include "model/samples.h"

typedef struct prescan_stage {
    tk_source base;
    tk_prescan *prescan;
} prescan_stage;

void tk_prescan_init(tk_prescan *prescan, tk_source *owner, tk_tracks *tracks)
{
    *prescan = (tk_prescan){.owner = owner,
                            .tracks = tracks,
                            .first_time = INT64_MAX,
                            .last_time = INT64_MIN,
                            .latest_async = INT64_MIN};
}

static void prescan_async(tk_prescan *prescan, tk_filter_track *track, const tk_event *event,
                          tk_role role)
{
    prescan->has_async = true;
    prescan->is_disordered |= event->time < prescan->latest_async;
    prescan->latest_async = event->time;
    if (role == TK_ROLE_ASYNC_BEGIN || event->phase == TRACEKIT_PHASE_ASYNC_INSTANT)
        return;
    prescan->has_ends_with_args |= event->arg_count != 0;
    prescan->has_vague_async |= role == TK_ROLE_ASYNC_STEP || event->category.size == 0;
    /* It may stay for a begin on another thread, so its own thread's name must too. */
    track->seen = prescan->tracks->matcher->all;
}

/* An end that may have no begin is evaluated by itself, and so perhaps not accepted. */
TK_ALWAYS_INLINE void prescan_half(tk_prescan *prescan, tk_filter_track *track,
                                   const tk_event *event)
{
    bool ends = event->phase == TRACEKIT_PHASE_END;
    bool in_order = tk_track_advance(track, event->time);
    if (TK_UNLIKELY(!in_order || (ends && track->unended == 0)))
        track->shared = 0;
    track->unended += ends ? UINT64_MAX : 1;
    prescan->is_disordered |= !in_order;
    prescan->has_ends_with_args |= ends && event->arg_count != 0;
}

static bool is_out_of_limits(const tk_prescan *prescan, const tk_event *event, tk_role role)
{
    if (role > TK_ROLE_COMPLETE)
        return role == TK_ROLE_BEGIN && event->time > prescan->bounds.end;
    int64_t least = prescan->tracks->matcher->selection->limits.min_duration;
    return event->time > prescan->bounds.end ||
           (role == TK_ROLE_COMPLETE ? tk_span_end(event) : event->time) < prescan->bounds.start ||
           (role == TK_ROLE_COMPLETE && least && (event->flags & TK_HAS_DURATION) &&
            event->duration < least);
}

/* A slice that goes keeps only what places it, what rules it out, and its flow. */
static void strip_unused(const tk_prescan *prescan, tk_event *event, tk_role role)
{
    const tk_selection *selection = prescan->tracks->matcher->selection;
    if (role > TK_ROLE_BEGIN || selection->chains.count || tk_is_object(event->phase) ||
        tk_selection_has(selection, TK_SUBJECT_LAUNCHING))
        return;
    if (role != TK_ROLE_BEGIN && !tk_selection_has(selection, TRACEKIT_PROPERTY_NAME) &&
        !tk_selection_names_spans(selection)) {
        event->name = (tk_str){0};
        event->flags &= (uint16_t)~TK_HAS_NAME;
    }
    event->arg_count = 0;
    if (role == TK_ROLE_INSTANT || tk_carries_flow(event))
        tk_strip_times(event);
    else
        event->field_count = 0;
}

TK_ALWAYS_INLINE void prescan_event(tk_prescan *prescan, tk_event *event, tk_role role)
{
    tk_filter_track *track = tk_track_of(prescan->tracks, event);
    if (TK_UNLIKELY(!track))
        return;
    if (event->flags & TK_HAS_TIME) {
        prescan->first_time = TK_MIN(prescan->first_time, event->time);
        prescan->last_time = TK_MAX(prescan->last_time, event->time);
        if (prescan->has_limits)
            tk_time_clusters_add(&prescan->clusters, event);
    }
    if (role == TK_ROLE_BEGIN || role == TK_ROLE_END)
        prescan_half(prescan, track, event);
    else if (role == TK_ROLE_COMPLETE)
        prescan->last_time = TK_MAX(prescan->last_time, tk_event_end(event));
    else if (tk_is_async_role(role))
        prescan_async(prescan, track, event, role);
    if (role == TK_ROLE_END)
        return;

    tk_track_note_event(track);
    if (!prescan->has_flows)
        prescan->has_flows = role == TK_ROLE_FLOW || tk_carries_flow(event);
    prescan->has_scheduling |= role == TK_ROLE_INSTANT && TK_FIELD(event, TK_KIND_FIELD);
    prescan->has_objects |= role == TK_ROLE_ALONE && event->phase == 'N';
    tk_matcher *matcher = prescan->tracks->matcher;
    tk_match_set on_labels = tk_groups_on_labels(matcher, event);
    tk_match_set groups =
        on_labels & tk_groups_of(matcher, TRACEKIT_PROPERTY_ARG, tk_arg_hits(matcher, event));
    track->seen |= tk_accepts(groups) ? groups : 0;
    track->shared &= groups;
    if (!tk_accepts(on_labels) || (prescan->has_limits && is_out_of_limits(prescan, event, role)))
        strip_unused(prescan, event, role);
}

tracekit_status tk_prescan_batch(tk_prescan *prescan, tk_batch *batch)
{
    const tk_selection *selection = prescan->tracks->matcher->selection;
    prescan->has_limits = tk_selection_has_limits(selection);
    prescan->bounds = (tk_interval){tk_selection_bounds(selection, INT64_MIN).start, INT64_MAX};
    if (prescan->first_time <= prescan->last_time)
        prescan->bounds.end = tk_selection_bounds(selection, prescan->first_time).end;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_role role = tk_role_of(event);
        if (TK_LIKELY(role < TK_ROLE_METADATA))
            prescan_event(prescan, event, role);
        else if (role == TK_ROLE_METADATA)
            tk_tracks_learn(prescan->tracks, event);
        else
            prescan->has_samples |= tk_starts_samples(event);
    }
    return prescan->owner->error.status;
}

void tk_prescan_times(tk_prescan *prescan, const tk_batch *batch)
{
    int64_t last = prescan->last_time;
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        if (tk_event_is_timed(event))
            last = TK_MAX(last, tk_event_known_end(event));
    }
    prescan->last_time = last;
}

void tk_prescan_omissions(tk_prescan *prescan, const tk_batch *batch)
{
    for (size_t index = 0; prescan->omissions && index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        if (TK_UNLIKELY(tk_may_be_omission(event)))
            tk_count_omission(prescan->omissions, event,
                              tk_role_of(event) < TK_ROLE_METADATA &&
                                  tk_accepts(tk_groups_on_labels(prescan->tracks->matcher, event)));
    }
}

/*
 * Most of a system trace is records, on which nothing else depends. Those outside the window need
 * no sorting, but for the ones that may mark where the trace starts and ends.
 */
static void drop_records(tk_prescan *prescan, tk_batch *batch)
{
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        bool goes = tk_is_timed_as(event, 'i') && event->pid.kind == TK_ID_ABSENT &&
                    (event->time < prescan->bounds.start || event->time > prescan->bounds.end) &&
                    event->time > prescan->first_time && event->time < prescan->last_time &&
                    TK_FIELD(event, TK_KIND_FIELD) && !tk_carries_flow(event);
        if (!goes && kept++ != index)
            batch->events.items[kept - 1] = *event;
    }
    prescan->dropped += batch->events.count - kept;
    batch->events.count = kept;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    tk_prescan *prescan = ((prescan_stage *)source)->prescan;
    TK_TRY(tk_pull_input(source, batch));
    tk_prescan_omissions(prescan, batch);
    tk_prescan_batch(prescan, batch);
    if (prescan->has_scheduling && prescan->has_limits)
        drop_records(prescan, batch);
    return tk_fail_like(&source->error, &prescan->owner->error);
}

tk_source *tk_prescan_stage(tk_source *input, tk_prescan *prescan)
{
    static const tk_source_class class = {.pull = pull};
    prescan_stage *stage = tk_stage_new(&class, sizeof *stage, input);
    if (!stage)
        return NULL;
    stage->prescan = prescan;
    prescan->is_stage = true;
    return &stage->base;
}
