/* The old parts of a track event: Chrome's phases and ids, and times in microseconds. */
#include "base/number_format.h"
#include "formats/perfetto/read/sequences.h"
#include "formats/perfetto/read/track_event.h"
#include "timeline/links.h"

static int64_t nanoseconds_of(uint64_t microseconds)
{
    return (int64_t)(microseconds * 1000);
}

static tk_arg time_field(tk_str key, uint64_t microseconds)
{
    return tk_arg_of_word(key, TRACEKIT_TYPE_TIME, (uint64_t)nanoseconds_of(microseconds));
}

static tk_arg flag_field(tk_str key)
{
    return tk_arg_of_word(key, TRACEKIT_TYPE_BOOL, 1);
}

static tk_arg scoped_id(tk_arena *arena, bool is_local, uint64_t id)
{
    char *text = tk_arena_take(arena, sizeof "{\"global\":\"0x\"}" + TK_NUMBER_MAX);
    if (!text)
        return (tk_arg){.key = TK_STR("id2")};
    char *at = is_local ? TK_PUT_LITERAL(text, "{\"local\":\"0x")
                        : TK_PUT_LITERAL(text, "{\"global\":\"0x");
    at = TK_PUT_LITERAL(tk_put_hex(at, id), "\"}");
    return tk_arg_of_text(TK_STR("id2"), TRACEKIT_TYPE_JSON, tk_str_of(text, (size_t)(at - text)));
}

/* Those that are keys of the event in JSON. */
static void read_key(tk_pb_reading *reading, tk_pb_field field, tk_pb_fields *fields)
{
    tk_arena *arena = &reading->batch->arena;
    tk_arg id;
    switch (field.tag) {
    case TK_PB_VARINT(TK_PB_LEGACY_ID):
    case TK_PB_VARINT(TK_PB_LEGACY_BIND_ID):
        id = tk_id_field(field.value, arena);
        id.key = tk_pb_number(field) == TK_PB_LEGACY_ID ? id.key : TK_STR("bind_id");
        tk_pb_add_field(fields, id);
        break;
    case TK_PB_VARINT(TK_PB_LEGACY_LOCAL_ID):
    case TK_PB_VARINT(TK_PB_LEGACY_GLOBAL_ID):
        tk_pb_add_field(
            fields, scoped_id(arena, tk_pb_number(field) == TK_PB_LEGACY_LOCAL_ID, field.value));
        break;
    case TK_PB_BYTES(TK_PB_LEGACY_SCOPE):
        tk_pb_add_field(fields,
                        tk_arg_of_string(TK_STR("scope"), tk_pb_copy(reading, tk_pb_bytes(field))));
        break;
    case TK_PB_VARINT(TK_PB_LEGACY_THREAD_DURATION_US):
        tk_pb_add_field(fields, time_field(TK_STR("tdur"), field.value));
        break;
    case TK_PB_VARINT(TK_PB_LEGACY_INSTRUCTIONS_DELTA):
        tk_pb_add_field(fields, tk_arg_of_int(TK_STR("tidelta"), (int64_t)field.value));
        break;
    case TK_PB_VARINT(TK_PB_LEGACY_USE_ASYNC_TTS):
        if (field.value)
            tk_pb_add_field(fields, tk_arg_of_int(TK_STR("use_async_tts"), 1));
        break;
    case TK_PB_VARINT(TK_PB_LEGACY_BIND_TO_ENCLOSING):
        if (field.value)
            tk_pb_add_field(fields, tk_arg_of_string(TK_STR("bp"), TK_STR("e")));
        break;
    case TK_PB_VARINT(TK_PB_LEGACY_FLOW_DIRECTION):
        if (field.value & TK_PB_FLOW_IN)
            tk_pb_add_field(fields, flag_field(TK_STR("flow_in")));
        if (field.value & TK_PB_FLOW_OUT)
            tk_pb_add_field(fields, flag_field(TK_STR("flow_out")));
        break;
    case TK_PB_VARINT(TK_PB_LEGACY_INSTANT_SCOPE):
        if (field.value >= TK_PB_SCOPE_GLOBAL && field.value <= TK_PB_SCOPE_THREAD)
            tk_pb_add_field(fields,
                            tk_arg_of_string(TK_STR("s"), tk_str_of(&"gpt"[field.value - 1], 1)));
        break;
    default:
        break;
    }
}

/*
 * Perfetto draws S, T, p and F in protobuf but not in JSON, so they become b, n and e. The name
 * tells their operations apart, and so joins the scope.
 */
static void modernize(tk_pb_reading *reading, const tk_pb_event *event, tk_pb_legacy *legacy,
                      tk_pb_fields *fields)
{
    tk_buffer scope = {.arena = &reading->batch->arena};
    tk_buffer_add_str(
        &scope, tk_arg_string_or_empty(tk_find(fields->items, fields->count, TK_STR("scope"))));
    tk_buffer_add_byte(&scope, ':');
    tk_buffer_add_str(&scope, event->name);
    tk_pb_add_field(fields, tk_arg_of_string(TK_STR("scope"), tk_buffer_str(&scope)));
    legacy->phase = tk_modern_phase(legacy->phase);
}

