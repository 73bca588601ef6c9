/* gzip's decompressor, which uses ISA-L if that is built in, and else zlib. */
#ifndef TK_IO_INFLATE_H
#define TK_IO_INFLATE_H

#define ZLIB_CONST
#include <zlib.h>

#include "io/codec.h"

/* Runs zlib's inflate or deflate once. */
int tk_zlib_run(int (*step)(z_stream *, int), z_stream *stream, tk_str *input, tk_room *room,
                int flush);

/* As in tk_codec. */
void *tk_inflater_new(void);
tk_codec_step tk_inflate(void *state, tk_str *input, tk_room *room);
void tk_inflater_free(void *state);

#endif
