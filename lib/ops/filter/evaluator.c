#include "ops/filter/evaluator.h"

#include <stdlib.h>

#include "timeline/series.h"

typedef struct carried_value {
    uint64_t ordinal;
    int64_t time;
    size_t interval; /* the one that it comes before */
    tk_filter_track *track;
} carried_value;

typedef struct follower {
    uint64_t ordinal;
    uint64_t slice;
    tk_filter_track *track;
} follower;

typedef struct creation {
    uint64_t ordinal;
    tk_filter_track *track;
} creation;

/* An event that is being evaluated. */
typedef struct subject {
    const tk_event *event;
    uint64_t ordinal;
    tk_step step;
    tk_match_set groups; /* by all but its arguments */
    tk_hits arg_hits;
} subject;

void tk_evaluator_init(tk_evaluator *evaluator, const tk_prescan *prescan, tk_window window,
                       tk_marks *marks)
{
    tk_source *owner = prescan->owner;
    tk_tracks *tracks = prescan->tracks;
    const tk_selection *selection = tracks->matcher->selection;
    bool needs_nesting = prescan->has_flows || selection->limits.max_depth ||
                         selection->chains.count || tk_selection_has_causes(selection);
    /* An end that gives a category has that of its begin. */
    bool pairs_async = !prescan->has_async || prescan->is_partial || prescan->has_vague_async ||
                       tk_selection_has_more_than(selection, TRACEKIT_PROPERTY_CATEGORY);
    *evaluator = (tk_evaluator){
        .owner = owner,
        .tracks = tracks,
        .matcher = tracks->matcher,
        .selection = selection,
        .has_window = tk_selection_has_window(selection),
        .features = TK_PAIRS | (needs_nesting ? TK_NESTING : 0) | (pairs_async ? TK_ASYNC : 0) |
                    (marks && prescan->has_flows ? TK_FLOWS : 0),
        .may_meet_flows = owner->options.keep_order || prescan->is_partial,
        .goes_by_labels = !owner->options.keep_order && tk_selection_goes_by_labels(selection),
        .window = window,
        .marks = marks,
        .objects = TK_WORD_MAP_WITHIN(&tracks->budget, creation),
        .carried = TK_WORD_MAP_WITHIN(&tracks->budget, carried_value)};
    tk_paged_array_init(&evaluator->flows.points, &owner->options, &owner->error);
    tk_paged_array_init(&evaluator->followers, &owner->options, &owner->error);
    tk_tracks_restart(tracks);
}

void tk_evaluator_free(tk_evaluator *evaluator)
{
    tk_paged_array_free(&evaluator->flows.points);
    tk_paged_array_free(&evaluator->followers);
    tk_word_map_free(&evaluator->carried);
    tk_word_map_free(&evaluator->objects);
}

static inline tk_filter_track *track_of(const subject *it)
{
    return tk_track_in(it->step.thread);
}

static inline tk_filter_span *span_of(tk_slice *slice)
{
    return TK_DATA(tk_filter_span, slice);
}

static void mark_kept(tk_evaluator *evaluator, uint64_t ordinal, tk_filter_track *track)
{
    *tk_mark_of(evaluator->marks, ordinal) |= TK_MARK_KEPT;
    tk_track_keep(track);
}

TK_ALWAYS_INLINE void match_properties(tk_evaluator *evaluator, subject *it)
{
    it->groups = tk_groups_on_labels(evaluator->matcher, it->event) &
                 tk_groups_on_track(evaluator->matcher, track_of(it));
    it->arg_hits = tk_arg_hits(evaluator->matcher, it->event);
}

static tk_match_set with_args(const tk_evaluator *evaluator, tk_match_set groups, tk_hits arg_hits)
{
    return groups & tk_groups_of(evaluator->matcher, TRACEKIT_PROPERTY_ARG, arg_hits);
}

static bool in_window(const tk_evaluator *evaluator, int64_t start, int64_t end)
{
    return !evaluator->has_window || tk_window_reaches(evaluator->window, start, end);
}

