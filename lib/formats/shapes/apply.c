#include "formats/shapes/apply.h"

typedef struct rebuilding {
    tk_event *event;
    const tk_arg *record_args;
    uint32_t record_args_left;
    tk_note_bytes values;
    uint64_t last_word;
    tk_arena *arena;
} rebuilding;

static void take_record_arg(rebuilding *state, tk_shape_item_kind kind)
{
    if (state->record_args_left == 0) {
        state->values.is_broken = true;
        return;
    }
    state->record_args_left--;
    tk_arg arg = *state->record_args++;
    if (kind == TK_ITEM_JSON_ARG) {
        state->values.is_broken |=
            arg.type != TRACEKIT_TYPE_STRING || !tk_is_readable_json(arg.text, false);
        arg.type = TRACEKIT_TYPE_JSON;
    }
    if (kind != TK_ITEM_SKIP_ARG)
        state->event->args[state->event->arg_count++] = arg;
}

static void apply_item(rebuilding *state, const tk_shape_item *item)
{
    tk_event *event = state->event;
    switch (item->kind) {
    case TK_ITEM_TIME:
        event->time = tk_unzigzag(tk_note_varint(&state->values));
        break;
    case TK_ITEM_DURATION:
        event->duration = tk_unzigzag(tk_note_varint(&state->values));
        break;
    case TK_ITEM_NAME:
        event->name = tk_arena_copy(state->arena, tk_note_sized(&state->values));
        break;
    case TK_ITEM_CATEGORY:
        event->category = tk_arena_copy(state->arena, tk_note_sized(&state->values));
        break;
    case TK_ITEM_PID:
    case TK_ITEM_TID:
        tk_apply_id_item(item, item->kind == TK_ITEM_PID ? &event->pid : &event->tid);
        break;
    case TK_ITEM_FIXED_FIELD:
    case TK_ITEM_FIELD:
    case TK_ITEM_ID_FIELD:
        tk_apply_field_item(item, &state->values, state->last_word,
                            &event->fields[event->field_count++], state->arena);
        break;
    case TK_ITEM_ARG:
        event->args[event->arg_count].key = item->arg.key;
        tk_note_value(&state->values, item->detail, false, &event->args[event->arg_count++],
                      state->arena);
        break;
    default:
        take_record_arg(state, item->kind);
    }
}

bool tk_shape_apply(const tk_shape *shape, tk_note_bytes values, uint64_t last_word,
                    tk_event *event, tk_arena *arena)
{
    rebuilding state = {event, event->args, event->arg_count, values, last_word, arena};
    size_t arg_room = shape->arg_items ? (size_t)shape->arg_items + event->arg_count : 0;
    event->field_count = 0;
    if (shape->field_count || arg_room) {
        event->fields = tk_arena_take(arena, (shape->field_count + arg_room) * sizeof(tk_arg));
        if (!event->fields)
            return false;
    }
    if (arg_room) {
        event->args = event->fields + shape->field_count;
        event->arg_count = 0;
    }
    for (size_t index = 0; index < shape->item_count; index++)
        apply_item(&state, &shape->items[index]);
    while (arg_room && state.record_args_left)
        take_record_arg(&state, TK_ITEM_RECORD_ARG);
    tk_apply_shape_head(shape, event);
    return tk_note_is_used_up(&state.values);
}
