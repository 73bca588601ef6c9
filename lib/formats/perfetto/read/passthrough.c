#include "formats/perfetto/read/passthrough.h"

#include "formats/perfetto/write/wire.h"

#define MILLISECOND UINT64_C(1000000)

/* `time` is NULL for metadata without one. */
static void add_packet(tk_pb_reading *reading, const tk_pb_packet *packet, uint32_t number,
                       tk_str bytes, const int64_t *time, bool is_metadata)
{
    tk_arena *arena = &reading->batch->arena;
    tk_event *event = tk_pb_add_record(reading, TK_STR(TK_PACKET_KIND),
                                       is_metadata ? (tk_str){0} : TK_STR("perfetto"), 3);
    if (!event)
        return;
    char room[TK_PB_NAME_ROOM];
    event->name = tk_arena_copy(arena, tk_pb_packet_name(number, is_metadata, room));
    event->flags |= time ? TK_HAS_TIME : 0;
    event->time = time ? *time : 0;
    event->args[event->arg_count++] = tk_arg_of_int(TK_STR("type"), number);
    event->args[event->arg_count++] =
        tk_arg_of_text(TK_STR("data"), TRACEKIT_TYPE_BLOB, tk_arena_copy(arena, bytes));
    if (packet->machine_id)
        event->args[event->arg_count++] = tk_arg_of_int(TK_STR("machine"), packet->machine_id);
}

void tk_pb_pass_context(tk_pb_reading *reading, const tk_pb_packet *packet, uint32_t number,
                        tk_str bytes)
{
    add_packet(reading, packet, number, bytes, NULL, true);
}

static void pass_at_its_time(tk_pb_reading *reading, const tk_pb_packet *packet, tk_str bytes,
                             bool is_context)
{
    int64_t time;
    if (reading->is_broken)
        return;
    if (!packet->has_timestamp)
        tk_pb_pass_context(reading, packet, tk_pb_number(packet->payload), bytes);
    else if (tk_pb_packet_time(reading, packet, &time))
        add_packet(reading, packet, tk_pb_number(packet->payload), bytes, &time, is_context);
}

/* Copies the fields of that number to the reading's `text`, or else all the others. */
static tk_str select_fields(tk_pb_reading *reading, tk_str message, uint32_t number, bool is_kept)
{
    reading->text.size = 0;
    tk_pb_cursor fields = tk_pb_open(message);
    const char *start = fields.at;
    for (tk_pb_field field; tk_pb_next(&fields, &field); start = fields.at) {
        if ((tk_pb_number(field) == number) == is_kept)
            tk_pb_copy_field(&reading->text, start, fields);
    }
    tk_pb_close(reading, fields);
    return tk_buffer_str(&reading->text);
}

/* Gives an item of a payload that has a time of its own as a payload of its own, without it. */
static void pass_item(tk_pb_reading *reading, const tk_pb_packet *packet, tk_pb_field item)
{
    bool is_log = tk_pb_number(packet->payload) == TK_PB_PACKET_ANDROID_LOG;
    uint32_t time_field = is_log ? TK_PB_LOG_TIME : TK_PB_ENERGY_TIME_MS;
    tk_pb_packet timed = *packet;
    tk_pb_field time;
    if (tk_pb_find(tk_pb_bytes(item), TK_PB_VARINT(time_field), &time)) {
        timed.timestamp = is_log ? time.value : time.value * MILLISECOND;
        timed.clock_id = is_log ? TK_PB_REALTIME : 0;
        timed.has_timestamp = timed.is_in_nanoseconds = true;
    }
    tk_str rest = select_fields(reading, tk_pb_bytes(item), time_field, false);
    char *start =
        tk_pb_check(reading, tk_arena_take(&reading->batch->arena, rest.size + TK_PB_FIELD_ROOM));
    if (!start)
        return;
    const char *end = tk_pb_put_text(start, tk_pb_number(item), rest);
    pass_at_its_time(reading, &timed, tk_str_of(start, (size_t)(end - start)), false);
}

