/* A stream of bytes with lookahead. An input is a stack of them, each decoding the one below. */
#ifndef TK_IO_LAYER_H
#define TK_IO_LAYER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/str.h"

/* Room for bytes, of which the first `used` are filled. */
typedef struct tk_room {
    char *data;
    size_t size;
    size_t used;
} tk_room;

typedef struct tk_layer tk_layer;

/*
 * Adds to a room that is not full, or sets `ended`. It may do neither only without `may_wait`,
 * where it would have to wait for a producer.
 */
typedef tracekit_status (*tk_produce)(tk_layer *layer, tk_room *room, bool may_wait,
                                      tk_error *error);

/* The first member of each kind of layer. */
struct tk_layer {
    tk_produce produce;
    bool ended;
    tk_buffer ahead; /* produced, and taken up to `taken` */
    size_t taken;
    size_t history; /* how many of the bytes last skipped can be had again */
};

/* Fills the room as far as it can without waiting; with `may_wait`, it waits for a first byte. */
tracekit_status tk_layer_read(tk_layer *layer, tk_room *room, bool may_wait, tk_error *error);

/* Shows at least `size` bytes; fewer only at the end, or for want of `may_wait`. */
tracekit_status tk_layer_peek(tk_layer *layer, size_t size, bool may_wait, tk_str *bytes,
                              tk_error *error);

/* Takes bytes that a peek showed. */
static inline void tk_layer_skip(tk_layer *layer, size_t size)
{
    layer->taken += size;
}

/* Gives back bytes that were skipped, up to `history` of them. */
static inline void tk_layer_unskip(tk_layer *layer, size_t size)
{
    layer->taken -= size;
}

/* Forgets the lookahead and the end, and frees what they held. */
void tk_layer_reset(tk_layer *layer);

#endif
