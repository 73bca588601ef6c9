/* Parsing a packet, and handing it to the code for its payload. */
#include "formats/perfetto/read/ftrace.h"
#include "formats/perfetto/read/metadata.h"
#include "formats/perfetto/read/private.h"
#include "formats/perfetto/read/samples.h"
#include "formats/perfetto/read/sequences.h"
#include "formats/perfetto/read/track_event.h"
#include "formats/perfetto/read/tracks.h"

TK_ALWAYS_INLINE void take_field(tk_pb_packet *packet, tk_pb_field field)
{
    if (tk_pb_wire_type_of(field) == TK_PB_WIRE_VARINT) {
        switch (tk_pb_number(field)) {
        case TK_PB_PACKET_CLOCK_ID:
            packet->clock_id = (uint32_t)field.value;
            break;
        case TK_PB_PACKET_STATE_CLEARED:
            packet->flags |= field.value ? TK_PB_SEQUENCE_CLEARED : 0;
            break;
        case TK_PB_PACKET_PREVIOUS_DROPPED:
            packet->follows_loss = field.value;
            break;
        case TK_PB_PACKET_FIRST_ON_SEQUENCE:
            packet->is_first = field.value;
            break;
        case TK_PB_PACKET_MACHINE_ID:
            packet->machine_id = (uint32_t)field.value;
            break;
        default:
            break;
        }
    } else if (field.tag == TK_PB_BYTES(TK_PB_PACKET_PRIVATE)) {
        packet->private_data = tk_pb_bytes(field);
    } else if (field.tag == TK_PB_BYTES(TK_PB_PACKET_TRACK_DESCRIPTOR)) {
        packet->track_descriptor = tk_pb_bytes(field);
    } else if (field.tag == TK_PB_BYTES(TK_PB_PACKET_DEFAULTS)) {
        packet->defaults = tk_pb_bytes(field);
    } else if (field.tag == TK_PB_BYTES(TK_PB_PACKET_CLOCK_SNAPSHOT)) {
        packet->snapshot = tk_pb_bytes(field);
    } else if (tk_pb_wire_type_of(field) == TK_PB_WIRE_BYTES &&
               (!packet->payload.tag || field.tag < packet->payload.tag)) {
        /* Perfetto's own payloads have lower numbers than what others put beside them. */
        packet->payload = field;
    }
}

TK_ALWAYS_INLINE bool parse_packet(tk_str bytes, tk_pb_packet *packet)
{
    /* The halves keep compilers from using a slow string store. */
    memset(packet, 0, sizeof *packet / 2);
    memset((char *)packet + sizeof *packet / 2, 0, sizeof *packet / 2);
    packet->bytes = bytes;
    tk_pb_cursor fields = {bytes.data, bytes.data + bytes.size};
    while (!tk_pb_at_end(fields)) {
        tk_pb_field field;
        tk_str event;
        switch (*fields.at) {
        case TK_PB_VARINT(TK_PB_PACKET_TIMESTAMP):
            if (!tk_pb_take_number(&fields, &packet->timestamp))
                return false;
            packet->has_timestamp = true;
            break;
        case TK_PB_VARINT(TK_PB_PACKET_SEQUENCE_ID):
            if (!tk_pb_take_number(&fields, &field.value))
                return false;
            packet->sequence_id = (uint32_t)field.value;
            break;
        case TK_PB_VARINT(TK_PB_PACKET_SEQUENCE_FLAGS):
            if (!tk_pb_take_number(&fields, &field.value))
                return false;
            packet->flags |= (uint32_t)field.value;
            break;
        case TK_PB_VARINT(TK_PB_PACKET_TRUSTED_UID):
            if (!tk_pb_take_number(&fields, &field.value))
                return false;
            break;
        case TK_PB_BYTES(TK_PB_PACKET_TRACK_EVENT):
            if (!tk_pb_take_bytes(&fields, &event))
                return false;
            packet->payload =
                (tk_pb_field){TK_PB_BYTES(TK_PB_PACKET_TRACK_EVENT), event.size, event.data};
            break;
        case TK_PB_BYTES(TK_PB_PACKET_INTERNED_DATA):
            if (!tk_pb_take_bytes(&fields, &packet->interned))
                return false;
            break;
        default:
            if (!tk_pb_next(&fields, &field))
                return false;
            take_field(packet, field);
        }
    }
    return true;
}

bool tk_pb_parse_packet(tk_str bytes, tk_pb_packet *packet)
{
    return parse_packet(bytes, packet);
}

static void read_compressed(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_framer *framer = &reading->framer;
    bool has_mixed = framer->mixes_codecs;
    if (!tk_pb_unpack(framer, packet->payload))
        tk_pb_count_unread(reading, tk_pb_number(packet->payload));
    if (framer->mixes_codecs && !has_mixed)
        tk_pb_diagnose(reading, TK_PB_FAULT(MIXED_COMPRESSION));
}

