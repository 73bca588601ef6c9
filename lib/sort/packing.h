/*
 * Events as the sort stores them: in blocks, each event as its difference from the one before, with
 * repeated strings in a dictionary. A typical event takes a tenth of its JSON.
 *
 * An event is its phase, 16 bits of flags, and varints: the time's step and the duration, which
 * together give its key; then its ids if they changed, name, category, arguments, fields and place.
 */
#ifndef TK_SORT_PACKING_H
#define TK_SORT_PACKING_H

#include "base/buffer.h"
#include "base/map.h"
#include "model/event.h"

/* Beside the event's own flags. */
enum {
    TK_PACKED_NEW_IDS = 1 << 13,
    TK_PACKED_FIELDS = 1 << 14,
    TK_PACKED_PLACE = 1 << 15,
    TK_PACKED_FLAGS = TK_PACKED_NEW_IDS | TK_PACKED_FIELDS | TK_PACKED_PLACE,
};

/* What the next event of a block is relative to. All zeros at its start. */
typedef struct tk_packing_state {
    int64_t time;
    tk_id pid;
    tk_id tid;
    tk_place place;
} tk_packing_state;

typedef struct tk_packer {
    tk_map dictionary;
    size_t dictionary_room; /* in bytes */
    size_t room_for_names;  /* what values, which may never repeat, must leave of that */
    bool keeps_places;
    tk_packing_state state;
} tk_packer;

/* Adds the event to the block. Returns whether its ids differ from those before. */
bool tk_pack(tk_packer *packer, const tk_event *event, tk_buffer *block);

/* Reads a block. `time` and the members after it are of the event whose head was read last. */
typedef struct tk_unpacker {
    const char *at;
    const char *end;
    bool is_transient; /* the block will be overwritten, so strings are copied out */
    tk_packing_state state;
    int64_t duration;
    unsigned flags;
    char phase;
} tk_unpacker;

TK_ALWAYS_INLINE void tk_unpack_head(tk_unpacker *block)
{
    const char *at = block->at;
    block->phase = at[0];
    block->flags = (unsigned char)at[1] | (unsigned)(unsigned char)at[2] << 8;
    at += 3;
    block->state.time = (int64_t)((uint64_t)block->state.time + tk_take_varint(&at));
    block->duration = block->flags & TK_HAS_DURATION ? tk_unzigzag(tk_take_varint(&at)) : 0;
    block->at = at;
}

/* Reads the rest of that event. A lack of memory shows in the arena. */
void tk_unpack_rest(tk_unpacker *block, const tk_map *dictionary, tk_event *event, tk_arena *arena);

#endif
