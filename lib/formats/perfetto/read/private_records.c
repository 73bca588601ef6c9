#include "formats/perfetto/read/private_records.h"

static void parse_legacy(tk_pb_reading *reading, tk_str legacy, tk_pb_own_record *record)
{
    tk_pb_cursor fields = tk_pb_open(legacy);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_VARINT(TK_PB_LEGACY_PHASE)) {
            record->kind = tk_pb_kind_of_phase(field.value);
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
    *record = (tk_pb_own_record){.time = packet->timestamp};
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

/* Takes a field of an annotation. False if it is broken. */
TK_ALWAYS_INLINE bool take_part(tk_pb_own_tables *tables, tk_pb_cursor *fields, tk_arg *arg)
{
    tk_pb_reading *reading = tables->reading;
    tk_pb_field field;
    tk_str text;
    unsigned char tag = (unsigned char)*fields->at;
    if (tag == TK_PB_VARINT(TK_PB_ANNOTATION_INT)) {
        arg->type = TRACEKIT_TYPE_INT;
        return tk_pb_take_number(fields, &arg->word);
    }
    if (tag == TK_PB_BYTES(TK_PB_ANNOTATION_STRING) || tag == TK_PB_BYTES(TK_PB_ANNOTATION_JSON)) {
        bool is_json = tag == TK_PB_BYTES(TK_PB_ANNOTATION_JSON);
        if (!tk_pb_take_bytes(fields, &text))
            return false;
        arg->type = is_json ? TRACEKIT_TYPE_JSON : TRACEKIT_TYPE_STRING;
        arg->text = tk_arena_copy(&reading->batch->arena, text);
        return !is_json || tk_is_readable_json(text, false);
    }
    if (!tk_pb_next(fields, &field))
        return false;
    if (field.tag == TK_PB_VARINT(TK_PB_ANNOTATION_STRING_IID))
        *arg = tk_arg_of_string(arg->key,
                                tk_pb_interned_text(reading, tables->sequence,
                                                    TK_PB_INTERNED_STRING_VALUES, field.value));
    else if (field.tag == TK_PB_VARINT(TK_PB_ANNOTATION_BOOL))
        *arg = tk_arg_of_word(arg->key, TRACEKIT_TYPE_BOOL, field.value != 0);
    else if (field.tag == TK_PB_FIXED64(TK_PB_ANNOTATION_DOUBLE))
        *arg = tk_arg_of_word(arg->key, TRACEKIT_TYPE_DOUBLE, field.value);
    else if (field.tag == TK_PB_VARINT(TK_PB_ANNOTATION_UINT))
        *arg = tk_arg_of_uint(arg->key, field.value);
    else if (field.tag == TK_PB_VARINT(TK_PB_ANNOTATION_POINTER))
        *arg = tk_arg_of_word(arg->key, TRACEKIT_TYPE_POINTER, field.value);
    return true;
}

TK_ALWAYS_INLINE bool read_annotation(tk_pb_own_tables *tables, tk_str annotation, tk_arg *arg)
{
    *arg = (tk_arg){.type = TRACEKIT_TYPE_NULL};
    for (tk_pb_cursor fields = tk_pb_open(annotation); !tk_pb_at_end(fields);) {
        uint64_t iid;
        if (*fields.at != TK_PB_VARINT(TK_PB_ANNOTATION_NAME_IID)) {
            if (!take_part(tables, &fields, arg))
                return false;
        } else if (tk_pb_take_number(&fields, &iid)) {
            arg->key = tk_pb_interned_text(tables->reading, tables->sequence,
                                           TK_PB_INTERNED_ANNOTATION_NAMES, iid);
        } else {
            return false;
        }
    }
    return true;
}

bool tk_pb_read_own_args(tk_pb_own_tables *tables, tk_str annotations, uint32_t count,
                         tk_event *event)
{
    tk_arena *arena = &tables->reading->batch->arena;
    if (count > TK_MOST_ARGS || !(event->args = tk_arena_take(arena, count * sizeof(tk_arg))))
        return false;
    tk_pb_cursor fields = tk_pb_open(annotations);
    for (tk_pb_field field; event->arg_count < count && tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(TK_PB_EVENT_ANNOTATIONS) &&
            !read_annotation(tables, tk_pb_bytes(field), &event->args[event->arg_count++]))
            return false;
    }
    return true;
}

bool tk_pb_read_own_sample(tk_arena *arena, tk_pb_field value, const tk_event *model,
                           tk_event *event)
{
    if (model->arg_count != 1 || !(event->args = tk_arena_take(arena, sizeof(tk_arg))))
        return false;
    bool is_double = tk_pb_wire_type_of(value) == TK_PB_WIRE_FIXED64;
    event->args[event->arg_count++] = tk_arg_of_word(
        model->args->key, is_double ? TRACEKIT_TYPE_DOUBLE : TRACEKIT_TYPE_INT, value.value);
    event->name = model->name;
    return true;
}

bool tk_pb_add_own_event(tk_pb_own_tables *tables, const tk_pb_own_record *record,
                         const tk_shape *shape, tk_str values)
{
    tk_pb_reading *reading = tables->reading;
    tk_event *event =
        shape && !reading->is_broken ? tk_pb_add_event(reading, TRACEKIT_PHASE_NONE) : NULL;
    bool is_valid = event && tk_pb_rebuild_event(tables, record, shape, values, event);
    reading->batch->events.count -= event && !is_valid;
    return is_valid;
}
