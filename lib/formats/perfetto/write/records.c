/*
 * Most events are written as the last event of their signature was. That settles the ids of the
 * name, category and keys, and leaves only to see that a known shape would rebuild this one too.
 */
#include "formats/perfetto/write/records.h"

#include <stdlib.h>

#include "base/utf8.h"

enum {
    KNOWN_SHAPES = 4,
    MOST_FIELDS = 16, /* of an event whose thread time is shown */
    LONGEST_QUICK_NOTE = 2048,
    LONGEST_INTERNED_VALUE = 32 * 1024,
    MOST_ARG_BYTES = TK_PB_SIZE_LIMIT / 2,
    NO_THREAD_TIME = -1
};

#define RECORD_ROOM (16 * TK_PB_FIELD_ROOM)
#define ARG_ROOM (3 * TK_PB_FIELD_ROOM)

typedef struct known_shape {
    const tk_shape *parsed;
    uint32_t index;
} known_shape;

typedef struct known_signature {
    tk_pb_current_shapes *current; /* NULL until the ids are known */
    uint32_t name;
    uint32_t category;
    known_shape shapes[KNOWN_SHAPES]; /* the last is for one that takes values, and so a note */
    uint32_t keys[];
} known_signature;

/* What else goes into a record's packet. */
typedef struct content {
    uint32_t name; /* these three are interned */
    uint32_t category;
    const uint32_t *keys; /* NULL if they have not been looked up */
    const tk_arg *args;
    uint32_t arg_count;
    size_t arg_room;
    int64_t thread_time; /* these two are microseconds, or NO_THREAD_TIME */
    int64_t thread_duration;
    const tk_arg *value;
} content;

void tk_pb_records_start(tk_pb_records *records, tk_pb_output *output)
{
    records->output = output;
    records->signatures = (tk_signatures){.most_bytes = TK_MIB(2),
                                          .own_size = sizeof(known_signature),
                                          .own_item_size = sizeof(uint32_t)};
}

void tk_pb_records_clear(tk_pb_records *records)
{
    tk_signatures_free(&records->signatures);
}

TK_ALWAYS_INLINE char *put_string(tk_pb_output *output, char *at, tk_str text)
{
    text.hash = tk_str_hash(text);
    if (text.size > LONGEST_INTERNED_VALUE || !tk_is_repeat(&output->values, text.hash))
        return tk_pb_put_text(at, TK_PB_ANNOTATION_STRING, text);
    return tk_pb_put_number(at, TK_PB_ANNOTATION_STRING_IID,
                            tk_pb_intern(output, TK_PB_TEXT_VALUES, text));
}

TK_ALWAYS_INLINE char *put_value(tk_pb_output *output, char *at, const tk_arg *arg)
{
    switch (arg->type) {
    case TRACEKIT_TYPE_STRING:
        return put_string(output, at, arg->text);
    case TRACEKIT_TYPE_INT:
    case TRACEKIT_TYPE_TIME:
        return tk_pb_put_number(at, TK_PB_ANNOTATION_INT, arg->word);
    case TRACEKIT_TYPE_JSON:
        return tk_pb_put_text(at, TK_PB_ANNOTATION_JSON, arg->text);
    case TRACEKIT_TYPE_BOOL:
        return tk_pb_put_number(at, TK_PB_ANNOTATION_BOOL, arg->word);
    case TRACEKIT_TYPE_UINT:
    case TRACEKIT_TYPE_KOID:
        return tk_pb_put_number(at, TK_PB_ANNOTATION_UINT, arg->word);
    case TRACEKIT_TYPE_DOUBLE:
        return tk_pb_put_fixed64(at, TK_PB_ANNOTATION_DOUBLE, arg->word);
    case TRACEKIT_TYPE_POINTER:
        return tk_pb_put_number(at, TK_PB_ANNOTATION_POINTER, arg->word);
    default:
        return at;
    }
}

/* Whether reading the annotation gives the argument back. */
static bool is_annotated_whole(const tk_arg *arg)
{
    return arg->type != TRACEKIT_TYPE_KOID && arg->type != TRACEKIT_TYPE_BLOB &&
           arg->type != TRACEKIT_TYPE_TIME;
}

