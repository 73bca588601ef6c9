/* Writing Perfetto's protobuf. */
#ifndef TK_FORMATS_PERFETTO_WRITE_ENCODER_H
#define TK_FORMATS_PERFETTO_WRITE_ENCODER_H

#include "model/encoder.h"

tk_encoder *tk_pb_encoder_new(tracekit_format format, bool sorted, const tk_options *options);

#endif
