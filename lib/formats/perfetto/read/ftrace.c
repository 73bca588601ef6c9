/* A bundle has three parts, each in time order. They are merged, since a switch tells who runs. */
#include "formats/perfetto/read/ftrace.h"

#include <stdlib.h>

typedef struct bundle_header {
    tk_str compact;
    bool has_loss;
    bool follows_gap;
    uint64_t loss_time;
    uint64_t start;
    uint64_t ftrace_time;
    uint64_t boot_time;
} bundle_header;

tk_pb_ftrace *tk_pb_ftrace_of(tk_pb_reading *reading)
{
    if (!reading->ftrace &&
        (reading->ftrace = tk_pb_check(reading, calloc(1, sizeof *reading->ftrace)))) {
        reading->ftrace->tasks = TK_WORD_MAP_WITHIN(&reading->budget, tk_ftrace_task);
        reading->ftrace->cpus = TK_WORD_MAP_WITHIN(&reading->budget, tk_pb_cpu);
    }
    return reading->ftrace;
}

void tk_pb_free_ftrace(tk_pb_reading *reading)
{
    if (!reading->ftrace)
        return;
    tk_word_map_free(&reading->ftrace->tasks);
    tk_word_map_free(&reading->ftrace->cpus);
    free(reading->ftrace->names.items);
    free(reading->ftrace);
}

/* Leaves the fields that it does not know, such as descriptors, in the reading's `text`. */
static bool read_header(tk_pb_reading *reading, tk_pb_ftrace *ftrace, bundle_header *header)
{
    reading->text.size = 0;
    ftrace->cpu_number = 0;
    ftrace->clock = 0;
    tk_pb_cursor fields = ftrace->events = tk_pb_open(tk_pb_bytes(ftrace->packet.payload));
    const char *start = fields.at;
    for (tk_pb_field field; tk_pb_next(&fields, &field); start = fields.at) {
        switch (field.tag) {
        case TK_PB_BYTES(TK_PB_BUNDLE_EVENTS):
            break;
        case TK_PB_VARINT(TK_PB_BUNDLE_CPU):
            ftrace->cpu_number = (uint32_t)field.value;
            break;
        case TK_PB_VARINT(TK_PB_BUNDLE_LOST_EVENTS):
            header->has_loss = field.value;
            break;
        case TK_PB_VARINT(TK_PB_BUNDLE_FOLLOWS_GAP):
            header->follows_gap = true;
            break;
        case TK_PB_VARINT(TK_PB_BUNDLE_LOSS_TIME):
            header->loss_time = field.value;
            break;
        case TK_PB_BYTES(TK_PB_BUNDLE_COMPACT):
            header->compact = tk_pb_bytes(field);
            break;
        case TK_PB_VARINT(TK_PB_BUNDLE_CLOCK):
            ftrace->clock = field.value;
            break;
        case TK_PB_VARINT(TK_PB_BUNDLE_FTRACE_TIME):
            header->ftrace_time = field.value;
            break;
        case TK_PB_VARINT(TK_PB_BUNDLE_BOOT_TIME):
            header->boot_time = field.value;
            break;
        case TK_PB_VARINT(TK_PB_BUNDLE_OLD_START):
        case TK_PB_VARINT(TK_PB_BUNDLE_START):
            header->start = field.value;
            break;
        default:
            tk_pb_copy_field(&reading->text, start, fields);
        }
    }
    return tk_pb_at_end(fields);
}

static bool open_compact(tk_pb_reading *reading, tk_pb_ftrace *ftrace, tk_str compact)
{
    for (uint32_t number = 1; number < TK_PB_COMPACT_LISTS; number++)
        ftrace->lists[number] = tk_pb_open_list(compact, TK_PB_VARINT(number));
    ftrace->names.count = 0;
    tk_pb_cursor fields = tk_pb_open(compact);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(TK_PB_COMPACT_NAMES) &&
            tk_pb_check_count(reading, ftrace->names.count, "names") &&
            !TK_PUSH(ftrace->names, field))
            tk_fail_memory(reading->error);
    }
    return tk_pb_at_end(fields);
}

static void note_offset(tk_pb_ftrace *ftrace, const bundle_header *header)
{
    tk_pb_ftrace_offset *offsets = ftrace->offsets;
    if (!header->ftrace_time || header->ftrace_time == offsets[0].since)
        return;
    tk_pb_ftrace_offset latest = {header->ftrace_time, header->boot_time - header->ftrace_time};
    offsets[1] = offsets[0].since ? offsets[0] : latest;
    offsets[0] = latest;
}

static int64_t convert_time(tk_pb_reading *reading, tk_pb_ftrace *ftrace, uint64_t time)
{
    tk_pb_packet *packet = &ftrace->packet;
    bool is_raw = ftrace->clock == TK_PB_FTRACE_CLOCK_RAW;
    if (ftrace->clock && !is_raw)
        time += ftrace->offsets[time < ftrace->offsets[0].since].offset;
    packet->timestamp = time;
    packet->clock_id = is_raw ? TK_PB_MONOTONIC_RAW : TK_PB_BOOTTIME;
    int64_t converted = 0;
    tk_pb_packet_time(reading, packet, &converted);
    return converted;
}

