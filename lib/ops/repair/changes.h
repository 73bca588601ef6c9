/* Which fixes are on, and how often each was made. */
#ifndef TK_OPS_REPAIR_CHANGES_H
#define TK_OPS_REPAIR_CHANGES_H

#include "model/source.h"
#include "ops/validate/rules.h"

/* All zeros has every fix on, and none made. */
typedef struct tk_changes {
    bool ignored[TK_RULE_COUNT];
    uint64_t counts[TK_RULE_COUNT];
    tk_place first[TK_RULE_COUNT];
} tk_changes;

static inline void tk_count_change(tk_changes *changes, tk_rule rule, tk_place place,
                                   uint64_t count)
{
    if (!changes->counts[rule] || place.offset < changes->first[rule].offset)
        changes->first[rule] = place;
    changes->counts[rule] += count;
}

/* Whether the fix is on. If so, it counts as made on that event. */
static inline bool tk_fix(tk_changes *changes, tk_rule rule, const tk_event *event)
{
    if (!changes->ignored[rule])
        tk_count_change(changes, rule, tk_event_place(event), 1);
    return !changes->ignored[rule];
}

/* False for what reading, sorting and writing fix by themselves. */
bool tk_can_be_ignored(tk_rule rule);

/* Whether it is a reader's fault that needs no fix, and that any rewriting removes. */
bool tk_is_cured_by_writing(const tk_fault *fault);

/* Gives a notice for each kind of change. `shift` is what was added to all times. */
void tk_list_changes(const tk_changes *changes, int64_t shift, const tk_source *source);

#endif
