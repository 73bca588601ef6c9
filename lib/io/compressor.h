/* Compresses bytes on their way to a raw output. */
#ifndef TK_IO_COMPRESSOR_H
#define TK_IO_COMPRESSOR_H

#include "io/codec.h"
#include "io/raw_output.h"

typedef struct tk_compressor tk_compressor;

/* `raw` is borrowed, and need not be open yet. */
tracekit_status tk_compressor_new(const tk_codec *codec, int level, tk_raw_output *raw,
                                  tk_compressor **compressor, tk_error *error);

/* The result does not depend on how the bytes are split among calls. */
tracekit_status tk_compressor_write(tk_compressor *compressor, const char *data, size_t size,
                                    tk_error *error);

/* Passes on all that it holds, for TK_CODEC_FLUSH or TK_CODEC_END. */
tracekit_status tk_compressor_drain(tk_compressor *compressor, tk_codec_goal goal, tk_error *error);

/* Accepts NULL. */
void tk_compressor_free(tk_compressor *compressor);

#endif
