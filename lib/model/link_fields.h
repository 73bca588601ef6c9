/* The fields that link events, for operations that change them or look past their scope. */
#ifndef TK_MODEL_LINK_FIELDS_H
#define TK_MODEL_LINK_FIELDS_H

#include "model/event.h"
#include "model/phase.h"

/* The field that holds a flow's id: "id" or "bind_id". */
static inline tk_str tk_flow_id_key(const tk_event *event)
{
    return tk_is_flow(event->phase) ? TK_STR("id") : TK_STR("bind_id");
}

/* Ties a flow end to the slice around it. False if the arena has no memory. */
static inline bool tk_bind_to_enclosing(tk_event *flow, tk_arena *arena)
{
    return tk_event_set_field(flow, tk_arg_of_string(TK_STR("bp"), TK_STR("e")), arena);
}

/* A stand-in whose link is that of the event but for its category and name. */
static inline tk_event tk_without_labels(const tk_event *event)
{
    return (tk_event){.phase = event->phase,
                      .pid = event->pid,
                      .fields = event->fields,
                      .field_count = event->field_count};
}

#endif
