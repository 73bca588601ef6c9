/* Reading FXT, with tracekit's own blobs folded back into the events. */
#ifndef TK_FORMATS_FXT_DECODER_H
#define TK_FORMATS_FXT_DECODER_H

#include "io/input.h"
#include "model/index.h"

/* The input, name and options are borrowed. */
tracekit_status tk_fxt_decoder_open(tk_input *input, const char *name, const tk_options *options,
                                    tk_decoder **decoder, tk_error *error);

/* Leaves `*found` alone unless the input is a whole, sorted file that can be read at random. */
tracekit_status tk_fxt_read_index(tk_input *input, const char *name, const tk_options *options,
                                  tk_index **found, tk_error *error);

#endif
