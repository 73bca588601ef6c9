#include "base/word_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

static uint64_t *slot_at(const tk_word_map *map, size_t index)
{
    return map->slots + index * map->slot_words;
}

static size_t home_of(const tk_word_map *map, uint64_t key)
{
    return (size_t)tk_hash_pair(key, 0) & (map->slot_count - 1);
}

/* The slot that holds the key, or the free one where it belongs. */
static uint64_t *probe(const tk_word_map *map, uint64_t key)
{
    if (key == 0)
        return slot_at(map, map->slot_count);
    for (size_t at = home_of(map, key);; at = (at + 1) & (map->slot_count - 1)) {
        uint64_t *slot = slot_at(map, at);
        if (*slot == key || *slot == 0)
            return slot;
    }
}

static size_t slot_bytes(const tk_word_map *map)
{
    return (map->slot_count + 1) * map->slot_words * sizeof(uint64_t);
}

static bool double_slots(tk_word_map *map)
{
    tk_word_map grown = *map;
    grown.slot_count = map->slot_count ? map->slot_count * 2 : 16;
    grown.slots = tk_budget_alloc(map->budget, slot_bytes(&grown));
    if (!grown.slots)
        return false;
    uint64_t key;
    size_t cursor = 0;
    for (uint64_t *value; (value = tk_word_map_next(map, &cursor, &key));)
        memcpy(probe(&grown, key), value - 1, map->slot_words * sizeof(uint64_t));
    tk_budget_free(map->budget, map->slots, slot_bytes(map));
    map->slots = grown.slots;
    map->slot_count = grown.slot_count;

    return true;
}

void *tk_word_map_find(const tk_word_map *map, uint64_t key)
{
    if (map->count == 0)
        return NULL;
    uint64_t *slot = probe(map, key);
    return (key ? *slot != 0 : map->has_zero) ? slot + 1 : NULL;
}

void *tk_word_map_get(tk_word_map *map, uint64_t key, bool *added)
{
    if (map->count * 3 >= map->slot_count * 2 && !double_slots(map))
        return NULL;
    uint64_t *slot = probe(map, key);
    bool absent = key ? *slot == 0 : !map->has_zero;
    if (absent) {
        memset(slot, 0, map->slot_words * sizeof *slot);
        *slot = key;
        map->has_zero |= key == 0;
        map->count++;
    }
    if (added)
        *added = absent;
    return slot + 1;
}

void tk_word_map_prefetch(const tk_word_map *map, uint64_t key)
{
    if (map->count)
        __builtin_prefetch(slot_at(map, home_of(map, key)));
}

void tk_word_map_remove(tk_word_map *map, void *value)
{
    size_t hole = (size_t)((uint64_t *)value - 1 - map->slots) / map->slot_words;
    map->count--;
    if (hole == map->slot_count) {
        map->has_zero = false;
        return;
    }
    /* Later keys of the cluster move back, or a probe would stop at the hole before it met them. */
    size_t mask = map->slot_count - 1;
    for (size_t at = (hole + 1) & mask; *slot_at(map, at); at = (at + 1) & mask) {
        uint64_t *slot = slot_at(map, at);
        if (((at - home_of(map, *slot)) & mask) >= ((at - hole) & mask)) {
            memcpy(slot_at(map, hole), slot, map->slot_words * sizeof *slot);
            hole = at;
        }
    }
    *slot_at(map, hole) = 0;
}

void *tk_word_map_next(const tk_word_map *map, size_t *cursor, uint64_t *key)
{
    while (map->count && *cursor <= map->slot_count) {
        size_t at = (*cursor)++;
        uint64_t *slot = slot_at(map, at);
        if (at == map->slot_count ? map->has_zero : *slot != 0) {
            if (key)
                *key = *slot;
            return slot + 1;
        }
    }
    return NULL;
}

void tk_word_map_clear(tk_word_map *map)
{
    if (map->count)
        memset(map->slots, 0, slot_bytes(map));
    map->count = 0;
    map->has_zero = false;
}

void tk_word_map_free(tk_word_map *map)
{
    tk_budget_free(map->budget, map->slots, slot_bytes(map));
    *map = (tk_word_map){.slot_words = map->slot_words, .budget = map->budget};
}
