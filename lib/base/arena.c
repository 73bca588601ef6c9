#include "base/arena.h"

#include <stdlib.h>

#include "base/buffer.h"

enum {
    SMALLEST_BLOCK = 512,
    LARGEST_KEPT_BLOCK = 64 * 1024
};

typedef struct tk_arena_block {
    struct tk_arena_block *next;
    size_t size;
    char bytes[];
} tk_arena_block;

static tk_arena_block *take_spare(tk_arena *arena, size_t size)
{
    while (arena->spare) {
        tk_arena_block *block = arena->spare;
        arena->spare = block->next;
        if (block->size > size)
            return block;
        tk_budget_free(arena->budget, block, block->size);
    }
    return NULL;
}

static tk_arena_block *new_block(const tk_arena *arena, size_t size)
{
    /* Blocks start small, since a trace may have a million tables that hold little. */
    size_t usual = TK_MIN(arena->size + SMALLEST_BLOCK, (size_t)LARGEST_KEPT_BLOCK);
    size = TK_MAX(size + 8, usual);
    if (!tk_budget_take(arena->budget, size))
        return NULL;
    tk_arena_block *block = malloc(sizeof *block + size + TK_BUFFER_SLACK);
    if (block)
        block->size = size;
    return block;
}

bool tk_arena_grow(tk_arena *arena, size_t size)
{
    tk_arena_block *block = size < LARGEST_KEPT_BLOCK ? take_spare(arena, size) : NULL;
    if (!block && !arena->is_lent)
        block = new_block(arena, size);
    if (!block) {
        arena->failed = true;
        return false;
    }
    block->next = arena->used;
    arena->used = block;
    arena->next = block->bytes;
    arena->left = block->size;
    arena->size += block->size;
    return true;
}

void tk_arena_clear(tk_arena *arena)
{
    tk_arena_block *spare = arena->spare;
    for (tk_arena_block *block = arena->used, *next; block; block = next) {
        next = block->next;
        if (block->size > LARGEST_KEPT_BLOCK) {
            tk_budget_free(arena->budget, block, block->size);
        } else {
            block->next = spare;
            spare = block;
        }
    }
    *arena = (tk_arena){.spare = spare, .budget = arena->budget};
}

void tk_arena_free(tk_arena *arena)
{
    tk_arena_clear(arena);
    take_spare(arena, SIZE_MAX);
}