static bool is_within_limits(const tk_evaluator *evaluator, int64_t start, int64_t end)
{
    int64_t least = evaluator->selection->limits.min_duration;
    bool long_enough = !least || end == TK_NEVER_ENDS || tk_subtract_clamped(end, start) >= least;
    uint64_t too_long = evaluator->selection->limits.too_long;
    bool short_enough = !too_long || (end != TK_NEVER_ENDS &&
                                      (end <= start || (uint64_t)end - (uint64_t)start < too_long));
    return long_enough && short_enough && in_window(evaluator, start, end);
}

/* An event that names no source is part of the chain of the span around it. */
static bool in_chain(const tk_evaluator *evaluator, const tk_event *event, tk_slice *around)
{
    const tk_arg *source = TK_ARG(event, "source");
    if (!source || (source->type != TRACEKIT_TYPE_INT && source->type != TRACEKIT_TYPE_UINT))
        return around && span_of(around)->in_chain;
    for (size_t index = 0; index < evaluator->selection->chains.count; index++) {
        if (evaluator->selection->chains.items[index] == source->word)
            return true;
    }
    return false;
}

static bool is_in_chain(tk_evaluator *evaluator, const subject *it)
{
    tk_slice *own = it->step.role <= TK_ROLE_BEGIN ? it->step.slice : NULL;
    return in_chain(
        evaluator, it->event,
        own ? own->parent
            : tk_timeline_around(&evaluator->tracks->timeline, it->step.thread, it->event->time));
}

/* Of the span, if it takes an event of that time. */
static int64_t reach_from(tk_slice *around, int64_t time)
{
    return around && time < span_of(around)->reach ? span_of(around)->reach : TK_NOT_CAUSED;
}

/* An async event lies within the spans of its thread, and within those of its id. */
static int64_t inherited_reach(tk_evaluator *evaluator, const subject *it)
{
    tk_slice *slice = it->step.slice;
    tk_role role = it->step.role;
    int64_t time = it->event->time;
    if (!(it->event->flags & TK_HAS_TIME))
        return TK_NOT_CAUSED;
    if (slice && role <= TK_ROLE_BEGIN) {
        /* What comes before a begin's end is inside it, even at the time of that end. */
        bool is_before_end = slice->parent && slice->parent->is_open;
        return reach_from(slice->parent, tk_subtract_clamped(time, is_before_end));
    }
    tk_slice *of_id = role == TK_ROLE_ASYNC_STEP             ? slice
                      : slice && role == TK_ROLE_ASYNC_BEGIN ? slice->below
                                                             : NULL;
    tk_slice *on_thread = tk_timeline_around(&evaluator->tracks->timeline, it->step.thread, time);
    return TK_MAX(reach_from(of_id, time), reach_from(on_thread, time));
}

/* Whether the patterns, chains and causes select an event that is not a span. */
TK_ALWAYS_INLINE bool is_selected(tk_evaluator *evaluator, const subject *it)
{
    return tk_accepts(with_args(evaluator, it->groups, it->arg_hits)) &&
           (evaluator->selection->chains.count == 0 || is_in_chain(evaluator, it)) &&
           (!evaluator->causes || inherited_reach(evaluator, it) != TK_NOT_CAUSED);
}

TK_ALWAYS_INLINE bool evaluate_moment(tk_evaluator *evaluator, const subject *it)
{
    if (evaluator->has_window && !(it->event->flags & TK_HAS_TIME))
        return false;
    return is_selected(evaluator, it) && in_window(evaluator, it->event->time, it->event->time);
}

/* A context switch or a wakeup stays with any of the threads that it names. */
static bool evaluate_scheduling(tk_evaluator *evaluator, subject *it)
{
    tk_scheduled scheduled[TK_MOST_SCHEDULED];
    size_t count = tk_scheduled_threads(it->event, scheduled);
    bool stays =
        (count == 0 || it->event->pid.kind != TK_ID_ABSENT) && evaluate_moment(evaluator, it);
    while (count--) {
        tk_event ids;
        tk_filter_track *track = NULL;
        if (tk_timeline_scheduled_ids(&evaluator->tracks->timeline, scheduled[count], &ids))
            track = tk_track_of(evaluator->tracks, &ids);
        if (!track) {
            tk_fail_memory(&evaluator->owner->error);
            return false;
        }
        it->groups = tk_groups_on_labels(evaluator->matcher, it->event) &
                     tk_groups_on_track(evaluator->matcher, track);
        if (evaluate_moment(evaluator, it)) {
            stays = true;
            tk_track_keep(track);
        }
    }
    return stays;
}

