/* The faults of Perfetto's protobuf. */
#ifndef TK_FORMATS_PERFETTO_FAULTS_H
#define TK_FORMATS_PERFETTO_FAULTS_H

#include "model/fault.h"

#define TK_PB_FAULTS(X)                                                                            \
    X(PB_BROKEN_PACKET, "perfetto-broken-packet", LOST, ERROR,                                     \
      "a packet is broken, or bytes are missing or repeated here; reading went on at the next "    \
      "valid packet",                                                                              \
      "restore the file from a copy, or check the lengths that the producer writes")               \
    X(PB_LOST_DEFINITION, "perfetto-lost-definition", LOST, ERROR,                                 \
      "an event's names or clock may have been in a damaged part of the file; it was skipped",     \
      "restore the file from a copy")                                                              \
    X(PB_PACKET_LOSS, "perfetto-packet-loss", WARNING, WARNING,                                    \
      "the producer lost packets before this one; the trace has a gap",                            \
      "record with a larger buffer, or write it to the file more often")                           \
    X(PB_NO_STATE, "perfetto-no-state", WARNING, ERROR,                                            \
      "an event needs the state of its sequence, which was lost or never cleared; it was "         \
      "skipped, as Perfetto skips it",                                                             \
      "set the flag for cleared state on a sequence's first packet, and set clear_period_ms for "  \
      "a ring buffer")                                                                             \
    X(PB_UNDEFINED_ID, "perfetto-undefined-id", MENDED, ERROR,                                     \
      "an event uses an interned id that its sequence has not defined; that part was left out",    \
      "intern each string before its first use, and again after each clear", .inside_event = true) \
    X(PB_REDEFINED_ID, "perfetto-redefined-id", DETAIL, WARNING,                                   \
      "an interned id is given a second value; the first stands",                                  \
      "clear the sequence's state before using its ids again")                                     \
    X(PB_UNLINKED_CLOCK, "perfetto-unlinked-clock", MENDED, ERROR,                                 \
      "no snapshot ties a packet's clock to the trace's, so Perfetto drops it; its time was "      \
      "taken as it is",                                                                            \
      "write a clock snapshot that holds both clocks", .inside_event = true)                       \
    X(PB_NO_SEQUENCE, "perfetto-no-sequence", DETAIL, ERROR,                                       \
      "an event has no sequence id, so Perfetto drops it",                                         \
      "set trusted_packet_sequence_id to a number above 0", .inside_event = true,                  \
      .fix = "kept an event without a sequence id")                                                \
    X(PB_NO_TYPE, "perfetto-no-type", WARNING, ERROR,                                              \
      "an event has no known type or phase; it was skipped, as Perfetto skips it",                 \
      "set the event's type")                                                                      \
    X(PB_TRACK_CONFLICT, "perfetto-track-conflict", DETAIL, WARNING,                               \
      "a track is described again with another parent, kind or merge rule; the first stands",      \
      "give each track a uuid of its own")                                                         \
    X(PB_TRACK_PARENT, "perfetto-track-parent", DETAIL, WARNING,                                   \
      "a track's parent is never described, or is the track's own descendant; the track is "       \
      "global",                                                                                    \
      "write a descriptor for each parent", .inside_event = true)                                  \
    X(PB_COUNTER_TRACK, "perfetto-counter-track", DETAIL, ERROR,                                   \
      "a sample's track has not been described as a counter, so Perfetto drops it",                \
      "write the track's descriptor, with its counter field, before the first sample",             \
      .inside_event = true, .fix = "kept a sample whose track was not a counter")                  \
    X(PB_EXTRA_COUNTERS, "perfetto-extra-counters", MENDED, ERROR,                                 \
      "an event has over 8 extra counter values, or more values than tracks, so Perfetto drops "   \
      "it; values without a track were left out",                                                  \
      "give each value a track, in the event or in the sequence's defaults", .inside_event = true) \
    X(PB_LEGACY_COUNTER, "perfetto-legacy-counter", DETAIL, WARNING,                               \
      "a counter is a legacy event of phase C, which Perfetto does not draw",                      \
      "write samples of type TYPE_COUNTER on a counter track", .inside_event = true,               \
      .fix = "rewrote a legacy counter")                                                           \
    X(PB_LEGACY_TRACK, "perfetto-legacy-track", DETAIL, ERROR,                                     \
      "a legacy complete or flow event is not on a thread's own track, so Perfetto drops it",      \
      "write a begin and an end, or use a child of the thread's track that is never merged",       \
      .inside_event = true, .fix = "kept a legacy event whose track was not a thread's")           \
    X(PB_PACKED_LIST, "perfetto-packed-list", DETAIL, ERROR,                                       \
      "an event has a packed list, which Perfetto misreads",                                       \
      "repeat the tag for each item; in proto3, set packed = false", .inside_event = true,         \
      .fix = "unpacked a list")                                                                    \
    X(PB_UNKNOWN_FIELD, "perfetto-unknown-field", DETAIL, WARNING,                                 \
      "an event has a field that no descriptor names, which Perfetto does not show; its number "   \
      "is its key",                                                                                \
      "write an extension descriptor, or use a debug annotation", .inside_event = true)            \
    X(PB_MIXED_COMPRESSION, "perfetto-mixed-compression", DETAIL, ERROR,                           \
      "packets are compressed with both deflate and zstd, so Perfetto refuses the file",           \
      "use one codec in a file", .fix = "decompressed packets of two codecs")                      \
    X(PB_INVALID_UTF8, "perfetto-invalid-utf8", DETAIL, ERROR, "a string is not valid UTF-8",      \
      "write UTF-8, and cut long strings between characters; repair puts U+FFFD for each bad "     \
      "byte",                                                                                      \
      .inside_event = true, .fix = "replaced invalid UTF-8 by U+FFFD", .is_left_in_event = true)   \
    X(PB_UNREAD_PACKETS, "perfetto-unread-packets", WARNING, NOTE,                                 \
      "some packets hold data of a kind that tracekit does not read; they were left out",          \
      "open the original in Perfetto to see them", .leaves_out = true)                             \
    X(PB_UNKNOWN_VERSION, "perfetto-unknown-version", WARNING, NOTE,                               \
      "a newer tracekit wrote this file; only its standard packets were read, so upgrade to get "  \
      "the rest",                                                                                  \
      "upgrade tracekit", .leaves_out = true)                                                      \
    X(PB_BROKEN_NOTE, "perfetto-broken-note", LOST, ERROR,                                         \
      "tracekit's private field is damaged, or does not fit its packet; the event was skipped",    \
      "copy the file again, or convert it again from its source")                                  \
    X(PB_BROKEN_SEAL, "perfetto-broken-seal", LOST, ERROR,                                         \
      "the section that starts here does not match its seal, so it has changed since tracekit "    \
      "wrote it; any of its events may be wrong",                                                  \
      "restore the file from a copy, or convert it again from its source")

typedef enum tk_pb_fault {
    TK_PB_FAULTS(TK_FAULT_ENUMERATOR) TK_PB_FAULT_COUNT
} tk_pb_fault;

extern const tk_fault tk_pb_faults[TK_PB_FAULT_COUNT];

#define TK_PB_FAULT(name) (&tk_pb_faults[TK_FAULT_PB_##name])

#endif
