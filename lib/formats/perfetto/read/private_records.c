#include "formats/perfetto/read/private_records.h"

#include "formats/shapes/apply.h"

static void parse_legacy(tk_pb_reading *reading, tk_str legacy, tk_pb_own_record *record)
{
    tk_pb_cursor fields = tk_pb_open(legacy);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_VARINT(TK_PB_LEGACY_PHASE)) {
            unsigned place = 0;
            while (TK_PB_LEGACY_PHASES[place] &&
                   (unsigned char)TK_PB_LEGACY_PHASES[place] != field.value)
                place++;
            record->kind = TK_PB_LEGACY_PHASES[place] ? TK_PB_RECORD_COMPLETE + place : 0;
        } else if (field.tag == TK_PB_VARINT(TK_PB_LEGACY_DURATION_US)) {
            record->duration = field.value * 1000;
        } else if (field.tag == TK_PB_VARINT(TK_PB_LEGACY_THREAD_DURATION_US)) {
            record->thread_duration = field.value;
        } else if (field.tag == TK_PB_VARINT(TK_PB_LEGACY_ID)) {
            record->id = field.value;
        }
    }
    tk_pb_close(reading, fields);
}

void tk_pb_parse_own_record(tk_pb_reading *reading, const tk_pb_packet *packet,
                            tk_pb_own_record *record)
{
    /* The halves keep compilers from using a slow string store. */
    memset(record, 0, sizeof *record / 2);
    memset((char *)record + sizeof *record / 2, 0, sizeof *record / 2);
    record->time = packet->timestamp;
    tk_pb_cursor fields = tk_pb_open(tk_pb_bytes(packet->payload));
    const char *start = fields.at;
    for (tk_pb_field field; tk_pb_next(&fields, &field); start = fields.at) {
        switch (field.tag) {
        case TK_PB_VARINT(TK_PB_EVENT_TRACK_UUID):
            record->track = field.value;
            break;
        case TK_PB_VARINT(TK_PB_EVENT_TYPE):
            record->kind = field.value < TK_PB_RECORD_COMPLETE ? (tk_pb_record_kind)field.value : 0;
            break;
        case TK_PB_VARINT(TK_PB_EVENT_NAME_IID):
            record->name = field.value;
            break;
        case TK_PB_VARINT(TK_PB_EVENT_CATEGORY_IIDS):
            record->category = field.value;
            break;
        case TK_PB_BYTES(TK_PB_EVENT_LEGACY):
            parse_legacy(reading, tk_pb_bytes(field), record);
            break;
        case TK_PB_VARINT(TK_PB_EVENT_THREAD_TIME_US):
            record->thread_time = field.value;
            record->has_thread_time = true;
            break;
        case TK_PB_BYTES(TK_PB_EVENT_ANNOTATIONS):
            if (record->annotation_count++ == 0)
                record->annotations = tk_str_of(start, (size_t)(fields.end - start));
            break;
        case TK_PB_VARINT(TK_PB_EVENT_COUNTER_VALUE):
        case TK_PB_FIXED64(TK_PB_EVENT_DOUBLE_COUNTER_VALUE):
            record->value = field;
            break;
        default:
            break;
        }
    }
    tk_pb_close(reading, fields);
}

