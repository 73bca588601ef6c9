#include "ops/repair/lanes.h"

#include <stdlib.h>

#include "ops/repair/edit.h"
#include "ops/validate/budget.h"

static bool name_lane(const tk_thread_lanes *thread, const tk_event *slice, tk_batch *out)
{
    tk_buffer name = {0};
    if (thread->ids->name.size) {
        tk_buffer_add_str(&name, thread->ids->name);
    } else {
        tk_buffer_add_text(&name, tk_id_is_text(thread->ids->tid) ? "" : "tid ");
        tk_add_id(&name, thread->ids->tid);
    }
    tk_buffer_printf(&name, TK_LANE_SUFFIX, (unsigned)thread->tids.count + 1);
    bool added =
        !name.failed && tk_add_naming(out, TK_STR("thread_name"), slice->pid,
                                      tk_id_of(TK_LAST(thread->tids)), tk_buffer_str(&name));
    tk_buffer_free(&name);
    return added;
}

static bool add_lane(tk_lane_fixer *fixer, tk_thread_lanes *thread, const tk_event *slice,
                     tk_batch *out)
{
    int64_t tid = tk_fresh_id(fixer->renumberer);
    uint64_t *origin = tk_word_map_get(&fixer->origins, (uint64_t)tid, NULL);
    if (!origin || !TK_COUNTED_PUSH(fixer->bytes, thread->tids, tid))
        return false;
    *origin = tk_thread_hash(slice, 0);
    return name_lane(thread, slice, out);
}

/* Whether the span last placed on the lane is there only because the lanes have run out. */
static bool is_forced_onto(const tk_lane *lane)
{
    return lane->count > TK_DEEPEST_SHOWN ||
           (lane->count > 1 && lane->items[lane->count - 2].end < TK_LAST(*lane).end);
}

static void drop_holders(tk_thread_lanes *thread, int64_t until)
{
    while (thread->holders.count && TK_LAST(thread->holders).end <= until)
        thread->holders.count--;
}

bool tk_lane_fixer_place(tk_lane_fixer *fixer, tk_thread_lanes *thread, tk_event *slice,
                         tk_batch *out)
{
    int64_t end = tk_event_end(slice);
    int64_t outlasted;
    unsigned lane;
    if (!tk_lanes_place(&thread->lanes, slice->time, end, slice->phase == 'B', &lane, &outlasted))
        return false;
    int64_t tid = 0;
    if (lane > 0 && tk_fix(fixer->changes,
                           outlasted < end ? TK_RULE_SPAN_OVERLAP : TK_RULE_SPAN_TOO_DEEP, slice)) {
        fixer->overflowed |= is_forced_onto(&thread->lanes.lanes.items[lane]);
        while (thread->tids.count < lane) {
            if (!add_lane(fixer, thread, slice, out))
                return false;
        }
        tid = thread->tids.items[lane - 1];
        slice->tid = tk_id_of(tid);
    }
    /* A slice that ends no later than this one will never again be the latest that is open. */
    drop_holders(thread, end);
    return TK_COUNTED_PUSH(fixer->bytes, thread->holders, (tk_holder){end, tid});
}

void tk_thread_lanes_end(tk_thread_lanes *thread, int64_t time)
{
    tk_lanes_end(&thread->lanes);
    drop_holders(thread, time);
}

void tk_thread_lanes_follow(tk_thread_lanes *thread, tk_event *flow)
{
    drop_holders(thread, tk_subtract_clamped(flow->time, 1));
    if (thread->holders.count && TK_LAST(thread->holders).tid)
        flow->tid = tk_id_of(TK_LAST(thread->holders).tid);
}

void tk_thread_lanes_free(tk_thread_lanes *thread)
{
    tk_lanes_free(&thread->lanes);
    free(thread->tids.items);
    free(thread->holders.items);
}
