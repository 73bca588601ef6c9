/*
 * The layer that decompresses a run of gzip members and zstd frames. After damage it searches for
 * the next one, and ends there, with TK_ENDED_AT_GAP, until it is resumed.
 */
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
    bool searching;
    bool passed_zeros;
    size_t last_zeros; /* how many of the last bytes that the codec took, counted while few */
    tk_ending ending;  /* while it searches: what it will be if no member follows */

    /* Offsets in the layer below. */
    uint64_t at;
    uint64_t member_at;
    uint64_t furthest_failure;
} tk_decompressor;

/* The codec whose whole magic starts the bytes, or NULL. */
const tk_codec *tk_codec_of(tk_str start);

void tk_decompressor_open(tk_decompressor *decompressor, tk_layer *below, const char *name);

/* Takes up a layer whose next bytes follow lost ones: it searches for a member. */
void tk_decompressor_search(tk_decompressor *decompressor);

/* Goes on after TK_ENDED_AT_GAP. */
void tk_decompressor_resume(tk_decompressor *decompressor);

/* Accepts all zeros, and leaves that. */
void tk_decompressor_close(tk_decompressor *decompressor);

#endif
