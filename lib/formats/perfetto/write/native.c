#include "formats/perfetto/write/native.h"

#include <stdlib.h>

#include "formats/perfetto/read/wire.h"

enum {
    MOST_WALL_TIMES = 1 << 16
};

void tk_pb_native_start(tk_pb_native *native, tk_pb_output *output, bool keeps_order)
{
    native->output = output;
    native->keeps_order = keeps_order;
}

void tk_pb_native_free(tk_pb_native *native)
{
    tk_pb_free_bundles(native);
    tk_word_map_free(&native->last_marks);
    tk_map_free(&native->symbols);
    tk_buffer_free(&native->text);
    free(native->wall_times.items);
}

bool tk_pb_is_record(const tk_event *event, tk_str kind, tk_str category)
{
    bool is_metadata = !category.size;
    unsigned flags = TK_HAS_TIME | TK_HAS_NAME | TK_HAS_ARGS | (is_metadata ? 0 : TK_HAS_CATEGORY);
    return event->phase == (is_metadata ? 'M' : 'i') &&
           (event->flags | (is_metadata ? TK_HAS_TIME : 0U)) == flags &&
           (is_metadata || event->time >= 0) && event->pid.kind == TK_ID_ABSENT &&
           event->tid.kind == TK_ID_ABSENT && tk_str_equal(category, event->category) &&
           event->field_count == 2U - is_metadata &&
           tk_arg_is_string(TK_FIELD(event, TK_KIND_FIELD), kind) &&
           (is_metadata || tk_arg_is_string(TK_FIELD(event, "s"), TK_STR("g")));
}

char *tk_pb_open_native_packet(tk_pb_output *output, uint32_t machine, size_t room)
{
    char *at = tk_buffer_room(output->out, room + 8 * TK_PB_FIELD_ROOM);
    if (!at)
        return NULL;
    at = tk_pb_put_open(at, TK_PB_TRACE_PACKET);
    at = tk_pb_put_number(at, TK_PB_PACKET_SEQUENCE_ID, TK_PB_NATIVE_SEQUENCE);
    return machine ? tk_pb_put_number(at, TK_PB_PACKET_MACHINE_ID, machine) : at;
}

static char *put_clock(char *at, uint32_t id, uint64_t time)
{
    char *clock = tk_pb_put_open(at, TK_PB_SNAPSHOT_CLOCKS);
    at = tk_pb_put_number(clock, TK_PB_CLOCK_ID, id);
    return tk_pb_put_close(clock, tk_pb_put_number(at, TK_PB_CLOCK_TIMESTAMP, time));
}

/* Perfetto converts from no clock that has gone back, as real time can in a merge. */
static bool note_wall_time(tk_pb_native *native, int64_t time, uint64_t real)
{
    if (native->wall_times.count == MOST_WALL_TIMES || real < native->last_real_time)
        return false;
    native->last_real_time = real;
    tk_pb_wall_time wall = {time, real - (uint64_t)time};
    native->output->out->failed |= !TK_PUSH(native->wall_times, wall);
    return true;
}

/* Nor may the trace's clock go back. A snapshot from before time 0 is moved on to then. */
static bool write_snapshot(tk_pb_native *native, const tk_event *event, tk_str clocks)
{
    tk_pb_output *output = native->output;
    int64_t time = TK_MAX(event->time, 0);
    if (!(event->flags & TK_HAS_TIME) || time < output->latest_snapshot || !clocks.size)
        return false;
    char *at = tk_pb_open_native_packet(output, 0, (clocks.size + 4) * TK_PB_FIELD_ROOM);
    if (!at)
        return true;
    char *start = tk_pb_put_open(at, TK_PB_PACKET_CLOCK_SNAPSHOT);
    at = put_clock(start, TK_PB_BOOTTIME, (uint64_t)time);
    uint64_t real = 0;
    tk_pb_cursor fields = tk_pb_open(clocks);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag != TK_PB_BYTES(TK_PB_SNAPSHOT_CLOCKS) ||
            !tk_pb_is_message(tk_pb_bytes(field)))
            return false;
        tk_str clock = tk_pb_bytes(field);
        uint32_t id = (uint32_t)tk_pb_find_varint(clock, TK_PB_CLOCK_ID);
        uint64_t unit = TK_MAX(tk_pb_find_varint(clock, TK_PB_CLOCK_UNIT_NS), 1U);
        uint64_t value = tk_pb_find_varint(clock, TK_PB_CLOCK_TIMESTAMP) * unit +
                         ((uint64_t)time - (uint64_t)event->time);
        if (id == TK_PB_BOOTTIME ||
            (id >= TK_PB_FIRST_SEQUENCE_CLOCK && id <= TK_PB_LAST_SEQUENCE_CLOCK))
            return false;
        real = id == TK_PB_REALTIME ? value : real;
        at = time == event->time ? tk_pb_put_text(at, TK_PB_SNAPSHOT_CLOCKS, clock)
                                 : put_clock(at, id, value);
    }
    if (!tk_pb_at_end(fields) || (real && !note_wall_time(native, time, real)))
        return false;
    output->latest_snapshot = time;
    tk_pb_close_bare_packet(output, tk_pb_put_close(start, at));
    return true;
}