/* A span that is too deep, in no chain or without a cause matches no group. */
TK_ALWAYS_INLINE void note_slice(tk_evaluator *evaluator, subject *it)
{
    const tk_selection *selection = evaluator->selection;
    tk_slice *slice = it->step.slice;
    bool is_chained = selection->chains.count && is_in_chain(evaluator, it);
    int64_t reach = TK_NEVER_ENDS;
    if (evaluator->causes) {
        int64_t inherited = inherited_reach(evaluator, it);
        reach = tk_reach_of(evaluator->causes, it->ordinal);
        reach = TK_MAX(reach, inherited);
    }
    if (it->step.role != TK_ROLE_INSTANT &&
        ((selection->limits.max_depth && slice->depth > selection->limits.max_depth) ||
         (selection->chains.count && !is_chained) || reach == TK_NOT_CAUSED))
        it->groups = 0;
    *span_of(slice) =
        (tk_filter_span){it->ordinal, it->groups, it->arg_hits, false, is_chained, reach};
}

/* It is decided at once if the shortest and the longest span that it could start fare alike. */
static bool evaluate_begin(tk_evaluator *evaluator, const subject *it)
{
    tk_filter_span *span = span_of(it->step.slice);
    int64_t start = it->event->time;
    if (evaluator->marks || !tk_accepts(with_args(evaluator, it->groups, it->arg_hits)))
        return false;
    span->kept = is_within_limits(evaluator, start, start);
    if (evaluator->selection->limits.too_long
            ? in_window(evaluator, start, TK_NEVER_ENDS)
            : !span->kept && is_within_limits(evaluator, start, TK_NEVER_ENDS))
        evaluator->unknown = "the length of a span";
    return span->kept;
}

static bool settle_span(tk_evaluator *evaluator, tk_slice *slice, tk_hits end_hits)
{
    const tk_filter_span *span = span_of(slice);
    if (!tk_accepts(with_args(evaluator, span->groups, span->arg_hits | end_hits)) ||
        !is_within_limits(evaluator, slice->start, slice->end) ||
        (slice->is_async && slice->end > span->reach))
        return false;
    mark_kept(evaluator, span->ordinal, tk_track_in(slice->thread));
    evaluator->matched = true;
    return true;
}

TK_ALWAYS_INLINE bool evaluate_end(tk_evaluator *evaluator, subject *it)
{
    tk_slice *slice = it->step.slice;
    if (TK_UNLIKELY(!slice)) {
        evaluator->met_disorder = true;
        match_properties(evaluator, it);
        return evaluate_moment(evaluator, it);
    }
    evaluator->met_disorder |= it->event->time < slice->start;
    if (!evaluator->marks)
        return span_of(slice)->kept;
    return settle_span(evaluator, slice, tk_arg_hits(evaluator->matcher, it->event));
}

static void follow_slice(tk_evaluator *evaluator, const subject *it)
{
    *TK_PAGED_AT(&evaluator->followers, follower, evaluator->follower_count++) =
        (follower){it->ordinal, span_of(it->step.slice)->ordinal, track_of(it)};
}

/* An old async step means nothing without its span, and so follows it. */
static bool evaluate_step(tk_evaluator *evaluator, const subject *it)
{
    const tk_event *step = it->event;
    if (!it->step.slice || step->phase == TRACEKIT_PHASE_ASYNC_INSTANT)
        return evaluate_moment(evaluator, it);
    if (!(with_args(evaluator, it->groups, it->arg_hits) & TK_ALLOWED) ||
        !in_window(evaluator, step->time, step->time))
        return false;
    if (!evaluator->marks)
        return span_of(it->step.slice)->kept;
    follow_slice(evaluator, it);
    return false;
}

