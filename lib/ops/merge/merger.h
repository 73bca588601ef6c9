/* A merge's inputs and settings. */
#ifndef TK_OPS_MERGE_MERGER_H
#define TK_OPS_MERGE_MERGER_H

#include <tracekit/merge.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/word_map.h"
#include "model/source.h"

typedef struct tk_candidate {
    tk_source *source; /* NULL once it has been read */
    bool optional;
} tk_candidate;

typedef struct tk_input_settings {
    tk_str label;
    int64_t shift;
} tk_input_settings;

struct tracekit_merger {
    tk_options options;
    TK_ARRAY(tk_candidate) candidates;
    tk_word_map settings; /* by the index of the input */
    tracekit_align align;
    tk_str marker;
    bool keep_ids;
    tk_arena texts;
    tk_error error;
};

#endif
