/* What a look ahead leaves for the pass that follows: a byte for each event, by its ordinal. */
#ifndef TK_OPS_CUT_MARKS_H
#define TK_OPS_CUT_MARKS_H

#include "model/event.h"
#include "model/paged_array.h"
#include "model/source.h"

enum {
    TK_MARK_KEPT = 1 << 0,
    TK_MARK_CUT_IN = 1 << 1,  /* the arrow that arrives here is gone */
    TK_MARK_CUT_OUT = 1 << 2, /* so is the one that leaves */
    TK_MARK_CUT = TK_MARK_CUT_IN | TK_MARK_CUT_OUT,
    TK_MARK_NEW_ID = 1 << 3
};

typedef struct tk_marks {
    tk_paged_array bits;
    tk_paged_array ids; /* of flows, for TK_MARK_NEW_ID */
} tk_marks;

/* Errors are the owner's. */
static inline void tk_marks_init(tk_marks *marks, tk_source *owner)
{
    tk_paged_array_init(&marks->bits, &owner->options, &owner->error);
    tk_paged_array_init(&marks->ids, &owner->options, &owner->error);
}

/* Leaves them empty and ready for use. */
static inline void tk_marks_free(tk_marks *marks)
{
    tk_paged_array_free(&marks->bits);
    tk_paged_array_free(&marks->ids);
}

static inline uint8_t *tk_mark_of(tk_marks *marks, uint64_t ordinal)
{
    return TK_PAGED_AT(&marks->bits, uint8_t, ordinal);
}

#endif