/* A flow goes with its slices whatever it is called, unless it is excluded or not asked for. */
static bool evaluate_flow(tk_evaluator *evaluator, const subject *it)
{
    const tk_event *flow = it->event;
    if (!evaluator->marks) {
        evaluator->unknown = "the other end of a flow";
        return false;
    }
    bool is_clipped =
        evaluator->selection->limits.clip && !in_window(evaluator, flow->time, flow->time);
    bool wanted = evaluate_moment(evaluator, it);
    bool stays = !is_clipped && (with_args(evaluator, it->groups, it->arg_hits) & TK_ALLOWED) &&
                 tk_accepts(tk_groups_on_phase(evaluator->matcher, flow));
    tk_point *point = tk_note_flows(&evaluator->flows, flow, &it->step, it->ordinal);
    if (point) {
        point->wanted = wanted;
        point->stays = stays;
    } else if (stays && wanted && it->step.slice) {
        follow_slice(evaluator, it);
    }
    return !point && stays && wanted && !it->step.slice;
}

static void carry_values(tk_evaluator *evaluator, subject *it, size_t interval)
{
    const tk_event *counter = it->event;
    uint64_t counter_key = tk_counter_key(counter);
    for (uint32_t index = 0; index < counter->arg_count; index++) {
        uint64_t key = tk_series_key(counter_key, &counter->args[index]);
        carried_value *value = tk_word_map_get(&evaluator->carried, key, NULL);
        if (!value) {
            tk_fail_memory(&evaluator->owner->error);
            return;
        }
        if (value->track && value->interval != interval)
            mark_kept(evaluator, value->ordinal, value->track);
        if (!value->track || value->time <= counter->time)
            *value = (carried_value){it->ordinal, counter->time, interval, track_of(it)};
    }
}

static bool evaluate_counter(tk_evaluator *evaluator, subject *it)
{
    int64_t time = it->event->time;
    if (!is_selected(evaluator, it))
        return false;
    if (in_window(evaluator, time, time))
        return true;
    size_t interval = tk_window_next(evaluator->window, time);
    if (interval == evaluator->window.count)
        return false;
    if (evaluator->marks)
        carry_values(evaluator, it, interval);
    else
        evaluator->unknown = "a counter's last value before the window";
    return false;
}

/* Whether a creation that does not stay in its own right may be needed all the same. */
static bool may_be_needed(tk_evaluator *evaluator, const subject *it)
{
    tk_match_set by_labels = tk_groups_on_labels(evaluator->matcher, it->event);
    return tk_accepts(by_labels) && (with_args(evaluator, it->groups, it->arg_hits) & TK_ALLOWED) &&
           (evaluator->has_window
                ? tk_window_next(evaluator->window, it->event->time) < evaluator->window.count
                : tk_selection_has(evaluator->selection, TRACEKIT_PROPERTY_THREAD));
}

/* A snapshot or a deletion brings its object's creation, from another time or thread. */
static bool evaluate_object(tk_evaluator *evaluator, const subject *it)
{
    bool stays = evaluate_moment(evaluator, it);
    bool waits = it->event->phase == 'N' && !stays && may_be_needed(evaluator, it);
    if (!evaluator->marks) {
        if (waits && !evaluator->is_only_pass)
            evaluator->unknown = "what becomes of an object";
        return stays || (waits && is_selected(evaluator, it));
    }
    uint64_t key = tk_object_key(it->event);
    creation *created = waits ? tk_word_map_get(&evaluator->objects, key, NULL)
                              : tk_word_map_find(&evaluator->objects, key);
    if (waits && !created)
        tk_fail_memory(&evaluator->owner->error);
    if (!created)
        return stays;
    if (waits)
        *created = (creation){it->ordinal, track_of(it)};
    else if (stays && it->event->phase != 'N')
        mark_kept(evaluator, created->ordinal, created->track);
    if (!waits && (stays || it->event->phase != 'O'))
        tk_word_map_remove(&evaluator->objects, created);
    return stays;
}

