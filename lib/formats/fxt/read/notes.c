/* Taking notes, and applying them to the records that follow. */
#include "formats/fxt/index.h"
#include "formats/fxt/read/tables.h"
#include "formats/shapes/apply.h"

/* The shape that a note names or defines, or NULL. `body` is left at the values. */
static const tk_shape *take_shape(tk_fxt_reading *reading, uint64_t head, tk_note_bytes *body)
{
    uint64_t index = head >> TK_NOTE_INDEX_SHIFT;
    if (!(head & TK_NOTE_DEFINES))
        return tk_fxt_shape_at(reading, index);
    tk_str bytes = tk_note_sized(body);
    if (body->is_broken || index > TK_MAX_SHAPE_INDEX)
        return NULL;
    if (index == 0)
        return tk_shape_read(bytes, &reading->batch->arena);
    if (bytes.size > TK_FXT_MAX_STRING)
        return NULL;
    tk_fxt_define(reading, &reading->shapes, (size_t)index, bytes);
    return tk_fxt_shape_at(reading, index);
}

static bool add_event_alone(tk_fxt_reading *reading, uint64_t head, tk_note_bytes body)
{
    tk_event event = {.offset = reading->group_offset};
    const tk_shape *shape = take_shape(reading, head, &body);
    if (!shape || !tk_shape_apply(shape, body, 0, &event, &reading->batch->arena))
        return false;
    tk_fxt_settle_length(reading, &event);
    if (!reading->options->as_displayed && !TK_PUSH(reading->batch->events, event))
        tk_fail_memory(reading->error);
    return true;
}

static void check_seal(tk_fxt_reading *reading, tk_str body)
{
    reading->awaits_index = false;
    tk_sealed_bytes sealed;
    if (!tk_fxt_read_seal(body, &sealed) || !tk_fxt_matches_seal(reading, sealed))
        tk_fxt_diagnose(reading, TK_FXT_FAULT(BROKEN_SEAL), tk_fxt_offset(reading));
}

static void take_extension(tk_fxt_reading *reading, tk_str body)
{
    int kind = body.size ? body.data[0] : 0;
    if (kind == TK_EXTENSION_OPENING || kind == TK_EXTENSION_SECTIONS)
        reading->awaits_index = kind == TK_EXTENSION_OPENING;
    reading->follows_landmark = kind == TK_EXTENSION_LANDMARK && !reading->section;
    /* A later one says the same, unless it ends in a gap. */
    if (kind == TK_EXTENSION_LANDMARK && !reading->landmark) {
        tk_note_bytes number = tk_note_bytes_of(body.data + 1, body.size - 1);
        reading->landmark = tk_note_varint(&number);
    }
}

static tk_member_target member_target(const tk_fxt_reading *reading)
{
    return (tk_member_target){reading->options->as_displayed ? NULL : reading->batch,
                              reading->group_offset, reading->error};
}

static bool take_member(tk_fxt_reading *reading, const tk_str *key, tk_str text, bool continues)
{
    return tk_member_reader_take(&reading->member, key, text, continues, member_target(reading));
}

static void close_member(tk_fxt_reading *reading)
{
    tk_member_reader_close(&reading->member, member_target(reading));
}

static bool act_on(tk_fxt_reading *reading, uint64_t head, tk_note_bytes body)
{
    uint64_t operation = head & TK_NOTE_OPERATION_MASK;
    bool was_in_member = reading->member.is_open;
    if (operation == TK_NOTE_MEMBER_REST)
        return was_in_member &&
               take_member(reading, NULL, tk_note_rest(&body), head & TK_NOTE_CONTINUES);
    if (was_in_member)
        close_member(reading);
    if (operation == TK_NOTE_MEMBER) {
        tk_str key = tk_note_sized(&body);
        return !body.is_broken &&
               take_member(reading, &key, tk_note_rest(&body), head & TK_NOTE_CONTINUES) &&
               !was_in_member;
    }
    if (operation == TK_NOTE_SEAL)
        check_seal(reading, tk_note_rest(&body));
    if (operation == TK_NOTE_EXTENSION)
        take_extension(reading, tk_note_rest(&body));
    if (operation == TK_NOTE_SEAL || operation == TK_NOTE_EXTENSION)
        return !was_in_member;
    if (operation == TK_NOTE_ALONE)
        return add_event_alone(reading, head, body) && !was_in_member;
    if (operation != TK_NOTE_DESCRIBE && operation != TK_NOTE_HIDE)
        return false;
    reading->pending = operation == TK_NOTE_HIDE ? TK_PENDING_HIDE : TK_PENDING_SHAPE;
    reading->pending_head = head;
    return !was_in_member;
}

static bool awaits_record(const tk_fxt_reading *reading)
{
    return reading->pending == TK_PENDING_SHAPE || reading->pending == TK_PENDING_HIDE;
}

static bool take_payload(tk_fxt_reading *reading, tk_str payload)
{
    bool was_pending = awaits_record(reading);
    reading->pending = TK_PENDING_NOTHING;
    tk_note_bytes bytes = tk_note_bytes_of(payload.data, payload.size);
    uint64_t head = tk_note_varint(&bytes);
    tk_buffer *note = &reading->note;
    if (!reading->has_parts)
        note->size = 0;
    char *at = tk_buffer_room(note, payload.size);
    if (!at) {
        tk_fail_memory(reading->error);
        return true;
    }
    tk_buffer_commit(note, tk_put_bytes(at, bytes.at, (size_t)(bytes.end - bytes.at)));
    reading->has_parts = head == TK_NOTE_PART && !bytes.is_broken;
    /* A piece of a member is not an event, and is small. */
    if (note->size > TK_MAX(reading->options->max_event_size, TK_MIB(1)))
        tk_fail_event_size(reading->error, reading->name,
                           (tk_place){.offset = reading->group_offset},
                           reading->options->max_event_size);
    return !bytes.is_broken &&
           (reading->has_parts ||
            act_on(reading, head, tk_note_bytes_of(note->data, note->size))) &&
           !was_pending;
}

