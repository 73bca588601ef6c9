#include "formats/perfetto/read/private.h"

#include <stdlib.h>

#include "formats/json_syntax/member.h"
#include "formats/perfetto/read/private_records.h"
#include "formats/perfetto/read/track_event.h"
#include "formats/shapes/apply.h"

typedef struct tk_pb_section {
    tk_pb_own_tables tables;
    tk_place start;
    bool awaits_seal;
    uint64_t gaps;  /* before its start */
    bool hides_end; /* see show_as_displayed */

    tk_buffer parts;
    bool has_parts;
    tk_member_reader member;

    /* A begin that waits for its end, in the next packet. */
    bool is_holding;
    tk_pb_own_record held;
    tk_buffer held_bytes; /* its annotations, its values, and its shape */
    size_t held_values_size;
    uint64_t held_index;
} tk_pb_section;

static tk_member_target member_target(const tk_pb_reading *reading)
{
    return (tk_member_target){reading->options->as_displayed ? NULL : reading->batch,
                              tk_pb_place(reading).offset, reading->error};
}

/* Returns whether anything was open. */
static bool drop_open_notes(tk_pb_reading *reading, tk_pb_section *section)
{
    bool was_open = section->is_holding || section->has_parts || section->member.is_open;
    section->is_holding = section->has_parts = false;
    tk_member_reader_close(&section->member, member_target(reading));
    return was_open;
}

static void interrupt(tk_pb_reading *reading, tk_pb_section *section)
{
    if (drop_open_notes(reading, section))
        tk_pb_diagnose(reading, TK_PB_FAULT(BROKEN_NOTE));
}

/* A gap may have taken it, but has been reported. */
static bool lacks_seal(const tk_pb_reading *reading)
{
    const tk_pb_section *section = reading->section;
    return section && section->awaits_seal && section->gaps == reading->gaps;
}

static void report_broken_seal(tk_pb_reading *reading)
{
    tk_pb_diagnose_at(reading, TK_PB_FAULT(BROKEN_SEAL), reading->section->start);
}

/* For a packet that clears its sequence. */
static void start_section(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_section *section = reading->section;
    packet->sequence->is_own = TK_STR_IS(packet->private_data, TK_PB_PRIVATE_NAME);
    if (section) {
        interrupt(reading, section);
        if (section->tables.sequence == packet->sequence)
            section->tables.sequence = NULL;
    }
    if (!tk_str_starts_with(packet->private_data, TK_STR(TK_PB_PRIVATE_PREFIX)))
        return;
    if (lacks_seal(reading)) {
        report_broken_seal(reading);
        section->awaits_seal = false;
    }
    reading->reads_notes = packet->sequence->is_own;
    if (!reading->reads_notes) {
        if (!reading->has_met_newer_version)
            tk_pb_diagnose(reading, TK_PB_FAULT(UNKNOWN_VERSION));
        reading->has_met_newer_version = true;
    } else if (section ||
               (section = reading->section = tk_pb_check(reading, calloc(1, sizeof *section)))) {
        tk_pb_start_own_tables(&section->tables, reading, packet->sequence);
        section->start = tk_pb_place(reading);
        section->awaits_seal = true;
        section->gaps = reading->gaps;
        tk_pb_start_sum(&reading->framer);
    }
}

/* Only this tells of whole packets that are missing or repeated, which shifts the clock. */
static void check_seal(tk_pb_reading *reading, tk_str body)
{
    if (body.size < TK_PB_SEAL_SIZE || body.data[0] != TK_PB_SKIP_SEAL)
        return;
    reading->section->awaits_seal = false;
    if (!tk_pb_end_sum(&reading->framer, tk_load32(body.data + 1)))
        report_broken_seal(reading);
}

/* The functions below return false if a note is broken, or does not fit its packet. */

/* The batch may end before the next packet, so nothing of it is kept. */
static void hold(tk_pb_reading *reading, const tk_pb_own_record *begin, uint64_t head,
                 tk_str values, tk_str shape)
{
    tk_pb_section *section = reading->section;
    section->is_holding = true;
    section->held = *begin;
    section->held_index = head >> TK_PB_NOTE_INDEX_SHIFT;
    section->held_values_size = values.size;
    section->held_bytes.size = 0;
    tk_buffer_add_str(&section->held_bytes, begin->annotations);
    tk_buffer_add_str(&section->held_bytes, values);
    tk_buffer_add_str(&section->held_bytes, shape);
    if (section->held_bytes.failed)
        tk_fail_memory(reading->error);
}

static bool end_held(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_section *section = reading->section;
    tk_pb_own_record *begin = &section->held;
    tk_pb_own_record end;
    tk_pb_parse_own_record(reading, packet, &end);
    section->is_holding = false;
    if (!tk_pb_end_split(begin, &end))
        return false;
    tk_str bytes = tk_buffer_str(&section->held_bytes);
    begin->annotations.data = bytes.data;
    tk_str values = tk_str_of(bytes.data + begin->annotations.size, section->held_values_size);
    tk_str shape =
        tk_str_of(values.data + values.size, bytes.size - begin->annotations.size - values.size);
    return tk_pb_add_own_event(&section->tables, begin,
                               section->held_index
                                   ? tk_pb_shape_at(&section->tables, section->held_index)
                                   : tk_shape_read(shape, &reading->batch->arena),
                               values);
}

