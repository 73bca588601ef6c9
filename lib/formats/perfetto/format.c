/* The row of Perfetto's protobuf in the table of formats. */
#include "formats/table.h"

static const tk_viewer viewer = {
    .keeps_tie_order = true,
};

const tk_format tk_perfetto_format = {
    .name = "perfetto",
    .title = "Perfetto protobuf",
    .suffixes = {".pftrace", ".perfetto-trace"},
    .is_binary = true,
    .written_as = TRACEKIT_FORMAT_FXT,
    .viewer = &viewer,
};
