/* Working out an event's shape: the items that turn the record as read into the event as it is. */
#ifndef TK_FORMATS_SHAPES_BUILD_H
#define TK_FORMATS_SHAPES_BUILD_H

#include "base/buffer.h"
#include "formats/shapes/shape.h"
#include "timeline/links.h"

/* The shape of the event at hand, and the values that it calls for. Starts as all zeros. */
typedef struct tk_shaper {
    tk_buffer shape;
    tk_buffer values;
    bool fixes_zero_times; /* a field that is a time of 0 goes into the shape */
} tk_shaper;

static inline void tk_shaper_start(tk_shaper *shaper, const tk_event *event)
{
    shaper->shape.size = 0;
    shaper->values.size = 0;
    char *at = tk_buffer_room(&shaper->shape, 2);
    if (TK_UNLIKELY(!at))
        return;
    at[0] = event->phase;
    at[1] = (char)(event->flags & TK_SHAPE_FLAGS);
    shaper->shape.size = 2;
}

/* Whether no item has been added. */
static inline bool tk_shaper_is_bare(const tk_shaper *shaper)
{
    return shaper->shape.size == 2;
}

/* For an item that has neither a key nor a value. */
static inline void tk_shaper_add(tk_shaper *shaper, tk_shape_item_kind kind)
{
    tk_buffer_add_byte(&shaper->shape, (int)kind);
}

void tk_shaper_add_time(tk_shaper *shaper, tk_shape_item_kind kind, int64_t time);
void tk_shaper_add_text(tk_shaper *shaper, tk_shape_item_kind kind, tk_str text);
void tk_shaper_add_id(tk_shaper *shaper, tk_shape_item_kind kind, tk_id id, tk_id shown);
void tk_shaper_add_arg(tk_shaper *shaper, const tk_arg *arg);

/* `link` is what the record's id holds, or NULL. */
void tk_shaper_add_fields(tk_shaper *shaper, const tk_event *event, const tk_link *link);

/* Adds an item unless the record, which may have no id, says the same. */
static inline void tk_shaper_fit_id(tk_shaper *shaper, tk_shape_item_kind kind, tk_id id,
                                    tk_id shown)
{
    if (!tk_same_spelling(id, shown))
        tk_shaper_add_id(shaper, kind, id, shown);
}

/* Starts the shape for a record that shows these ids, and no time, category or field. */
void tk_shaper_start_untimed(tk_shaper *shaper, const tk_event *event, tk_id pid, tk_id tid,
                             bool shows_name);

/* The whole shape of an event that has no record. */
void tk_shaper_alone(tk_shaper *shaper, const tk_event *event);

static inline bool tk_shaper_failed(const tk_shaper *shaper)
{
    return shaper->shape.failed || shaper->values.failed;
}

void tk_shaper_free(tk_shaper *shaper);

TK_ALWAYS_INLINE char *tk_put_shape_text(char *at, tk_str text)
{
    return tk_put_bytes(tk_put_varint(at, text.size), text.data, text.size);
}

TK_ALWAYS_INLINE char *tk_put_shape_value(char *at, const tk_arg *value)
{
    if (tk_type_has_text(value->type))
        return tk_put_shape_text(at, value->text);
    return value->type == TRACEKIT_TYPE_DOUBLE ? tk_put64(at, value->word)
                                               : tk_put_varint(at, tk_zigzag(value->integer));
}

TK_ALWAYS_INLINE bool tk_item_gives_field(const tk_shape_item *item, const tk_arg *field,
                                          uint64_t id)
{
    if (item->kind == TK_ITEM_ID_FIELD)
        return tk_spells_id(field, id - item->arg.word, (tk_id_spelling)item->detail);
    return tk_type_has_text(field->type) ? tk_str_equal(field->text, item->arg.text)
                                         : field->word == item->arg.word;
}

/*
 * The fast path, for a simple shape that was made for fields of the same keys and types: writes the
 * values that it calls for, before `end`. NULL if it would not rebuild these fields.
 */
TK_ALWAYS_INLINE char *tk_put_field_values(char *at, const char *end, const tk_shape *shape,
                                           const tk_arg *field, uint32_t count, uint64_t id)
{
    for (const tk_shape_item *item = shape->simple.fields; count--; item++, field++) {
        if (item->kind != TK_ITEM_FIELD) {
            if (TK_UNLIKELY(!tk_item_gives_field(item, field, id)))
                return NULL;
        } else if (TK_UNLIKELY(end - at < TK_VARINT_MAX)) {
            return NULL;
        } else if (item->detail == TK_SHAPE_TYPE_MICROSECONDS) {
            int64_t microseconds = field->integer / 1000;
            if (TK_UNLIKELY(microseconds * 1000 != field->integer))
                return NULL;
            at = tk_put_varint(at, tk_zigzag(microseconds));
        } else {
            if (tk_type_has_text(field->type) &&
                field->text.size > (size_t)(end - at - TK_VARINT_MAX))
                return NULL;
            at = tk_put_shape_value(at, field);
        }
    }
    return at;
}

#endif
