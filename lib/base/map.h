/* A hash table from byte strings to values, in insertion order and without removal. */
#ifndef TK_BASE_MAP_H
#define TK_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/str.h"

typedef struct tk_map_entry {
    tk_str key; /* the map's own copy, with its hash */
    void *value;
} tk_map_entry;

typedef struct tk_map_slot {
    uint32_t hash;
    uint32_t entry;
} tk_map_slot;

/* Start with TK_MAP_OF. Keys and values stay where they are until the map is cleared. */
typedef struct tk_map {
    size_t value_size;
    TK_ARRAY(tk_map_entry) entries;
    tk_map_slot *slots; /* a hash of 0 marks a free one */
    size_t slot_count;
    tk_arena arena; /* its budget is that of the whole map */
} tk_map;

#define TK_MAP_OF(type) ((tk_map){.value_size = sizeof(type)})
#define TK_MAP_ABSENT UINT32_MAX

/* The key's place in `entries`, or TK_MAP_ABSENT. `hash` is tk_str_hash(key). */
TK_ALWAYS_INLINE uint32_t tk_map_index(const tk_map *map, tk_str key, uint32_t hash)
{
    if (TK_UNLIKELY(!map->slots))
        return TK_MAP_ABSENT;
    for (size_t at = hash;; at++) {
        tk_map_slot slot = map->slots[at & (map->slot_count - 1)];
        if (TK_LIKELY(slot.hash == hash && tk_str_equal(map->entries.items[slot.entry].key, key)))
            return slot.entry;
        if (slot.hash == 0)
            return TK_MAP_ABSENT;
    }
}

/* Adds a key that is absent. Returns its place, or TK_MAP_ABSENT if there is no memory. */
uint32_t tk_map_add(tk_map *map, tk_str key);

/* The key's value, or NULL. */
void *tk_map_find(const tk_map *map, tk_str key);

/* The key's value, zeroed if it is new; NULL if there is no memory. `added` may be NULL. */
void *tk_map_get(tk_map *map, tk_str key, bool *added);

/* The memory that the map holds, for memory budgets. */
size_t tk_map_bytes(const tk_map *map);

void tk_map_clear(tk_map *map);
void tk_map_free(tk_map *map);

#endif
