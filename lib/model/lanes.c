#include "model/lanes.h"

#include <stdlib.h>

/* These keep time and memory in bounds where millions of spans nest. */
enum {
    LANES_FOR_DEPTH = 16,
    DEEPEST_TRACKED = 4096,
    UNTRACKED = 0x8000
};

static void drop_ended(tk_lane *lane, int64_t now)
{
    while (lane->count && TK_LAST(*lane).end <= now && !TK_LAST(*lane).awaits_end)
        lane->count--;
}

static bool push(tk_lanes *lanes, unsigned index, tk_lane_span span)
{
    tk_lane *spans = &lanes->lanes.items[index];
    bool tracked = spans->count < DEEPEST_TRACKED;
    return (!tracked || TK_PUSH(*spans, span)) &&
           (!span.awaits_end ||
            TK_PUSH(lanes->begins, (uint16_t)(index | (tracked ? 0 : UNTRACKED))));
}

bool tk_lanes_place(tk_lanes *lanes, int64_t start, int64_t end, bool is_begin, unsigned *lane,
                    int64_t *outlasted)
{
    for (unsigned index = 0;; index++) {
        if (index == lanes->lanes.count && !TK_PUSH(lanes->lanes, (tk_lane){0}))
            return false;
        tk_lane *spans = &lanes->lanes.items[index];
        drop_ended(spans, start);
        bool nests = spans->count == 0 || end <= TK_LAST(*spans).end;
        bool is_full = spans->count >= TK_DEEPEST_SHOWN && index < LANES_FOR_DEPTH;
        if ((nests && !is_full) || index == TK_MAX_LANES - 1) {
            *lane = index;
            return push(lanes, index, (tk_lane_span){end, is_begin});
        }
        if (index == 0 && outlasted)
            *outlasted = TK_MIN(TK_LAST(*spans).end, end);
    }
}

unsigned tk_lanes_end(tk_lanes *lanes)
{
    if (lanes->begins.count == 0)
        return 0;
    unsigned index = lanes->begins.items[--lanes->begins.count];
    if (index & UNTRACKED)
        return index - UNTRACKED;
    tk_lane *spans = &lanes->lanes.items[index];
    while (!spans->items[--spans->count].awaits_end)
        continue;
    return index;
}

int tk_lanes_holding(const tk_lanes *lanes, int64_t time)
{
    for (size_t index = 0; index < lanes->lanes.count; index++) {
        const tk_lane *spans = &lanes->lanes.items[index];
        if (spans->count && spans->items[0].end >= time)
            return (int)index;
    }
    return -1;
}

void tk_lanes_free(tk_lanes *lanes)
{
    for (size_t index = 0; index < lanes->lanes.count; index++)
        free(lanes->lanes.items[index].items);
    free(lanes->lanes.items);
    free(lanes->begins.items);
    *lanes = (tk_lanes){0};
}
