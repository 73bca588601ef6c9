#include "fxt/read/shapes.h"

#include "base/json_text.h"
#include "base/number_format.h"
#include "model/decoder.h"
#include "model/phase.h"

typedef struct shape_item {
    tk_shape_item_kind kind;
    unsigned detail; /* a type, a spelling, or the kind of an id */
    union {
        tk_arg arg; /* its key; and a fixed value, or the scope of an id field */
        tk_id id;
    };
} shape_item;

struct tk_shape {
    char phase;
    uint16_t flags;
    bool takes_values;
    uint32_t field_count;
    uint32_t arg_items; /* items that give or skip an argument */
    size_t item_count;
    shape_item items[];
};

tk_str tk_note_sized(tk_note_bytes *bytes)
{
    uint64_t size = tk_note_varint(bytes);
    if (size > (uint64_t)(bytes->end - bytes->at)) {
        bytes->is_broken = true;
        return TK_STR("");
    }
    bytes->at += size;
    return tk_str_of(bytes->at - size, size);
}

static uint64_t take_word(tk_note_bytes *bytes)
{
    if (bytes->end - bytes->at < 8) {
        bytes->is_broken = true;
        return 0;
    }
    bytes->at += 8;
    return tk_load64(bytes->at - 8);
}

static bool is_sound_json(tk_str text, bool is_field)
{
    return tk_json_is_compact(text, TK_JSON_MAX_DEPTH - (is_field ? 1 : 2));
}

/* Text is copied to `arena` unless that is NULL. */
TK_ALWAYS_INLINE void take_value(tk_note_bytes *bytes, unsigned type, bool is_field, tk_arg *value,
                                 tk_arena *arena)
{
    value->type = type == TK_SHAPE_TYPE_MICROSECONDS ? TRACEKIT_TYPE_TIME : (tracekit_type)type;
    if (tk_type_has_text(value->type)) {
        value->text = tk_note_sized(bytes);
        bytes->is_broken |= type == TRACEKIT_TYPE_JSON && !is_sound_json(value->text, is_field);
        if (arena)
            value->text = tk_arena_copy(arena, value->text);
        return;
    }
    if (type == TRACEKIT_TYPE_DOUBLE) {
        value->word = take_word(bytes);
        return;
    }
    value->integer = tk_unzigzag(tk_note_varint(bytes));
    if (type == TK_SHAPE_TYPE_MICROSECONDS)
        bytes->is_broken |= __builtin_mul_overflow(value->integer, 1000, &value->integer);
    else if (type == TRACEKIT_TYPE_NULL || type == TRACEKIT_TYPE_BOOL)
        bytes->is_broken |= value->word > (type == TRACEKIT_TYPE_BOOL);
    else if (type == TRACEKIT_TYPE_UINT)
        bytes->is_broken |= value->word <= INT64_MAX;
}

static void read_id(tk_note_bytes *bytes, shape_item *item)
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

static void read_keyed_item(tk_note_bytes *bytes, shape_item *item)
{
    item->arg.key = tk_note_sized(bytes);
    item->arg.key.hash = tk_str_hash(item->arg.key);
    uint64_t detail = tk_note_varint(bytes);
    bool is_id = item->kind == TK_ITEM_ID_FIELD;
    bytes->is_broken |= is_id ? detail >= TK_SPELLINGS : detail > TK_SHAPE_TYPE_MICROSECONDS;
    item->detail = (unsigned)detail;
    if (is_id)
        item->arg.word = take_word(bytes);
    else if (item->kind == TK_ITEM_FIXED_FIELD && !bytes->is_broken)
        take_value(bytes, item->detail, true, &item->arg, NULL);
}

