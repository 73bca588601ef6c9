/* New ids for the processes and threads that viewers confuse, and for lanes. */
#ifndef TK_OPS_REPAIR_RENUMBER_H
#define TK_OPS_REPAIR_RENUMBER_H

#include "ops/repair/changes.h"
#include "ops/validate/id_table.h"

typedef struct tk_renumberer {
    tk_timeline *timeline; /* every event must be noted in its id table before the plan is made */
    tk_word_map used;      /* the numbers that are some pid or tid */
    uint32_t next;
    bool respells;
} tk_renumberer;

/* Those that return a bool return false if there is no memory. */

/* Chooses the ids, and adds events to `names` that keep the old ones in sight. */
bool tk_renumberer_plan(tk_renumberer *renumberer, tk_changes *changes, const tk_viewer *viewer,
                        tk_batch *names);

/* A number that is not a pid or tid of the trace. */
int64_t tk_fresh_id(tk_renumberer *renumberer);

/* Gives an event of that thread its new ids, and those of the threads that it schedules. */
bool tk_renumber(const tk_renumberer *renumberer, const tk_thread *thread, tk_event *event);

#endif
