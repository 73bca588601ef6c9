/* A merge's inputs and settings. */
#ifndef TK_OPS_MERGE_MERGER_H
#define TK_OPS_MERGE_MERGER_H

#include <tracekit/merge.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/word_map.h"
#include "model/source.h"

typedef struct tk_candidate {
    tk_source *source; /* NULL once it has been read, or a build log has taken it */
    bool optional;
} tk_candidate;

typedef struct tk_input_settings {
    tk_str label;
    int64_t shift;
} tk_input_settings;

/* See builds.h. */
typedef struct tk_build_counts {
    bool has_log;
    size_t found_logs;
    size_t placed; /* these two count time traces */
    size_t stale;
} tk_build_counts;

struct tracekit_merger {
    tk_options options;
    TK_ARRAY(tk_candidate) candidates;
    tk_word_map settings; /* by the index of the input */
    tracekit_align align;
    tk_str marker;
    bool keep_ids;
    tk_build_counts builds;
    tk_arena texts;
    tk_error error;
};

#endif