static void read_item(tk_note_bytes *bytes, tk_shape *shape, shape_item *item)
{
    uint64_t kind = tk_note_varint(bytes);
    if (kind < TK_ITEM_TIME || kind > TK_ITEM_SKIP_ARG) {
        bytes->is_broken = true;
        return;
    }
    item->kind = (tk_shape_item_kind)kind;
    bool is_field = kind >= TK_ITEM_FIXED_FIELD && kind <= TK_ITEM_ID_FIELD;
    shape->takes_values |= kind <= TK_ITEM_CATEGORY || kind == TK_ITEM_FIELD || kind == TK_ITEM_ARG;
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
    shape_item unkept;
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

const tk_shape *tk_shape_read(tk_str bytes, tk_arena *arena)
{

    tk_shape counts;
    if (bytes.size < 2 || !read_items(bytes, &counts, false) || !has_sound_head(&counts) ||
        counts.item_count > 2 * (size_t)TK_MOST_ARGS + 64)
        return NULL;
    tk_shape *shape = tk_arena_take(arena, sizeof *shape + counts.item_count * sizeof(shape_item));
    bytes = tk_arena_copy(arena, bytes);
    return shape && !arena->failed && read_items(bytes, shape, true) ? shape : NULL;
}

bool tk_shape_takes_values(const tk_shape *shape)
{
    return shape->takes_values;
}

typedef struct rebuilding {
    tk_event *event;
    const tk_arg *record_args;
    uint32_t record_args_left;
    tk_note_bytes values;
    uint64_t last_word;
    tk_arena *arena;
} rebuilding;

static void apply_id(const shape_item *item, tk_id *id)
{
    if (item->detail != TK_SHAPE_ID_QUOTED_AS_SHOWN)
        *id = item->id;
    else if (id->kind == TK_ID_NUMBER)
        id->kind = TK_ID_QUOTED;
}

TK_ALWAYS_INLINE tk_arg spell_id(rebuilding *state, const shape_item *item)
{
    uint64_t number = state->last_word - item->arg.word;
    char *text = item->detail ? tk_arena_take(state->arena, TK_NUMBER_MAX) : NULL;
    if (!text)
        return tk_arg_of_uint(item->arg.key, number);
    char *end = tk_put_spelled_id(text, number, (tk_id_spelling)item->detail);
    return tk_arg_of_string(item->arg.key, tk_str_of(text, (size_t)(end - text)));
}

TK_ALWAYS_INLINE void take_record_arg(rebuilding *state, tk_shape_item_kind kind)
{
    if (state->record_args_left == 0) {
        state->values.is_broken = true;
        return;
    }
    state->record_args_left--;
    tk_arg arg = *state->record_args++;
    if (kind == TK_ITEM_JSON_ARG) {
        state->values.is_broken |=
            arg.type != TRACEKIT_TYPE_STRING || !is_sound_json(arg.text, false);
        arg.type = TRACEKIT_TYPE_JSON;
    }
    if (kind != TK_ITEM_SKIP_ARG)
        state->event->args[state->event->arg_count++] = arg;
}

static inline void apply_item(rebuilding *state, const shape_item *item)
{
    tk_event *event = state->event;
    tk_arg *added;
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
        apply_id(item, item->kind == TK_ITEM_PID ? &event->pid : &event->tid);
        break;
    case TK_ITEM_FIXED_FIELD:
        event->fields[event->field_count++] = item->arg;
        break;
    case TK_ITEM_ID_FIELD:
        event->fields[event->field_count++] = spell_id(state, item);
        break;
    case TK_ITEM_FIELD:
    case TK_ITEM_ARG:
        added = item->kind == TK_ITEM_FIELD ? &event->fields[event->field_count++]
                                            : &event->args[event->arg_count++];
        added->key = item->arg.key;
        take_value(&state->values, item->detail, item->kind == TK_ITEM_FIELD, added, state->arena);
        break;
    default:
        take_record_arg(state, item->kind);
    }
}

static inline void drop_what_is_absent(tk_event *event)
{
    if (!(event->flags & TK_HAS_TIME))
        event->time = 0;
    if (!(event->flags & TK_HAS_DURATION))
        event->duration = 0;
    if (!(event->flags & TK_HAS_NAME))
        event->name = (tk_str){0};
    if (!(event->flags & TK_HAS_CATEGORY))
        event->category = (tk_str){0};
    if (!(event->flags & TK_HAS_ARGS))
        event->arg_count = 0;
}

bool tk_shape_apply(const tk_shape *shape, tk_note_bytes values, uint64_t last_word,
                    tk_event *event, tk_arena *arena)
{
    rebuilding state = {event, event->args, event->arg_count, values, last_word, arena};
    size_t arg_room = shape->arg_items ? (size_t)shape->arg_items + event->arg_count : 0;
    event->phase = shape->phase;
    event->flags = shape->flags;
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
    drop_what_is_absent(event);
    return !state.values.is_broken && state.values.at == state.values.end;
}
