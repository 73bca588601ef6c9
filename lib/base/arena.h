/* Memory that is handed out in pieces, which never move, and taken back all at once. */
#ifndef TK_BASE_ARENA_H
#define TK_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#include "base/budget.h"
#include "base/str.h"

/* All zeros is an empty arena. A failed allocation sets `failed`, until the next clear. */
typedef struct tk_arena {
    char *next;
    size_t left;
    struct tk_arena_block *used;
    struct tk_arena_block *spare;
    size_t size;       /* of the blocks in use */
    tk_budget *budget; /* may be NULL */
    bool failed;
    bool is_lent; /* it has only the memory at `next`, and never calls malloc */
} tk_arena;

bool tk_arena_grow(tk_arena *arena, size_t size);

/* Aligned to 8 bytes and not zeroed, or NULL. */
static inline void *tk_arena_take(tk_arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (TK_UNLIKELY(arena->left <= size) && !tk_arena_grow(arena, size))
        return NULL;
    char *piece = arena->next;
    arena->next += size;
    arena->left -= size;
    return piece;
}

/* Gives the empty string where it fails. */
static inline tk_str tk_arena_copy(tk_arena *arena, tk_str text)
{
    char *copy = tk_arena_take(arena, text.size);
    if (TK_UNLIKELY(!copy))
        return TK_STR("");
    tk_put_bytes(copy, text.data, text.size);
    text.data = copy;
    return text;
}

/* Likewise for a string with its terminator. */
static inline const char *tk_arena_copy_text(tk_arena *arena, const char *text)
{
    return tk_arena_copy(arena, tk_str_of(text, strlen(text) + 1)).data;
}

/* Frees all pieces, and keeps all but oversized blocks for reuse. */
void tk_arena_clear(tk_arena *arena);
void tk_arena_free(tk_arena *arena);

#endif
