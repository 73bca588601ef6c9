/* Numbered records, as many as a trace has events, of which only the recent ones stay in memory. */
#ifndef TK_MODEL_PAGED_ARRAY_H
#define TK_MODEL_PAGED_ARRAY_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "io/spool.h"
#include "model/options.h"

enum {
    TK_PAGE_BYTES = 4096,
    TK_PAGES_HELD = 256
};

/* Start with tk_paged_array_init. Every record is zero at first. */
typedef struct tk_paged_array {
    uint64_t held[TK_PAGES_HELD]; /* the number of the page in each slot plus 1, or 0 */
    bool was_read[TK_PAGES_HELD]; /* from the spool */
    char *slots;
    tk_spool *spool;
    const tk_options *options;
    tk_error *error;
    uint64_t spare[16]; /* stands in for any record after a failure */
} tk_paged_array;

/* Takes no memory yet. Both pointers are borrowed. */
void tk_paged_array_init(tk_paged_array *array, const tk_options *options, tk_error *error);

/* Leaves it empty and ready for use. */
void tk_paged_array_free(tk_paged_array *array);

bool tk_paged_array_load(tk_paged_array *array, uint64_t page);

TK_ALWAYS_INLINE void *tk_paged_array_at(tk_paged_array *array, size_t size, uint64_t index)
{
    uint64_t page = index / (TK_PAGE_BYTES / size);
    size_t slot = page % TK_PAGES_HELD;
    if (TK_UNLIKELY(array->held[slot] != page + 1) && !tk_paged_array_load(array, page))
        return array->spare;
    return array->slots + slot * TK_PAGE_BYTES + index % (TK_PAGE_BYTES / size) * size;
}

/*
 * A record of at most 128 bytes, valid until the next is asked for. After a failure, which goes to
 * the array's error, it is a zeroed stand-in.
 */
#define TK_PAGED_AT(array, type, index) ((type *)tk_paged_array_at(array, sizeof(type), index))

#endif
