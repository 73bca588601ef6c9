#include "model/order.h"

void tk_watch_order(tk_order_watch *watch, const tk_event *events, size_t count)
{
    if (watch->is_broken)
        return;
    size_t index = 0;
    for (; !watch->has_time && index < count; index++) {
        watch->has_time = tk_event_is_timed(&events[index]);
        watch->time = events[index].time;
    }
    int64_t time = watch->time;
    for (; index < count && tk_event_is_timed(&events[index]) && events[index].time >= time;
         index++)
        time = events[index].time;
    watch->time = time;
    watch->is_broken = index < count;
    if (watch->is_broken)
        watch->place = tk_event_place(&events[index]);
}
