/* The layer that decompresses a run of gzip members and zstd frames. */
#ifndef TK_IO_DECOMPRESSOR_H
#define TK_IO_DECOMPRESSOR_H

#include "io/codec.h"
#include "io/input.h"
#include "io/layer.h"

typedef struct tk_decompressor {
    tk_layer layer;
    tk_layer *below;
    const char *name;
    const tk_codec *codec;
    void *state;
    bool in_member;
    bool drained; /* the codec has nothing to give without more input */
    tk_ending ending;
} tk_decompressor;

/* The codec whose whole magic starts the bytes, or NULL. */
const tk_codec *tk_codec_of(tk_str start);

void tk_decompressor_open(tk_decompressor *decompressor, tk_layer *below, const char *name);

/* Accepts all zeros, and leaves that. */
void tk_decompressor_close(tk_decompressor *decompressor);

#endif
