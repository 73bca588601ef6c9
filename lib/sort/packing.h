/*
 * Events as the sort stores them: in blocks, each event as the number of its signature and what
 * differs from the event before. A typical event takes a tenth of its JSON.
 *
 * The head gives the key: a code (the signature, and whether ids follow), the time's step, the
 * duration, and any key of the batch. The rest is the ids, the signature itself if it has no
 * number, the values, and the place.
 */
#ifndef TK_SORT_PACKING_H
#define TK_SORT_PACKING_H

#include "base/buffer.h"
#include "base/map.h"
#include "model/signatures.h"

/* Numbers are read a word at a time, so this many bytes must follow a block's last event. */
enum {
    TK_PACKING_SLACK = 8
};

/* What the next event of a block is relative to. All zeros at its start. */
typedef struct tk_packing_state {
    int64_t time;
    tk_id pid;
    tk_id tid;
    tk_place place;
    uint64_t key;
    uint64_t serial;
} tk_packing_state;

typedef struct tk_packer {
    tk_signatures signatures;
    tk_map values; /* strings that repeat */
    size_t value_room;
    bool keeps_places;
    tk_packing_state state;
} tk_packer;

/* Adds the event to the block, with its key unless that is NULL. A failure shows in the block. */
void tk_pack(tk_packer *packer, const tk_event *event, const uint64_t *key, tk_buffer *block);

/* Reads a block. The state's time and the members after it are those of the last head read. */
typedef struct tk_unpacker {
    const char *at;
    const char *end;
    bool is_transient;  /* the block will be overwritten, so strings are copied out */
    bool keeps_serials; /* see timeline/file_order.h */
    tk_packing_state state;
    const tk_signature *signature;
    int64_t duration;
    unsigned flags;
    char phase;
    unsigned extras;
} tk_unpacker;

enum {
    TK_PACKED_IDS = 1,
    TK_PACKED_PLACE = 2,
    TK_PACKED_KEY = 4,
    TK_PACKED_SERIAL = 8,
    TK_PACKED_MARKS = 16,
    TK_PACKED_EXTRA_BITS = 5
};

/* A number is a count of bytes and those bytes, which takes no loop and no branch. */
TK_ALWAYS_INLINE uint64_t tk_unpack_number(const char **at)
{
    unsigned size = (unsigned char)**at;
    uint64_t word = tk_load64(*at + 1);
    *at += 1 + size;
    return word & UINT64_MAX >> (64 - 8 * size);
}

TK_ALWAYS_INLINE void tk_unpack_head(tk_unpacker *block, const tk_packer *packer)
{
    const char *at = block->at;
    uint64_t code = tk_unpack_number(&at);
    block->extras = code % (1 << TK_PACKED_EXTRA_BITS);
    code >>= TK_PACKED_EXTRA_BITS;
    block->signature = code ? packer->signatures.list.items[code - 1] : NULL;
    if (TK_LIKELY(block->signature)) {
        block->phase = block->signature->event.phase;
        block->flags = block->signature->event.flags;
    } else {
        block->phase = *at++;
        block->flags = (unsigned)tk_unpack_number(&at);
    }
    block->state.time = (int64_t)((uint64_t)block->state.time + tk_unpack_number(&at));
    block->duration = block->flags & TK_HAS_DURATION ? (int64_t)tk_unpack_number(&at) : 0;
    if (TK_UNLIKELY(block->extras & TK_PACKED_KEY))
        block->state.key += (uint64_t)tk_unzigzag(tk_unpack_number(&at));
    block->at = at;
}

/* Reads the rest of that event. False if there is no memory. */
bool tk_unpack_rest(tk_unpacker *block, const tk_packer *packer, tk_event *event, tk_arena *arena);

void tk_packer_free(tk_packer *packer);

#endif