TK_ALWAYS_INLINE char *put_args(tk_pb_output *output, char *at, const content *with)
{
    for (uint32_t index = 0; index < with->arg_count; index++) {
        const tk_arg *arg = &with->args[index];
        uint32_t key =
            with->keys ? with->keys[index] : tk_pb_intern(output, TK_PB_TEXT_KEYS, arg->key);
        char *start = tk_pb_put_open(at, TK_PB_EVENT_ANNOTATIONS);
        at = tk_pb_put_number(start, TK_PB_ANNOTATION_NAME_IID, key);
        at = tk_pb_put_close(start, put_value(output, at, arg));
    }
    return at;
}

TK_ALWAYS_INLINE char *put_legacy(char *at, const tk_pb_record *record, int64_t thread_duration)
{
    char *start = at = tk_pb_put_open(at, TK_PB_EVENT_LEGACY);
    if (record->kind >= TK_PB_RECORD_COMPLETE)
        at = tk_pb_put_number(at, TK_PB_LEGACY_PHASE,
                              TK_PB_LEGACY_PHASES[record->kind - TK_PB_RECORD_COMPLETE] & 0x7f);
    if (record->kind == TK_PB_RECORD_COMPLETE) {
        at = tk_pb_put_number(at, TK_PB_LEGACY_DURATION_US, (uint64_t)record->length / 1000);
        if (thread_duration != NO_THREAD_TIME)
            at = tk_pb_put_number(at, TK_PB_LEGACY_THREAD_DURATION_US, (uint64_t)thread_duration);
    } else if (record->kind > TK_PB_RECORD_COMPLETE) {
        at = tk_pb_put_number(at, TK_PB_LEGACY_ID, record->id);
        if (record->binds_enclosing)
            at = tk_pb_put_number(at, TK_PB_LEGACY_BIND_TO_ENCLOSING, true);
    }
    if (TK_UNLIKELY(record->flow_direction)) {
        at = tk_pb_put_number(at, TK_PB_LEGACY_BIND_ID, record->bind_id);
        at = tk_pb_put_number(at, TK_PB_LEGACY_FLOW_DIRECTION, record->flow_direction);
    }
    return tk_pb_put_close(start, at);
}

/* The fields that need no state. */
TK_ALWAYS_INLINE char *put_basics(char *at, const tk_pb_record *record, const content *with)
{
    at = tk_pb_put_number(at, TK_PB_EVENT_TRACK_UUID, record->track->uuid);
    if (record->kind < TK_PB_RECORD_COMPLETE)
        at = tk_pb_put_number(at, TK_PB_EVENT_TYPE, record->kind & 0x7f);
    if (record->kind >= TK_PB_RECORD_COMPLETE || TK_UNLIKELY(record->flow_direction))
        at = put_legacy(at, record, with->thread_duration);
    if (with->thread_time != NO_THREAD_TIME)
        at = tk_pb_put_number(at, TK_PB_EVENT_THREAD_TIME_US, (uint64_t)with->thread_time);
    if (!with->value)
        return at;
    return with->value->type == TRACEKIT_TYPE_INT
               ? tk_pb_put_number(at, TK_PB_EVENT_COUNTER_VALUE, with->value->word)
               : tk_pb_put_fixed64(at, TK_PB_EVENT_DOUBLE_COUNTER_VALUE, with->value->word);
}

static void write_stateless(tk_pb_output *output, const tk_pb_record *record, const content *with)
{
    tk_str name = tk_utf8_prefix(record->name, TK_PB_LONGEST_LABEL);
    tk_str category = tk_utf8_prefix(record->category, TK_PB_LONGEST_LABEL);
    char *at = tk_pb_open_packet(output, RECORD_ROOM + name.size + category.size);
    if (!at)
        return;
    at = tk_pb_put_absolute_time(at, record->time);
    char *start = tk_pb_put_open(at, TK_PB_PACKET_TRACK_EVENT);
    at = put_basics(start, record, with);
    if (name.size)
        at = tk_pb_put_text(at, TK_PB_EVENT_NAME, name);
    if (category.size)
        at = tk_pb_put_text(at, TK_PB_EVENT_CATEGORIES, category);
    tk_pb_close_bare_packet(output, tk_pb_put_close(start, at));
}

