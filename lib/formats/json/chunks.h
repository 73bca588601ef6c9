/*
 * Reading the input in chunks, and parsing each on the guess that it starts between two events.
 *
 * A chunk ends where one event seems to end and another to begin. Any thread can then parse the
 * next one. The decoder takes chunks in order, and knows from the one before whether the guess
 * held.
 */
#ifndef TK_FORMATS_JSON_CHUNKS_H
#define TK_FORMATS_JSON_CHUNKS_H

#include "formats/json/range.h"
#include "io/input.h"
#include "model/options.h"

typedef struct tk_json_chunks tk_json_chunks;

/* The input stays the caller's. NULL if there is no memory. */
tk_json_chunks *tk_json_chunks_new(tk_input *input, const tk_json_tokenizer *tokenizer,
                                   const tk_options *options, tk_place start);

/*
 * Swaps the next chunk into `batch`, with its bytes in `batch->input`, or gives TRACEKIT_EOF.
 * With a `range` it has been parsed, as far as `range` tells. A chunk without bytes stands for a
 * gap in the compressed data.
 */
tracekit_status tk_json_chunks_next(tk_json_chunks *chunks, tk_batch *batch, tk_json_range *range,
                                    tk_error *error);

void tk_json_chunks_free(tk_json_chunks *chunks);

#endif
