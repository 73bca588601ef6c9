#include "model/lanes.h"

#include <stdlib.h>

static void drop_ended(tk_lane *lane, int64_t now)
{
    while (lane->count && TK_LAST(*lane).end <= now && !TK_LAST(*lane).awaits_end)
        lane->count--;
}

bool tk_lanes_place(tk_lanes *lanes, int64_t start, int64_t end, bool is_begin, unsigned *lane,
                    int64_t *outlasted)
{
    for (unsigned index = 0;; index++) {
        if (index == lanes->lanes.count && !TK_PUSH(lanes->lanes, (tk_lane){0}))
            return false;
        tk_lane *spans = &lanes->lanes.items[index];
        drop_ended(spans, start);
        if (spans->count == 0 || end <= TK_LAST(*spans).end || index == TK_MAX_LANES - 1) {
            *lane = index;
            return TK_PUSH(*spans, (tk_lane_span){end, is_begin}) &&
                   (!is_begin || TK_PUSH(lanes->begins, (uint16_t)index));
        }
        if (index == 0 && outlasted)
            *outlasted = TK_LAST(*spans).end;
    }
}

unsigned tk_lanes_end(tk_lanes *lanes)
{
    if (lanes->begins.count == 0)
        return 0;
    unsigned index = lanes->begins.items[--lanes->begins.count];
    tk_lane *spans = &lanes->lanes.items[index];
    while (!spans->items[--spans->count].awaits_end)
        continue;
    return index;
}

void tk_lanes_free(tk_lanes *lanes)
{
    for (size_t index = 0; index < lanes->lanes.count; index++)
        free(lanes->lanes.items[index].items);
    free(lanes->lanes.items);
    free(lanes->begins.items);
    *lanes = (tk_lanes){0};
}
