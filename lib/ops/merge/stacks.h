/* The members "stackFrames" and "samples" of all inputs, joined into one of each. */
#ifndef TK_OPS_MERGE_STACKS_H
#define TK_OPS_MERGE_STACKS_H

#include "ops/merge/member_writer.h"
#include "ops/merge/members.h"
#include "ops/merge/processes.h"

/* Before the input ends: adds its samples' times, and the processes that appear only there. */
tracekit_status tk_note_samples(const tk_members *members, tk_merge_input *input,
                                tk_processes *processes);

/* Writes both members where any input has them, and marks the inputs' own as placed. */
tracekit_status tk_write_stacks(tk_member_writer *writer, const tk_members *members,
                                const tk_merge_inputs *inputs);

#endif