/* `note` is NULL if the packet has none. */
static bool take_record(tk_pb_reading *reading, const tk_pb_packet *packet, uint64_t head,
                        const tk_note_bytes *note)
{
    tk_pb_own_record record;
    tk_pb_parse_own_record(reading, packet, &record);
    tk_pb_own_tables *tables = &reading->section->tables;
    uint16_t *current = record.kind ? tk_pb_current_shape(tables, record.name, record.kind) : NULL;
    if (!current)
        return false;
    tk_note_bytes values = note ? *note : (tk_note_bytes){0};
    head = note ? head : (uint64_t)*current << TK_PB_NOTE_INDEX_SHIFT;
    uint64_t index = head >> TK_PB_NOTE_INDEX_SHIFT;
    const tk_shape *shape = tk_pb_take_shape(tables, head, &values);
    if (!shape || (index && !shape->takes_values))
        *current = shape ? (uint16_t)index : 0;
    if (!shape || !tk_pb_is_split(&record, shape))
        return tk_pb_add_own_event(tables, &record, shape, tk_note_rest(&values));
    tk_note_bytes unlisted = note && !index ? *note : (tk_note_bytes){0};
    hold(reading, &record, head, tk_note_rest(&values),
         index ? TK_STR("") : tk_note_sized(&unlisted));
    return true;
}

static bool is_record(const tk_pb_packet *packet)
{
    return packet->payload.tag == TK_PB_BYTES(TK_PB_PACKET_TRACK_EVENT) &&
           (packet->flags & TK_PB_SEQUENCE_NEEDS_STATE);
}

static bool act_on(tk_pb_reading *reading, const tk_pb_packet *packet, uint64_t head,
                   tk_note_bytes body)
{
    tk_member_reader *member = &reading->section->member;
    tk_pb_own_tables *tables = &reading->section->tables;
    uint64_t operation = head & TK_PB_NOTE_OPERATION_MASK;
    bool continues = head & TK_PB_NOTE_CONTINUES;
    if (operation == TK_PB_NOTE_MEMBER_REST)
        return member->is_open && tk_member_reader_take(member, NULL, tk_note_rest(&body),
                                                        continues, member_target(reading));
    if (TK_UNLIKELY(member->is_open))
        interrupt(reading, reading->section);
    if (is_record(packet))
        return operation == TK_PB_NOTE_DESCRIBE && take_record(reading, packet, head, &body);
    if (operation == TK_PB_NOTE_TRACK)
        return tk_pb_define_track(tables,
                                  tk_pb_find_varint(packet->track_descriptor, TK_PB_TRACK_UUID),
                                  tk_note_rest(&body));
    if (operation == TK_PB_NOTE_MEMBER) {
        tk_str key = tk_note_sized(&body);
        return !body.is_broken && tk_member_reader_take(member, &key, tk_note_rest(&body),
                                                        continues, member_target(reading));
    }
    if (operation == TK_PB_NOTE_SKIP)
        check_seal(reading, tk_note_rest(&body));
    if (operation != TK_PB_NOTE_ALONE)
        return operation == TK_PB_NOTE_SKIP;
    tk_event *event = tk_pb_add_event(reading, TRACEKIT_PHASE_NONE);
    bool is_valid = event && tk_pb_read_alone(tables, head, body, event);
    reading->batch->events.count -= event && !is_valid;
    return is_valid;
}

static bool take_note(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_section *section = reading->section;
    tk_note_bytes body = tk_note_bytes_of(packet->private_data.data, packet->private_data.size);
    uint64_t head = tk_note_varint(&body);
    if (body.is_broken)
        return false;
    if (TK_LIKELY(head != TK_PB_NOTE_PART && !section->has_parts))
        return act_on(reading, packet, head, body);
    tk_buffer *parts = &section->parts;
    parts->size = section->has_parts ? parts->size : 0;
    section->has_parts = head == TK_PB_NOTE_PART;
    tk_buffer_add_str(parts, tk_note_rest(&body));
    if (parts->failed)
        tk_fail_memory(reading->error);
    /* A piece of a member is not an event, and is small. */
    if (parts->size > TK_MAX(reading->options->max_event_size, TK_MIB(1)))
        tk_fail_event_size(reading->error, reading->name, tk_pb_place(reading),
                           reading->options->max_event_size);
    return section->has_parts || reading->error->status ||
           act_on(reading, packet, head, tk_note_bytes_of(parts->data, parts->size));
}

static bool take_own_packet(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_section *section = reading->section;
    bool has_note = packet->private_data.data;
    if (section->is_holding && packet->payload.tag && !is_record(packet))
        return end_held(reading, packet);
    if (TK_UNLIKELY(section->is_holding ||
                    (!has_note && (section->has_parts || section->member.is_open))))
        interrupt(reading, section);
    if (has_note)
        return take_note(reading, packet);
    return !is_record(packet) || take_record(reading, packet, 0, NULL);
}

