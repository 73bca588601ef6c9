/* Events to bytes in any format, without a sort and without an output. */
#ifndef TK_FORMATS_ENCODER_H
#define TK_FORMATS_ENCODER_H

#include "model/encoder.h"

/*
 * `format` is not AUTO. `sorted` promises events as a sort gives them, which lets the encoder lay
 * them out for display. NULL if there is no memory.
 */
tk_encoder *tk_encoder_new(tracekit_format format, bool sorted, const tk_options *options);

#endif