/* False if it holds JSON that is not valid. */
TK_ALWAYS_INLINE bool read_annotation(tk_pb_reading *reading, tk_pb_sequence *sequence,
                                      tk_str annotation, tk_arg *arg)
{
    tk_arena *arena = &reading->batch->arena;
    tk_str key = {0};
    *arg = (tk_arg){.type = TRACEKIT_TYPE_NULL};
    tk_pb_cursor fields = tk_pb_open(annotation);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        switch (field.tag) {
        case TK_PB_VARINT(TK_PB_ANNOTATION_NAME_IID):
            key = tk_pb_interned_text(reading, sequence, TK_PB_INTERNED_ANNOTATION_NAMES,
                                      field.value);
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_STRING_IID):
            *arg = tk_arg_of_string(
                key,
                tk_pb_interned_text(reading, sequence, TK_PB_INTERNED_STRING_VALUES, field.value));
            break;
        case TK_PB_BYTES(TK_PB_ANNOTATION_STRING):
            *arg = tk_arg_of_string(key, tk_arena_copy(arena, tk_pb_bytes(field)));
            break;
        case TK_PB_BYTES(TK_PB_ANNOTATION_JSON):
            if (!tk_is_readable_json(tk_pb_bytes(field), false))
                return false;
            *arg =
                tk_arg_of_text(key, TRACEKIT_TYPE_JSON, tk_arena_copy(arena, tk_pb_bytes(field)));
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_INT):
            *arg = tk_arg_of_word(key, TRACEKIT_TYPE_INT, field.value);
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_UINT):
            *arg = tk_arg_of_uint(key, field.value);
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_BOOL):
            *arg = tk_arg_of_word(key, TRACEKIT_TYPE_BOOL, field.value != 0);
            break;
        case TK_PB_FIXED64(TK_PB_ANNOTATION_DOUBLE):
            *arg = tk_arg_of_word(key, TRACEKIT_TYPE_DOUBLE, field.value);
            break;
        case TK_PB_VARINT(TK_PB_ANNOTATION_POINTER):
            *arg = tk_arg_of_word(key, TRACEKIT_TYPE_POINTER, field.value);
            break;
        default:
            break;
        }
    }
    arg->key = key;
    tk_pb_close(reading, fields);
    return true;
}

static bool read_annotations(tk_pb_reading *reading, tk_pb_sequence *sequence,
                             const tk_pb_own_record *record, tk_event *event)
{
    if (record->annotation_count > TK_MOST_ARGS)
        return false;
    event->args = tk_arena_take(&reading->batch->arena, record->annotation_count * sizeof(tk_arg));
    tk_pb_cursor fields = tk_pb_open(record->annotations);
    for (tk_pb_field field; event->args && tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(TK_PB_EVENT_ANNOTATIONS) &&
            !read_annotation(reading, sequence, tk_pb_bytes(field),
                             &event->args[event->arg_count++]))
            return false;
    }
    return event->args;
}

static bool read_sample(tk_pb_reading *reading, const tk_pb_own_record *record,
                        const tk_event *track, tk_event *event)
{
    if (track->arg_count != 1 ||
        !(event->args = tk_arena_take(&reading->batch->arena, sizeof(tk_arg))))
        return false;
    bool is_double = tk_pb_wire_type_of(record->value) == TK_PB_WIRE_FIXED64;
    event->args[event->arg_count++] =
        tk_arg_of_word(track->args->key, is_double ? TRACEKIT_TYPE_DOUBLE : TRACEKIT_TYPE_INT,
                       record->value.value);
    event->name = track->name;
    return true;
}

TK_ALWAYS_INLINE void add_microseconds(tk_arg *field, uint64_t microseconds)
{
    if (field && field->type == TRACEKIT_TYPE_TIME)
        field->word += microseconds * 1000;
}

bool tk_pb_rebuild_event(tk_pb_reading *reading, tk_pb_sequence *sequence,
                         const tk_pb_own_record *record, const tk_event *track,
                         const tk_shape *shape, tk_str values, tk_event *event)
{
    event->time = (int64_t)record->time;
    event->duration = (int64_t)record->duration;
    event->pid = track->pid;
    event->tid = track->tid;
    if (record->name)
        event->name =
            tk_pb_interned_text(reading, sequence, TK_PB_INTERNED_EVENT_NAMES, record->name);
    if (record->category)
        event->category =
            tk_pb_interned_text(reading, sequence, TK_PB_INTERNED_CATEGORIES, record->category);
    if (record->kind == TK_PB_RECORD_COUNTER
            ? !read_sample(reading, record, track, event)
            : record->annotation_count && !read_annotations(reading, sequence, record, event))
        return false;
    if (shape->item_count == 0 && values.size == 0) {
        tk_apply_shape_head(shape, event);
        return true;
    }
    if (!tk_shape_apply(shape, tk_note_bytes_of(values.data, values.size), record->id, event,
                        &reading->batch->arena))
        return false;
    if (!reading->options->as_displayed)
        tk_event_forget_length(event);
    if (record->thread_time)
        add_microseconds(TK_FIELD(event, "tts"), record->thread_time);
    if (record->thread_duration)
        add_microseconds(TK_FIELD(event, "tdur"), record->thread_duration);
    return true;
}