static uint64_t real_time(const tk_pb_native *native, int64_t time)
{
    const tk_pb_wall_time *times = native->wall_times.items;
    size_t low = 0;
    for (size_t high = native->wall_times.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(times[middle].time <= time ? &low : &high) = middle;
    }
    return (uint64_t)time + times[low].offset;
}

/* A line of Android's log carries its own time, on the real-time clock. */
static char *put_payload(tk_pb_native *native, char *at, const tk_event *event, uint32_t number,
                         tk_str data)
{
    tk_str line = number == TK_PB_PACKET_ANDROID_LOG && (event->flags & TK_HAS_TIME)
                      ? tk_pb_find_bytes(data, TK_PB_LOG_EVENTS)
                      : (tk_str){0};
    if (!line.data || !native->wall_times.count)
        return tk_pb_put_text(at, number, data);
    char *payload = tk_pb_put_open(at, number);
    char *start = tk_pb_put_open(payload, TK_PB_LOG_EVENTS);
    at = tk_pb_put_number(tk_put_bytes(start, line.data, line.size), TK_PB_LOG_TIME,
                          real_time(native, event->time));
    return tk_pb_put_close(payload, tk_pb_put_close(start, at));
}

/* Perfetto drops the ftrace events before the last start, and a merge has several. */
static bool is_further_start(tk_pb_native *native, uint32_t number, tk_str data)
{
    if (number != TK_PB_PACKET_SERVICE_EVENT || !tk_pb_find_varint(data, TK_PB_SERVICE_STARTED))
        return false;
    bool has_started = native->has_started;
    native->has_started = true;
    return has_started;
}

static bool write_packet(tk_pb_native *native, const tk_event *event)
{
    bool is_metadata = event->phase == TRACEKIT_PHASE_METADATA;
    tk_pb_arg_list args = tk_pb_args_of(event);
    const tk_arg *type = tk_pb_take_arg(&args, TK_STR("type"), TRACEKIT_TYPE_INT);
    const tk_arg *data = tk_pb_take_arg(&args, TK_STR("data"), TRACEKIT_TYPE_BLOB);
    const tk_arg *machine = tk_pb_take_arg(&args, TK_STR("machine"), TRACEKIT_TYPE_INT);
    if (!type || !data || args.at != args.end || type->word >= TK_PB_NUMBER_LIMIT ||
        data->text.size > TK_PB_SIZE_LIMIT / 2 || (machine && machine->word - 1 >= UINT32_MAX) ||
        !tk_pb_is_record(event, TK_STR(TK_PACKET_KIND),
                         is_metadata ? (tk_str){0} : TK_STR("perfetto")))
        return false;
    uint32_t number = (uint32_t)type->word;
    tk_pb_payload_type payload = tk_pb_payload_type_of(number);
    char room[TK_PB_NAME_ROOM];
    if (payload.carriage > TK_PB_CONTEXT || (payload.carriage == TK_PB_CONTEXT && !is_metadata) ||
        !tk_str_equal(event->name, tk_pb_packet_name(number, is_metadata, room)) ||
        is_further_start(native, number, data->text))
        return false;
    if (native->keeps_order)
        tk_pb_flush_bundles(native);
    if (number == TK_PB_PACKET_CLOCK_SNAPSHOT)
        return !machine && write_snapshot(native, event, data->text);
    char *at = tk_pb_open_native_packet(native->output, machine ? (uint32_t)machine->word : 0,
                                        data->text.size + 4 * TK_PB_FIELD_ROOM);
    if (at && (event->flags & TK_HAS_TIME))
        at = tk_pb_put_number(at, TK_PB_PACKET_TIMESTAMP, (uint64_t)TK_MAX(event->time, 0));
    if (at)
        tk_pb_close_bare_packet(native->output, put_payload(native, at, event, number, data->text));
    return true;
}

bool tk_pb_write_native(tk_pb_native *native, const tk_event *event)
{
    const tk_arg *kind = TK_FIELD(event, TK_KIND_FIELD);
    if (!kind)
        return tk_pb_write_mark(native, event);
    if (tk_arg_is_string(kind, TK_STR(TK_FTRACE_KIND)))
        return tk_pb_write_ftrace_event(native, event);
    if (!tk_is_comm(event))
        return write_packet(native, event);
    /* Perfetto has this name from the switches, and a descriptor would need a process. */
    if (native->keeps_order)
        tk_pb_flush_bundles(native);
    tk_pb_write_alone(native->output, event);
    return true;
}
