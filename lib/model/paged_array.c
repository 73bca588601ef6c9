#include "model/paged_array.h"

#include <stdlib.h>
#include <string.h>

#define SLOTS_BYTES ((size_t)TK_PAGES_HELD * TK_PAGE_BYTES)

void tk_paged_array_init(tk_paged_array *array, const tk_options *options, tk_error *error)
{
    *array = (tk_paged_array){.options = options, .error = error};
}

void tk_paged_array_free(tk_paged_array *array)
{
    free(array->slots);
    tk_spool_free(array->spool);
    tk_paged_array_init(array, array->options, array->error);
}

static tracekit_status spill(tk_paged_array *array, uint64_t page, const char *bytes)
{
    static const char zeros[TK_PAGE_BYTES];
    /* The sort has the memory budget, and there are several arrays beside it. */
    if (!array->spool)
        array->spool = tk_spool_new(array->options->memory / 16, tk_temp_dir(array->options));
    if (!array->spool)
        return tk_fail_memory(array->error);

    uint64_t offset = page * TK_PAGE_BYTES;
    if (offset < tk_spool_size(array->spool))
        return tk_spool_overwrite(array->spool, offset, bytes, TK_PAGE_BYTES, array->error);
    TK_TRY(tk_spool_evict(array->spool, array->error));
    while (tk_spool_size(array->spool) < offset)
        TK_TRY(tk_spool_append(array->spool, zeros, TK_PAGE_BYTES, array->error));
    return tk_spool_append(array->spool, bytes, TK_PAGE_BYTES, array->error);
}

static tracekit_status load(tk_paged_array *array, uint64_t page)
{
    TK_TRY(array->error->status);
    if (!array->slots)
        array->slots = malloc(2 * SLOTS_BYTES);
    if (!array->slots)
        return tk_fail_memory(array->error);

    uint64_t *held = &array->held[page % TK_PAGES_HELD];
    char *bytes = array->slots + page % TK_PAGES_HELD * TK_PAGE_BYTES;
    /* A pass that only reads should not write each page back, so it is kept as it was read. */
    char *as_read = bytes + SLOTS_BYTES;
    bool *was_read = &array->was_read[page % TK_PAGES_HELD];
    if (*held && !(*was_read && memcmp(bytes, as_read, TK_PAGE_BYTES) == 0))
        TK_TRY(spill(array, *held - 1, bytes));
    *held = 0;
    uint64_t offset = page * TK_PAGE_BYTES;
    *was_read = array->spool && offset < tk_spool_size(array->spool);
    if (*was_read) {
        TK_TRY(tk_spool_read(array->spool, offset, as_read, TK_PAGE_BYTES, array->error));
        memcpy(bytes, as_read, TK_PAGE_BYTES);
    } else {
        memset(bytes, 0, TK_PAGE_BYTES);
    }
    *held = page + 1;
    return TRACEKIT_OK;
}

bool tk_paged_array_load(tk_paged_array *array, uint64_t page)
{
    if (load(array, page) == TRACEKIT_OK)
        return true;
    memset(array->spare, 0, sizeof array->spare);
    return false;
}
