#include "formats/shapes/build.h"

enum {
    LONGEST_FIXED_STRING = 64
};

/* Where the next item of the shape and its value go. */
typedef struct item_writer {
    char *shape;
    char *values;
} item_writer;

static void add_sized(tk_buffer *buffer, tk_str text)
{
    char *at = tk_buffer_room(buffer, (size_t)text.size + TK_VARINT_MAX);
    if (at)
        tk_buffer_commit(buffer, tk_put_shape_text(at, text));
}

static bool start_items(tk_shaper *shaper, const tk_arg *list, uint32_t count, item_writer *items)
{
    size_t room = 0;
    for (const tk_arg *item = list; count--; item++)
        room += 4 * (size_t)TK_VARINT_MAX + item->key.size +
                (tk_type_has_text(item->type) ? item->text.size : 0);
    *items =
        (item_writer){tk_buffer_room(&shaper->shape, room), tk_buffer_room(&shaper->values, room)};
    return items->shape && items->values;
}

static void end_items(tk_shaper *shaper, item_writer items)
{
    tk_buffer_commit(&shaper->shape, items.shape);
    tk_buffer_commit(&shaper->values, items.values);
}

static char *put_keyed_item(char *at, tk_shape_item_kind kind, tk_str key, unsigned detail)
{
    *at = (char)kind;
    at = tk_put_shape_text(at + 1, key);
    *at = (char)detail;
    return at + 1;
}

/* The value goes to `*value_at`, which may be `items->shape` itself. */
static void put_typed_item(item_writer *items, tk_shape_item_kind kind, const tk_arg *item,
                           char **value_at)
{
    bool in_microseconds = item->type == TRACEKIT_TYPE_TIME && item->integer % 1000 == 0;
    items->shape =
        put_keyed_item(items->shape, kind, item->key,
                       in_microseconds ? (unsigned)TK_SHAPE_TYPE_MICROSECONDS : item->type);
    *value_at = in_microseconds ? tk_put_varint(*value_at, tk_zigzag(item->integer / 1000))
                                : tk_put_shape_value(*value_at, item);
}

void tk_shaper_add_arg(tk_shaper *shaper, const tk_arg *arg)
{
    item_writer items;
    if (!start_items(shaper, arg, 1, &items))
        return;
    put_typed_item(&items, TK_ITEM_ARG, arg, &items.values);
    end_items(shaper, items);
}

void tk_shaper_add_time(tk_shaper *shaper, tk_shape_item_kind kind, int64_t time)
{
    tk_buffer_add_byte(&shaper->shape, (int)kind);
    tk_buffer_add_varint(&shaper->values, tk_zigzag(time));
}

void tk_shaper_add_text(tk_shaper *shaper, tk_shape_item_kind kind, tk_str text)
{
    tk_buffer_add_byte(&shaper->shape, (int)kind);
    add_sized(&shaper->values, text);
}

void tk_shaper_add_id(tk_shaper *shaper, tk_shape_item_kind kind, tk_id id, tk_id shown)
{
    tk_buffer *shape = &shaper->shape;
    bool only_quoted =
        id.kind == TK_ID_QUOTED && shown.kind == TK_ID_NUMBER && id.number == shown.number;
    tk_buffer_add_byte(shape, (int)kind);
    tk_buffer_add_byte(shape, only_quoted ? TK_SHAPE_ID_QUOTED_AS_SHOWN : (int)id.kind);
    if (tk_id_is_text(id))
        add_sized(shape, tk_id_text(id));
    else if (id.kind && !only_quoted)
        tk_buffer_add_varint(shape, tk_zigzag(id.number));
}

/* How the field spells the number, or TK_SPELLINGS if it does not. */
static tk_id_spelling spelling_of(const tk_arg *field, uint64_t number)
{
    tk_id_spelling spelling = TK_SPELLED_AS_NUMBER;
    while (spelling < TK_SPELLINGS && !tk_spells_id(field, number, spelling))
        spelling++;
    return spelling;
}

/* Fields that take few values go into the shape, where repeats cost nothing. */
static bool is_fixed(const tk_shaper *shaper, const tk_arg *field)
{
    if (field->type == TRACEKIT_TYPE_TIME)
        return shaper->fixes_zero_times && field->integer == 0;
    if (field->type != TRACEKIT_TYPE_STRING)
        return field->type == TRACEKIT_TYPE_NULL || field->type == TRACEKIT_TYPE_BOOL;
    return field->text.size <= LONGEST_FIXED_STRING &&
           (TK_STR_IS(field->key, "s") || TK_STR_IS(field->key, "bp") ||
            TK_STR_IS(field->key, "cname") || TK_STR_IS(field->key, "scope"));
}

void tk_shaper_add_fields(tk_shaper *shaper, const tk_event *event, const tk_link *link)
{
    item_writer items;
    if (TK_UNLIKELY(!start_items(shaper, event->fields, event->field_count, &items)))
        return;
    for (uint32_t index = 0; index < event->field_count; index++) {
        const tk_arg *field = &event->fields[index];
        tk_id_spelling spelling =
            link && TK_STR_IS(field->key, "id") ? spelling_of(field, link->number) : TK_SPELLINGS;
        if (spelling != TK_SPELLINGS)
            items.shape = tk_put64(
                put_keyed_item(items.shape, TK_ITEM_ID_FIELD, TK_STR("id"), spelling), link->scope);
        else if (is_fixed(shaper, field))
            put_typed_item(&items, TK_ITEM_FIXED_FIELD, field, &items.shape);
        else
            put_typed_item(&items, TK_ITEM_FIELD, field, &items.values);
    }
    end_items(shaper, items);
}

void tk_shaper_start_untimed(tk_shaper *shaper, const tk_event *event, tk_id pid, tk_id tid,
                             bool shows_name)
{
    tk_shaper_start(shaper, event);
    if (event->flags & TK_HAS_TIME)
        tk_shaper_add_time(shaper, TK_ITEM_TIME, event->time);
    if (event->flags & TK_HAS_DURATION)
        tk_shaper_add_time(shaper, TK_ITEM_DURATION, event->duration);
    if (event->name.size && !shows_name)
        tk_shaper_add_text(shaper, TK_ITEM_NAME, event->name);
    if (event->category.size)
        tk_shaper_add_text(shaper, TK_ITEM_CATEGORY, event->category);
    tk_shaper_fit_id(shaper, TK_ITEM_PID, event->pid, pid);
    tk_shaper_fit_id(shaper, TK_ITEM_TID, event->tid, tid);
    tk_shaper_add_fields(shaper, event, NULL);
}

void tk_shaper_alone(tk_shaper *shaper, const tk_event *event)
{
    tk_shaper_start_untimed(shaper, event, (tk_id){0}, (tk_id){0}, false);
    for (uint32_t index = 0; index < event->arg_count; index++)
        tk_shaper_add_arg(shaper, &event->args[index]);
}

void tk_shaper_free(tk_shaper *shaper)
{
    tk_buffer_free(&shaper->shape);
    tk_buffer_free(&shaper->values);
}
