#include "model/samples.h"

#include "base/json_text.h"
#include "base/number_format.h"
#include "base/number_parse.h"
#include "model/edit.h"

bool tk_sample_list_add(tk_sample_list *list, const tk_event *piece, size_t max_item_size)
{
    tk_json_items *items = &list->items;
    if (!list->in_member) {
        list->is_list = tk_starts_samples(piece);
        tk_buffer_free(&items->item);
        *items = (tk_json_items){
            .visit = items->visit, .context = items->context, .error = items->error};
    }
    list->in_member = piece->flags & TK_MEMBER_CONTINUES;
    if (list->is_list && tk_json_items_add(items, tk_member_text(piece)) == TRACEKIT_OK &&
        items->item.size > max_item_size)
        tk_fail(items->error, TRACEKIT_ERROR_LIMIT,
                "an item of \"" TK_SAMPLES_MEMBER "\" is larger than the largest event, %zu bytes",
                max_item_size);
    return list->is_list;
}

static tk_str string_of(tk_str value, tk_arena *arena)
{
    char *room = value.data[0] == '"' ? tk_arena_take(arena, value.size) : NULL;
    return room ? tk_str_of(room, (size_t)(tk_put_json_unescaped(room, tk_unquoted(value)) - room))
                : TK_STR("");
}

static tk_id id_of(tk_str value, tk_arena *arena)
{
    int64_t number;
    if (tk_parse_int(value, &number))
        return tk_id_of(number);
    return value.data[0] == '"' ? tk_id_of_string(string_of(value, arena)) : (tk_id){0};
}

tk_event tk_sample_event(tk_str item, tk_arena *arena)
{
    tk_event event = {.phase = 'P'};
    tk_str key;
    tk_str value;
    for (size_t cursor = 0; tk_json_next_member(item, &cursor, &key, &value);) {
        int64_t time;
        if (TK_STR_IS(key, "ts") && tk_parse_scaled(tk_unquoted(value), 3, &time, NULL)) {
            event.time = time;
            event.flags |= TK_HAS_TIME;
        } else if (TK_STR_IS(key, "pid")) {
            event.pid = id_of(value, arena);
        } else if (TK_STR_IS(key, "tid")) {
            event.tid = id_of(value, arena);
        } else if (TK_STR_IS(key, "name")) {
            tk_set_name(&event, string_of(value, arena));
        } else if (TK_STR_IS(key, "cat")) {
            tk_set_category(&event, string_of(value, arena));
        }
    }
    return event;
}

static bool is_renumbered(tk_id was, tk_id id)
{
    return was.kind != TK_ID_ABSENT && id.kind == TK_ID_NUMBER && !tk_same_spelling(was, id);
}

void tk_add_moved_sample(tk_buffer *text, tk_str item, const tk_event *was, const tk_event *event)
{
    tk_str rest = item;
    tk_str key;
    tk_str value;
    for (size_t cursor = 0; tk_json_next_member(item, &cursor, &key, &value);) {
        char digits[TK_NUMBER_MAX];
        char *end;
        if (TK_STR_IS(key, "ts") && event->time != was->time)
            end = tk_put_microseconds(digits, event->time);
        else if (TK_STR_IS(key, "pid") && is_renumbered(was->pid, event->pid))
            end = tk_put_int(digits, event->pid.number);
        else if (TK_STR_IS(key, "tid") && is_renumbered(was->tid, event->tid))
            end = tk_put_int(digits, event->tid.number);
        else
            continue;
        tk_buffer_add_str(text, tk_text_before(rest, value));
        tk_buffer_add(text, digits, (size_t)(end - digits));
        rest = tk_text_after(rest, value);
    }
    tk_buffer_add_str(text, rest);
}

static tracekit_status move_item(void *context, tk_str index, tk_str item)
{
    (void)index;
    tk_sample_mover *mover = context;
    tk_event was = tk_sample_event(item, &mover->arena);
    tk_event sample = was;
    TK_TRY(mover->move(mover->context, item, &sample));
    tk_buffer_add_text(&mover->text, mover->has_items ? "," : "[");
    tk_add_moved_sample(&mover->text, item, &was, &sample);
    mover->has_items = true;
    return TRACEKIT_OK;
}

bool tk_move_sample_piece(tk_sample_mover *mover, const tk_event *piece, size_t max_item_size,
                          tk_str *text, tk_error *error)
{
    mover->list.items.visit = move_item;
    mover->list.items.context = mover;
    mover->list.items.error = error;
    mover->text.size = 0;
    tk_arena_clear(&mover->arena);
    if (!tk_sample_list_add(&mover->list, piece, max_item_size))
        return false;
    bool continues = piece->flags & TK_MEMBER_CONTINUES;
    tk_buffer_add_text(&mover->text, continues ? "" : "]");
    mover->has_items &= continues;
    if (mover->text.failed || mover->arena.failed)
        tk_fail_memory(error);
    *text = tk_buffer_str(&mover->text);
    return true;
}

void tk_sample_mover_free(tk_sample_mover *mover)
{
    tk_buffer_free(&mover->list.items.item);
    tk_arena_free(&mover->arena);
    tk_buffer_free(&mover->text);
}
