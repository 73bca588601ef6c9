/* Chrome JSON's rows in the table of formats: an object, a bare array, and JSON Lines. */
#include "formats/json/decoder.h"
#include "formats/json/encoder.h"
#include "formats/json_syntax/recovery.h"
#include "formats/table.h"

static const tk_viewer viewer = {
    .reorders_ties = true,
    .matches_ends_by_name = true,
    .ignores_async_scope = true,
    .reads_ids_as_text = true,
    .needs_bool_flow_flags = true,
    .needs_numeric_flow_ids = true,
    .binds_flows_to_async = true,
    .plots_numeric_strings = true,
    .ignores_numeric_counter_ids = true,
    .checks_instant_scope = true,
    .checks_metadata_types = true,
    .rounds_times = true,
    .fuses_tid_zero = true,
    .names_by_string_ids = true,
    .reads_system_trace = true,
    .shows_v8_profiles = true,
    .shows_stack_samples = true,
};

static tk_bid bid(tk_str start, bool is_all)
{
    size_t at = tk_json_count_blanks(start);
    if (at == start.size)
        return is_all ? TK_BID_LIKELY : TK_BID_NEEDS_MORE;
    if (start.data[at] == '{' || start.data[at] == '[' || start.data[at] == '/')
        return TK_BID_LIKELY;
    /* A program's log may stand before the trace that it prints. */
    while (++at < start.size) {
        if (start.data[at - 1] == '\n' && (start.data[at] == '[' || start.data[at] == '{'))
            return TK_BID_POSSIBLE;
    }
    return TK_BID_NEEDS_MORE;
}

static bool is_remainder(tk_str bytes, bool after_hole)
{
    bool has_text = false;
    for (size_t at = 0; at < TK_MIN(bytes.size, 512U); at++) {
        char byte = bytes.data[at];
        if (byte > 0 && byte < ' ' && !tk_json_is_space(byte))
            return false;
        has_text |= byte > ' ';
    }
    return (after_hole && has_text) || tk_json_has_phase_keys(bytes, 1);
}

const tk_format tk_json_format = {
    .name = "json",
    .title = "Chrome JSON",
    .suffixes = {".json"},
    .bid = bid,
    .is_remainder = is_remainder,
    .open_decoder = tk_json_decoder_open,
    .new_encoder = tk_json_encoder_new,
    .faults = tk_json_faults,
    .fault_count = TK_JSON_FAULT_COUNT,
    .viewer = &viewer,
};

const tk_format tk_json_array_format = {
    .name = "json-array",
    .title = "Chrome JSON (an array)",
    .suffixes = {".json"},
    .new_encoder = tk_json_encoder_new,
    .viewer = &viewer,
};

const tk_format tk_json_lines_format = {
    .name = "jsonl",
    .title = "Chrome JSON Lines",
    .suffixes = {".jsonl", ".ndjson"},
    .new_encoder = tk_json_encoder_new,
    .viewer = &viewer,
};
