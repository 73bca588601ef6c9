/* Counting the memory of tables, for those who must bound it. */
#ifndef TK_BASE_FOOTPRINT_H
#define TK_BASE_FOOTPRINT_H

#include "base/array.h"
#include "base/word_map.h"

static inline size_t tk_word_map_bytes(const tk_word_map *map)
{
    return map->slot_count * map->slot_words * sizeof(uint64_t);
}

/* TK_RESERVE for one item, and TK_PUSH, which add to `bytes` what the array grows by. */
#define TK_COUNTED_ROOM(bytes, array)                                                              \
    (TK_LIKELY((array).count < (array).capacity) ||                                                \
     ((bytes) += TK_MAX((array).capacity, 1) * sizeof *(array).items, TK_RESERVE(array, 1)))
#define TK_COUNTED_PUSH(bytes, array, ...)                                                         \
    (TK_COUNTED_ROOM(bytes, array) && ((array).items[(array).count++] = (__VA_ARGS__), true))

#endif
