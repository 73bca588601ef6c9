/* Self time by stack of groups, for flame graphs. */
#ifndef TK_ANALYSIS_STATS_STACKS_H
#define TK_ANALYSIS_STATS_STACKS_H

#include "analysis/stats/group.h"
#include "analysis/stats/keys.h"
#include "base/array.h"
#include "base/word_map.h"
#include "report/page.h"

/* Each stack is written whole, so the output grows with the square of the depth. */
enum {
    TK_DEEPEST_STACK = 1000
};

typedef struct tk_stack_frame {
    const tk_group *group;
    int64_t self;
    uint32_t parent;
    uint32_t depth;
} tk_stack_frame;

/* Start with TK_STACKS_INIT. Frame 0 is the root, and stands for no span. */
typedef struct tk_stacks {
    TK_ARRAY(tk_stack_frame) frames;
    tk_word_map children; /* of frames' numbers, by parent and group */
} tk_stacks;

#define TK_STACKS_INIT ((tk_stacks){.children = TK_WORD_MAP_OF(uint32_t)})

/* The frame for a span of `group` inside `parent`, which is itself at the deepest; or 0. */
uint32_t tk_stacks_enter(tk_stacks *stacks, uint32_t parent, const tk_group *group);

/* One line for each stack that has self time, in the order of their first spans. */
void tk_stacks_write(const tk_stacks *stacks, const tk_keys *keys, tk_page *page);

/* Leaves them empty and ready for use. */
void tk_stacks_free(tk_stacks *stacks);

#endif
