#include "ops/filter/tracks.h"

#include "base/text_parts.h"
#include "model/metadata.h"

void tk_tracks_init(tk_tracks *tracks, tk_matcher *matcher, tk_source *owner)
{
    tracks->matcher = matcher;
    tracks->budget = tk_table_budget(&owner->options, &owner->error, owner->name);
    tk_data_sizes sizes = {sizeof(tk_filter_span), sizeof(tk_filter_track), sizeof(tk_owner)};
    tk_timeline_init(&tracks->timeline, sizes, &tracks->budget);
    tracks->timeline.flows.most_ended = TK_MOST_ENDED_FLOWS;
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
    tk_process *entry = tk_process_of(&tracks->timeline.processes, event);
    tk_owner *process = entry ? TK_DATA(tk_owner, entry) : NULL;
    if (process && process->is_known)
        return process;
    tk_str pid;
    tk_str tid;
    if (!process || !spell_ids(tracks->matcher, event, &pid, &tid)) {
        tk_fail_memory(tracks->matcher->error);
        return NULL;
    }
    process->hits = process->id_hits = tk_match(tracks->matcher, TRACEKIT_PROPERTY_PROCESS, pid);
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

tk_thread *tk_tracks_meet(tk_tracks *tracks, tk_thread *thread, const tk_event *event)
{
    tk_matcher *matcher = tracks->matcher;
    tk_owner *process = process_of(tracks, event);
    tk_str pid;
    tk_str tid;
    if (!thread || !process || !spell_ids(matcher, event, &pid, &tid)) {
        tk_fail_memory(matcher->error);
        return NULL;
    }
    tk_filter_track *track = tk_track_in(thread);
    track->process = process;
    track->shared = matcher->all;
    track->latest_half = INT64_MIN;
    track->thread.is_known = true;
    track->thread.hits = track->thread.id_hits =
        tk_match(matcher, TRACEKIT_PROPERTY_THREAD, tid) |
        match_both_ids(matcher, tk_buffer_str(&matcher->text));
    return thread;
}

static void learn_labels(tk_tracks *tracks, tk_owner *process, tk_str labels)
{
    tk_str label;
    for (size_t cursor = 0; labels.size && tk_next_in_list(labels, &cursor, &label);)
        process->id_hits |= tk_match(tracks->matcher, TRACEKIT_PROPERTY_PROCESS, label);
}

void tk_tracks_learn(tk_tracks *tracks, const tk_event *metadata)
{
    bool of_thread = tk_describes_thread(metadata);
    tk_thread *thread =
        of_thread || tk_describes_process(metadata) ? tk_tracks_thread(tracks, metadata) : NULL;
    if (!thread)
        return;
    if (!tk_timeline_take_name(&tracks->timeline, thread, metadata))
        tk_fail_memory(tracks->matcher->error);
    tk_owner *owner = of_thread ? &tk_track_in(thread)->thread : tk_track_in(thread)->process;
    tk_str name = of_thread ? thread->name : thread->process->name;
    int property = of_thread ? TRACEKIT_PROPERTY_THREAD : TRACEKIT_PROPERTY_PROCESS;
    if (TK_STR_IS(metadata->name, "process_labels"))
        learn_labels(tracks, owner, tk_arg_string_or_empty(TK_ARG(metadata, "labels")));
    owner->is_described = true;
    owner->hits = owner->id_hits | (name.size ? tk_match(tracks->matcher, property, name) : 0);
}

void tk_tracks_restart(tk_tracks *tracks)
{
    tk_timeline_restart(&tracks->timeline);
    for (size_t index = 0; index < tk_timeline_thread_count(&tracks->timeline); index++) {
        tk_filter_track *track = tk_track_in(tk_timeline_thread_at(&tracks->timeline, index));

        track->latest_half = INT64_MIN;
    }
}

void tk_tracks_keep_seen(tk_tracks *tracks)
{
    for (size_t index = 0; index < tk_timeline_thread_count(&tracks->timeline); index++) {
        tk_filter_track *track = tk_track_in(tk_timeline_thread_at(&tracks->timeline, index));
        if (tk_accepts(track->seen & tk_groups_on_track(tracks->matcher, track)))
            tk_track_keep(track);
    }
}

bool tk_tracks_keep_all_described(const tk_tracks *tracks)
{
    for (size_t index = 0; index < tk_timeline_thread_count(&tracks->timeline); index++) {
        const tk_filter_track *track = tk_track_in(tk_timeline_thread_at(&tracks->timeline, index));
        if ((track->thread.is_described && !track->thread.kept) ||
            (track->process->is_described && !track->process->kept))
            return false;
    }
    return true;
}

bool tk_tracks_accept_all(const tk_tracks *tracks)
{
    for (size_t index = 0; index < tk_timeline_thread_count(&tracks->timeline); index++) {
        const tk_filter_track *track = tk_track_in(tk_timeline_thread_at(&tracks->timeline, index));
        if (!tk_accepts(track->shared & tk_groups_on_track(tracks->matcher, track)))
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
        return (regardless || !is_emptied) && tk_accepts(tk_groups_on_track(matcher, track));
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
           tk_accepts(tk_groups_of(matcher, TRACEKIT_PROPERTY_PROCESS, process->hits));
}
