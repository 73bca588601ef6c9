/* The widest stacks as a tree in JSON, whose size is bounded however many there are. */
#include <stdlib.h>

#include "analysis/stats/write_json.h"

enum {
    MOST_FRAMES = 10000
};

typedef struct frame_sum {
    int64_t total;
    json_int_t place; /* in the array, from 1 */
} frame_sum;

/* No frame is wider than its parent, so those that reach it form a tree. */
static int64_t least_total(const frame_sum *sums, size_t count)
{
    for (int64_t least = 1;; least = tk_add_clamped(least, least)) {
        size_t reaching = 0;
        for (size_t at = 1; at < count; at++)
            reaching += sums[at].total >= least;
        if (reaching <= MOST_FRAMES || least == INT64_MAX)
            return least;
    }
}

json_t *tk_json_stacks(const tk_stats *stats)
{
    const tk_stack_frame *frames = stats->stacks.frames.items;
    size_t count = stats->stacks.frames.count;
    frame_sum *sums = calloc(count + 1, sizeof *sums);
    if (!sums)
        return NULL;
    for (size_t at = count; at-- > 1;) {
        sums[at].total = tk_add_clamped(sums[at].total, frames[at].self);
        sums[frames[at].parent].total =
            tk_add_clamped(sums[frames[at].parent].total, sums[at].total);
    }
    int64_t least = least_total(sums, count);
    json_t *rows = json_array();
    for (size_t at = 1; rows && at < count; at++) {
        if (sums[at].total < least)
            continue;
        json_t *figures =
            json_pack("{sI sI sI}", "parent", sums[frames[at].parent].place, "total_ns",
                      (json_int_t)sums[at].total, "self_ns", (json_int_t)frames[at].self);
        rows = tk_json_append(
            rows, tk_json_join(tk_json_group_key(&stats->keys, frames[at].group), figures));
        sums[at].place = (json_int_t)json_array_size(rows);
    }
    json_t *tree = json_pack("{sI so}", "total_ns", (json_int_t)sums[0].total, "frames", rows);
    free(sums);
    return tree;
}
