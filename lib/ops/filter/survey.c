#include "ops/filter/survey.h"

#include "ops/cut/limit.h"

typedef struct survey_stage {
    tk_source base;
    tk_survey *survey;
} survey_stage;

void tk_survey_init(tk_survey *survey, tk_source *owner, tk_tracks *tracks)
{
    *survey = (tk_survey){.owner = owner,
                          .tracks = tracks,
                          .first_time = INT64_MAX,
                          .last_time = INT64_MIN,
                          .latest_async = INT64_MIN};
}

static void survey_async(tk_survey *survey, tk_filter_track *track, const tk_event *event,
                         tk_role role)
{
    survey->has_async = true;
    survey->is_disordered |= event->time < survey->latest_async;
    survey->latest_async = event->time;
    if (role == TK_ROLE_ASYNC_BEGIN || event->phase == TRACEKIT_PHASE_ASYNC_INSTANT)
        return;
    survey->has_ends_with_args |= event->arg_count != 0;
    survey->has_vague_async |= role == TK_ROLE_ASYNC_STEP || event->category.size == 0;
    /* It may stay for a begin on another thread, so its own thread's name must too. */
    track->seen = survey->tracks->matcher->all;
}

/* An end that may have no begin is judged by itself, and so perhaps not accepted. */
TK_ALWAYS_INLINE void survey_half(tk_survey *survey, tk_filter_track *track, const tk_event *event)
{
    bool ends = event->phase == TRACEKIT_PHASE_END;
    bool in_order = tk_track_advance(track, event->time);
    if (TK_UNLIKELY(!in_order || (ends && track->unended == 0)))
        track->shared = 0;
    track->unended += ends ? UINT64_MAX : 1;
    survey->is_disordered |= !in_order;
    survey->has_ends_with_args |= ends && event->arg_count != 0;
}

static bool is_out_of_limits(const tk_survey *survey, const tk_event *event, tk_role role)
{
    if (role != TK_ROLE_COMPLETE && role != TK_ROLE_ALONE)
        return role == TK_ROLE_BEGIN && event->time > survey->bounds.end;
    int64_t least = survey->tracks->matcher->selection->limits.min_duration;
    return event->time > survey->bounds.end || tk_event_end(event) < survey->bounds.start ||
           (role == TK_ROLE_COMPLETE && least && event->duration < least);
}

/* Of a slice that goes, the judge needs only its place, what rules it out, and its arrows. */
static void lighten(const tk_survey *survey, tk_event *event, tk_role role)
{
    const tk_selection *selection = survey->tracks->matcher->selection;
    if (role > TK_ROLE_BEGIN || selection->chains.count)
        return;
    if (!tk_selection_has(selection, TRACEKIT_PROPERTY_NAME) &&
        !tk_selection_has(selection, TK_SUBJECT_DURING)) {
        event->name = (tk_str){0};
        event->flags &= (uint16_t)~TK_HAS_NAME;
    }
    event->arg_count = 0;
    if (!tk_carries_arrow(event))
        event->field_count = 0;
}

TK_ALWAYS_INLINE void survey_event(tk_survey *survey, tk_event *event, tk_role role)
{
    tk_filter_track *track = tk_track_of(survey->tracks, event);
    if (TK_UNLIKELY(!track))
        return;
    if (event->flags & TK_HAS_TIME) {
        survey->first_time = TK_MIN(survey->first_time, event->time);
        survey->last_time = TK_MAX(survey->last_time, event->time);
    }
    if (role == TK_ROLE_BEGIN || role == TK_ROLE_END)
        survey_half(survey, track, event);
    else if (role == TK_ROLE_COMPLETE)
        survey->last_time = TK_MAX(survey->last_time, tk_event_end(event));
    else if (tk_is_async_role(role))
        survey_async(survey, track, event, role);
    if (role == TK_ROLE_END)
        return;

    tk_track_note_event(track);
    if (!survey->has_arrows)
        survey->has_arrows = role == TK_ROLE_FLOW || tk_carries_arrow(event);
    tk_matcher *matcher = survey->tracks->matcher;
    tk_verdict on_labels = tk_verdict_on_labels(matcher, event);
    tk_verdict verdict =
        on_labels & tk_verdict_of(matcher, TRACEKIT_PROPERTY_ARG, tk_arg_hits(matcher, event));
    track->seen |= tk_accepts(verdict) ? verdict : 0;
    track->shared &= verdict;
    if (!tk_accepts(on_labels) || (survey->has_limits && is_out_of_limits(survey, event, role)))
        lighten(survey, event, role);
}

tracekit_status tk_survey_batch(tk_survey *survey, tk_batch *batch)
{
    const tk_selection *selection = survey->tracks->matcher->selection;
    survey->has_limits = tk_selection_has_limits(selection);
    survey->bounds = (tk_interval){tk_selection_bounds(selection, INT64_MIN).start, INT64_MAX};
    if (survey->first_time <= survey->last_time)
        survey->bounds.end = tk_selection_bounds(selection, survey->first_time).end;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_role role = tk_role_of(event);
        if (TK_LIKELY(role < TK_ROLE_METADATA))
            survey_event(survey, event, role);
        else if (role == TK_ROLE_METADATA)
            tk_tracks_learn(survey->tracks, event);
    }
    return tk_check_followed(survey->owner, tk_threads_count(&survey->tracks->threads));
}

void tk_survey_times(tk_survey *survey, const tk_batch *batch)
{
    int64_t last = survey->last_time;
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        if (tk_event_is_timed(event))
            last = TK_MAX(last, event->phase == TRACEKIT_PHASE_COMPLETE ? tk_event_end(event)
                                                                        : event->time);
    }
    survey->last_time = last;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    tk_survey *survey = ((survey_stage *)source)->survey;
    TK_TRY(tk_pull_input(source, batch));
    tk_survey_batch(survey, batch);
    return tk_fail_like(&source->error, &survey->owner->error);
}

tk_source *tk_survey_stage(tk_source *input, tk_survey *survey)
{
    static const tk_source_class class = {.pull = pull};
    survey_stage *stage = tk_stage_new(&class, sizeof *stage, input);
    if (!stage)
        return NULL;
    stage->survey = survey;
    return &stage->base;
}
