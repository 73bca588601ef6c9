#include "analysis/stats/stacks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "report/figures.h"

uint32_t tk_stacks_enter(tk_stacks *stacks, uint32_t parent, const tk_group *group)
{
    if (stacks->frames.count == UINT32_MAX || !TK_RESERVE(stacks->frames, 2))
        return 0;
    if (stacks->frames.count == 0)
        stacks->frames.items[stacks->frames.count++] = (tk_stack_frame){0};
    uint32_t depth = stacks->frames.items[parent].depth;
    if (depth == TK_DEEPEST_STACK)
        return parent;

    bool added;
    uint32_t *child =
        tk_word_map_get(&stacks->children, (uint64_t)parent << 32 | group->index, &added);
    if (!child)
        return 0;
    if (added) {
        if (!tk_budget_take(stacks->children.budget, 2 * sizeof(tk_stack_frame)))
            return 0;
        *child = (uint32_t)stacks->frames.count++;
        stacks->frames.items[*child] = (tk_stack_frame){group, 0, parent, depth + 1};
    }
    return *child;
}

/* Threads and processes are the outermost frames. Each span's other values make one frame. */
static void add_stack(tk_buffer *line, const tk_keys *keys, const tk_group *const *groups,
                      size_t depth)
{
    const char *separator = "";
    for (size_t key = 0; key < keys->count; key++) {
        if (tk_key_is_place(&keys->items[key])) {
            tk_buffer_add_text(line, separator);
            tk_add_folded_name(line, tk_group_value(groups[0], key));
            separator = ";";
        }
    }
    for (size_t level = 0; level < depth; level++) {
        bool started = false;
        for (size_t key = 0; key < keys->count; key++) {
            tk_str value = tk_group_value(groups[level], key);
            if (tk_key_is_place(&keys->items[key]) || (started && value.size == 0))
                continue;
            tk_buffer_add_text(line, started ? " " : separator);
            tk_add_folded_name(line, value);
            separator = ";";
            started = true;
        }
    }
}

void tk_stacks_write(const tk_stacks *stacks, const tk_keys *keys, tk_page *page)
{
    const tk_stack_frame *frames = stacks->frames.items;
    const tk_group *groups[TK_DEEPEST_STACK];
    for (size_t leaf = 1; leaf < stacks->frames.count && !page->error->status; leaf++) {
        if (frames[leaf].self == 0)
            continue;
        size_t outermost = TK_DEEPEST_STACK;
        for (size_t frame = leaf; frame; frame = frames[frame].parent)
            groups[--outermost] = frames[frame].group;
        add_stack(&page->text, keys, groups + outermost, TK_DEEPEST_STACK - outermost);
        tk_buffer_printf(&page->text, " %" PRId64, frames[leaf].self);
        tk_page_end_line(page);
    }
}

void tk_stacks_free(tk_stacks *stacks)
{
    free(stacks->frames.items);
    tk_word_map_free(&stacks->children);
    *stacks = (tk_stacks){.children = stacks->children};
}
