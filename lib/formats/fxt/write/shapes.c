#include "formats/fxt/write/shapes.h"

#include <math.h>

#include "base/utf8.h"
#include "formats/display/layout.h"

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
        tk_buffer_commit(buffer, tk_put_note_text(at, text));
}

static bool start_items(tk_notes *notes, const tk_arg *list, uint32_t count, item_writer *items)
{
    size_t room = 0;
    for (const tk_arg *item = list; count--; item++)
        room += 4 * (size_t)TK_VARINT_MAX + item->key.size +
                (tk_type_has_text(item->type) ? item->text.size : 0);
    *items =
        (item_writer){tk_buffer_room(&notes->shape, room), tk_buffer_room(&notes->values, room)};
    return items->shape && items->values;
}

static void end_items(tk_notes *notes, item_writer items)
{
    tk_buffer_commit(&notes->shape, items.shape);
    tk_buffer_commit(&notes->values, items.values);
}

static char *put_keyed_item(char *at, tk_shape_item_kind kind, tk_str key, unsigned detail)
{
    *at = (char)kind;
    at = tk_put_note_text(at + 1, key);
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
                                : tk_put_note_value(*value_at, item);
}

static void add_arg_item(tk_notes *notes, const tk_arg *arg)
{
    item_writer items;
    if (!start_items(notes, arg, 1, &items))
        return;
    put_typed_item(&items, TK_ITEM_ARG, arg, &items.values);
    end_items(notes, items);
}

void tk_shape_add_time(tk_notes *notes, tk_shape_item_kind kind, int64_t time)
{
    tk_buffer_add_byte(&notes->shape, (int)kind);
    tk_buffer_add_varint(&notes->values, tk_zigzag(time));
}

void tk_shape_add_text(tk_notes *notes, tk_shape_item_kind kind, tk_str text)
{
    tk_buffer_add_byte(&notes->shape, (int)kind);
    add_sized(&notes->values, text);
}

