/* The fixes of V8's profiles, and moving the member "samples" along with the events. */
#ifndef TK_OPS_REPAIR_SAMPLES_H
#define TK_OPS_REPAIR_SAMPLES_H

#include "model/samples.h"
#include "ops/cut/profile_cut.h"
#include "ops/repair/fixer.h"

/* Errors are those of the profiles, or show in the batch's arena. */
typedef struct tk_sample_fixer {
    tk_fixer *fixer;
    tk_v8_profiles profiles;
    tk_profile_cut cut;
    size_t next_record;
    bool rewrites; /* the profile of that record */
    tk_sample_mover mover;
} tk_sample_fixer;

void tk_sample_fixer_init(tk_sample_fixer *self, tk_fixer *fixer, tk_source *owner);

/* Takes V8's events out of the batch. */
void tk_hold_profiles(tk_sample_fixer *self, tk_batch *batch);

/* After the last batch: refills it with some of them, fixed. False when none is left. */
bool tk_give_profiles(tk_sample_fixer *self, tk_batch *batch);

/* Takes each piece of a member. True if it has added one with new times or ids to `fixer->out`. */
bool tk_move_samples(tk_sample_fixer *self, const tk_event *piece);

void tk_sample_fixer_free(tk_sample_fixer *self);

#endif
