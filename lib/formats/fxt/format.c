/* FXT's row in the table of formats. */
#include "formats/fxt/format.h"

#include "formats/fxt/decoder.h"
#include "formats/fxt/encoder.h"
#include "formats/fxt/faults.h"
#include "formats/fxt/read/framing.h"
#include "formats/table.h"

const tk_fault tk_fxt_faults[] = {TK_FXT_FAULTS(TK_FAULT_ROW)};

static const tk_viewer viewer = {
    .keeps_tie_order = true,

    .flow_end_frees_id = true,
    .binds_flows_to_instants = true,
};

static bool starts_like(tk_str start, uint64_t magic)
{
    char wanted[8];
    tk_put64(wanted, magic);
    return memcmp(start.data, wanted, TK_MIN(start.size, sizeof wanted)) == 0;
}

/* A file that is cut inside the magic number is FXT too. */
static tk_bid bid(tk_str start, bool is_all)
{
    if (!starts_like(start, TK_FXT_MAGIC) &&
        !((start.size > 1 || !is_all) && starts_like(start, __builtin_bswap64(TK_FXT_MAGIC))))
        return TK_BID_NO;
    return start.size >= 8 || is_all ? TK_BID_CERTAIN : TK_BID_NEEDS_MORE;
}

/* Without a hole to say that something is lost, it takes a longer run of records. */
static bool is_remainder(tk_str start, bool after_hole)
{
    tk_fxt_bytes bytes = {start.data, start.size, false};
    unsigned needed = after_hole ? 1 : 4 * TK_FXT_RUN_RECORDS;
    size_t at = tk_fxt_find_run(bytes, 0, bytes.size);
    return tk_fxt_count_records(bytes, &at, needed) == needed;
}

const tk_format tk_fxt_format = {
    .name = "fxt",
    .title = "FXT",
    .suffixes = {".fxt", ".ftf"},
    .is_binary = true,
    .bid = bid,
    .is_remainder = is_remainder,
    .open_decoder = tk_fxt_decoder_open,
    .read_index = tk_fxt_read_index,
    .new_encoder = tk_fxt_encoder_new,
    .faults = tk_fxt_faults,
    .fault_count = TK_FXT_FAULT_COUNT,
    .invalid_utf8 = &tk_fxt_faults[TK_FAULT_FXT_INVALID_UTF8],
    .viewer = &viewer,
};
