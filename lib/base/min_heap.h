/* A set of numbers that gives the smallest first. */
#ifndef TK_BASE_MIN_HEAP_H
#define TK_BASE_MIN_HEAP_H

#include <stdint.h>

#include "base/array.h"

/* All zeros is an empty one, and the smallest is `items[0]`. The caller frees `items`. */
typedef TK_ARRAY(int64_t) tk_min_heap;

/* False if there is no memory. */
static inline bool tk_min_heap_push(tk_min_heap *heap, int64_t value)
{
    if (!TK_RESERVE(*heap, 1))
        return false;
    size_t at = heap->count++;
    for (; at > 0 && heap->items[(at - 1) / 2] > value; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = value;
    return true;
}

/* Removes the smallest, of a heap that is not empty. */
static inline void tk_min_heap_pop(tk_min_heap *heap)
{
    int64_t last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (heap->items[child] >= last)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
}

#endif