static void read_process_tree(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    if (!tk_pb_is_noted(reading, packet))
        tk_pb_read_process_tree(reading, packet);
    tk_pb_learn_pids(reading, packet, false);
    tk_pb_pass_packet(reading, packet);
}

TK_ALWAYS_INLINE void read_payload(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    switch (tk_pb_number(packet->payload)) {
    case 0:
        break;
    case TK_PB_PACKET_TRACK_EVENT:
        tk_pb_read_track_event(reading, packet);
        break;
    case TK_PB_PACKET_COMPRESSED_DEFLATE:
    case TK_PB_PACKET_COMPRESSED_ZSTD:
        read_compressed(reading, packet);
        break;
    case TK_PB_PACKET_PROCESS_DESCRIPTOR:
    case TK_PB_PACKET_THREAD_DESCRIPTOR:
        tk_pb_read_old_descriptor(reading, packet);
        break;
    case TK_PB_PACKET_PROCESS_TREE:
        read_process_tree(reading, packet);
        break;
    case TK_PB_PACKET_FTRACE_EVENTS:
        tk_pb_read_bundle(reading, packet);
        break;
    case TK_PB_PACKET_EXTENSION_DESCRIPTOR:
        tk_pb_read_extensions(reading, tk_pb_bytes(packet->payload));
        break;
    case TK_PB_PACKET_CHROME_EVENTS:
        tk_pb_read_chrome_events(reading, tk_pb_bytes(packet->payload));
        break;
    case TK_PB_PACKET_TRACE_ATTRIBUTES:
        tk_pb_read_attributes(reading, tk_pb_bytes(packet->payload));
        break;
    case TK_PB_PACKET_PERF_SAMPLE:
        tk_pb_read_perf_sample(reading, packet);
        break;
    case TK_PB_PACKET_STREAMING_PROFILE:
        tk_pb_read_streaming_profile(reading, packet);
        break;
    default:
        tk_pb_pass_packet(reading, packet);
    }
}

TK_ALWAYS_INLINE void read_standard(tk_pb_reading *reading, const tk_pb_packet *packet,
                                    bool has_state)
{
    /* A descriptor holds for the whole file, whatever its sequence has lost. */
    if (TK_UNLIKELY(packet->track_descriptor.data))
        tk_pb_read_track_descriptor(reading, packet);
    if (TK_LIKELY(has_state))
        read_payload(reading, packet);
    else if (packet->payload.tag)
        tk_pb_report_no_state(reading, packet->sequence);
}

static TK_NEVER_INLINE void report_flaw(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    bool is_lost = tk_pb_is_lost(reading, packet->sequence);
    tk_pb_diagnose(reading, reading->is_broken ? TK_PB_FAULT(BROKEN_PACKET)
                            : is_lost          ? TK_PB_FAULT(LOST_DEFINITION)
                                               : TK_PB_FAULT(UNDEFINED_ID));
    reading->is_broken = reading->lacks_value = false;
}

TK_ALWAYS_INLINE void read_packet(tk_pb_reading *reading, tk_pb_packet *packet)
{
    bool has_state = tk_pb_enter_sequence(reading, packet);
    if (TK_UNLIKELY(reading->error->status))
        return;
    if (!tk_pb_read_private(reading, packet, has_state))
        read_standard(reading, packet, has_state);
    if (TK_UNLIKELY(reading->is_broken || reading->lacks_value))
        report_flaw(reading, packet);
}

tk_pb_frame tk_pb_read_packets(tk_pb_reading *reading)
{
    tk_pb_framer *framer = &reading->framer;
    tk_batch *batch = reading->batch;
    if (reading->ftrace && reading->ftrace->is_open) {
        tk_pb_resume_bundle(reading);
        return TK_PB_GOT_PACKET;
    }
    do {
        tk_str bytes;
        tk_pb_packet packet;
        if (reading->section)
            tk_pb_read_own_records(reading);
        if (TK_UNLIKELY(!tk_pb_take_plain_frame(framer, &bytes))) {
            bool may_wait = !batch->events.count && !batch->diagnostics.count;
            tk_str other;
            tk_pb_frame frame = tk_pb_next_frame(framer, may_wait, &other);
            if (frame != TK_PB_GOT_PACKET)
                return frame;
            bytes = other;
        }
        if (TK_UNLIKELY(!parse_packet(bytes, &packet)))
            return tk_pb_reject_packet(framer);
        read_packet(reading, &packet);
    } while (!tk_batch_is_full(batch) && !reading->error->status);
    return TK_PB_GOT_PACKET;
}
