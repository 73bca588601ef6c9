/* The row of V8's .cpuprofile in the table of formats. */
#include "base/json_text.h"
#include "formats/cpuprofile/decoder.h"
#include "formats/cpuprofile/faults.h"
#include "formats/table.h"

const tk_fault tk_cpuprofile_faults[] = {TK_CPUPROFILE_FAULTS(TK_FAULT_ROW)};

static bool is_key_of_trace(tk_str key)
{
    return TK_STR_IS(key, "traceEvents") || TK_STR_IS(key, "systemTraceEvents") ||
           TK_STR_IS(key, "stackFrames") || TK_STR_IS(key, "ph") || TK_STR_IS(key, "ts");
}

static bool is_key_of_tree(tk_str key)
{
    return TK_STR_IS(key, "nodes") || TK_STR_IS(key, "head") || TK_STR_IS(key, "profile");
}

/* A trace is an object too, so it takes a call frame in the tree, and no key of a trace. */
static tk_bid bid(tk_str start, bool is_all)
{
    size_t at = tk_json_count_blanks(start);
    if (at < start.size && start.data[at] != '{')
        return TK_BID_NO;
    tk_str string = TK_STR("");
    bool in_tree = false;
    bool has_frame = false;
    for (size_t depth = 0; at < start.size; at++) {
        char byte = start.data[at];
        if (byte == '"') {
            size_t first = at + 1;
            for (at++; at < start.size && start.data[at] != '"'; at++)
                at += start.data[at] == '\\';
            string = tk_str_of(start.data + first, TK_MIN(at, start.size) - first);
        } else if (byte == '{' || byte == '[') {
            depth++;
        } else if (byte == '}' || byte == ']') {
            if (--depth == 0)
                return has_frame ? TK_BID_CERTAIN : TK_BID_NO;
        } else if (byte == ':' && depth == 1) {
            if ((!string.size && !has_frame) || is_key_of_trace(string))
                return TK_BID_NO;
            in_tree = is_key_of_tree(string);
        } else if (byte == ':' && in_tree) {
            has_frame |= TK_STR_IS(string, "callFrame") || TK_STR_IS(string, "functionName");
        }
    }
    return has_frame && is_all ? TK_BID_CERTAIN : TK_BID_NEEDS_MORE;
}

const tk_format tk_cpuprofile_format = {
    .name = "cpuprofile",
    .title = "V8 CPU profile",
    .suffixes = {".cpuprofile"},
    .bid = bid,
    .open_decoder = tk_cpuprofile_decoder_open,
    .written_as = TRACEKIT_FORMAT_JSON,
    .faults = tk_cpuprofile_faults,
    .fault_count = TK_CPUPROFILE_FAULT_COUNT,
    .viewer = &(const tk_viewer){0},
};