/* Whether the event is known to stay. */
TK_ALWAYS_INLINE bool evaluate_event(tk_evaluator *evaluator, subject *it, tk_role role,
                                     tk_thread *thread)
{
    if (TK_UNLIKELY(!tk_timeline_step_on(&evaluator->tracks->timeline, it->event, role, thread,
                                         &it->step, evaluator->features))) {
        tk_fail_memory(&evaluator->owner->error);
        return false;
    }
    if (role == TK_ROLE_BEGIN || role == TK_ROLE_END)
        evaluator->met_disorder |= !tk_track_advance(track_of(it), it->event->time);
    else if (tk_is_async_role(role) && !(evaluator->features & TK_ASYNC))
        role = TK_ROLE_ALONE;
    if (role == TK_ROLE_END || role == TK_ROLE_ASYNC_END)
        return evaluate_end(evaluator, it);
    match_properties(evaluator, it);
    if (it->step.slice && role <= TK_ROLE_ASYNC_BEGIN)
        note_slice(evaluator, it);
    switch (role) {
    case TK_ROLE_COMPLETE:
        return tk_accepts(with_args(evaluator, it->groups, it->arg_hits)) &&
               is_within_limits(evaluator, it->event->time, tk_span_end(it->event));
    case TK_ROLE_BEGIN:
    case TK_ROLE_ASYNC_BEGIN:
        return evaluate_begin(evaluator, it);
    case TK_ROLE_ASYNC_STEP:
        return evaluate_step(evaluator, it);
    case TK_ROLE_COUNTER:
        return evaluate_counter(evaluator, it);
    case TK_ROLE_FLOW:
        return evaluate_flow(evaluator, it);
    default:
        if (tk_is_object(it->event->phase))
            return evaluate_object(evaluator, it);
        return it->event->field_count && TK_FIELD(it->event, TK_KIND_FIELD)
                   ? evaluate_scheduling(evaluator, it)
                   : evaluate_moment(evaluator, it);
    }
}

static TK_NEVER_INLINE bool stays_by_all(tk_evaluator *evaluator, const tk_event *event,
                                         tk_role role)
{
    subject it;
    it.event = event;
    it.ordinal = 0;
    tk_thread *thread = tk_tracks_thread(evaluator->tracks, event);
    return thread && evaluate_event(evaluator, &it, role, thread);
}

/* The short way, where only its own labels or those of its begin decide on an event. */
TK_ALWAYS_INLINE bool stays_by_labels(tk_evaluator *evaluator, const tk_event *event, tk_role role)
{
    if (role <= TK_ROLE_COMPLETE || (tk_is_async_role(role) && !(evaluator->features & TK_ASYNC)))
        return tk_accepts(tk_groups_on_labels(evaluator->matcher, event));
    tk_thread *thread = role <= TK_ROLE_END ? tk_tracks_thread(evaluator->tracks, event) : NULL;
    if (!thread)
        return stays_by_all(evaluator, event, role);
    tk_step step;
    if (TK_UNLIKELY(!tk_timeline_step_on(&evaluator->tracks->timeline, event, role, thread, &step,
                                         TK_PAIRS | TK_TRUST_ORDER))) {
        tk_fail_memory(&evaluator->owner->error);
        return false;
    }
    if (role == TK_ROLE_END && step.slice)
        return span_of(step.slice)->kept;
    bool stays = tk_accepts(tk_groups_on_labels(evaluator->matcher, event));
    if (step.slice)
        span_of(step.slice)->kept = stays;
    return stays;
}

TK_ALWAYS_INLINE bool stays_at_once(tk_evaluator *evaluator, const tk_event *event, tk_role role)
{
    if (TK_UNLIKELY(role >= TK_ROLE_METADATA))
        return true;
    if (role != TK_ROLE_END && evaluator->may_meet_flows && tk_carries_flow(event))
        evaluator->unknown = "the other end of a flow";
    bool stays = evaluator->goes_by_labels ? stays_by_labels(evaluator, event, role)
                                           : stays_by_all(evaluator, event, role);
    evaluator->matched |= stays;
    return stays;
}

