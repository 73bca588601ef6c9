/*
 * Laying a thread's slices out on lanes, so that those of each lane nest. Lane 0 is the thread.
 *
 * A slice goes where its parent is. If it overlaps one there, lies too deep or yields, it takes a
 * lane that is empty, so that it gains no false parent, and all that it holds follows it.
 */
#include "timeline/step.h"

typedef struct tk_lane {
    int64_t busy_until;    /* the end of its outermost slice */
    int64_t blocked_until; /* the latest end of a slice on it that a later one outlasts */
} tk_lane;

static bool add_lanes(tk_timeline *timeline, tk_thread *thread)
{
    unsigned count = TK_MAX(2U * thread->lane_count, 2U);
    tk_lane *lanes = tk_arena_take(&timeline->arena, count * sizeof *lanes);
    if (!lanes)
        return false;
    for (unsigned lane = 0; lane < count; lane++)
        lanes[lane] = thread->lanes && lane < thread->lane_count ? thread->lanes[lane]
                                                                 : (tk_lane){INT64_MIN, INT64_MIN};
    thread->lanes = lanes;
    thread->lane_count = (uint16_t)count;
    return true;
}

bool tk_timeline_block_lane(tk_timeline *timeline, const tk_slice *outlasted)
{
    if (!outlasted->thread->lanes && !add_lanes(timeline, outlasted->thread))
        return false;
    tk_lane *lane = &outlasted->thread->lanes[outlasted->lane];
    lane->blocked_until = TK_MAX(lane->blocked_until, outlasted->end);
    return true;
}

bool tk_timeline_choose_lane(tk_timeline *timeline, tk_step *step, bool yields)
{
    tk_thread *thread = step->thread;
    tk_slice *slice = step->slice;
    if (!thread->lanes && !add_lanes(timeline, thread))
        return false;
    unsigned lane = slice->parent ? slice->parent->lane : 0;
    unsigned depth = slice->parent ? slice->parent->lane_depth + 1U : 1;
    bool is_too_deep = depth > TK_DEEPEST_SHOWN;
    if (is_too_deep || yields || thread->lanes[lane].blocked_until > slice->start) {
        step->oddities |= is_too_deep ? TK_TOO_DEEP : 0;
        /* What follows a parent onto the last lane need not search again. */
        lane = lane == TK_MAX_LANES - 1 && is_too_deep ? lane : 1;
        for (; thread->lanes[lane].busy_until > slice->start && lane < TK_MAX_LANES - 1; lane++) {
            if (lane + 1 == thread->lane_count && !add_lanes(timeline, thread))
                return false;
        }
        bool is_empty = thread->lanes[lane].busy_until <= slice->start;
        step->oddities |= is_empty ? 0 : TK_OUT_OF_LANES;
        depth = is_empty ? 1 : TK_DEEPEST_SHOWN;
    }
    slice->lane = (uint16_t)lane;
    slice->lane_depth = (uint16_t)depth;
    thread->lanes[lane].busy_until = TK_MAX(thread->lanes[lane].busy_until, slice->end);
    return true;
}

/* An unmeasured begin keeps its lane busy until it is closed. */
void tk_timeline_free_lane(const tk_slice *closed)
{
    if (closed->lane_depth == 1)
        closed->thread->lanes[closed->lane].busy_until = INT64_MIN;
}
