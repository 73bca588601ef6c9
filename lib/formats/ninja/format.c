/* The row of Ninja's build log in the table of formats. */
#include "base/json_text.h"
#include "formats/ninja/decoder.h"
#include "formats/ninja/faults.h"
#include "formats/ninja/log.h"
#include "formats/table.h"

const tk_fault tk_ninja_faults[] = {TK_NINJA_FAULTS(TK_FAULT_ROW)};

static tk_bid bid(tk_str start, bool is_all)
{
    (void)is_all;
    size_t blanks = tk_json_count_blanks(start);
    start = tk_str_of(start.data + blanks, start.size - blanks);
    size_t size = sizeof TK_NINJA_HEADER - 1;
    if (memcmp(start.data, TK_NINJA_HEADER, TK_MIN(start.size, size)) != 0)
        return TK_BID_NO;
    return start.size < size ? TK_BID_NEEDS_MORE : TK_BID_CERTAIN;
}

const tk_format tk_ninja_format = {
    .name = "ninja",
    .title = "Ninja log",
    .suffixes = {".ninja_log"},
    .is_build_log = true,
    .bid = bid,
    .open_decoder = tk_ninja_decoder_open,
    .written_as = TRACEKIT_FORMAT_JSON,
    .faults = tk_ninja_faults,
    .fault_count = TK_NINJA_FAULT_COUNT,
    .viewer = &(const tk_viewer){0},
};
