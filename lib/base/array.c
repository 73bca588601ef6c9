#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool tk_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t count = TK_MAX(wanted, *capacity * 2);
    size_t bytes;
    if (__builtin_mul_overflow(count, item_size, &bytes))
        return false;
    void *old;
    memcpy(&old, items, sizeof old);
    void *grown = realloc(old, bytes);
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = count;
    return true;
}
