#include "ops/filter/judge.h"

#include "ops/cut/limit.h"
#include "ops/cut/series.h"

typedef struct carried_value {
    uint64_t ordinal;
    int64_t time;
    size_t interval; /* the one that it comes before */
    tk_filter_track *track;
} carried_value;

/* An event that is being judged. */
typedef struct subject {
    const tk_event *event;
    uint64_t ordinal;
    tk_filter_track *track;
    tk_verdict verdict; /* on all but its arguments */
    tk_hits arg_hits;
} subject;

void tk_judge_init(tk_judge *judge, const tk_survey *survey, tk_window window, tk_marks *marks)
{
    tk_source *owner = survey->owner;
    tk_tracks *tracks = survey->tracks;
    const tk_selection *selection = tracks->matcher->selection;
    *judge = (tk_judge){
        .owner = owner,
        .tracks = tracks,
        .matcher = tracks->matcher,
        .selection = selection,
        .has_window = tk_selection_has_window(selection),
        .needs_nesting =
            survey->has_arrows || selection->limits.max_depth || selection->chains.count,
        /* An end that gives a category has that of its begin. */
        .pairs_async = !survey->has_async || survey->is_partial || survey->has_vague_async ||
                       tk_selection_has_more_than(selection, TRACEKIT_PROPERTY_CATEGORY),
        .may_meet_arrows = owner->options.keep_order || survey->is_partial,
        .goes_by_labels = !owner->options.keep_order && tk_selection_goes_by_labels(selection),
        .window = window,
        .marks = marks,
        .spans = TK_NO_SPANS,
        .carried = TK_WORD_MAP_OF(carried_value)};
    tk_ledger_init(&judge->arrows.points, &owner->options, &owner->error);
    tk_tracks_restart(tracks);
}

void tk_judge_free(tk_judge *judge)
{
    tk_spans_free(&judge->spans);
    tk_ledger_free(&judge->arrows.points);
    tk_word_map_free(&judge->carried);
}

static void mark_kept(tk_judge *judge, uint64_t ordinal, tk_filter_track *track)
{
    *tk_mark_of(judge->marks, ordinal) |= TK_MARK_KEPT;
    tk_track_keep(track);
}

TK_ALWAYS_INLINE void weigh(tk_judge *judge, subject *it)
{
    it->verdict = tk_verdict_on_labels(judge->matcher, it->event) &
                  tk_verdict_on_track(judge->matcher, it->track);
    it->arg_hits = tk_arg_hits(judge->matcher, it->event);
}

static tk_verdict with_args(const tk_judge *judge, tk_verdict verdict, tk_hits arg_hits)
{
    return verdict & tk_verdict_of(judge->matcher, TRACEKIT_PROPERTY_ARG, arg_hits);
}

static bool in_window(const tk_judge *judge, int64_t start, int64_t end)
{
    return !judge->has_window || tk_window_reaches(judge->window, start, end);
}

static bool suits(const tk_judge *judge, int64_t start, int64_t end)
{
    int64_t least = judge->selection->limits.min_duration;
    bool long_enough = !least || end == TK_NEVER_ENDS || tk_subtract_clamped(end, start) >= least;
    return long_enough && in_window(judge, start, end);
}

/* An event that names no source is part of the chain of the span around it. */
static bool in_chain(const tk_judge *judge, const tk_event *event, const tk_span *around)
{
    const tk_arg *source = TK_ARG(event, "source");
    if (!source || (source->type != TRACEKIT_TYPE_INT && source->type != TRACEKIT_TYPE_UINT))
        return around && around->in_chain;
    for (size_t index = 0; index < judge->selection->chains.count; index++) {
        if (judge->selection->chains.items[index] == source->word)
            return true;
    }
    return false;
}

