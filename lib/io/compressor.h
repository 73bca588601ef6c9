/* Compresses bytes on their way to a raw output, in blocks that threads work on at once. */
#ifndef TK_IO_COMPRESSOR_H
#define TK_IO_COMPRESSOR_H

#include "io/codec.h"
#include "io/raw_output.h"

typedef struct tk_compressor tk_compressor;

/* `raw` is borrowed, and need not be open yet. Only the caller's thread writes to it. */
tracekit_status tk_compressor_new(const tk_codec *codec, int level, unsigned jobs,
                                  tk_raw_output *raw, tk_compressor **compressor, tk_error *error);

/* The result depends neither on the jobs nor on how the bytes are split among calls. */
tracekit_status tk_compressor_write(tk_compressor *compressor, tk_str bytes, tk_error *error);

tracekit_status tk_compressor_end_part(tk_compressor *compressor, tk_error *error);
tracekit_status tk_compressor_flush(tk_compressor *compressor, tk_error *error);
tracekit_status tk_compressor_finish(tk_compressor *compressor, tk_error *error);

/* Accepts NULL. */
void tk_compressor_free(tk_compressor *compressor);

#endif
