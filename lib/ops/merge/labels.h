/* Choosing the labels that tell where a process came from. */
#ifndef TK_OPS_MERGE_LABELS_H
#define TK_OPS_MERGE_LABELS_H

#include "ops/merge/members.h"

/*
 * Labels each input that has no label: by its rank, else by the shortest end of its path that no
 * other input has. A merged trace gets none, since its processes have theirs. Where two inputs
 * would get the same label, the path tells them apart. The labels lie in the arena.
 */
tracekit_status tk_choose_labels(tk_merge_inputs *inputs, const tk_members *members,
                                 tk_arena *arena);

#endif