/* Whether the patterns and chains select an event that is no span. */
TK_ALWAYS_INLINE bool is_selected(tk_judge *judge, const subject *it)
{
    if (!tk_accepts(with_args(judge, it->verdict, it->arg_hits)))
        return false;
    return judge->selection->chains.count == 0 ||
           in_chain(judge, it->event,
                    tk_spans_around(&judge->spans, &it->track->anchors.nest, it->event->time));
}

TK_ALWAYS_INLINE bool judge_moment(tk_judge *judge, const subject *it)
{
    if (judge->has_window && !(it->event->flags & TK_HAS_TIME))
        return false;
    return is_selected(judge, it) && in_window(judge, it->event->time, it->event->time);
}

/* A span that is too deep or in no chain gets the verdict 0. NULL after a failure. */
static tk_span *open_span(tk_judge *judge, const subject *it)
{
    tk_nest *nest = &it->track->anchors.nest;
    tk_span *span = tk_spans_open(&judge->spans, nest, it->event, it->ordinal);
    if (!span) {
        tk_fail_memory(&judge->owner->error);
        return NULL;
    }
    span->thread = it->track;
    span->verdict = it->verdict;
    span->arg_hits = it->arg_hits;
    if (!judge->needs_nesting)
        return span;
    uint64_t max_depth = judge->selection->limits.max_depth;
    bool has_chains = judge->selection->chains.count != 0;
    span->in_chain =
        has_chains && in_chain(judge, it->event, tk_spans_outside(&judge->spans, nest, span));
    if ((max_depth && span->depth > max_depth) || (has_chains && !span->in_chain))
        span->verdict = 0;
    return span;
}

TK_ALWAYS_INLINE bool judge_complete(tk_judge *judge, const subject *it)
{
    tk_verdict verdict = it->verdict;
    if (judge->needs_nesting) {
        const tk_span *span = open_span(judge, it);
        verdict = span ? span->verdict : 0;
    }
    return tk_accepts(with_args(judge, verdict, it->arg_hits)) &&
           suits(judge, it->event->time, tk_event_end(it->event));
}

/* It is decided on sight if the shortest and the longest span that it could start fare alike. */
static bool judge_begin(tk_judge *judge, const subject *it)
{
    tk_span *span = open_span(judge, it);
    if (!span || judge->marks || !tk_accepts(with_args(judge, span->verdict, span->arg_hits)))
        return false;
    span->kept = suits(judge, span->start, span->start);
    if (!span->kept && suits(judge, span->start, TK_NEVER_ENDS))
        judge->unknown = "the length of a span";
    return span->kept;
}

static bool settle_span(tk_judge *judge, const tk_span *span, int64_t end, tk_hits end_hits)
{
    if (!tk_accepts(with_args(judge, span->verdict, span->arg_hits | end_hits)) ||
        !suits(judge, span->start, end))
        return false;
    mark_kept(judge, span->ordinal, span->thread);
    judge->matched = true;
    return true;
}

TK_ALWAYS_INLINE bool judge_end(tk_judge *judge, subject *it)
{
    const tk_span *span = tk_spans_close(&judge->spans, &it->track->anchors.nest, it->event);
    if (TK_UNLIKELY(!span)) {
        judge->met_disorder = true;
        weigh(judge, it);
        return judge_moment(judge, it);
    }
    judge->met_disorder |= it->event->time < span->start;
    if (!judge->marks)
        return span->kept;
    return settle_span(judge, span, it->event->time, tk_arg_hits(judge->matcher, it->event));
}

/* An old async step means nothing without its span, and so follows it. */
static bool judge_step(tk_judge *judge, const subject *it)
{
    const tk_event *step = it->event;
    const tk_span *span = step->phase == TRACEKIT_PHASE_ASYNC_INSTANT
                              ? NULL
                              : tk_spans_around_step(&judge->spans, step);
    if (!span)
        return judge_moment(judge, it);
    if (!(with_args(judge, it->verdict, it->arg_hits) & TK_ALLOWED) ||
        !in_window(judge, step->time, step->time))
        return false;
    if (!judge->marks)
        return span->kept;
    tk_arrows_add_step(&judge->arrows, span, it->ordinal)->thread = it->track;
    return false;
}

