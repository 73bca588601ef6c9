/* New ids for the processes and threads that viewers confuse, and for lanes. */
#ifndef TK_OPS_REPAIR_RENUMBER_H
#define TK_OPS_REPAIR_RENUMBER_H

#include "base/word_map.h"
#include "ops/repair/changes.h"
#include "ops/validate/id_census.h"

typedef struct tk_renumberer {
    tk_id_census ids; /* every event must be noted here before the plan is made */
    tk_word_map used; /* the numbers that are some pid or tid */
    uint32_t next;
    bool respells;
} tk_renumberer;

#define TK_RENUMBERER ((tk_renumberer){.ids = TK_ID_CENSUS, .used = TK_WORD_SET})

/* Chooses the ids, and adds events to `names` that keep the old ones in sight. False if there is no
 * memory. */
bool tk_renumberer_plan(tk_renumberer *renumberer, tk_changes *changes, const tk_viewer *viewer,
                        tk_batch *names);

/* A number that is no pid or tid of the trace. */
int64_t tk_fresh_id(tk_renumberer *renumberer);

/* Gives an event of that thread its new ids. */
void tk_renumber(const tk_renumberer *renumberer, const tk_thread_ids *thread, tk_event *event);

size_t tk_renumberer_bytes(const tk_renumberer *renumberer);
void tk_renumberer_free(tk_renumberer *renumberer);

#endif
