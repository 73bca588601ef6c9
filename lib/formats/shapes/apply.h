/* Rebuilding an event by its shape. */
#ifndef TK_FORMATS_SHAPES_APPLY_H
#define TK_FORMATS_SHAPES_APPLY_H

#include "base/number_format.h"
#include "formats/shapes/note_bytes.h"
#include "formats/shapes/shape.h"

/* Turns the event of a record into the one described. If that fails, the event is left invalid. */
bool tk_shape_apply(const tk_shape *shape, tk_note_bytes values, uint64_t last_word,
                    tk_event *event, tk_arena *arena);

/* Its steps, which the fast paths of decoders share. */

TK_ALWAYS_INLINE void tk_apply_id_item(const tk_shape_item *item, tk_id *id)
{
    if (item->detail != TK_SHAPE_ID_QUOTED_AS_SHOWN)
        *id = item->id;
    else if (id->kind == TK_ID_NUMBER)
        id->kind = TK_ID_QUOTED;
}

TK_ALWAYS_INLINE void tk_apply_field_item(const tk_shape_item *item, tk_note_bytes *values,
                                          uint64_t last_word, tk_arg *field, tk_arena *arena)
{
    if (item->kind == TK_ITEM_FIELD) {
        field->key = item->arg.key;
        tk_note_value(values, item->detail, true, field, arena);
    } else if (item->kind == TK_ITEM_FIXED_FIELD) {
        *field = item->arg;
    } else {
        uint64_t number = last_word - item->arg.word;
        char *text = item->detail ? tk_arena_take(arena, TK_NUMBER_MAX) : NULL;
        char *end = text ? tk_put_spelled_id(text, number, (tk_id_spelling)item->detail) : NULL;
        *field = text ? tk_arg_of_string(item->arg.key, tk_str_of(text, (size_t)(end - text)))
                      : tk_arg_of_uint(item->arg.key, number);
    }
}

/* Last of all. A length stays, marked TK_MEASURED. */
TK_ALWAYS_INLINE void tk_apply_shape_head(const tk_shape *shape, tk_event *event)
{
    unsigned flags = shape->flags;
    event->phase = shape->phase;
    event->flags = shape->flags;
    if (TK_UNLIKELY(!(flags & TK_HAS_TIME)))
        event->time = 0;
    if (TK_UNLIKELY(shape->gives_length)) {
        event->flags |= event->duration < 0 ? TK_MEASURED | TK_PASSED_OVER : TK_MEASURED;
        event->duration = event->duration < 0 ? -1 - event->duration : event->duration;
    } else if (!(flags & TK_HAS_DURATION)) {
        event->duration = 0;
    }
    if (!(flags & TK_HAS_NAME))
        event->name = (tk_str){0};
    if (!(flags & TK_HAS_CATEGORY))
        event->category = (tk_str){0};
    if (!(flags & TK_HAS_ARGS))
        event->arg_count = 0;
}

#endif