/* Finds the time of the part's next event. False if the bundle is broken there. */
TK_ALWAYS_INLINE bool advance(tk_pb_ftrace *ftrace, tk_pb_bundle_part part)
{
    if (part != TK_PB_PART_EVENTS) {
        uint64_t step = 0;
        tk_pb_list *times =
            &ftrace->lists[part == TK_PB_PART_SWITCHES ? TK_PB_SWITCH_TIMES : TK_PB_WAKING_TIMES];
        ftrace->has_next[part] = tk_pb_next_in_list(times, &step);
        ftrace->next_time[part] += step;
        return true;
    }
    ftrace->has_next[part] = false;
    bool is_whole = true;
    for (tk_pb_field field; !ftrace->has_next[part] && tk_pb_next(&ftrace->events, &field);) {
        if (field.tag != TK_PB_BYTES(TK_PB_BUNDLE_EVENTS))
            continue;
        ftrace->has_next[part] = tk_pb_parse_ftrace_event(tk_pb_bytes(field), &ftrace->event);
        ftrace->next_time[part] = ftrace->event.time;
        is_whole &= ftrace->has_next[part];
    }
    return is_whole;
}

/* TK_PB_BUNDLE_PARTS at the end. */
static tk_pb_bundle_part earliest_part(const tk_pb_ftrace *ftrace)
{
    tk_pb_bundle_part first = TK_PB_BUNDLE_PARTS;
    for (tk_pb_bundle_part part = 0; part < TK_PB_BUNDLE_PARTS; part++) {
        if (ftrace->has_next[part] &&
            (first == TK_PB_BUNDLE_PARTS || ftrace->next_time[part] < ftrace->next_time[first]))
            first = part;
    }
    return first;
}

static void report_damage(tk_pb_reading *reading, tk_pb_ftrace *ftrace)
{
    tk_pb_diagnose(reading, TK_PB_FAULT(BROKEN_PACKET));
    ftrace->cpu->running.is_known = false;
}

void tk_pb_resume_bundle(tk_pb_reading *reading)
{
    tk_pb_ftrace *ftrace = reading->ftrace;
    while (!tk_batch_is_full(reading->batch) && !reading->error->status) {
        tk_pb_bundle_part part = earliest_part(ftrace);
        if (part == TK_PB_BUNDLE_PARTS) {
            ftrace->is_open = false;
            return;
        }
        int64_t time = convert_time(reading, ftrace, ftrace->next_time[part]);
        bool is_whole = part == TK_PB_PART_SWITCHES  ? tk_pb_give_compact_switch(reading, time)
                        : part == TK_PB_PART_WAKINGS ? tk_pb_give_compact_waking(reading, time)
                                                     : tk_pb_give_ftrace_event(reading, time);
        if (TK_UNLIKELY(!advance(ftrace, part) || !is_whole))
            report_damage(reading, ftrace);
    }
}

/* Perfetto shows a ring buffer only from the time at which every CPU's events are whole. */
static void give_bounds(tk_pb_reading *reading, tk_pb_ftrace *ftrace, const bundle_header *header)
{
    tk_pb_bundle_part first = earliest_part(ftrace);
    if (header->start && !ftrace->cpu->has_started)
        tk_pb_add_ftrace_record(reading, TK_STR(TK_PB_FTRACE_START),
                                convert_time(reading, ftrace, header->start));
    ftrace->cpu->has_started = true;
    if (!header->has_loss)
        return;
    tk_pb_diagnose(reading, TK_PB_FAULT(PACKET_LOSS));
    uint64_t time = header->loss_time || first == TK_PB_BUNDLE_PARTS ? header->loss_time
                                                                     : ftrace->next_time[first];
    if (time)
        tk_pb_add_ftrace_record(reading, TK_STR(TK_PB_FTRACE_LOSS),
                                convert_time(reading, ftrace, time));
}

void tk_pb_read_bundle(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_ftrace *ftrace = tk_pb_ftrace_of(reading);
    if (!ftrace)
        return;
    ftrace->packet = *packet;
    ftrace->packet.is_in_nanoseconds = true;
    ftrace->packet.has_lost_clock = false;
    ftrace->names_tasks = !tk_pb_is_noted(reading, packet);
    bundle_header header = {0};
    if (!read_header(reading, ftrace, &header) || !open_compact(reading, ftrace, header.compact)) {
        reading->is_broken = true;
        return;
    }
    if (reading->text.size)
        tk_pb_pass_context(reading, packet, TK_PB_PACKET_FTRACE_EVENTS,
                           tk_buffer_str(&reading->text));
    if (reading->text.size == packet->payload.value)
        return;
    uint64_t key = (uint64_t)packet->machine_id << 32 | ftrace->cpu_number;
    if (!(ftrace->cpu = tk_pb_check(reading, tk_word_map_get(&ftrace->cpus, key, NULL))))
        return;
    ftrace->cpu->running.is_known &= ftrace->cpu->gaps == reading->gaps && !header.follows_gap;
    ftrace->cpu->gaps = reading->gaps;
    note_offset(ftrace, &header);
    for (tk_pb_bundle_part part = 0; part < TK_PB_BUNDLE_PARTS; part++) {
        ftrace->next_time[part] = 0;
        if (!advance(ftrace, part))
            report_damage(reading, ftrace);
    }
    give_bounds(reading, ftrace, &header);
    ftrace->is_open = true;
    tk_pb_resume_bundle(reading);
}