void tk_pb_write_hidden(tk_pb_output *output, const tk_pb_record *record, const tk_arg *value)
{
    write_stateless(output, record,
                    &(content){.thread_time = NO_THREAD_TIME,
                               .thread_duration = NO_THREAD_TIME,
                               .value = value});
}

/* Viewers sort by time, so the end need not wait for its turn. */
static void write_split_end(tk_pb_output *output, const tk_pb_record *begin, int64_t thread_time)
{
    char *at = tk_pb_open_packet(output, RECORD_ROOM);
    if (!at)
        return;
    at = tk_pb_put_absolute_time(at, begin->time + begin->length);
    char *start = tk_pb_put_open(at, TK_PB_PACKET_TRACK_EVENT);
    at = put_basics(start, &(tk_pb_record){.kind = TK_PB_RECORD_END, .track = begin->track},
                    &(content){.thread_time = thread_time});
    tk_pb_close_bare_packet(output, tk_pb_put_close(start, at));
}

TK_ALWAYS_INLINE void write_packet(tk_pb_output *output, const tk_pb_record *record,
                                   const content *with)
{
    char *at = tk_pb_open_packet(output, RECORD_ROOM + with->arg_room);
    if (TK_UNLIKELY(!at))
        return;
    char *start =
        tk_pb_put_open(tk_pb_put_time(output, at, record->time), TK_PB_PACKET_TRACK_EVENT);
    at = put_basics(start, record, with);
    if (with->name)
        at = tk_pb_put_number(at, TK_PB_EVENT_NAME_IID, with->name);
    if (with->category)
        at = tk_pb_put_number(at, TK_PB_EVENT_CATEGORY_IIDS, with->category);
    tk_pb_close_packet(output, tk_pb_put_close(start, put_args(output, at, with)));
    if (record->is_split)
        write_split_end(output, record,
                        with->thread_duration == NO_THREAD_TIME
                            ? NO_THREAD_TIME
                            : with->thread_time + with->thread_duration);
}

TK_ALWAYS_INLINE size_t room_for_args(const tk_event *event)
{
    size_t room = event->arg_count * ARG_ROOM;
    for (uint32_t index = 0; index < event->arg_count; index++)
        room += tk_type_has_text(event->args[index].type) ? event->args[index].text.size : 0;
    return room;
}

/* Takes the whole microseconds out of a field that is a time. */
TK_ALWAYS_INLINE int64_t take_microseconds(tk_arg *field)
{
    if (!field || field->type != TRACEKIT_TYPE_TIME || field->word >> 62)
        return NO_THREAD_TIME;
    uint64_t microseconds = field->word / 1000;
    field->word -= microseconds * 1000;
    return (int64_t)microseconds;
}

/* Moves thread time to the record. Returns the fields that are left for the shape. */
TK_ALWAYS_INLINE tk_arg *take_thread_time(const tk_event *event, content *with,
                                          tk_arg room[MOST_FIELDS])
{
    with->thread_time = with->thread_duration = NO_THREAD_TIME;
    const tk_arg *time = TK_FIELD(event, "tts");
    if (!time || event->field_count > MOST_FIELDS)
        return event->fields;
    for (uint32_t index = 0; index < event->field_count; index++)
        room[index] = event->fields[index];
    with->thread_time = take_microseconds(&room[time - event->fields]);
    if (with->thread_time != NO_THREAD_TIME && (event->flags & TK_HAS_DURATION))
        with->thread_duration =
            take_microseconds(tk_find(room, event->field_count, TK_STR("tdur")));
    return room;
}

/* Returns the id of the label as it is shown, and adds an item if that is not the event's. */
static uint32_t show_label(tk_pb_output *output, tk_shape_item_kind kind, tk_str shown, tk_str own,
                           bool is_present)
{
    shown = tk_utf8_prefix(shown, TK_PB_LONGEST_LABEL);
    if (shown.size != own.size && is_present)
        tk_shaper_add_text(&output->shaper, kind, own);
    tk_pb_text_table table = kind == TK_ITEM_NAME ? TK_PB_TEXT_NAMES : TK_PB_TEXT_CATEGORIES;
    return shown.size ? tk_pb_intern(output, table, shown) : 0;
}

