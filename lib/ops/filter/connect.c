/* Choosing the stages before the filter: see stage.h. */
#include "model/source.h"
#include "ops/filter/stage.h"
#include "ops/merge/joint_index.h"

enum {
    FEW_SECTIONS = 3
};

/*
 * Metadata comes first, and stays only if some event of its thread or process does. Once that is
 * certain for all of it, the rest can be decided at once. An arrow calls for a plan instead, which
 * finds that out by itself.
 */
static bool has_seen_enough(tk_filter *filter)
{
    const tk_prescan *prescan = &filter->prescan;
    if (prescan->has_flows)
        return true;
    /* An async end counts as seen whether it stays or not, and many threads take long to ask. */
    if (prescan->has_async || prescan->first_time > prescan->last_time ||
        tk_timeline_thread_count(&filter->tracks.timeline) > TK_BATCH_EVENTS)
        return false;
    tk_tracks_keep_seen(&filter->tracks);
    return tk_tracks_keep_all_described(&filter->tracks);
}

static tracekit_status prescan_sorted_file(tk_filter *filter)
{
    tk_prescan *prescan = &filter->prescan;
    tk_batch batch = {0};
    while (!prescan->is_partial && !prescan->has_samples &&
           tk_pull_input(&filter->base, &batch) == TRACEKIT_OK &&
           tk_prescan_batch(prescan, &batch) == TRACEKIT_OK)
        prescan->is_partial = has_seen_enough(filter);
    tk_batch_free(&batch);
    TK_TRY(filter->base.error.status);
    return tk_rewind_input(&filter->base);
}

/*
 * An index leads only to a counter's last values, and not to an async span that has ended but adds
 * to another's depth, nor to a launch or a cause outside the window. One with few sections saves
 * nothing.
 */
static tk_index *index_for_window(tk_filter *filter)
{
    const tk_selection *selection = &filter->selection;
    const tk_limits *limits = &selection->limits;
    tk_source *input = filter->base.input;
    if (!(limits->start.is_set || limits->end.is_set || limits->duration) ||
        tk_selection_has_causes(selection))
        return NULL;
    tk_index *index =
        tk_is_unread_file(input) && tk_trust_seal(input) ? input->index : tk_joint_index(input);
    bool picks_values =
        tk_selection_has(selection, TRACEKIT_PROPERTY_ARG) || selection->chains.count;
    return index && index->serves_windows && index->section_count > FEW_SECTIONS &&
                   !(index->has_counters && picks_values) &&
                   !(index->has_crossed_async && limits->max_depth)
               ? index
               : NULL;
}

/* The prescan takes the events without a time, and has the rest from the index. */
static tracekit_status prescan_index(tk_filter *filter, tk_index *index)
{
    tk_prescan *prescan = &filter->prescan;
    tk_batch batch = {0};
    while (prescan->first_time > prescan->last_time &&
           tk_pull_input(&filter->base, &batch) == TRACEKIT_OK)
        tk_prescan_batch(prescan, &batch);
    tk_batch_free(&batch);
    for (size_t at = 0; at < index->threads.count && !filter->base.error.status; at++) {
        tk_event ids = {.pid = index->threads.items[at].pid, .tid = index->threads.items[at].tid};
        tk_filter_track *track = tk_track_of(&filter->tracks, &ids);
        if (track)
            tk_track_note_event(track);
    }
    TK_TRY(filter->base.error.status);
    filter->index = index;
    prescan->is_partial = true;
    prescan->first_time = index->first_time;
    prescan->last_time = index->last_end;
    return tk_rewind_input(&filter->base);
}

tracekit_status tk_filter_prescan_rest(tk_filter *filter)
{
    tk_batch batch = {0};
    filter->index->is_narrowed = false;
    filter->prescan.clusters = (tk_time_clusters){0};
    for (tk_rewind_input(&filter->base);
         !filter->base.error.status && tk_pull_input(&filter->base, &batch) == TRACEKIT_OK;)
        tk_prescan_batch(&filter->prescan, &batch);
    tk_batch_free(&batch);
    return filter->base.error.status;
}

/* Whether the selection may take only a part of a V8 profile. */
static bool cuts_profiles(tk_filter *filter)
{
    const tk_selection *selection = &filter->selection;
    const tk_conditions *names = &selection->conditions[TRACEKIT_PROPERTY_NAME];
    for (size_t index = 0; index < names->count; index++) {
        tk_pattern *pattern = &names->items[index].pattern;
        if (tk_pattern_matches(pattern, TK_STR(TK_V8_START_NAME), &filter->base.error) !=
            tk_pattern_matches(pattern, TK_STR(TK_V8_CHUNK_NAME), &filter->base.error))
            return true;
    }
    return tk_selection_has_window(selection) || selection->chains.count ||
           tk_selection_has_causes(selection) ||
           tk_selection_has(selection, TRACEKIT_PROPERTY_THREAD) ||
           tk_selection_has(selection, TRACEKIT_PROPERTY_ARG);
}

tracekit_status tk_filter_connect(tk_filter *filter)
{
    tk_source *base = &filter->base;
    filter->connected = true;
    bool keeps_order = base->options.keep_order;
    tk_index *index = keeps_order ? NULL : index_for_window(filter);
    if (index) {
        tk_interval bounds = tk_selection_bounds(&filter->selection, index->first_time);
        TK_TRY(index->narrow(index, bounds.start, bounds.end, &base->error));
        if (index->is_narrowed)
            return prescan_index(filter, index);
    }
    bool cuts = cuts_profiles(filter);
    if (!keeps_order && !cuts && tk_selection_goes_by_labels(&filter->selection) &&
        tk_is_unread_file(base->input) && tk_trust_seal(base->input)) {
        TK_TRY(prescan_sorted_file(filter));
        if (!filter->prescan.has_samples)
            return TRACEKIT_OK;
        filter->prescan.is_partial = false;
    }
    bool sorts = !keeps_order || base->input->sorted;
    if (tk_selection_narrows(&filter->selection)) {
        base->input =
            tk_unpack_samples(base->input, &filter->samples, &filter->tracks.timeline, cuts);
        if (!keeps_order)
            base->input = tk_prescan_stage(base->input, &filter->prescan);
    }
    if (sorts)
        base->input = tracekit_sort(base->input);
    if (base->input)
        return TRACEKIT_OK;
    base->name = "trace"; /* the input's has gone with it */
    return tk_fail_memory(&base->error);
}