bool tk_fxt_take_note(tk_fxt_reading *reading, tk_fxt_record *record)
{
    if (tk_fxt_bits(record->header, 48, 8) != TK_FXT_RAW_BLOB)
        return false;
    tk_fxt_record blob = *record;
    uint64_t name_ref = tk_fxt_bits(blob.header, 16, 16);
    tk_str name = tk_fxt_string(reading, &blob, name_ref);
    bool is_known = TK_STR_IS(name, TK_NOTE_NAME);
    if (!is_known && !tk_str_starts_with(name, TK_STR(TK_NOTE_PREFIX)))
        return false;
    if (is_known && !(name_ref & TK_FXT_INLINE_STRING))
        reading->note_name_ref = name_ref;
    tk_str payload = tk_fxt_stream(&blob, tk_fxt_bits(blob.header, 32, 15));
    if (!is_known)
        tk_fxt_mark_fault(record, TK_FAULT_FXT_UNKNOWN_VERSION);
    else if (!take_payload(reading, payload))
        tk_fxt_mark_fault(record, TK_FAULT_FXT_BROKEN_NOTE);
    return true;
}

bool tk_fxt_drop_open_notes(tk_fxt_reading *reading)
{
    bool any = awaits_record(reading) || reading->has_parts || reading->member.is_open;
    reading->pending = TK_PENDING_NOTHING;
    reading->has_parts = false;
    close_member(reading);
    return any;
}

/* In a damaged file, or in the encoder's, an undefined ref means that its definition was lost. */
static bool has_lost_definition(const tk_fxt_reading *reading, const tk_fxt_record *record)
{
    const uint64_t undefined = UINT64_C(1) << TK_FAULT_FXT_UNDEFINED_STRING |
                               UINT64_C(1) << TK_FAULT_FXT_UNDEFINED_THREAD |
                               UINT64_C(1) << TK_FAULT_FXT_BROKEN_NOTE;
    return TK_UNLIKELY(record->faults & undefined) &&
           (reading->is_damaged || reading->author == TK_FXT_BY_ENCODER);
}

/* Returns false if the event stays as it was recorded. */
static bool apply_shape(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event,
                        unsigned type, uint64_t last_word, tk_fxt_pending pending)
{
    bool is_event = type < TK_FXT_EVENT_TYPES;
    uint64_t current = is_event ? reading->current_shapes[type].index : 0;
    uint64_t head = pending ? reading->pending_head : current << TK_NOTE_INDEX_SHIFT;
    uint64_t index = head >> TK_NOTE_INDEX_SHIFT;
    if (index == 0 && !(head & TK_NOTE_DEFINES)) {
        if (is_event && pending == TK_PENDING_SHAPE)
            tk_fxt_set_current(reading, type, 0);
        return false;
    }
    tk_note_bytes values = tk_note_bytes_of(reading->note.data, pending ? reading->note.size : 0);
    const tk_shape *shape = take_shape(reading, head, &values);
    if (is_event && index &&
        (shape ? !shape->takes_values : reading->is_damaged && values.at == values.end))
        tk_fxt_set_current(reading, type, shape ? index : TK_LOST_SHAPE);
    tk_event as_recorded = *event;
    bool applies = shape && tk_shape_apply(shape, values, last_word, event, &reading->batch->arena);
    if (TK_LIKELY(applies && !reading->options->as_displayed)) {
        tk_fxt_settle_length(reading, event);
        return true;
    }
    if (!applies)
        tk_fxt_mark_fault(record, TK_FAULT_FXT_BROKEN_NOTE);
    /* Its record is a complete event, but validation must still see that it has no end. */
    bool is_passed_over = applies && (event->flags & TK_PASSED_OVER) && type == TK_FXT_COMPLETE;
    *event = as_recorded;
    if (is_passed_over) {
        event->phase = TRACEKIT_PHASE_BEGIN;
        event->duration = TK_MAX(event->duration, 0);
        event->flags ^= TK_HAS_DURATION | TK_MEASURED | TK_PASSED_OVER;
    }
    return false;
}

bool tk_fxt_apply_notes(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event,
                        unsigned type, uint64_t last_word)
{
    tk_fxt_pending pending = reading->pending;
    reading->pending = TK_PENDING_NOTHING;
    if (pending == TK_PENDING_HIDE && !reading->options->as_displayed) {
        if (has_lost_definition(reading, record))
            record->faults = 0;
        return false;
    }
    bool is_lost = pending == TK_PENDING_LOST;
    bool is_shaped = !is_lost && apply_shape(reading, record, event, type, last_word, pending);
    if (is_lost || has_lost_definition(reading, record)) {
        /* A blob whose name is lost may be a note about the next record, which then counts. */
        bool may_be_note = tk_fxt_bits(record->header, 0, 4) == TK_FXT_BLOB &&
                           reading->author == TK_FXT_BY_ENCODER;
        reading->pending = may_be_note ? TK_PENDING_LOST : TK_PENDING_NOTHING;
        record->faults = may_be_note ? 0 : UINT64_C(1) << TK_FAULT_FXT_LOST_DEFINITION;
        return false;
    }
    if (!is_shaped && type < TK_FXT_EVENT_TYPES)
        tk_fxt_add_plain_fields(reading, event, last_word);
    return true;
}