/* What is left over is descriptors or statistics. */
static void pass_items(tk_pb_reading *reading, const tk_pb_packet *packet, uint32_t number)
{
    tk_str payload = tk_pb_bytes(packet->payload);
    tk_str rest = select_fields(reading, payload, number, false);
    bool is_log = tk_pb_number(packet->payload) == TK_PB_PACKET_ANDROID_LOG;
    if (rest.size)
        pass_at_its_time(reading, packet, rest,
                         !is_log && tk_pb_find_bytes(rest, TK_PB_COUNTER_DESCRIPTORS).data);
    tk_pb_cursor fields = tk_pb_open(payload);
    size_t count = 0;
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(number) && tk_pb_check_count(reading, count++, "items"))
            pass_item(reading, packet, field);
    }
}

static void pass_gpu_counters(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_str payload = tk_pb_bytes(packet->payload);
    tk_str part = select_fields(reading, payload, TK_PB_COUNTER_DESCRIPTORS, true);
    if (part.size)
        pass_at_its_time(reading, packet, part, true);
    if ((part = select_fields(reading, payload, TK_PB_COUNTER_DESCRIPTORS, false)).size)
        pass_at_its_time(reading, packet, part, false);
}

/* Perfetto sorts a file in parts at these, which holds for the file's own order only. */
static bool tells_of_order(tk_str service_event)
{
    return tk_pb_find_varint(service_event, TK_PB_SERVICE_FLUSHED) ||
           tk_pb_find_varint(service_event, TK_PB_SERVICE_READ);
}

void tk_pb_pass_packet(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_payload_type type = tk_pb_payload_type_of(tk_pb_number(packet->payload));
    tk_str payload = tk_pb_bytes(packet->payload);
    bool needs_state = (packet->flags & TK_PB_SEQUENCE_NEEDS_STATE) || packet->interned.data;
    if (type.carriage == TK_PB_LAYOUT ||
        (type.number == TK_PB_PACKET_SERVICE_EVENT && tells_of_order(payload)))
        return;
    if (type.carriage == TK_PB_NOT_CARRIED || (type.carriage == TK_PB_TIMED && needs_state))
        tk_pb_count_unread(reading, type.number);
    else if (type.number == TK_PB_PACKET_ANDROID_LOG)
        pass_items(reading, packet, TK_PB_LOG_EVENTS);
    else if (type.number == TK_PB_PACKET_POWER_RAILS)
        pass_items(reading, packet, TK_PB_RAIL_ENERGY);
    else if (type.number == TK_PB_PACKET_GPU_COUNTERS)
        pass_gpu_counters(reading, packet);
    else
        pass_at_its_time(reading, packet, payload, type.carriage == TK_PB_CONTEXT);
}

/* The trace's clock is written as boot time, whichever it was. */
void tk_pb_pass_snapshot(tk_pb_reading *reading, const tk_pb_packet *packet, int64_t time)
{
    reading->text.size = 0;
    tk_pb_cursor fields = tk_pb_open(packet->snapshot);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag != TK_PB_BYTES(TK_PB_SNAPSHOT_CLOCKS))
            continue;
        tk_str clock = tk_pb_bytes(field);
        uint32_t id = (uint32_t)tk_pb_find_varint(clock, TK_PB_CLOCK_ID);
        char *at = tk_buffer_room(&reading->text, clock.size + TK_PB_FIELD_ROOM);
        if (at && id != TK_PB_BOOTTIME && !tk_pb_is_sequence_clock(id))
            tk_buffer_commit(&reading->text, tk_pb_put_text(at, TK_PB_SNAPSHOT_CLOCKS, clock));
    }
    add_packet(reading, packet, TK_PB_PACKET_CLOCK_SNAPSHOT, tk_buffer_str(&reading->text), &time,
               true);
}
