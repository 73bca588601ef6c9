#include "formats/perfetto/read/recognize.h"

#include "base/json_text.h"
#include "formats/perfetto/decoder.h"

enum {
    MOST_BESIDE_COMPRESSED = 32
};

typedef enum field_kind {
    UNKNOWN,
    NUMBER,
    MESSAGE,
    BLOB
} field_kind;

static field_kind kind_of(uint32_t number)
{
    switch (number) {
    case TK_PB_PACKET_TRUSTED_UID:
    case TK_PB_PACKET_TIMESTAMP:
    case TK_PB_PACKET_SEQUENCE_ID:
    case TK_PB_PACKET_SEQUENCE_FLAGS:
    case TK_PB_PACKET_CLOCK_ID:
        return NUMBER;
    case TK_PB_PACKET_FTRACE_EVENTS:
    case TK_PB_PACKET_PROCESS_TREE:
    case TK_PB_PACKET_CHROME_EVENTS:
    case TK_PB_PACKET_CLOCK_SNAPSHOT:
    case TK_PB_PACKET_TRACK_EVENT:
    case TK_PB_PACKET_INTERNED_DATA:
    case TK_PB_PACKET_TRACE_CONFIG:
    case TK_PB_PACKET_TRACK_DESCRIPTOR:
    case TK_PB_PACKET_EXTENSION_DESCRIPTOR:
    case TK_PB_PACKET_TRACE_ATTRIBUTES:
        return MESSAGE;
    case TK_PB_PACKET_COMPRESSED_DEFLATE:
    case TK_PB_PACKET_COMPRESSED_ZSTD:
    case TK_PB_PACKET_PRIVATE:
        return BLOB;
    default:
        return UNKNOWN;
    }
}

/* Whether the bytes end inside a varint. */
static bool is_cut_varint(const char *at, const char *end)
{
    uint64_t value;
    return end - at < TK_VARINT_MAX && !tk_pb_take_varint(at, end, &value);
}

bool tk_pb_take_cut_field(tk_pb_cursor rest, tk_pb_field *field)
{
    uint64_t tag;
    uint64_t size;
    const char *at = tk_pb_take_varint(rest.at, rest.end, &tag);
    if (!at || tag < 8 || tag >> 3 >= TK_PB_NUMBER_LIMIT || (tag & 7) != TK_PB_WIRE_BYTES ||
        !(at = tk_pb_take_varint(at, rest.end, &size)) || size >= TK_PB_SIZE_LIMIT)
        return false;
    *field = (tk_pb_field){(uint32_t)tag, TK_MIN(size, (uint64_t)(rest.end - at)), at};
    return true;
}

/* Whether a field that does not parse would, if more bytes followed. */
static bool is_cut_field(tk_pb_cursor rest)
{
    uint64_t tag;
    tk_pb_field field;
    const char *at = tk_pb_take_varint(rest.at, rest.end, &tag);
    if (!at)
        return is_cut_varint(rest.at, rest.end);
    if (tag < 8 || tag >> 3 >= TK_PB_NUMBER_LIMIT)
        return false;
    if ((tag & 7) == TK_PB_WIRE_VARINT || (tag & 7) == TK_PB_WIRE_BYTES)
        return is_cut_varint(at, rest.end) || tk_pb_take_cut_field(rest, &field);
    return (tag & 7) == TK_PB_WIRE_FIXED64 || (tag & 7) == TK_PB_WIRE_FIXED32;
}

/* Fields 1 to 6 are common in any message, so those count only if their content fits too. */
static bool is_telling(tk_pb_field field)
{
    int first = tk_pb_wire_type_of(field) == TK_PB_WIRE_BYTES && field.value ? field.data[0] : 0;
    switch (tk_pb_number(field)) {
    case TK_PB_PACKET_FTRACE_EVENTS:
        return first == TK_PB_VARINT(1); /* the CPU */
    case TK_PB_PACKET_PROCESS_TREE:
    case TK_PB_PACKET_CHROME_EVENTS:
    case TK_PB_PACKET_CLOCK_SNAPSHOT:
        return first == TK_PB_BYTES(1) || first == TK_PB_BYTES(2) || first == TK_PB_VARINT(2);
    case TK_PB_PACKET_TRUSTED_UID:
        return false;
    default:
        return kind_of(tk_pb_number(field)) != UNKNOWN;
    }
}

