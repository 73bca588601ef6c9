/* The diagnostics and errors of the JSON decoder. */
#include "formats/json/reading.h"

void tk_json_diagnose(tk_json_reading *reading, const tk_fault *fault, tk_place place)
{
    if (!tk_batch_diagnose(reading->batch, fault, place))
        tk_fail_memory(reading->error);
}

void tk_json_diagnose_here(tk_json_reading *reading, tk_json_fault fault)
{
    tk_json_diagnose(reading, &tk_json_faults[fault], tk_window_here(&reading->window));
}

void tk_json_diagnose_recovered(tk_json_reading *reading, const tk_recovery *recovery,
                                uint64_t faults)
{
    for (; faults; faults &= faults - 1) {
        int fault = __builtin_ctzll(faults);
        tk_json_diagnose(reading, &tk_json_faults[fault],
                         tk_window_place(&reading->window, recovery->fault_at[fault]));
    }
}

tk_json_step tk_json_fail_memory(tk_json_reading *reading)
{
    tk_fail_memory(reading->error);
    return TK_STEP_FAILED;
}

tk_json_step tk_json_fail_depth(tk_json_reading *reading, size_t at)
{
    tk_fail_at(reading->error, TRACEKIT_ERROR_LIMIT, reading->name,
               tk_window_place(&reading->window, at),
               "values are nested deeper than the limit of %d", TK_JSON_MAX_DEPTH);
    return TK_STEP_FAILED;
}

tk_json_step tk_json_fail_size(tk_json_reading *reading)
{
    tk_fail_event_size(reading->error, reading->name, tk_window_here(&reading->window),
                       reading->max_event_size);
    return TK_STEP_FAILED;
}

tk_json_step tk_json_fail_format(tk_json_reading *reading)
{
    reading->batch->events.count = 0;
    reading->batch->diagnostics.count = 0;
    reading->decoder.met_other_format =
        reading->other_format || !(reading->is_damaged || reading->starts_with_text);
    if (reading->is_damaged && !reading->other_format)
        tk_fail_at(reading->error, TRACEKIT_ERROR_NOT_A_TRACE, reading->name, TK_NOWHERE,
                   "the file is damaged, and no whole event is left in it");
    tk_fail_at(
        reading->error, TRACEKIT_ERROR_NOT_A_TRACE, reading->name, TK_NOWHERE,
        "this is %s, not a Chrome JSON trace: it has neither \"traceEvents\" nor events with "
        "\"ph\" or \"ts\"",
        reading->other_format ? reading->other_format : "some other JSON or text");
    return TK_STEP_FAILED;
}

tk_json_step tk_json_skip_blanks(tk_json_reading *reading)
{
    tk_recovery *recovery = &reading->event_recovery;
    recovery->faults = 0;
    tk_recovery_result result = tk_recover_blanks(recovery, &reading->window.text);
    tk_json_diagnose_recovered(reading, recovery, recovery->faults);
    return result == TK_RECOVERY_OK ? TK_STEP_DONE : TK_STEP_MORE;
}
