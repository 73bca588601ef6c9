/* A hash table from 64-bit words to values, with removal. */
#ifndef TK_BASE_WORD_MAP_H
#define TK_BASE_WORD_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/budget.h"

/* Start with TK_WORD_MAP_OF. Adding or removing a key may move every value. */
typedef struct tk_word_map {
    size_t slot_words; /* the key, then the value */
    size_t count;
    size_t slot_count;
    uint64_t *slots; /* a key of 0 marks a free one; key 0 itself has one more slot, at the end */
    bool has_zero;
    tk_budget *budget; /* may be NULL */
} tk_word_map;

#define TK_WORD_MAP_OF(type) ((tk_word_map){.slot_words = 1 + (sizeof(type) + 7) / 8})

#define TK_WORD_MAP_WITHIN(its_budget, type)                                                       \
    ((tk_word_map){.slot_words = 1 + (sizeof(type) + 7) / 8, .budget = (its_budget)})

/* Keys alone: what find and get return only tells that the key is there. */
#define TK_WORD_SET ((tk_word_map){.slot_words = 1})

/* The key's value, or NULL. */
void *tk_word_map_find(const tk_word_map *map, uint64_t key);

/* The key's value, zeroed if it is new; NULL if there is no memory. `added` may be NULL. */
void *tk_word_map_get(tk_word_map *map, uint64_t key, bool *added);

/* For a key that will soon be looked up in a map too large for the cache. */
void tk_word_map_prefetch(const tk_word_map *map, uint64_t key);

/* Removes the entry of a value that find or get has just returned. */
void tk_word_map_remove(tk_word_map *map, void *value);

/* Gives each value in turn, then NULL. `*cursor` starts at 0; `key` may be NULL. */
void *tk_word_map_next(const tk_word_map *map, size_t *cursor, uint64_t *key);

/* Empties it, and keeps its memory. */
void tk_word_map_clear(tk_word_map *map);

/* Leaves the map empty and ready for use. */
void tk_word_map_free(tk_word_map *map);

#endif