static bool has_right_type(tk_pb_field field)
{
    field_kind kind = kind_of(tk_pb_number(field));
    return kind == UNKNOWN ||
           tk_pb_wire_type_of(field) == (kind == NUMBER ? TK_PB_WIRE_VARINT : TK_PB_WIRE_BYTES);
}

tk_pb_likeness tk_pb_judge_packet(tk_str content, bool is_cut)
{
    bool is_packet = false;
    tk_pb_cursor fields = tk_pb_open(content);
    tk_pb_field field;
    while (tk_pb_next(&fields, &field)) {
        if (!has_right_type(field) ||
            (kind_of(tk_pb_number(field)) == MESSAGE && !tk_pb_is_message(tk_pb_bytes(field))))
            return TK_PB_NOT_A_PACKET;
        is_packet |= is_telling(field);
    }
    if (!tk_pb_at_end(fields)) {
        bool has_bytes = tk_pb_take_cut_field(fields, &field);
        if (!is_cut || !is_cut_field(fields) || (has_bytes && !has_right_type(field)))
            return TK_PB_NOT_A_PACKET;
        is_packet |= has_bytes && is_telling(field);
    }
    return is_packet ? TK_PB_A_PACKET : TK_PB_MAYBE_A_PACKET;
}

/* Text can parse as fields by chance, but has none of the small numbers that any trace has. */
static bool has_small_number(const char *at, const char *end)
{
    while (at < end && ((unsigned char)*at >= ' ' || tk_json_is_space(*at) || *at == '\33'))
        at++;
    return at < end;
}

/* A packet starts as JSON may, with a line break and a bracket, so this bid must be the highest. */
tk_bid tk_pb_bid(tk_str start, bool is_all)
{
    const char *end = start.data + start.size;
    bool has_packet = false;
    for (const char *at = start.data; at < end;) {
        uint64_t size;
        size_t header = tk_pb_take_header(at, end, &size);
        if (!header && *at == TK_PB_PACKET_TAG && is_cut_varint(at + 1, end))
            break;
        if (!header)
            return TK_BID_NO;
        bool is_cut = size > (size_t)(end - at) - header;
        tk_str content =
            tk_str_of(at + header, is_cut ? (size_t)(end - at) - header : (size_t)size);
        tk_pb_likeness likeness = tk_pb_judge_packet(content, is_cut);
        if (likeness == TK_PB_NOT_A_PACKET)
            return TK_BID_NO;
        at = content.data + content.size;
        has_packet |= likeness == TK_PB_A_PACKET;
        if (has_packet && (!is_cut || is_all) && has_small_number(start.data, at))
            return TK_BID_CERTAIN;
    }
    /* A file may be cut before its first field says anything. */
    bool is_stub = is_all && start.size < TK_PB_LONGEST_HEADER && has_small_number(start.data, end);
    return is_stub ? TK_BID_CERTAIN : TK_BID_NEEDS_MORE;
}

/* Such a packet is too long to show a run, but its two lengths agree but for a few fields. */
static bool starts_compressed_packet(const char *at, const char *end)
{
    uint64_t size;
    uint64_t tag;
    uint64_t inner;
    size_t header = tk_pb_take_header(at, end, &size);
    return header && (at = tk_pb_take_varint(at + header, end, &tag)) &&
           (tag == TK_PB_BYTES(TK_PB_PACKET_COMPRESSED_DEFLATE) ||
            tag == TK_PB_BYTES(TK_PB_PACKET_COMPRESSED_ZSTD)) &&
           tk_pb_take_varint(at, end, &inner) && inner < size &&
           size - inner < MOST_BESIDE_COMPRESSED;
}

/* Without a hole to say that something is lost, it takes a longer run of packets. */
bool tk_pb_is_remainder(tk_str bytes, bool after_hole)
{
    const char *end = bytes.data + bytes.size;
    unsigned needed = after_hole ? TK_PB_RUN_PACKETS : 2 * TK_PB_RUN_PACKETS;
    for (const char *first = bytes.data; first < end; first++) {
        const char *at = first;
        unsigned count = 0;
        uint64_t size;
        for (size_t header;
             count < needed && (header = tk_pb_take_header(at, end, &size)) &&
             size <= (size_t)(end - at) - header &&
             tk_pb_judge_packet(tk_str_of(at + header, (size_t)size), false) == TK_PB_A_PACKET;
             count++)
            at += header + size;
        if (((count == needed || (count && after_hole && at == end)) &&
             has_small_number(first, at)) ||
            starts_compressed_packet(first, end))
            return true;
    }
    return false;
}
