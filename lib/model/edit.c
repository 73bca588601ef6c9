#include "model/edit.h"

#include <stdlib.h>

void tk_set_name(tk_event *event, tk_str name)
{
    event->name = name;
    event->flags = (uint16_t)(name.size ? event->flags | TK_HAS_NAME : event->flags & ~TK_HAS_NAME);
}

void tk_set_category(tk_event *event, tk_str category)
{
    event->category = category;
    event->flags =
        (uint16_t)((event->flags & ~TK_HAS_CATEGORY) | (category.size ? TK_HAS_CATEGORY : 0));
}

void tk_rename_end(tk_event *end, tk_str name, tk_arena *arena)
{
    if (end->name.size && !tk_str_equal(end->name, name))
        tk_event_set_arg(end, tk_arg_of_string(TK_STR("end_name"), end->name), arena);
    tk_set_name(end, tk_arena_copy(arena, name));
}

tk_event tk_bare_copy(const tk_event *model, char phase)
{
    tk_event copy = *model;
    copy.phase = phase;
    copy.flags &= TK_HAS_TIME | TK_HAS_NAME | TK_HAS_CATEGORY;
    copy.duration = 0;
    copy.arg_count = 0;
    copy.field_count = 0;
    return copy;
}

void tk_move_bound_flow(tk_event *from, tk_event *to, tk_arena *arena)
{
    static const tk_str keys[] = {TK_STR_INIT("bind_id"), TK_STR_INIT("flow_in"),
                                  TK_STR_INIT("flow_out")};
    for (size_t index = 0; index < TK_COUNT(keys); index++) {
        const tk_arg *field = tk_find(from->fields, from->field_count, keys[index]);
        if (field && to)
            tk_event_set_field(to, *field, arena);
        tk_event_remove_field(from, keys[index]);
    }
}

tk_str tk_id_label(const char *prefix, tk_id id, tk_arena *arena)
{
    tk_buffer text = {0};
    tk_buffer_add_text(&text, prefix);
    tk_add_id(&text, id);
    tk_str label = tk_arena_copy(arena, tk_buffer_str(&text));
    arena->failed |= text.failed;
    tk_buffer_free(&text);
    return label;
}

bool tk_add_naming(tk_batch *batch, tk_str kind, tk_id pid, tk_id tid, tk_str name)
{
    tk_arg value = tk_arg_of_string(TK_STR("name"), name);
    tk_event event = {.phase = TRACEKIT_PHASE_METADATA,
                      .flags = TK_HAS_NAME | TK_HAS_ARGS,
                      .pid = pid,
                      .tid = tid,
                      .name = kind,
                      .args = &value,
                      .arg_count = 1};
    return tk_batch_add_copy(batch, &event);
}
