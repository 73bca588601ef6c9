/* What the index of a sorted file tells without a pass, and reading the file through it. */
#ifndef TK_MODEL_INDEX_H
#define TK_MODEL_INDEX_H

#include "model/decoder.h"

/* The events of one section of the file. */
typedef struct tk_section_summary {
    int64_t first_time; /* above `last_time` if they have no times */
    int64_t last_time;
    uint64_t events;
    uint64_t bytes;
} tk_section_summary;

typedef struct tk_indexed_thread {
    tk_id pid;
    tk_id tid;
} tk_indexed_thread;

enum {
    TK_MOST_COLUMNS = 1024
};

/* What a thread does from its first event in a column up to its first in a later one. */
typedef struct tk_activity_cell {
    uint32_t thread;
    uint32_t column;
    uint64_t events;
    uint64_t busy;       /* nanoseconds within the column */
    uint64_t busy_after; /* and from its end on, without a break */
} tk_activity_cell;

/* See timeline/activity.h. */
typedef struct tk_activity_grid {
    int64_t origin;
    uint64_t width;                   /* of a column; 0 if there is no grid */
    TK_ARRAY(tk_activity_cell) cells; /* by thread, then by column */
} tk_activity_grid;

/* The first member of each format's index. It may be forged, so no memory access may trust it. */
typedef struct tk_index {
    /* The index is borrowed. */
    tracekit_status (*open_decoder)(struct tk_index *index, tk_decoder **decoder, tk_error *error);
    /*
     * Makes decoders skip most events outside a window. They still give those that a filter needs
     * to judge it, whole pairs and flows, and all that has no time. Sets `is_narrowed`, unless
     * that takes too much memory. For an index that `serves_windows`.
     */
    tracekit_status (*narrow)(struct tk_index *index, int64_t start, int64_t end, tk_error *error);
    /* Fills `threads`, as narrowing does too. False after an error, or if they are too many. */
    bool (*list_threads)(struct tk_index *index, tk_error *error);
    /*
     * Fills an empty grid, whose cells the caller frees, and lists its `threads`. It keeps a width
     * of 0 if the index has none. For an index that is not narrowed.
     */
    tracekit_status (*read_activity)(struct tk_index *index, tk_activity_grid *grid,
                                     tk_error *error);
    tk_section_summary (*section_at)(const struct tk_index *index, size_t number);
    void (*free)(struct tk_index *index);

    uint64_t size;            /* of the file, once it is decompressed */
    _Atomic uint64_t reached; /* the offset of the section that a decoder is giving */
    size_t section_count;
    uint64_t events;
    int64_t first_time; /* above `last_end` if no event has a time */
    int64_t last_end;
    bool has_flows;
    bool has_counters;
    bool has_crossed_async; /* a span ends before a later one of its id */
    bool is_simple;         /* its timed events are spans, instants and counters without fields */
    bool serves_windows;
    bool is_narrowed;
    TK_ARRAY(tk_indexed_thread) threads; /* those with timed events, but ends */
} tk_index;

#endif
