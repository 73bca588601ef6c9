/* What a merge keeps about each input after it has read it. */
#ifndef TK_OPS_MERGE_INPUT_H
#define TK_OPS_MERGE_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"
#include "base/str.h"
#include "base/word_map.h"
#include "model/event.h"

/* A part of a table that all inputs share. */
typedef struct tk_range {
    size_t start;
    size_t end;
} tk_range;

typedef struct tk_merge_input {
    const char *name;
    tk_str label; /* empty where the processes keep their names */
    tk_range processes;
    tk_range members;
    tk_word_map sampled; /* for an input with samples: its processes, by their pids and tids */

    tk_word_map tids;     /* of int64_t: what its scheduled tids are in the output */
    int64_t first_cpu;    /* what its CPU 0 is in the output */
    TK_ARRAY(tk_id) pids; /* with keep_ids, where labels do not tell its processes */

    int64_t first; /* the times of its timed events; above `last` if it has none */
    int64_t last;
    int64_t base;
    int64_t marker;
    bool has_base;
    bool is_steady; /* its base is not a Unix time */
    bool has_marker;

    int64_t wanted_shift; /* what the caller adds to the alignment */
    int64_t shift;        /* both together */
} tk_merge_input;

typedef TK_ARRAY(tk_merge_input) tk_merge_inputs;

static inline bool tk_input_has_times(const tk_merge_input *input)
{
    return input->first <= input->last;
}

static inline int64_t tk_output_tid(const tk_merge_input *input, int64_t tid)
{
    const int64_t *output = tk_word_map_find(&input->tids, (uint64_t)tid);
    return output ? *output : tid;
}

#endif
