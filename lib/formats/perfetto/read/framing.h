/* Cutting a stream into packets, compressed ones too, and finding them again after damage. */
#ifndef TK_FORMATS_PERFETTO_READ_FRAMING_H
#define TK_FORMATS_PERFETTO_READ_FRAMING_H

#include "formats/perfetto/read/recognize.h"
#include "formats/perfetto/read/stream.h"
#include "io/codec.h"
#include "model/fault.h"

typedef enum tk_pb_frame {
    TK_PB_GOT_PACKET,
    TK_PB_GOT_OTHER_FIELD, /* a top-level field that is not a packet has been skipped */
    TK_PB_GOT_FAULT,       /* see `fault` */
    TK_PB_WOULD_WAIT,      /* it would have to wait for the producer */
    TK_PB_GOT_END          /* or an error */
} tk_pb_frame;

typedef struct tk_pb_window {
    tk_buffer bytes;
    size_t at;
    bool has_ended;
} tk_pb_window;

/* Set the first three members, and zero the rest. */
typedef struct tk_pb_framer {
    tk_pb_stream *stream;
    const char *name;
    tk_error *error;

    tk_pb_window file;
    uint64_t offset;    /* of the window's first byte */
    size_t start;       /* in the window: the last frame, or the compressed packet that holds it */
    bool is_lost;       /* packets must be searched for */
    size_t plain_limit; /* of tk_pb_take_plain_frame; 0 unless a packet is known to come next */
    const tk_fault *fault;
    uint64_t fault_offset;

    /* The CRC-32 of the bytes from tk_pb_start_sum up to the offset `summed_to`. */
    bool sums;
    uint64_t summed_to;
    uint32_t crc;

    /* The compressed packet that is being read. Its bytes stay in `file` meanwhile. */
    const tk_codec *codec; /* NULL if there is none */
    tk_str compressed;
    bool is_cut;
    tk_pb_window inflated;
    const tk_codec *last_codec;
    void *decompressor; /* of `last_codec`, or NULL */
    bool mixes_codecs;
} tk_pb_framer;

/* `packet` is its content, which lasts until the next call. */
tk_pb_frame tk_pb_next_frame(tk_pb_framer *framer, bool may_wait, tk_str *packet);

/* Does the same where that is quick: for a short packet at hand with another after it. */
TK_ALWAYS_INLINE bool tk_pb_take_plain_frame(tk_pb_framer *framer, tk_str *packet)
{
    tk_pb_window *window = framer->codec ? &framer->inflated : &framer->file;
    size_t left = window->bytes.size - window->at;
    if (TK_UNLIKELY(left < TK_PB_LONGEST_HEADER))
        return false;
    tk_pb_cursor rest = {window->bytes.data + window->at,
                         window->bytes.data + window->bytes.size - 1};
    if (TK_UNLIKELY(*rest.at != TK_PB_PACKET_TAG || !tk_pb_take_bytes(&rest, packet) ||
                    *rest.at != TK_PB_PACKET_TAG || packet->size >= framer->plain_limit))
        return false;
    if (!framer->codec)
        framer->start = window->at;
    window->at = (size_t)(rest.at - window->bytes.data);
    return true;
}

static inline uint64_t tk_pb_frame_offset(const tk_pb_framer *framer)
{
    return framer->offset + framer->start;
}

/* Starts a checksum with the last frame. */
void tk_pb_start_sum(tk_pb_framer *framer);

/* Ends it before the last frame. True also if there is none, as among compressed packets. */
bool tk_pb_end_sum(tk_pb_framer *framer, uint32_t expected);

/* The last packet has proved to be broken, so its length is in doubt too. */
tk_pb_frame tk_pb_reject_packet(tk_pb_framer *framer);

/* If this field of the last packet holds compressed packets, those come next. */
bool tk_pb_unpack(tk_pb_framer *framer, tk_pb_field field);

/* Decompresses until the input is used up, or `output` has enough. */
tk_codec_step tk_pb_inflate(const tk_codec *codec, void *state, tk_str *input, tk_buffer *output,
                            size_t enough);

/* Makes a framer that starts again at the other's last frame. False if there is no memory. */
bool tk_pb_fork_framer(const tk_pb_framer *framer, tk_pb_framer *fork);

void tk_pb_framer_free(tk_pb_framer *framer);

#endif
