/* Reading Chrome JSON: an array, an object or JSON Lines, with recovery from syntax errors. */
#ifndef TK_FORMATS_JSON_DECODER_H
#define TK_FORMATS_JSON_DECODER_H

#include "io/input.h"
#include "model/decoder.h"

/* The most text that may stand before a trace. */
enum {
    TK_LONGEST_PREAMBLE = 64 * 1024
};

/* Whether the key "ph" stands so many times in the text, which need not be valid. */
bool tk_json_has_phase_keys(tk_str text, unsigned count);

/* Reads enough to tell the variant. The input, name and options are borrowed. */
tracekit_status tk_json_decoder_open(tk_input *input, const char *name, const tk_options *options,
                                     tk_decoder **decoder, tk_error *error);

#endif
