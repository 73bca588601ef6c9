/* A profile's samples as a series of stacks, each lasting until the next. */
#ifndef TK_FORMATS_CPUPROFILE_STACKS_H
#define TK_FORMATS_CPUPROFILE_STACKS_H

#include "base/map.h"
#include "model/v8_profile.h"

/* A function on top of a stack. Nodes with the same function and parent share one. */
typedef struct tk_call {
    const struct tk_call *parent;
    tk_str name;
    tk_str url;
    int64_t line;
    int64_t column;
    uint32_t depth;    /* from 1 */
    bool is_undefined; /* it or a parent stands for a node that is missing */
} tk_call;

typedef struct tk_stack_change {
    int64_t time;
    const tk_call *top; /* NULL while nothing runs */
    uint32_t shared;    /* the depth that stays open from the stack before */
} tk_stack_change;

/* Start with all zeros. The last change is to the empty stack. */
typedef struct tk_call_stacks {
    TK_ARRAY(tk_stack_change) changes;
    tk_map calls;
    tk_arena arena;
    tk_buffer key;
    uint64_t undefined; /* samples */
} tk_call_stacks;

/* Reads all of the samples. False if there is no memory, or the budget is spent. */
bool tk_call_stacks_read(tk_call_stacks *stacks, tk_v8_samples *samples, tk_budget *budget);

void tk_call_stacks_free(tk_call_stacks *stacks);

#endif
