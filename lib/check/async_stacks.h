/*
 * Pairs async ends with their begins.
 *
 * Each open span has a slot, a small number that is used again once it has ended, so that callers
 * can keep what they know of it in an array.
 */
#ifndef TK_CHECK_ASYNC_STACKS_H
#define TK_CHECK_ASYNC_STACKS_H

#include "base/array.h"
#include "base/word_map.h"
#include "model/event.h"

typedef struct tk_async_slot {
    uint32_t below; /* the span around it, or the next free slot; plus 1, with 0 for none */
    uint32_t name_hash;
} tk_async_slot;

typedef struct tk_async_stacks {
    tk_word_map innermost; /* by key: a slot plus 1 */
    TK_ARRAY(tk_async_slot) slots;
    uint32_t free;
} tk_async_stacks;

#define TK_ASYNC_STACKS ((tk_async_stacks){.innermost = TK_WORD_MAP_OF(uint32_t)})

typedef enum tk_async_match {
    TK_ASYNC_STRAY, /* no span of that key is open, and there is no slot */
    TK_ASYNC_INNERMOST,
    TK_ASYNC_MISNAMED, /* no open span has that name; the slot is the innermost's */
    TK_ASYNC_OUTER     /* the name is that of a span with others open inside it */
} tk_async_match;

/* A slot that is new is the next after all earlier ones. False if there is no memory. */
bool tk_async_open(tk_async_stacks *stacks, uint64_t key, tk_str name, uint32_t *slot);

/* Finds the span that an event of this name belongs to, and ends it if `close` is set. */
tk_async_match tk_async_find(tk_async_stacks *stacks, uint64_t key, tk_str name, bool close,
                             uint32_t *slot);

/* All zeros starts a walk. */
typedef struct tk_async_walk {
    size_t cursor;
    uint32_t next;
} tk_async_walk;

/* Gives each open span, those of one key from the innermost. False at the end. */
bool tk_async_next_open(const tk_async_stacks *stacks, tk_async_walk *walk, uint32_t *slot);

size_t tk_async_stacks_bytes(const tk_async_stacks *stacks);

/* Leaves the stacks empty and ready for use. */
void tk_async_stacks_free(tk_async_stacks *stacks);

#endif
