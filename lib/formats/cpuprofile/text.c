#include "formats/cpuprofile/text.h"

#include "formats/json_syntax/recovery.h"

/* Where the input ends in a number, its last digits may be lost. */
static size_t without_last_number(const char *text, size_t size)
{
    while (size && strchr("0123456789.+-", text[size - 1]))
        size--;
    return size;
}

static const tk_fault *fault_at_end(const tk_whole_input *whole, tk_recovery *recovery,
                                    tk_recovery_input *text, tk_recovery_result result)
{
    if (result == TK_RECOVERY_OK) {
        if (tk_recover_blanks(recovery, text) != TK_RECOVERY_OK)
            return NULL;
        /* A second profile would be lost. */
        return text->data[text->at] == '{' ? TK_JSON_FAULT(BROKEN_EVENT)
                                           : TK_JSON_FAULT(STRAY_TEXT);
    }
    if (strlen(whole->bytes.data) < whole->bytes.size)
        return whole->has_gap ? NULL : TK_FAULT(HOLE);
    return result == TK_RECOVERY_MORE ? TK_FAULT(TRUNCATED) : TK_JSON_FAULT(BROKEN_EVENT);
}

tracekit_status tk_cpuprofile_text(tk_whole_input *whole, tk_buffer *text, bool *is_partial,
                                   tk_batch *batch, tk_error *error)
{
    const char *data = whole->bytes.data;
    tk_recovery_input input = {data, without_last_number(data, strlen(data)), .final = true};
    tk_recovery recovery = {0};
    tk_recovery_result result;
    do
        result = tk_recover_token(&recovery, &input);
    while (result == TK_RECOVERY_OK && recovery.depth && !recovery.out.failed);
    *is_partial = result != TK_RECOVERY_OK;
    if (*is_partial)
        tk_recovery_close_to(&recovery, 0);
    *text = recovery.out;
    if (result == TK_RECOVERY_TOO_DEEP)
        return tk_fail_at(error, TRACEKIT_ERROR_LIMIT, whole->name,
                          tk_whole_input_place(whole, input.at),
                          "values are nested deeper than the limit of %d", TK_JSON_MAX_DEPTH);
    const tk_fault *last = fault_at_end(whole, &recovery, &input, result);
    bool succeeded = !text->failed && text->size <= UINT32_MAX;
    for (uint64_t faults = recovery.faults; faults; faults &= faults - 1) {
        int fault = __builtin_ctzll(faults);
        /* The details are about what viewers of traces refuse. */
        if (tk_json_faults[fault].level > TRACEKIT_NOTICE_DETAIL)
            succeeded &= tk_batch_diagnose(batch, &tk_json_faults[fault],
                                           tk_whole_input_place(whole, recovery.fault_at[fault]));
    }
    if (last)
        succeeded &= tk_batch_diagnose(batch, last, tk_whole_input_place(whole, input.at));
    return succeeded ? TRACEKIT_OK : tk_fail_memory(error);
}
