#ifndef TK_FORMATS_NINJA_DECODER_H
#define TK_FORMATS_NINJA_DECODER_H

#include "io/input.h"
#include "model/decoder.h"

tracekit_status tk_ninja_decoder_open(tk_input *input, const char *name, const tk_options *options,
                                      tk_decoder **decoder, tk_error *error);

#endif
