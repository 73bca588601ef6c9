/* The stacks as a flame graph. */
#include "analysis/stats/write_flame.h"

#include <stdlib.h>

#include "report/figures.h"

/* As in folded stacks: threads and processes are outermost, and a span's other values are one. */
static uint32_t enter_group(tk_flame *flame, uint32_t parent, const tk_keys *keys,
                            const tk_stack_frame *frame, tk_buffer *name)
{
    for (size_t key = 0; key < keys->count && frame->parent == 0; key++) {
        if (!tk_key_is_place(&keys->items[key]))
            continue;
        name->size = 0;
        tk_str value = tk_group_value(frame->group, key);
        tk_buffer_add_text(name, keys->items[key].kind == TK_KEY_RANK && value.size ? "rank " : "");
        tk_buffer_add_str(name, value);
        parent = tk_flame_enter(flame, parent, tk_buffer_str(name));
    }
    bool has_name = false;
    name->size = 0;
    for (size_t key = 0; key < keys->count; key++) {
        if (tk_key_is_place(&keys->items[key]))
            continue;
        tk_str value = tk_group_value(frame->group, key);
        tk_buffer_add_text(name, name->size && value.size ? " " : "");
        tk_buffer_add_str(name, value);
        has_name = true;
    }
    return has_name ? tk_flame_enter(flame, parent, tk_buffer_str(name)) : parent;
}

void tk_flame_add_stats(tk_flame *flame, size_t side, const tk_stats *stats)
{
    const tk_stacks *stacks = &stats->stacks;
    uint32_t *entered = calloc(stacks->frames.count + 1, sizeof *entered);
    tk_buffer name = {0};
    for (size_t at = 1; entered && at < stacks->frames.count; at++) {
        const tk_stack_frame *frame = &stacks->frames.items[at];
        entered[at] = enter_group(flame, entered[frame->parent], &stats->keys, frame, &name);
        tk_flame_add(flame, entered[at], side, (double)frame->self);
    }
    flame->failed |= !entered || name.failed;
    free(entered);
    tk_buffer_free(&name);
}

uint64_t tk_count_unstacked_async(const tk_stats *stats)
{
    for (size_t at = 1; at < stats->stacks.frames.count; at++) {
        if (stats->stacks.frames.items[at].group->async_count)
            return 0;
    }
    uint64_t count = stats->async_left_out;
    for (size_t at = 0; at < stats->ranking.count; at++)
        count += stats->ranking.items[at].group->async_count;
    return count;
}

void tk_add_unstacked_async(tk_buffer *words, uint64_t count)
{
    if (count == 0)
        return;
    tk_buffer_add_byte(words, ' ');
    tk_add_counted(words, count, "async span is", "async spans are");
    tk_buffer_add_text(words, " left out; --phase X,B,b draws async spans too.");
}

void tk_stats_write_flame(const tk_stats *stats, tk_page *page)
{
    tk_budget budget = {stats->budget.limit, .error = page->error, .file = "the flame graph"};
    tk_flame flame;
    tk_flame_init(&flame, stats->inputs.count ? &budget : NULL);
    tk_flame_add_stats(&flame, 0, stats);

    tk_buffer *words = &page->words;
    tk_buffer_add_text(words, "The spans of ");
    tk_add_stats_inputs(words, stats, page);
    tk_buffer_add_text(words, ", each below its parent and as wide as its total time.");
    tk_add_stats_omissions(words, stats, "Left out");
    tk_add_unstacked_async(words, tk_count_unstacked_async(stats));
    tk_flame_write(&flame, &(tk_flame_style){"Flame graph", .is_time = true}, page);
    tk_flame_free(&flame);
}
