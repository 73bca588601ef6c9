/* Telling packets from other bytes by their structure, since the format has no magic number. */
#ifndef TK_FORMATS_PERFETTO_READ_RECOGNIZE_H
#define TK_FORMATS_PERFETTO_READ_RECOGNIZE_H

#include "formats/perfetto/read/wire.h"

enum {
    TK_PB_PACKET_TAG = TK_PB_BYTES(TK_PB_TRACE_PACKET),
    TK_PB_LONGEST_HEADER = 1 + TK_VARINT_MAX, /* the tag and the length */
    TK_PB_RUN_PACKETS = 3                     /* so many in a row do not occur by chance */
};

typedef enum tk_pb_likeness {
    TK_PB_NOT_A_PACKET,
    TK_PB_MAYBE_A_PACKET, /* its fields are in order, but other messages have such fields too */
    TK_PB_A_PACKET
} tk_pb_likeness;

/* Judges the content of a packet, or with `is_cut` the start of it. */
tk_pb_likeness tk_pb_judge_packet(tk_str content, bool is_cut);

/* Returns the size of the tag and length that start the bytes, or 0 if they are not a packet's. */
TK_ALWAYS_INLINE size_t tk_pb_take_header(const char *at, const char *end, uint64_t *size)
{
    const char *content =
        at != end && *at == TK_PB_PACKET_TAG ? tk_pb_take_varint(at + 1, end, size) : NULL;
    return content && *size < TK_PB_SIZE_LIMIT ? (size_t)(content - at) : 0;
}

/* Finds the field that a cut message ends in, if that holds bytes, and gives those it has. */
bool tk_pb_take_cut_field(tk_pb_cursor rest, tk_pb_field *field);

#endif
