/*
 * Placing events: all that depends on earlier ones, such as lanes and the ids of flows. It runs in
 * order, so that display.h can then write any run of placements by itself, on any thread.
 */
#ifndef TK_FORMATS_FXT_WRITE_PLACEMENT_H
#define TK_FORMATS_FXT_WRITE_PLACEMENT_H

#include "formats/fxt/write/records.h"
#include "timeline/links.h"

typedef enum tk_placed {
    TK_PLACED_COMPLETE,
    TK_PLACED_BEGIN,
    TK_PLACED_END,
    TK_PLACED_INSTANT,
    TK_PLACED_PASSED_OVER, /* a begin, which shows as a complete event */
    TK_PLACED_COUNTER,
    TK_PLACED_LINK, /* an async or flow event; it has `linked` */
    TK_PLACED_THREAD_NAME,
    TK_PLACED_PROCESS_NAME,
    TK_PLACED_NATIVE, /* it may have `substitute` */
    TK_PLACED_ALONE,  /* in a note, or as a member */
    /* These are for display only, and have no event. */
    TK_PLACED_LANDMARK,
    TK_PLACED_HIDDEN_LINK,
    TK_PLACED_HIDDEN_THREAD_NAME, /* these two have `name` */
    TK_PLACED_HIDDEN_PROCESS_NAME
} tk_placed;

typedef struct tk_linked_record {
    tk_event_record record;
    tk_link link;
    bool has_link; /* the record's id is that link's key */
} tk_linked_record;

typedef struct tk_placement {
    const tk_event *event;
    union {
        const tk_linked_record *linked;
        const tk_event *substitute; /* the same with the ids that viewers see */
        const tk_str *name;
    };
    tk_shown_thread thread;
    tk_placed kind;
} tk_placement;

/* All zeros has none. They borrow their events. */
typedef struct tk_placements {
    TK_ARRAY(tk_placement) list;
    tk_arena arena;
} tk_placements;

/* Returns false if there is no memory. */
TK_ALWAYS_INLINE bool tk_place_as(tk_placements *placements, tk_placement placement)
{
    return TK_PUSH(placements->list, placement);
}

#endif