/* A gap may have taken definitions and steps of the clock, so the rest of its section is lost. */
static void skip_lost(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_str note = packet->private_data;
    unsigned operation = note.size ? note.data[0] & TK_PB_NOTE_OPERATION_MASK : TK_PB_NOTE_SKIP;
    drop_open_notes(reading, reading->section);
    if (!reading->options->as_displayed &&
        (is_record(packet) || operation == TK_PB_NOTE_ALONE || operation == TK_PB_NOTE_MEMBER))
        tk_pb_diagnose(reading, TK_PB_FAULT(LOST_DEFINITION));
}

/*
 * The notes have been checked, and what viewers see is read as from any other program. A begin that
 * was passed over is drawn with an end, but validation must still see that it has none.
 */
static bool show_as_displayed(tk_pb_reading *reading, const tk_pb_packet *packet, size_t first)
{
    tk_pb_section *section = reading->section;
    tk_batch *batch = reading->batch;
    bool is_passed_over =
        batch->events.count > first && (TK_LAST(batch->events).flags & TK_PASSED_OVER);
    int64_t length = is_passed_over ? TK_LAST(batch->events).duration : 0;
    bool is_its_end = section->hides_end && packet->payload.tag && !is_record(packet);
    section->hides_end = false;
    batch->events.count = first;
    if (!is_passed_over)
        return is_its_end;
    tk_pb_read_track_event(reading, packet);
    for (size_t index = first; index < batch->events.count; index++) {
        tk_event *span = &batch->events.items[index];
        if (span->phase != TRACEKIT_PHASE_BEGIN && span->phase != TRACEKIT_PHASE_COMPLETE)
            continue;
        section->hides_end = span->phase == TRACEKIT_PHASE_BEGIN;
        span->phase = TRACEKIT_PHASE_BEGIN;
        span->duration = length;
        span->flags = (span->flags & (uint16_t)~TK_HAS_DURATION) | TK_MEASURED | TK_PASSED_OVER;
    }
    return true;
}

/* Notes give the events of such a sample or bundle. */
static bool is_for_display(const tk_pb_reading *reading, const tk_pb_packet *packet)
{
    if (!packet->private_data.data || !reading->reads_notes || reading->options->as_displayed)
        return false;
    return packet->sequence_id == TK_PB_SAMPLE_SEQUENCE
               ? packet->payload.tag == TK_PB_BYTES(TK_PB_PACKET_PERF_SAMPLE)
               : packet->sequence_id == TK_PB_NATIVE_SEQUENCE &&
                     packet->payload.tag == TK_PB_BYTES(TK_PB_PACKET_FTRACE_EVENTS);
}

bool tk_pb_take_private(tk_pb_reading *reading, const tk_pb_packet *packet, bool has_state)
{
    if (TK_UNLIKELY(is_for_display(reading, packet))) {
        interrupt(reading, reading->section);
        return true;
    }
    if (TK_UNLIKELY(packet->flags & TK_PB_SEQUENCE_CLEARED)) {
        start_section(reading, packet);
        return false;
    }
    tk_pb_section *section = reading->section;
    if (!section)
        return false;
    if (TK_UNLIKELY(packet->sequence != section->tables.sequence ||
                    (packet->payload.tag &&
                     packet->payload.tag != TK_PB_BYTES(TK_PB_PACKET_TRACK_EVENT)))) {
        interrupt(reading, section);
        return false;
    }
    size_t events_before = reading->batch->events.count;
    bool was_broken = reading->is_broken;
    if (TK_UNLIKELY(!has_state || packet->sequence->may_lack_values))
        skip_lost(reading, packet);
    else if (TK_UNLIKELY(!take_own_packet(reading, packet)) && !reading->is_broken)
        tk_pb_diagnose(reading, TK_PB_FAULT(BROKEN_NOTE));
    if (TK_LIKELY(!reading->options->as_displayed))
        return true;
    reading->is_broken = was_broken;
    return show_as_displayed(reading, packet, events_before);
}

void tk_pb_read_own_records(tk_pb_reading *reading)
{
    tk_pb_section *section = reading->section;
    if (section->tables.sequence && !section->is_holding && !section->has_parts &&
        !section->member.is_open && !reading->options->as_displayed)
        tk_pb_take_usual_records(&section->tables);
}

bool tk_pb_end_private(tk_pb_reading *reading)
{
    return reading->section && (drop_open_notes(reading, reading->section) || lacks_seal(reading));
}

void tk_pb_free_private(tk_pb_reading *reading)
{
    tk_pb_section *section = reading->section;
    if (!section)
        return;
    tk_pb_free_own_tables(&section->tables);
    tk_buffer_free(&section->parts);
    tk_buffer_free(&section->held_bytes);
    tk_member_reader_free(&section->member);
    free(section);
}
