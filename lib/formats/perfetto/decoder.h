/* The reading half of Perfetto's protobuf. */
#ifndef TK_FORMATS_PERFETTO_DECODER_H
#define TK_FORMATS_PERFETTO_DECODER_H

#include "formats/table.h"

tk_bid tk_pb_bid(tk_str start, bool is_all);
bool tk_pb_is_remainder(tk_str bytes, bool after_hole);

tracekit_status tk_pb_decoder_open(tk_input *input, const char *name, const tk_options *options,
                                   tk_decoder **decoder, tk_error *error);

#endif
