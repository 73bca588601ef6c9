/* Building a profile. */
#ifndef TK_ANALYSIS_PROFILE_PROFILE_H
#define TK_ANALYSIS_PROFILE_PROFILE_H

#include <tracekit/profile.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"
#include "model/omissions.h"
#include "report/flame.h"

enum {
    TK_PROFILE_PARTS = TRACEKIT_PROFILE_HITS + 1,
    TK_PROFILE_MAX_DEPTH = 1000, /* deeper frames count for the one at this depth */
    TK_PROFILE_MAX_MIB = 256     /* for each table */
};

typedef struct tracekit_profile_row {
    tk_str name;
    struct tracekit_profile_row *parent;
    struct tracekit_profile_row *outermost; /* of its name in its stack; set by tk_profile_enter */
    double self;
    double total;
    int64_t self_time; /* where samples have a length */
    int64_t total_time;
    uint32_t line_size; /* of the ":LINE" that ends the name of a V8 function */
    uint32_t number;    /* in the order of arrival, from 1, so a parent's is lower */
    uint32_t level;     /* 0 for the root */
    uint32_t rows;      /* that it and those under it take */
    uint32_t next_row;  /* after all of those, once the profile is finished */
} tk_frame;

/* Activities and hits are trees one level deep. */
typedef struct tk_frame_tree {
    tk_frame root;
    tk_map frames; /* by parent and name */
    tk_frame **rows;
} tk_frame_tree;

typedef struct tracekit_profile {
    tk_frame_tree parts[TK_PROFILE_PARTS];
    tk_buffer key;
    char *file; /* NULL for a profile of the running program */
    bool cut;
    bool damaged;
    bool is_timed; /* all of its samples have a length */
    tk_omissions omissions;
    tk_error error;
} tk_profile;

/* A call that fails leaves its error in the profile, so check once at the end. */

tk_profile *tk_profile_new(void);

static inline tk_frame *tk_profile_root(tk_profile *profile)
{
    return &profile->parts[TRACEKIT_PROFILE_FRAMES].root;
}

/* The frame of that name under `parent`. Never NULL. */
tk_frame *tk_profile_child(tk_profile *profile, tk_frame *parent, tk_str name);

/* Likewise, but a name that is already on the stack leads back to that frame. */
tk_frame *tk_profile_enter(tk_profile *profile, tk_frame *parent, tk_str name);

/* A sample within these spans. The activity and the function may be empty. Returns its frame. */
tk_frame *tk_profile_add_sample(tk_profile *profile, tk_frame *spans, tk_str activity,
                                tk_str function, double weight);
void tk_profile_add_hits(tk_profile *profile, tk_str name, double count);

static inline void tk_profile_add_time(tk_frame *frame, int64_t nanoseconds)
{
    frame->self_time = tk_add_clamped(frame->self_time, nanoseconds);
}

/* A value of a table that grows with the input, zeroed if it is new; or NULL. */
void *tk_profile_lookup(tk_profile *profile, tk_map *table, tk_str key);

/* Sums and orders the rows. */
void tk_profile_finish(tk_profile *profile);

static inline const char *tk_profile_file(const tk_profile *profile)
{
    return profile->file ? profile->file : "this program";
}

/* What a flame graph or a diff counts: nanoseconds `by_time`, and else the samples' weight. */
static inline double tk_frame_self(const tk_frame *frame, bool by_time)
{
    return by_time ? (double)frame->self_time : frame->self;
}

/* An edit moves the functions below it, so two runs are matched without their lines. */
static inline tk_str tk_frame_name_across_runs(const tk_frame *frame)
{
    return tk_str_of(frame->name.data, frame->name.size - frame->line_size);
}

void tk_flame_add_profile(tk_flame *flame, size_t side, const tk_profile *profile,
                          bool across_runs);

#endif