tracekit_status tk_evaluate_at_once(tk_evaluator *evaluator, tk_batch *batch)
{
    tk_event *kept = batch->events.items;
    const tk_event *end = kept + batch->events.count;
    for (const tk_event *event = kept; event < end; event++) {
        if (!TK_WITH_ROLE_OF(event, stays_at_once, evaluator, event))
            continue;
        if (kept != event)
            *kept = *event;
        kept++;
    }
    batch->events.count = (size_t)(kept - batch->events.items);
    return evaluator->owner->error.status;
}

tracekit_status tk_evaluate_ahead(tk_evaluator *evaluator, const tk_batch *batch)
{
    tk_error *error = &evaluator->owner->error;
    for (size_t index = 0; index < batch->events.count && !error->status; index++) {
        subject it;
        it.event = &batch->events.items[index];
        it.ordinal = batch->keys.items[index];
        tk_role role = tk_role_of(it.event);
        tk_thread *thread =
            role < TK_ROLE_METADATA ? tk_tracks_thread(evaluator->tracks, it.event) : NULL;
        if (!thread)
            continue;
        if (role != TK_ROLE_END)
            tk_track_note_event(tk_track_in(thread));
        if (evaluate_event(evaluator, &it, role, thread)) {
            mark_kept(evaluator, it.ordinal, tk_track_in(thread));
            evaluator->matched = true;
        }
        if ((it.step.flow || it.step.arrived) && role != TK_ROLE_FLOW && !error->status)
            tk_note_flows(&evaluator->flows, it.event, &it.step, it.ordinal);
    }
    return error->status;
}

static bool point_stays(void *context, const tk_point *point)
{
    tk_evaluator *evaluator = context;
    if (point->slice == TK_NO_SLICE)
        return point->wanted;
    return *tk_mark_of(evaluator->marks, point->slice) & TK_MARK_KEPT;
}

/* Like a span, an arrow must reach into the window. One that its slices carry costs no event. */
static bool points_join(void *context, const tk_point *from, const tk_point *to)
{
    return from->is_carried || in_window(context, from->time, tk_add_clamped(to->time, 1));
}

static void keep_dependents(tk_evaluator *evaluator)
{
    for (uint64_t index = 0; index < evaluator->follower_count; index++) {
        const follower *event = TK_PAGED_AT(&evaluator->followers, follower, index);
        if (event->track && (*tk_mark_of(evaluator->marks, event->slice) & TK_MARK_KEPT))
            mark_kept(evaluator, event->ordinal, event->track);
    }
    tk_join_flows(&evaluator->flows, (tk_flow_rules){point_stays, points_join, evaluator},
                  evaluator->marks);
    for (uint64_t number = 1; number <= evaluator->flows.count; number++) {
        const tk_point *point = tk_point_at(&evaluator->flows, number);
        if (point->thread && !point->is_carried &&
            *tk_mark_of(evaluator->marks, point->ordinal) != TK_MARK_CUT) {
            mark_kept(evaluator, point->ordinal, tk_track_in(point->thread));
            evaluator->matched = true;
        }
    }
}

tracekit_status tk_evaluator_conclude(tk_evaluator *evaluator)
{
    tk_source *owner = evaluator->owner;
    const tk_timeline *timeline = &evaluator->tracks->timeline;
    tk_slices open = {0};
    if (!tk_timeline_list_open(timeline, &open))
        tk_fail_memory(&owner->error);
    for (size_t index = 0; index < open.count; index++)
        settle_span(evaluator, open.items[index], 0);
    free(open.items);
    size_t cursor = 0;
    for (const carried_value *value;
         (value = tk_word_map_next(&evaluator->carried, &cursor, NULL));)
        mark_kept(evaluator, value->ordinal, value->track);
    keep_dependents(evaluator);
    return evaluator->features & TK_NESTING
               ? tk_timeline_check_lengths(timeline, owner, &owner->error)
               : owner->error.status;
}
