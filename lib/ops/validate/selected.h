/*
 * Which events of an input a selection takes, by their places. The rules still see every event, as
 * a filter would hide some faults; this only says which findings count.
 */
#ifndef TK_OPS_VALIDATE_SELECTED_H
#define TK_OPS_VALIDATE_SELECTED_H

#include <tracekit/filter.h>

#include "model/paged_array.h"
#include "model/source.h"

/* Sets a bit for each offset. It reads an unread file and rewinds it. Errors are the input's. */
tracekit_status tk_find_selected(tk_paged_array *offsets, tk_source *input,
                                 const tracekit_selection *selection);

/* What has no place cannot be ruled out. */
static inline bool tk_is_selected(tk_paged_array *offsets, uint64_t offset)
{
    return offset == TK_NO_OFFSET || (*TK_PAGED_AT(offsets, uint8_t, offset / 8) >> offset % 8 & 1);
}

#endif