/* An arrow goes with its slices whatever it is called, unless it is excluded or not asked for. */
static void judge_flow(tk_judge *judge, const subject *it)
{
    const tk_event *flow = it->event;
    if (!judge->marks) {
        judge->unknown = "the other end of a flow";
        return;
    }
    bool is_clipped = judge->selection->limits.clip && !in_window(judge, flow->time, flow->time);
    bool wanted = judge_moment(judge, it);
    tk_point *point =
        tk_arrows_add_flow(&judge->arrows, &judge->spans, &it->track->anchors, flow, it->ordinal);
    point->thread = it->track;
    point->wanted = wanted;
    point->stays = !is_clipped && (with_args(judge, it->verdict, it->arg_hits) & TK_ALLOWED) &&
                   tk_accepts(tk_verdict_on_phase(judge->matcher, flow));
}

static void carry_values(tk_judge *judge, const subject *it, size_t interval)
{
    const tk_event *counter = it->event;
    uint64_t counter_key = tk_counter_key(counter);
    for (uint32_t index = 0; index < counter->arg_count; index++) {
        uint64_t key = tk_series_key(counter_key, &counter->args[index]);
        carried_value *value = tk_word_map_get(&judge->carried, key, NULL);
        if (!value) {
            tk_fail_memory(&judge->owner->error);
            return;
        }
        if (value->track && value->interval != interval)
            mark_kept(judge, value->ordinal, value->track);
        if (!value->track || value->time <= counter->time)
            *value = (carried_value){it->ordinal, counter->time, interval, it->track};
    }
}

static bool judge_counter(tk_judge *judge, const subject *it)
{
    int64_t time = it->event->time;
    if (!is_selected(judge, it))
        return false;
    if (in_window(judge, time, time))
        return true;
    size_t interval = tk_window_next(judge->window, time);
    if (interval == judge->window.count)
        return false;
    if (judge->marks)
        carry_values(judge, it, interval);
    else
        judge->unknown = "a counter's last value before the window";
    return false;
}

/* Whether the event is known to stay. */
TK_ALWAYS_INLINE bool judge_event(tk_judge *judge, subject *it, tk_role role)
{
    if (role == TK_ROLE_BEGIN || role == TK_ROLE_END)
        judge->met_disorder |= !tk_track_advance(it->track, it->event->time);
    else if (tk_is_async_role(role) && !judge->pairs_async)
        role = TK_ROLE_ALONE;
    if (role == TK_ROLE_END || role == TK_ROLE_ASYNC_END)
        return judge_end(judge, it);
    weigh(judge, it);
    switch (role) {
    case TK_ROLE_COMPLETE:
        return judge_complete(judge, it);
    case TK_ROLE_BEGIN:
    case TK_ROLE_ASYNC_BEGIN:
        return judge_begin(judge, it);
    case TK_ROLE_ASYNC_STEP:
        return judge_step(judge, it);
    case TK_ROLE_COUNTER:
        return judge_counter(judge, it);
    case TK_ROLE_FLOW:
        judge_flow(judge, it);
        return false;
    default:
        return judge_moment(judge, it);
    }
}

static tracekit_status check_tables(tk_judge *judge)
{
    return tk_check_followed(judge->owner, tk_threads_count(&judge->tracks->threads) +
                                               judge->spans.pool.count + judge->carried.count);
}

static TK_NEVER_INLINE bool stays_by_all(tk_judge *judge, const tk_event *event, tk_role role)
{
    subject it = {.event = event, .track = tk_track_of(judge->tracks, event)};
    return it.track && judge_event(judge, &it, role);
}

