#include "base/map.h"

#include <stdlib.h>

static void place(tk_map *map, tk_map_slot slot)
{
    size_t mask = map->slot_count - 1;
    size_t at = slot.hash & mask;
    while (map->slots[at].hash)
        at = (at + 1) & mask;
    map->slots[at] = slot;
}

/* The slots, with the entries that they have room for. */
static size_t table_bytes(size_t slot_count)
{
    return slot_count * sizeof(tk_map_slot) + slot_count / 2 * sizeof(tk_map_entry);
}

static bool double_slots(tk_map *map)
{
    size_t count = map->slot_count ? map->slot_count * 2 : 16;
    bool has_room = count <= INT32_MAX && tk_budget_take(map->arena.budget, table_bytes(count));
    tk_map_slot *slots = has_room ? calloc(count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    tk_budget_return(map->arena.budget, table_bytes(map->slot_count));
    free(map->slots);
    map->slots = slots;
    map->slot_count = count;
    for (uint32_t entry = 0; entry < map->entries.count; entry++)
        place(map, (tk_map_slot){map->entries.items[entry].key.hash, entry});
    return true;
}

uint32_t tk_map_add(tk_map *map, tk_str key)
{
    if (map->entries.count * 2 >= map->slot_count && !double_slots(map))
        return TK_MAP_ABSENT;
    char *value = tk_arena_take(&map->arena, map->value_size + key.size);
    if (!value || !TK_RESERVE(map->entries, 1))
        return TK_MAP_ABSENT;
    memset(value, 0, map->value_size);
    tk_put_bytes(value + map->value_size, key.data, key.size);
    tk_str copy = {value + map->value_size, key.size, tk_str_hash(key)};
    uint32_t entry = (uint32_t)map->entries.count++;
    map->entries.items[entry] = (tk_map_entry){copy, value};
    place(map, (tk_map_slot){copy.hash, entry});
    return entry;
}

void *tk_map_find(const tk_map *map, tk_str key)
{
    uint32_t entry = tk_map_index(map, key, tk_str_hash(key));
    return entry == TK_MAP_ABSENT ? NULL : map->entries.items[entry].value;
}

void *tk_map_get(tk_map *map, tk_str key, bool *added)
{
    key.hash = tk_str_hash(key);
    uint32_t entry = tk_map_index(map, key, key.hash);
    if (added)
        *added = entry == TK_MAP_ABSENT;
    if (entry == TK_MAP_ABSENT)
        entry = tk_map_add(map, key);
    return entry == TK_MAP_ABSENT ? NULL : map->entries.items[entry].value;
}

size_t tk_map_bytes(const tk_map *map)
{
    return map->arena.size + map->entries.count * (sizeof(tk_map_entry) + 2 * sizeof(tk_map_slot));
}

void tk_map_clear(tk_map *map)
{
    if (map->entries.count)
        memset(map->slots, 0, map->slot_count * sizeof *map->slots);
    map->entries.count = 0;
    tk_arena_clear(&map->arena);
}

void tk_map_free(tk_map *map)
{
    free(map->entries.items);
    free(map->slots);
    tk_budget_return(map->arena.budget, table_bytes(map->slot_count));
    tk_arena_free(&map->arena);
    *map = (tk_map){.value_size = map->value_size, .arena.budget = map->arena.budget};
}
