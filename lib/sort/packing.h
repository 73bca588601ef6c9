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
#include "model/batch.h"
#include "model/signatures.h"
#include "sort/key.h"

enum {
    TK_BLOCK_SIZE = 16 * 1024,
    TK_PACKING_SLACK =
        8 /* bytes after a block's last event, as numbers are read a word at a time */
};

/* What a block holds, for a pass that wants only begins and ends. */
enum {
    TK_HOLDS_PAIRS = 1,
    TK_HOLDS_ASYNC = 2
};

/* What the next event of a block is relative to. All zeros at its start. */
typedef struct tk_packing_state {
    int64_t time;
    tk_id pid;
    tk_id tid;
    bool has_text_ids;
    tk_place place;
    uint64_t key;
    unsigned holds;
} tk_packing_state;

typedef struct tk_packer {
    tk_signatures signatures;
    tk_map values; /* strings that repeat */
    size_t value_room;
    bool keeps_places;
    tk_packing_state state;
} tk_packer;

enum {
    TK_PACKED_IDS = 1,
    TK_PACKED_PLACE = 2,
    TK_PACKED_KEY = 4,
    TK_PACKED_DURATION = 8,
    TK_PACKED_MARKS = 16,
    TK_PACKED_EXTRA_BITS = 5
};

/*
 * Adds the events at these positions, with the batch's keys if it has any, until the block is full.
 * Returns how many. A failure shows in the block.
 */
size_t tk_pack(tk_packer *packer, const tk_batch *batch, const tk_sort_key *order, size_t count,
               tk_buffer *block);

void tk_packer_free(tk_packer *packer);

#endif
