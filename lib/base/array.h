/* Growable arrays of any type. */
#ifndef TK_BASE_ARRAY_H
#define TK_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"

/* All zeros is an empty array; free(array.items) releases one. */
#define TK_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Makes room for `more` further items. False if there is no memory; the array is then unchanged. */
#define TK_RESERVE(array, more)                                                                    \
    (TK_LIKELY((array).capacity - (array).count >= (more)) ||                                      \
     tk_array_grow(&(array).items, &(array).capacity, (array).count + (more),                      \
                   sizeof(__typeof__(*(array).items))))

#define TK_PUSH(array, ...)                                                                        \
    (TK_RESERVE(array, 1) && ((array).items[(array).count++] = (__VA_ARGS__), true))

#define TK_LAST(array) ((array).items[(array).count - 1])

/* `items` is the address of the array's pointer. */
bool tk_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

#endif
