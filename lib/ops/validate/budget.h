/* The limit on what validation and repair remember of threads, open spans and flows. */
#ifndef TK_OPS_VALIDATE_BUDGET_H
#define TK_OPS_VALIDATE_BUDGET_H

#include "base/array.h"
#include "model/source.h"

/* TK_RESERVE for one item, and TK_PUSH, which add to `bytes` what the array grows by. */
#define TK_COUNTED_ROOM(bytes, array)                                                              \
    (TK_LIKELY((array).count < (array).capacity) ||                                                \
     ((bytes) += TK_MAX((array).capacity, 1) * sizeof *(array).items, TK_RESERVE(array, 1)))
#define TK_COUNTED_PUSH(bytes, array, ...)                                                         \
    (TK_COUNTED_ROOM(bytes, array) && ((array).items[(array).count++] = (__VA_ARGS__), true))

/* Fails the source if tables of that size are more than its options allow. */
tracekit_status tk_check_budget(tk_source *source, size_t bytes);

#endif
