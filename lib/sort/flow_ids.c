#include "sort/flow_ids.h"

#include "model/threads.h"

/* A flow that is forgotten keeps its id, as every flow does in a file that is not sorted. */
void tk_flow_ids_init(tk_flows *flows)
{
    tk_flows_init(flows, NULL);
    flows->most_ended = flows->most_open = 1 << 17;
}

bool tk_separate_flow_ids(tk_flows *flows, tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_flow_point point = {.phase = event->phase};
        if (!(event->flags & TK_MAY_SHARE_ID) || !tk_is_flow(event->phase) ||
            !tk_flow_link(event, &point.link))
            continue;
        event->flags &= (uint16_t)~TK_MAY_SHARE_ID;
        if (!tk_flows_add(flows, &point, tk_process_id(event)))
            return false;
        if (!point.new_id)
            continue;
        tk_arg old_id = tk_id_field(point.link.number, &batch->arena);
        old_id.key = TK_STR(TK_OLD_ID_FIELD);
        tk_set_id(event, TK_STR("id"), point.new_id, &batch->arena);
        tk_event_set_field(event, old_id, &batch->arena);
    }
    return !batch->arena.failed;
}