/* All of the shape but the name, the arguments and the fields. */
static void start_shape(tk_pb_output *output, const tk_event *event, const tk_pb_record *record,
                        content *with)
{
    tk_shaper *shaper = &output->shaper;
    tk_shaper_start(shaper, event);
    if (event->time != record->time)
        tk_shaper_add_time(shaper, TK_ITEM_TIME, event->time);
    if ((event->flags & TK_HAS_DURATION) && event->duration != record->length)
        tk_shaper_add_time(shaper, TK_ITEM_DURATION, event->duration);
    if (record->is_passed_over)
        tk_shaper_add_time(shaper, TK_ITEM_DURATION, -1 - record->length);
    with->category = show_label(output, TK_ITEM_CATEGORY, record->category, event->category,
                                event->flags & TK_HAS_CATEGORY);
    tk_shaper_fit_id(shaper, TK_ITEM_PID, event->pid, record->track->pid);
    tk_shaper_fit_id(shaper, TK_ITEM_TID, event->tid, record->track->tid);
}

static void shape_args(tk_shaper *shaper, const tk_event *event, content *with)
{
    size_t size = with->arg_room = room_for_args(event);
    uint32_t with_items = 0; /* the record's last arguments need none */
    for (uint32_t index = 0; index < event->arg_count; index++) {
        size += event->args[index].key.size;
        with_items = is_annotated_whole(&event->args[index]) ? with_items : index + 1;
    }
    bool are_shown = size <= MOST_ARG_BYTES;
    with->args = event->args;
    with->arg_count = are_shown ? event->arg_count : 0;
    with->arg_room = are_shown ? with->arg_room : 0;
    for (uint32_t index = 0; index < (are_shown ? with_items : event->arg_count); index++) {
        const tk_arg *arg = &event->args[index];
        if (are_shown)
            tk_shaper_add(shaper, is_annotated_whole(arg) ? TK_ITEM_RECORD_ARG : TK_ITEM_SKIP_ARG);
        if (!are_shown || !is_annotated_whole(arg))
            tk_shaper_add_arg(shaper, arg);
    }
}

/* Returns the index of the shape, or 0. */
static uint32_t make_note(tk_pb_output *output, const tk_pb_record *record, const content *with)
{
    tk_pb_current_shapes *current = tk_pb_shapes_of_name(output, with->name);
    return output->is_plain ? 0 : tk_pb_note_event(output, &current->of_kind[record->kind]);
}

static void remember(tk_pb_output *output, known_signature *known, const content *with,
                     uint32_t index)
{
    if (!known->current) {
        known->current = tk_pb_shapes_of_name(output, with->name);
        known->name = with->name;
        known->category = with->category;
        for (uint32_t arg = 0; arg < with->arg_count; arg++)
            known->keys[arg] = tk_pb_intern(output, TK_PB_TEXT_KEYS, with->args[arg].key);
    }
    const tk_shape *shape = index ? tk_pb_noted_shape(output, index) : NULL;
    if (!shape || shape->item_count != shape->field_count)
        return;
    if (!shape->takes_values)
        memmove(known->shapes + 1, known->shapes, (KNOWN_SHAPES - 2) * sizeof *known->shapes);
    known->shapes[shape->takes_values ? KNOWN_SHAPES - 1 : 0] = (known_shape){shape, index};
}

static TK_NEVER_INLINE void write_anew(tk_pb_output *output, const tk_event *event,
                                       const tk_pb_record *record, const tk_link *link,
                                       known_signature *known)
{
    content with = {0};
    tk_arg room[MOST_FIELDS];
    tk_event rest = *event;
    rest.fields = take_thread_time(event, &with, room);
    start_shape(output, event, record, &with);
    with.name =
        show_label(output, TK_ITEM_NAME, record->name, event->name, event->flags & TK_HAS_NAME);
    shape_args(&output->shaper, event, &with);
    tk_shaper_add_fields(&output->shaper, &rest, link);
    uint32_t index = make_note(output, record, &with);
    if (known && with.arg_count == event->arg_count)
        remember(output, known, &with, index);
    write_packet(output, record, &with);
}

