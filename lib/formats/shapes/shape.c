#include "formats/shapes/shape.h"

#include "base/number_format.h"
#include "formats/shapes/note_bytes.h"
#include "model/decoder.h"
#include "model/phase.h"

char *tk_put_spelled_id(char *at, uint64_t number, tk_id_spelling spelling)
{
    if (spelling == TK_SPELLED_IN_DECIMAL)
        return tk_put_uint(at, number);
    return tk_put_hex(spelling == TK_SPELLED_WITH_0X ? TK_PUT_LITERAL(at, "0x") : at, number);
}

bool tk_spells_id(const tk_arg *field, uint64_t number, tk_id_spelling spelling)
{
    if (spelling == TK_SPELLED_AS_NUMBER)
        return field->type == tk_arg_of_uint(field->key, number).type && field->word == number;
    if (field->type != TRACEKIT_TYPE_STRING)
        return false;
    char text[TK_NUMBER_MAX];
    size_t size = (size_t)(tk_put_spelled_id(text, number, spelling) - text);
    return tk_str_equal(field->text, tk_str_of(text, size));
}

static void read_id(tk_note_bytes *bytes, tk_shape_item *item)
{
    uint64_t kind = tk_note_varint(bytes);
    bytes->is_broken |= kind > TK_SHAPE_ID_QUOTED_AS_SHOWN;
    item->detail = (unsigned)kind;
    item->id = (tk_id){0};
    if (kind == TK_ID_NUMBER || kind == TK_ID_QUOTED) {
        item->id = (tk_id){.number = tk_unzigzag(tk_note_varint(bytes)), .kind = (tk_id_kind)kind};
    } else if (kind == TK_ID_TEXT) {
        item->id = tk_id_of_string(tk_note_sized(bytes));
    } else if (kind == TK_ID_UNQUOTED) {
        tk_str text = tk_note_sized(bytes);
        bytes->is_broken |=
            text.size == 0 || tk_json_number_length(text.data, text.size) != text.size;
        item->id = (tk_id){.text = text.data, .size = text.size, .kind = TK_ID_UNQUOTED};
    }
}

static void read_keyed_item(tk_note_bytes *bytes, tk_shape_item *item)
{
    item->arg.key = tk_note_sized(bytes);
    item->arg.key.hash = tk_str_hash(item->arg.key);
    uint64_t detail = tk_note_varint(bytes);
    bool is_id = item->kind == TK_ITEM_ID_FIELD;
    bytes->is_broken |= is_id ? detail >= TK_SPELLINGS : detail > TK_SHAPE_TYPE_MICROSECONDS;
    item->detail = (unsigned)detail;
    if (is_id)
        item->arg.word = tk_note_word(bytes);
    else if (item->kind == TK_ITEM_FIXED_FIELD && !bytes->is_broken)
        tk_note_value(bytes, item->detail, true, &item->arg, NULL);
}

static void read_item(tk_note_bytes *bytes, tk_shape *shape, tk_shape_item *item)
{
    uint64_t kind = tk_note_varint(bytes);
    if (kind < TK_ITEM_TIME || kind > TK_ITEM_SKIP_ARG) {
        bytes->is_broken = true;
        return;
    }
    item->kind = (tk_shape_item_kind)kind;
    bool is_field = kind >= TK_ITEM_FIXED_FIELD && kind <= TK_ITEM_ID_FIELD;
    shape->takes_values |= kind <= TK_ITEM_CATEGORY || kind == TK_ITEM_FIELD || kind == TK_ITEM_ARG;
    shape->gives_length |= kind == TK_ITEM_DURATION && shape->phase == TRACEKIT_PHASE_BEGIN &&
                           (shape->flags & TK_HAS_TIME);
    shape->field_count += is_field;
    shape->arg_items += kind >= TK_ITEM_RECORD_ARG;
    shape->item_count++;
    if (kind == TK_ITEM_PID || kind == TK_ITEM_TID)
        read_id(bytes, item);
    else if (is_field || kind == TK_ITEM_ARG)
        read_keyed_item(bytes, item);
}

static bool read_items(tk_str text, tk_shape *shape, bool keep_items)
{
    tk_note_bytes bytes = tk_note_bytes_of(text.data + 2, text.size - 2);
    *shape = (tk_shape){.phase = text.data[0], .flags = (unsigned char)text.data[1]};
    tk_shape_item unkept;
    while (bytes.at < bytes.end && !bytes.is_broken)
        read_item(&bytes, shape, keep_items ? &shape->items[shape->item_count] : &unkept);
    return !bytes.is_broken;
}

static bool has_sound_head(const tk_shape *shape)
{
    unsigned flags = shape->flags;
    return (shape->phase == TRACEKIT_PHASE_NONE || tk_is_phase(shape->phase)) &&
           !(flags & ~(unsigned)TK_SHAPE_FLAGS) &&
           (!(flags & TK_HAS_DURATION) || shape->phase == TRACEKIT_PHASE_COMPLETE) &&
           (!(flags & TK_QUOTED_TIME) || (flags & TK_HAS_TIME)) &&
           (!(flags & TK_QUOTED_DURATION) || (flags & TK_HAS_DURATION));
}

static const tk_shape_item *take_if(const tk_shape *shape, size_t *next, tk_shape_item_kind kind)
{
    return *next < shape->item_count && shape->items[*next].kind == kind ? &shape->items[(*next)++]
                                                                         : NULL;
}

static void sum_up(tk_shape *shape)
{
    size_t next = 0;
    if (shape->gives_length)
        take_if(shape, &next, TK_ITEM_DURATION);
    shape->simple.pid = take_if(shape, &next, TK_ITEM_PID);
    shape->simple.tid = take_if(shape, &next, TK_ITEM_TID);
    for (unsigned arg = 0; arg < TK_MOST_SIMPLE_ARGS; arg++) {
        if (take_if(shape, &next, TK_ITEM_JSON_ARG))
            shape->simple.nested_args |= (uint16_t)(1U << arg);
        else if (!take_if(shape, &next, TK_ITEM_RECORD_ARG))
            break;
    }
    shape->simple.fields = &shape->items[next];
    shape->is_simple = shape->item_count - next == shape->field_count;
}

const tk_shape *tk_shape_read(tk_str bytes, tk_arena *arena)
{
    tk_shape counts;
    if (bytes.size < 2 || !read_items(bytes, &counts, false) || !has_sound_head(&counts) ||
        counts.item_count > 2 * (size_t)TK_MOST_ARGS + 64)
        return NULL;
    tk_shape *shape =
        tk_arena_take(arena, sizeof *shape + counts.item_count * sizeof(tk_shape_item));
    bytes = tk_arena_copy(arena, bytes);
    if (!shape || arena->failed || !read_items(bytes, shape, true))
        return NULL;
    sum_up(shape);
    return shape;
}
