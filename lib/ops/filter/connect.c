/* Choosing the stages before the filter: see stage.h. */
#include "model/source.h"
#include "ops/filter/stage.h"

/*
 * Metadata comes first, and stays only if some event of its thread or process does. Once that is
 * certain for all of it, the rest can be decided on sight. An arrow calls for a plan instead, which
 * finds that out by itself.
 */
static bool has_seen_enough(tk_filter *filter)
{
    const tk_survey *survey = &filter->survey;
    if (survey->has_arrows)
        return true;
    /* An async end counts as seen whether it stays or not, and many threads take long to ask. */
    if (survey->has_async || survey->first_time > survey->last_time ||
        tk_threads_count(&filter->tracks.threads) > TK_BATCH_EVENTS)
        return false;
    tk_tracks_keep_seen(&filter->tracks);
    return tk_tracks_keep_all_described(&filter->tracks);
}

static tracekit_status survey_sorted_file(tk_filter *filter)
{
    tk_survey *survey = &filter->survey;
    tk_batch batch = {0};
    while (!survey->is_partial && tk_pull_input(&filter->base, &batch) == TRACEKIT_OK &&
           tk_survey_batch(survey, &batch) == TRACEKIT_OK)
        survey->is_partial = has_seen_enough(filter);
    tk_batch_free(&batch);
    TK_TRY(filter->base.error.status);
    return tk_rewind_input(&filter->base);
}

tracekit_status tk_filter_connect(tk_filter *filter)
{
    tk_source *base = &filter->base;
    filter->connected = true;
    if (base->options.keep_order)
        return TRACEKIT_OK;
    if (tk_selection_goes_by_labels(&filter->selection) && tk_is_unread_file(base->input) &&
        tk_trust_seal(base->input))
        return survey_sorted_file(filter);
    if (tk_selection_narrows(&filter->selection))
        base->input = tk_survey_stage(base->input, &filter->survey);
    base->input = tracekit_sort(base->input);
    if (base->input)
        return TRACEKIT_OK;
    base->name = "trace"; /* the input's has gone with it */
    return tk_fail_memory(&base->error);
}
