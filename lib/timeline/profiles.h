/*
 * Which of V8's events make one profile, and whose thread a sample is on.
 *
 * Chunks join their "Profile" by pid and id, and follow each other by their times. Their samples
 * are on its thread. As they may come before it, all are collected first, their data in a spool.
 */
#ifndef TK_TIMELINE_PROFILES_H
#define TK_TIMELINE_PROFILES_H

#include "io/spool.h"
#include "model/source.h"
#include "model/v8_profile.h"
#include "timeline/timeline.h"

/* What is wrong with a record. */
enum {
    TK_V8_NO_START = 1 << 0,     /* the profile has no "Profile"; this is its first chunk */
    TK_V8_EARLY = 1 << 1,        /* it comes before its "Profile", in the file or in time */
    TK_V8_MISSING_NODE = 1 << 2, /* it is the first to refer to a node that none defines */
    TK_V8_UNEVEN = 1 << 3        /* its samples and their times differ in number */
};

typedef struct tk_v8_record {
    tk_event event; /* its data is there only after tk_v8_load */
    tk_v8_kind kind;
    unsigned faults;
    struct tk_v8_profile *profile;
    int64_t clock;         /* from which its deltas count */
    uint64_t first_sample; /* within the profile */
    uint32_t sample_count;
    uint32_t size; /* these two are of its data */
    uint64_t offset;
    uint64_t key;
    size_t arrival;
    const tk_v8_node *last_node; /* of those that were known after it */
} tk_v8_record;

typedef struct tk_v8_profile {
    struct tk_v8_profile *next;
    tk_v8_record *first; /* its start, if it has one; this gives the thread */
    tk_v8_record *end;
    tk_v8_tree tree;
    int64_t start_time;
    uint64_t sample_count;
    unsigned faults; /* of all its records */
} tk_v8_profile;

/* It must not move. Once a call has failed, the others do nothing, so check the error last. */
typedef struct tk_v8_profiles {
    const tk_options *options;
    tk_error *error;
    tk_budget budget;
    tk_arena arena;
    tk_spool *spool;
    tk_buffer data;
    tk_arg *loaded; /* which points to that */
    TK_ARRAY(tk_v8_record) records;
    /* The rest is set by tk_v8_profiles_finish. */
    tk_v8_profile *first;
    uint64_t sample_count;
    int64_t first_time; /* of the samples; above `last_time` if there is none */
    int64_t last_time;
} tk_v8_profiles;

/* Borrows the source's options and name. */
void tk_v8_profiles_init(tk_v8_profiles *profiles, const tk_source *source, tk_error *error);

/* Takes an event of any kind but TK_V8_NONE, in any order. */
void tk_v8_profiles_add(tk_v8_profiles *profiles, const tk_event *event);

/* After the last: orders the records by profile, and reads the trees. */
tracekit_status tk_v8_profiles_finish(tk_v8_profiles *profiles);

/* Gives the record's event its data, which lasts until the next call, and returns its samples. */
tk_v8_samples tk_v8_load(tk_v8_profiles *profiles, tk_v8_record *record);

/* Leaves it empty and ready for use. */
void tk_v8_profiles_free(tk_v8_profiles *profiles);

/* Gives an item of "samples" that has only a tid that thread's pid. False if there is no memory. */
bool tk_timeline_place_sample(tk_timeline *timeline, tk_event *sample);

#endif
