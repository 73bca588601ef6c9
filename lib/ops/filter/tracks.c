#include "ops/filter/tracks.h"

#include "base/text_parts.h"
#include "model/metadata.h"

void tk_tracks_init(tk_tracks *tracks, tk_matcher *matcher)
{
    *tracks = (tk_tracks){.matcher = matcher,
                          .threads = TK_THREADS_OF(tk_filter_track),
                          .processes = TK_THREADS_OF(tk_owner)};
}

void tk_tracks_free(tk_tracks *tracks)
{
    tk_threads_free(&tracks->threads);
    tk_threads_free(&tracks->processes);
    tk_arena_free(&tracks->names);
}

/* Spells "pid:tid" in the matcher's buffer, and gives the two parts. False after a failure. */
static bool spell_ids(tk_matcher *matcher, const tk_event *event, tk_str *pid, tk_str *tid)
{
    tk_buffer *text = &matcher->text;
    text->size = 0;
    tk_add_id(text, tk_process_id(event));
    size_t pid_size = text->size;
    tk_buffer_add_byte(text, ':');
    tk_add_id(text, tk_thread_id(event));
    if (text->failed)
        return false;
    *pid = tk_str_of(text->data, pid_size);
    *tid = tk_str_of(text->data + pid_size + 1, text->size - pid_size - 1);
    return true;
}

static tk_owner *process_of(tk_tracks *tracks, const tk_event *event)
{
    tk_owner *process = tk_process_of(&tracks->processes, event);
    if (process && process->is_known)
        return process;
    tk_str pid;
    tk_str tid;
    if (!process || !spell_ids(tracks->matcher, event, &pid, &tid)) {
        tk_fail_memory(tracks->matcher->error);
        return NULL;
    }
    process->hits = tk_match(tracks->matcher, TRACEKIT_PROPERTY_PROCESS, pid);
    process->is_known = true;
    return process;
}

/* Only a pattern with a colon is tried on "pid:tid", or "1*" would match every thread of pid 1. */
static tk_hits match_both_ids(tk_matcher *matcher, tk_str both)
{
    tk_conditions *conditions = &matcher->selection->conditions[TRACEKIT_PROPERTY_THREAD];
    tk_hits hits = 0;
    for (size_t index = 0; index < conditions->count; index++) {
        if (strchr(conditions->items[index].text, ':'))
            hits |= tk_try_condition(matcher, &conditions->items[index], both);
    }
    return hits;
}

tk_filter_track *tk_tracks_meet(tk_tracks *tracks, tk_filter_track *track, const tk_event *event)
{
    tk_matcher *matcher = tracks->matcher;
    tk_owner *process = process_of(tracks, event);
    tk_str pid;
    tk_str tid;
    if (!track || !process || !spell_ids(matcher, event, &pid, &tid)) {
        tk_fail_memory(matcher->error);
        return NULL;
    }
    track->process = process;
    track->shared = matcher->all;
    track->latest_half = INT64_MIN;
    track->thread.is_known = true;
    track->thread.hits = tk_match(matcher, TRACEKIT_PROPERTY_THREAD, tid) |
                         match_both_ids(matcher, tk_buffer_str(&matcher->text));
    return track;
}

static void learn_name(tk_tracks *tracks, tk_owner *owner, int property, const tk_arg *name)
{
    if (!name || name->type != TRACEKIT_TYPE_STRING ||
        !tk_selection_has(tracks->matcher->selection, property))
        return;
    owner->hits |= tk_match(tracks->matcher, property, name->text);
    if (owner->name.size == 0)
        owner->name = tk_arena_copy(&tracks->names, name->text);
    if (tracks->names.failed)
        tk_fail_memory(tracks->matcher->error);
}

static void learn_labels(tk_tracks *tracks, tk_owner *process, tk_str labels)
{
    tk_str label;
    for (size_t cursor = 0; labels.size && tk_next_in_list(labels, &cursor, &label);)
        process->hits |= tk_match(tracks->matcher, TRACEKIT_PROPERTY_PROCESS, label);
}

void tk_tracks_learn(tk_tracks *tracks, const tk_event *metadata)
{
    tk_filter_track *track = tk_describes_thread(metadata) ? tk_track_of(tracks, metadata) : NULL;
    tk_owner *owner = track ? &track->thread : NULL;
    if (tk_describes_process(metadata))
        owner = process_of(tracks, metadata);
    if (!owner)
        return;
    owner->is_described = true;
    if (TK_STR_IS(metadata->name, "thread_name"))
        learn_name(tracks, owner, TRACEKIT_PROPERTY_THREAD, TK_ARG(metadata, "name"));
    else if (TK_STR_IS(metadata->name, "process_name"))
        learn_name(tracks, owner, TRACEKIT_PROPERTY_PROCESS, TK_ARG(metadata, "name"));
    else if (TK_STR_IS(metadata->name, "process_labels"))
        learn_labels(tracks, owner, tk_arg_string_or_empty(TK_ARG(metadata, "labels")));
}

void tk_tracks_restart(tk_tracks *tracks)
{
    for (size_t index = 0; index < tk_threads_count(&tracks->threads); index++) {
        tk_filter_track *track = tk_threads_at(&tracks->threads, index);
        track->anchors = (tk_anchors){0};
        track->kept_begins = 0;
        track->latest_half = INT64_MIN;
    }
}

void tk_tracks_keep_seen(tk_tracks *tracks)
{
    for (size_t index = 0; index < tk_threads_count(&tracks->threads); index++) {
        tk_filter_track *track = tk_threads_at(&tracks->threads, index);
        if (tk_accepts(track->seen & tk_verdict_on_track(tracks->matcher, track)))
            tk_track_keep(track);
    }
}

static bool keeps_all_described(const tk_threads *owners)
{
    for (size_t index = 0; index < tk_threads_count(owners); index++) {
        const tk_owner *owner = tk_threads_at(owners, index);
        if (owner->is_described && !owner->kept)
            return false;
    }
    return true;
}

bool tk_tracks_keep_all_described(const tk_tracks *tracks)
{
    return keeps_all_described(&tracks->threads) && keeps_all_described(&tracks->processes);
}

bool tk_tracks_accept_all(const tk_tracks *tracks)
{
    for (size_t index = 0; index < tk_threads_count(&tracks->threads); index++) {
        const tk_filter_track *track = tk_threads_at(&tracks->threads, index);
        if (!tk_accepts(track->shared & tk_verdict_on_track(tracks->matcher, track)))
            return false;
    }
    return true;
}

/* What has a name but no events lost nothing, so it stays unless the patterns turn it away. */
bool tk_tracks_remains(tk_tracks *tracks, const tk_event *metadata, bool regardless)
{
    const tk_matcher *matcher = tracks->matcher;
    if (tk_describes_thread(metadata)) {
        const tk_filter_track *track = tk_track_of(tracks, metadata);
        if (!track || track->thread.kept)
            return true;
        bool is_emptied =
            track->thread.has_events || (track->process->has_events && !track->process->kept);
        return (regardless || !is_emptied) && tk_accepts(tk_verdict_on_track(matcher, track));
    }
    if (!tk_describes_process(metadata)) {
        if (!tk_comes_from_process(metadata))
            return true;
        regardless = true;
    }
    const tk_owner *process = process_of(tracks, metadata);
    if (!process || process->kept)
        return true;
    return (regardless || !process->has_events) &&
           tk_accepts(tk_verdict_of(matcher, TRACEKIT_PROPERTY_PROCESS, process->hits));
}
