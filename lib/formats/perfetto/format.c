/* The row of Perfetto's protobuf in the table of formats. */
#include "formats/perfetto/decoder.h"
#include "formats/perfetto/faults.h"
#include "formats/perfetto/write/encoder.h"
#include "formats/table.h"

const tk_fault tk_pb_faults[] = {TK_PB_FAULTS(TK_FAULT_ROW)};

static const tk_viewer viewer = {
    .keeps_tie_order = true,
    .matches_ends_by_name = true,

    .binds_flows_to_async = true,
    .binds_flows_to_instants = true,
    .infers_flow_direction = true,

    .shows_system_packets = true,
    .shows_stack_samples = true,
};

const tk_format tk_perfetto_format = {
    .name = "perfetto",
    .title = "Perfetto protobuf",
    .suffixes = {".pftrace", ".perfetto-trace"},
    .is_binary = true,
    .bid = tk_pb_bid,
    .is_remainder = tk_pb_is_remainder,
    .open_decoder = tk_pb_decoder_open,
    .new_encoder = tk_pb_encoder_new,
    .faults = tk_pb_faults,
    .fault_count = TK_PB_FAULT_COUNT,
    .invalid_utf8 = TK_PB_FAULT(INVALID_UTF8),
    .viewer = &viewer,
};
