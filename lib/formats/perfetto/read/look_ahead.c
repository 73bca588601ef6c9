/* A descriptor or a snapshot may follow the events that need it, even at the end of the file. */
#include "formats/perfetto/read/ftrace.h"
#include "formats/perfetto/read/metadata.h"
#include "formats/perfetto/read/tracks.h"

static void keep_snapshot(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    if (!tk_budget_take(&reading->budget, 2 * sizeof(tk_str)) ||
        !TK_PUSH(reading->later_snapshots, tk_arena_copy(&reading->kept, packet->bytes)))
        tk_fail_memory(reading->error);
}

/* Most packets are, and show it after a few numbers. */
TK_ALWAYS_INLINE bool is_track_event(tk_str packet)
{
    tk_pb_cursor fields = tk_pb_open(packet);
    uint64_t number;
    while (!tk_pb_at_end(fields) && (*fields.at & 0x87) == TK_PB_WIRE_VARINT &&
           tk_pb_take_number(&fields, &number))
        continue;
    return !tk_pb_at_end(fields) && *fields.at == TK_PB_BYTES(TK_PB_PACKET_TRACK_EVENT);
}

static void note_packet(tk_pb_reading *reading, tk_pb_framer *framer, tk_str bytes)
{
    tk_pb_packet packet;
    if (!tk_pb_parse_packet(bytes, &packet)) {
        tk_pb_reject_packet(framer);
        return;
    }
    if (packet.track_descriptor.data)
        tk_pb_foresee_track(reading, &packet);
    if (packet.snapshot.data)
        keep_snapshot(reading, &packet);
    if (tk_pb_number(packet.payload) == TK_PB_PACKET_EXTENSION_DESCRIPTOR)
        tk_pb_read_extensions(reading, tk_pb_bytes(packet.payload));
    else if (tk_pb_number(packet.payload) == TK_PB_PACKET_FTRACE_EVENTS ||
             tk_pb_number(packet.payload) == TK_PB_PACKET_PROCESS_TREE)
        tk_pb_learn_pids(reading, &packet, true);
    else
        tk_pb_unpack(framer, packet.payload);
}

/* Faults are left for the reading itself, which gives the events before them first. */
static void scan(tk_pb_reading *reading, tk_pb_framer *framer)
{
    tk_error error = {0};
    framer->error = &error;
    for (tk_pb_frame frame = TK_PB_GOT_PACKET; frame != TK_PB_GOT_END && !reading->error->status;) {
        tk_str plain;
        tk_str other;
        if (tk_pb_take_plain_frame(framer, &plain)) {
            if (!is_track_event(plain))
                note_packet(reading, framer, plain);
        } else if ((frame = tk_pb_next_frame(framer, true, &other)) == TK_PB_GOT_PACKET &&
                   !is_track_event(other)) {
            note_packet(reading, framer, other);
        }
    }
    if (error.status != TRACEKIT_ERROR_LIMIT)
        tk_fail_like(reading->error, &error);
    framer->error = NULL;
}

bool tk_pb_look_ahead(tk_pb_reading *reading)
{
    if (reading->has_looked_ahead ||
        (reading->options->keep_order && tk_pb_stream_is_live(&reading->stream)))
        return false;
    reading->has_looked_ahead = true;
    bool is_broken = reading->is_broken;
    tk_pb_framer framer;
    if (!tk_pb_fork_framer(&reading->framer, &framer))
        tk_fail_memory(reading->error);
    else if (tk_pb_stream_mark(&reading->stream, reading->error) == TRACEKIT_OK)
        scan(reading, &framer);
    tk_pb_framer_free(&framer);
    reading->is_broken = is_broken;
    reading->framer.file.has_ended = false; /* the input must meet its end or its gap again */
    return !reading->error->status &&
           tk_pb_stream_return(&reading->stream, reading->error) == TRACEKIT_OK;
}
