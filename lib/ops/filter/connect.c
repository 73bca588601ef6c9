/* Choosing the stages before the filter: see stage.h. */
#include "model/source.h"
#include "ops/filter/stage.h"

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
           tk_selection_has(selection, TRACEKIT_PROPERTY_THREAD) ||
           tk_selection_has(selection, TRACEKIT_PROPERTY_ARG);
}

tracekit_status tk_filter_connect(tk_filter *filter)
{
    tk_source *base = &filter->base;
    filter->connected = true;
    bool keeps_order = base->options.keep_order;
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