/* In protobuf "bind_id" is one more flow id, and follows the rules of those. */
static void unbind(const tk_pb_event *event, tk_pb_legacy *legacy)
{
    tk_pb_field id;
    uint64_t direction = tk_pb_find_varint(event->legacy, TK_PB_LEGACY_FLOW_DIRECTION);
    if (direction < TK_PB_FLOW_IN || direction > (TK_PB_FLOW_IN | TK_PB_FLOW_OUT) ||
        !tk_pb_find(event->legacy, TK_PB_VARINT(TK_PB_LEGACY_BIND_ID), &id))
        return;
    legacy->flow_phase = direction == TK_PB_FLOW_OUT  ? TRACEKIT_PHASE_FLOW_BEGIN
                         : direction == TK_PB_FLOW_IN ? TRACEKIT_PHASE_FLOW_END
                                                      : TRACEKIT_PHASE_FLOW_STEP;
    legacy->flow_id = id.value;
}

void tk_pb_read_legacy(tk_pb_reading *reading, tk_pb_event *event, tk_pb_legacy *legacy,
                       tk_pb_fields *fields)
{
    tk_pb_field duration = {0};
    unbind(event, legacy);
    tk_pb_cursor cursor = tk_pb_open(event->legacy);
    for (tk_pb_field field; tk_pb_next(&cursor, &field);) {
        switch (field.tag) {
        case TK_PB_VARINT(TK_PB_LEGACY_PHASE):
            legacy->phase =
                field.value < 128 && tk_is_phase((char)field.value) ? (char)field.value : '\0';
            break;
        case TK_PB_VARINT(TK_PB_LEGACY_DURATION_US):
            duration = field;
            break;
        case TK_PB_VARINT(TK_PB_LEGACY_NAME_IID):
            if (!event->name.data)
                event->name = tk_pb_interned_text(reading, event->packet->sequence,
                                                  TK_PB_INTERNED_EVENT_NAMES, field.value);
            break;
        case TK_PB_VARINT(TK_PB_LEGACY_PID):
            legacy->pid = tk_pb_pid(event->packet, field.value);
            legacy->has_pid = true;
            break;
        case TK_PB_VARINT(TK_PB_LEGACY_TID):
            legacy->tid = (int64_t)field.value;
            legacy->has_tid = true;
            break;
        case TK_PB_VARINT(TK_PB_LEGACY_BIND_ID):
        case TK_PB_VARINT(TK_PB_LEGACY_FLOW_DIRECTION):
            if (!legacy->flow_phase)
                read_key(reading, field, fields);
            break;
        default:
            read_key(reading, field, fields);
        }
    }
    tk_pb_close(reading, cursor);
    legacy->has_duration = duration.tag && legacy->phase == TRACEKIT_PHASE_COMPLETE;
    if (legacy->has_duration)
        legacy->duration = nanoseconds_of(duration.value);
    else if (duration.tag)
        tk_pb_add_field(fields, time_field(TK_STR("dur"), duration.value));
    if (legacy->phase == TRACEKIT_PHASE_COUNTER)
        tk_pb_diagnose(reading, TK_PB_FAULT(LEGACY_COUNTER));
    if (tk_is_legacy_async(legacy->phase))
        modernize(reading, event, legacy, fields);
}

/* Only a delta moves the base. False if there is no value, or a delta has no base. */
static bool find_value(tk_str event, uint32_t absolute, uint32_t delta, bool has_base,
                       int64_t *base, uint64_t *value)
{
    tk_pb_field field;
    if (tk_pb_find(event, TK_PB_VARINT(delta), &field)) {
        *value = (uint64_t)*base + field.value;
        *base = (int64_t)*value;
        return has_base;
    }
    bool is_found = tk_pb_find(event, TK_PB_VARINT(absolute), &field);
    *value = is_found ? field.value : 0;
    return is_found;
}

bool tk_pb_read_old_times(tk_pb_reading *reading, tk_pb_event *event, tk_pb_fields *fields)
{
    tk_pb_sequence *sequence = event->packet->sequence;
    tk_pb_bases *bases = &sequence->bases;
    tk_str bytes = tk_pb_bytes(event->packet->payload);
    uint64_t value;
    if (find_value(bytes, TK_PB_EVENT_THREAD_TIME_US, TK_PB_EVENT_THREAD_TIME_DELTA_US,
                   bases->is_known, &bases->thread_time_us, &value))
        tk_pb_add_field(fields, time_field(TK_STR("tts"), value));
    if (find_value(bytes, TK_PB_EVENT_INSTRUCTIONS, TK_PB_EVENT_INSTRUCTIONS_DELTA, bases->is_known,
                   &bases->instructions, &value))
        tk_pb_add_field(fields, tk_arg_of_int(TK_STR("ticount"), (int64_t)value));

    tk_pb_field delta;
    bool has_delta = tk_pb_find(bytes, TK_PB_VARINT(TK_PB_EVENT_TIME_DELTA_US), &delta);
    if (has_delta && !bases->is_known) {
        tk_pb_report_no_state(reading, sequence);
        return false;
    }
    find_value(bytes, TK_PB_EVENT_TIME_US, TK_PB_EVENT_TIME_DELTA_US, true, &bases->time_us,
               &value);
    if (has_delta || value) {
        event->time = nanoseconds_of(value);
        event->has_time = true;
        tk_pb_convert_time(reading, event->packet, TK_PB_MONOTONIC, &event->time);
    }
    return true;
}