/* Makes the note, if the record needs one. False if the shape would not rebuild the fields. */
TK_ALWAYS_INLINE bool note_known(tk_pb_output *output, const known_shape *shape, uint16_t *current,
                                 const tk_arg *fields, uint32_t count, uint64_t id)
{
    if (TK_UNLIKELY(!shape->parsed))
        return false;
    bool needs_none = *current == shape->index;
    if (needs_none && count == 0)
        return true;
    char *start = tk_buffer_room(&output->note, LONGEST_QUICK_NOTE);
    if (TK_UNLIKELY(!start))
        return false;
    uint64_t head = TK_PB_NOTE_DESCRIBE | (uint64_t)shape->index << TK_PB_NOTE_INDEX_SHIFT;
    char *end = tk_put_field_values(needs_none ? start : tk_put_varint(start, head),
                                    start + LONGEST_QUICK_NOTE, shape->parsed, fields, count, id);
    if (!end || needs_none)
        return end;
    if (!shape->parsed->takes_values)
        *current = (uint16_t)shape->index;
    tk_buffer_commit(&output->note, end);
    return true;
}

TK_ALWAYS_INLINE bool write_known(tk_pb_output *output, const tk_event *event,
                                  const tk_pb_record *record, const known_signature *known)
{
    content with = {known->name, known->category,  known->keys,
                    event->args, event->arg_count, .arg_room = room_for_args(event)};
    if (TK_UNLIKELY(!known->current || with.arg_room > MOST_ARG_BYTES - TK_LARGEST_SIGNATURE))
        return false;
    tk_arg room[MOST_FIELDS];
    const tk_arg *fields = take_thread_time(event, &with, room);
    for (const known_shape *shape = known->shapes;
         !output->is_plain && !note_known(output, shape, &known->current->of_kind[record->kind],
                                          fields, event->field_count, record->id);) {
        if (++shape == known->shapes + KNOWN_SHAPES)
            return false;
    }
    write_packet(output, record, &with);
    return true;
}

/* Whether the record and its track say all that is not an argument or a field. */
TK_ALWAYS_INLINE bool shows_event(const tk_pb_record *record, const tk_event *event)
{
    return event->time == record->time && !record->is_passed_over &&
           record->name.size == event->name.size && record->category.size == event->category.size &&
           (!(event->flags & TK_HAS_DURATION) || event->duration == record->length) &&
           tk_same_spelling(event->pid, record->track->pid) &&
           tk_same_spelling(event->tid, record->track->tid);
}

void tk_pb_write_record(tk_pb_records *records, const tk_event *event, const tk_pb_record *record,
                        const tk_link *link)
{
    tk_pb_output *output = records->output;
    const tk_signature *signature =
        TK_LIKELY(shows_event(record, event)) ? tk_signature_of(&records->signatures, event) : NULL;
    if (TK_LIKELY(signature && write_known(output, event, record, signature->own)))
        return;
    output->out->failed |= records->signatures.arena.failed;
    write_anew(output, event, record, link, signature ? signature->own : NULL);
}

/* The track gives the name and the key. */
void tk_pb_write_sample(tk_pb_records *records, const tk_event *event, const tk_pb_record *record,
                        uint32_t index, const tk_arg *value)
{
    tk_pb_output *output = records->output;
    tk_shaper *shaper = &output->shaper;
    content with = {
        .thread_time = NO_THREAD_TIME, .thread_duration = NO_THREAD_TIME, .value = value};
    start_shape(output, event, record, &with);
    for (uint32_t at = 0; at < event->arg_count; at++) {
        const tk_arg *arg = &event->args[at];
        bool is_whole = at == index && arg->type == value->type;
        if (at == index)
            tk_shaper_add(shaper, is_whole ? TK_ITEM_RECORD_ARG : TK_ITEM_SKIP_ARG);
        if (!is_whole)
            tk_shaper_add_arg(shaper, arg);
    }
    tk_shaper_add_fields(shaper, event, NULL);
    make_note(output, record, &with);
    write_packet(output, record, &with);
}
