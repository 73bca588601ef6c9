/*
 * Keeping the CPUs and scheduled threads of the inputs apart.
 *
 * A scheduling record names a CPU, and threads by their tids alone. So each input's CPUs are
 * numbered after those of the inputs before it. And where two inputs have a tid that either of them
 * schedules, the later one's thread gets a new tid. That is known only once the input has been
 * read, so the thread's own events get it as they leave the sort. Viewers find the thread of an
 * atrace mark by its tid alone too, so that counts as scheduled.
 */
#ifndef TK_OPS_MERGE_SCHEDULING_H
#define TK_OPS_MERGE_SCHEDULING_H

#include "ops/merge/processes.h"

/* Start with TK_SCHEDULING_INIT. */
typedef struct tk_scheduling {
    tk_word_map earlier; /* of bool: the tids of earlier inputs, and whether any schedules them */
    tk_threads moved;    /* of int64_t: the new tids, by new pid and old tid */
    int64_t cpu_count;
} tk_scheduling;

#define TK_SCHEDULING_INIT                                                                         \
    ((tk_scheduling){.earlier = TK_WORD_MAP_OF(bool), .moved = TK_THREADS_OF(int64_t)})

/* Both return false if there is no memory. The first changes only what a kernel has recorded. */
bool tk_scheduling_separate(tk_scheduling *scheduling, tk_processes *processes,
                            tk_merge_input *input, tk_event *event, tk_arena *arena);
bool tk_scheduling_end_input(tk_scheduling *scheduling, tk_processes *processes,
                             tk_merge_input *input);

/* Gives the events that leave the sort their new tids. False if there is no memory. */
bool tk_scheduling_move_threads(tk_scheduling *scheduling, tk_batch *batch);

void tk_scheduling_free(tk_scheduling *scheduling);

#endif