/* Begins that stay are only counted, unless they lie inside one that goes. */
TK_ALWAYS_INLINE bool stays_by_labels(tk_judge *judge, const tk_event *event, tk_role role)
{
    if (role == TK_ROLE_COMPLETE || role == TK_ROLE_ALONE ||
        (tk_is_async_role(role) && !judge->pairs_async))
        return tk_accepts(tk_verdict_on_labels(judge->matcher, event));
    tk_filter_track *track =
        role == TK_ROLE_BEGIN || role == TK_ROLE_END ? tk_track_of(judge->tracks, event) : NULL;
    if (!track || track->anchors.nest.begins ||
        (role == TK_ROLE_END ? track->kept_begins == 0
                             : !tk_accepts(tk_verdict_on_labels(judge->matcher, event))))
        return stays_by_all(judge, event, role);
    track->kept_begins += role == TK_ROLE_END ? UINT64_MAX : 1;
    return true;
}

tracekit_status tk_judge_on_sight(tk_judge *judge, tk_batch *batch)
{
    tk_event *kept = batch->events.items;
    const tk_event *end = kept + batch->events.count;
    for (const tk_event *event = kept; event < end; event++) {
        tk_role role = tk_role_of(event);
        if (TK_LIKELY(role < TK_ROLE_METADATA)) {
            if (judge->may_meet_arrows && tk_carries_arrow(event))
                judge->unknown = "the other end of a flow";
            if (!(judge->goes_by_labels ? stays_by_labels(judge, event, role)
                                        : stays_by_all(judge, event, role)))
                continue;
            judge->matched = true;
        }
        if (kept != event)
            *kept = *event;
        kept++;
    }
    batch->events.count = (size_t)(kept - batch->events.items);
    return check_tables(judge);
}

tracekit_status tk_judge_ahead(tk_judge *judge, const tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        tk_role role = tk_role_of(event);
        if (role >= TK_ROLE_METADATA)
            continue;
        subject it = {event, event->offset, tk_track_of(judge->tracks, event), 0, 0};
        if (!it.track)
            break;
        if (role != TK_ROLE_END)
            tk_track_note_event(it.track);
        if (judge_event(judge, &it, role)) {
            mark_kept(judge, it.ordinal, it.track);
            judge->matched = true;
        }
        if (judge->needs_nesting && role != TK_ROLE_FLOW)
            tk_arrows_add_slice(&judge->arrows, &it.track->anchors, event, it.ordinal);
    }
    return check_tables(judge);
}

static bool point_stays(void *context, const tk_point *point)
{
    tk_judge *judge = context;
    if (point->slice == TK_NO_SLICE)
        return point->wanted;
    return *tk_mark_of(judge->marks, point->slice) & TK_MARK_KEPT;
}

/* Like a span, an arrow must reach into the window. One that its slices carry costs no event. */
static bool points_join(void *context, const tk_point *from, const tk_point *to)
{
    return from->bound || in_window(context, from->time, tk_add_clamped(to->time, 1));
}

static void keep_points(tk_judge *judge)
{
    for (uint64_t index = 0; index < judge->arrows.count; index++) {
        const tk_point *point = TK_LEDGER_AT(&judge->arrows.points, tk_point, index);
        if (point->thread && *tk_mark_of(judge->marks, point->ordinal) != TK_MARK_CUT) {
            mark_kept(judge, point->ordinal, point->thread);
            judge->matched = true;
        }
    }
}

tracekit_status tk_judge_conclude(tk_judge *judge)
{
    size_t cursor = 0;
    for (const tk_span *span; (span = tk_spans_next_unended(&judge->spans, &cursor));)
        settle_span(judge, span, TK_NEVER_ENDS, 0);
    cursor = 0;
    for (const carried_value *value; (value = tk_word_map_next(&judge->carried, &cursor, NULL));)
        mark_kept(judge, value->ordinal, value->track);
    tk_arrow_rules rules = {point_stays, points_join, judge};
    TK_TRY(tk_arrows_join(&judge->arrows, rules, judge->marks, judge->owner));
    keep_points(judge);
    return judge->owner->error.status;
}
