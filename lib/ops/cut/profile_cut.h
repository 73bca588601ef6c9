/*
 * Writing a V8 profile again with some of its samples. The result stands by itself: it has a start,
 * the nodes that those samples build on and no others, and deltas that give the same times.
 */
#ifndef TK_OPS_CUT_PROFILE_CUT_H
#define TK_OPS_CUT_PROFILE_CUT_H

#include "timeline/profiles.h"

/* Start with the first four members. Errors are those of the profiles, or show in the batch. */
typedef struct tk_profile_cut {
    tk_v8_profiles *profiles;
    uint64_t mark; /* for the nodes that are written: not 0, and other than in any earlier cut */
    bool clips;    /* the events' own times move to those of the samples */
    bool moves_chunks; /* from V8's sampling thread to the thread that it sampled */

    const tk_v8_profile *profile; /* whose start has been written */
    int64_t start_time;
    int64_t sample_time; /* these two are of the latest sample */
    uint64_t next_sample;
    int64_t event_time;
    TK_ARRAY(tk_v8_node *) path;
} tk_profile_cut;

/*
 * Adds what becomes of a record, after its profile's start. The records of a profile come in order.
 * The low 32 bits of `kept` are the ascending indices of its samples; NULL keeps them all.
 */
void tk_cut_record(tk_profile_cut *cut, tk_v8_record *record, const uint64_t *kept, size_t count,
                   tk_batch *batch);

/* Adds the record unchanged, for a profile that loses nothing. */
void tk_keep_record(const tk_profile_cut *cut, tk_v8_record *record, tk_batch *batch);

void tk_profile_cut_free(tk_profile_cut *cut);

#endif