void tk_shape_add_id(tk_notes *notes, tk_shape_item_kind kind, tk_id id, tk_id shown)
{
    tk_buffer *shape = &notes->shape;
    bool only_quoted = id.kind == TK_ID_QUOTED && shown.kind && id.number == shown.number;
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
static bool is_fixed(const tk_arg *field)
{
    if (field->type != TRACEKIT_TYPE_STRING)
        return field->type == TRACEKIT_TYPE_NULL || field->type == TRACEKIT_TYPE_BOOL;
    return field->text.size <= LONGEST_FIXED_STRING &&
           (TK_STR_IS(field->key, "s") || TK_STR_IS(field->key, "bp") ||
            TK_STR_IS(field->key, "cname") || TK_STR_IS(field->key, "scope"));
}

void tk_shape_fields(tk_notes *notes, const tk_event *event, const tk_link *link)
{
    item_writer items;
    if (TK_UNLIKELY(!start_items(notes, event->fields, event->field_count, &items)))
        return;
    for (uint32_t index = 0; index < event->field_count; index++) {
        const tk_arg *field = &event->fields[index];
        tk_id_spelling spelling =
            link && TK_STR_IS(field->key, "id") ? spelling_of(field, link->number) : TK_SPELLINGS;
        if (spelling != TK_SPELLINGS)
            items.shape = tk_put64(
                put_keyed_item(items.shape, TK_ITEM_ID_FIELD, TK_STR("id"), spelling), link->scope);
        else if (is_fixed(field))
            put_typed_item(&items, TK_ITEM_FIXED_FIELD, field, &items.shape);
        else
            put_typed_item(&items, TK_ITEM_FIELD, field, &items.values);
    }
    end_items(notes, items);
}

bool tk_plotted_arg(const tk_records *records, const tk_event *counter, uint32_t index,
                    tk_arg *plotted)
{
    if (!tk_plotted_value(counter, index, plotted))
        return false;
    plotted->key = tk_utf8_prefix(plotted->key, tk_longest_string(records));
    return true;
}

static bool shown_arg(const tk_records *records, const tk_arg *arg, tk_arg *shown)
{
    *shown = *arg;
    shown->key = tk_utf8_prefix(arg->key, tk_longest_string(records));
    if (arg->type == TRACEKIT_TYPE_BLOB)
        return arg->text.size <= TK_LONGEST_INLINE;
    if (tk_type_has_text(arg->type))
        shown->text = tk_utf8_prefix(arg->text, tk_longest_string(records));
    if (arg->type == TRACEKIT_TYPE_TIME)
        shown->type = TRACEKIT_TYPE_INT;
    return true;
}

static bool is_unchanged(const tk_arg *arg, const tk_arg *shown)
{
    return shown->type == arg->type && shown->key.size == arg->key.size &&
           (!tk_type_has_text(arg->type) || shown->text.size == arg->text.size);
}

bool tk_args_fit_record(const tk_event *event, size_t longest)
{
    for (uint32_t index = 0; index < event->arg_count; index++) {
        const tk_arg *arg = &event->args[index];
        if (arg->key.size > longest || arg->type >= TRACEKIT_TYPE_BLOB ||
            (tk_type_has_text(arg->type) && arg->text.size > longest))
            return false;
    }
    return event->arg_count <= TK_FXT_MAX_ARGS;
}

static bool choose(const tk_records *records, const tk_event *event, uint32_t index, tk_arg_use use,
                   uint32_t chosen, tk_arg *shown)
{
    const tk_arg *arg = &event->args[index];
    if (use == TK_ARGS_UNSHOWN || chosen == TK_FXT_MAX_ARGS)
        return false;
    if (use == TK_ARGS_PLOTTED)
        return tk_plotted_arg(records, event, index, shown);
    /* Viewers take an argument of this name for the thread's process. */
    if (use == TK_ARGS_NAMING && TK_STR_IS(arg->key, "process"))
        return false;
    return shown_arg(records, arg, shown);
}

const tk_arg *tk_shape_args(tk_notes *notes, const tk_event *event, tk_arg_use use, tk_arg *room,
                            uint32_t *count)
{
    tk_buffer *shape = &notes->shape;
    if (use == TK_ARGS_SHOWN && tk_args_fit_record(event, tk_longest_string(notes->records))) {
        /* Items are needed only up to the last nested value. */
        uint32_t last_nested = event->arg_count;
        while (last_nested && event->args[last_nested - 1].type != TRACEKIT_TYPE_JSON)
            last_nested--;
        for (uint32_t index = 0; index < last_nested; index++) {
            bool is_nested = event->args[index].type == TRACEKIT_TYPE_JSON;
            tk_buffer_add_byte(shape, is_nested ? TK_ITEM_JSON_ARG : TK_ITEM_RECORD_ARG);
        }
        *count = event->arg_count;
        return event->args;
    }

    *count = 0;
    size_t size_that_matters = shape->size; /* the record's last arguments need no items */
    for (uint32_t index = 0; index < event->arg_count; index++) {
        const tk_arg *arg = &event->args[index];
        tk_arg shown;
        bool is_shown = choose(notes->records, event, index, use, *count, &shown);
        if (is_shown)
            room[(*count)++] = shown;
        if (is_shown && is_unchanged(arg, &shown)) {
            bool is_nested = arg->type == TRACEKIT_TYPE_JSON;
            tk_buffer_add_byte(shape, is_nested ? TK_ITEM_JSON_ARG : TK_ITEM_RECORD_ARG);
            size_that_matters = is_nested ? shape->size : size_that_matters;
            continue;
        }
        if (is_shown)
            tk_buffer_add_byte(shape, TK_ITEM_SKIP_ARG);
        add_arg_item(notes, arg);
        size_that_matters = shape->size;
    }
    shape->size = size_that_matters;
    return room;
}
