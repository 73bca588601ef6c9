/* Writing Chrome JSON: strictly valid, one event a line. */
#ifndef TK_FORMATS_JSON_ENCODER_H
#define TK_FORMATS_JSON_ENCODER_H

#include "model/encoder.h"

/* `format` is one of the three forms of JSON. NULL if there is no memory. */
tk_encoder *tk_json_encoder_new(tracekit_format format, bool sorted, const tk_options *options);

#endif
