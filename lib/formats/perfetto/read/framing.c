#include "formats/perfetto/read/framing.h"

#include "formats/perfetto/faults.h"
#include "io/crc32.h"
#include "model/decoder.h"

enum {
    READ_SIZE = 128 * 1024,
    LARGEST_IN_RUN = 1024 * 1024, /* a search reads no further for one packet */
    /* All of a usual compressed packet, so that its checksum is seen before its first event. */
    INFLATE_SIZE = 4 * 1024 * 1024,
    HIGHEST_INNER_FIELD = 200
};

static size_t bytes_left(const tk_pb_window *window)
{
    return window->bytes.size - window->at;
}

static const char *byte_at(const tk_pb_window *window, size_t ahead)
{
    return window->bytes.data + window->at + ahead;
}

static size_t header_at(const tk_pb_window *window, size_t ahead, uint64_t *size)
{
    if (ahead >= bytes_left(window))
        return 0;
    return tk_pb_take_header(byte_at(window, ahead), byte_at(window, bytes_left(window)), size);
}

static tk_pb_frame fail_size(tk_pb_framer *framer)
{
    tk_fail_event_size(framer->error, framer->name,
                       (tk_place){.offset = tk_pb_frame_offset(framer)},
                       framer->stream->options->max_event_size);
    return TK_PB_GOT_END;
}

static tk_pb_frame give_fault(tk_pb_framer *framer, const tk_fault *fault)
{
    framer->fault_offset = tk_pb_frame_offset(framer);
    framer->fault = fault;
    return framer->error->status ? TK_PB_GOT_END : TK_PB_GOT_FAULT;
}

static void stop_inflating(tk_pb_framer *framer)
{
    if (framer->decompressor && !framer->inflated.has_ended) {
        framer->last_codec->free_decompressor(framer->decompressor);
        framer->decompressor = NULL;
    }
    framer->codec = NULL;
}

bool tk_pb_unpack(tk_pb_framer *framer, tk_pb_field field)
{
    const tk_codec *codec = field.tag == TK_PB_BYTES(TK_PB_PACKET_COMPRESSED_DEFLATE) ? &tk_zlib
                            : field.tag == TK_PB_BYTES(TK_PB_PACKET_COMPRESSED_ZSTD)  ? &tk_zstd
                                                                                      : NULL;
    if (!codec || framer->codec)
        return false;
    framer->inflated.has_ended = false;
    if (framer->last_codec && framer->last_codec != codec) {
        framer->mixes_codecs = true;
        stop_inflating(framer);
    }
    framer->codec = framer->last_codec = codec;
    framer->sums = false;
    framer->compressed = tk_pb_bytes(field);
    framer->inflated.at = framer->inflated.bytes.size = 0;
    return true;
}

tk_codec_step tk_pb_inflate(const tk_codec *codec, void *state, tk_str *input, tk_buffer *output,
                            size_t enough)
{
    while (output->size < enough) {
        tk_room room = {tk_buffer_room(output, READ_SIZE), READ_SIZE, 0};
        size_t offered = input->size;
        tk_codec_step step =
            room.data ? codec->decompress(state, input, &room) : TK_CODEC_NO_MEMORY;
        output->size += room.used;
        if (step == TK_CODEC_DONE ? !input->size
                                  : step != TK_CODEC_MORE || (!room.used && offered == input->size))
            return step;
    }
    return TK_CODEC_MORE;
}

/* Returns false at damage, and where the compressed bytes end early. */
static bool inflate_more(tk_pb_framer *framer)
{
    tk_pb_window *window = &framer->inflated;
    tk_buffer_drop(&window->bytes, window->at);
    window->at = 0;
    size_t before = window->bytes.size;
    if (!framer->decompressor)
        framer->decompressor = framer->codec->new_decompressor();
    tk_codec_step step = framer->decompressor ? tk_pb_inflate(framer->codec, framer->decompressor,
                                                              &framer->compressed, &window->bytes,
                                                              before + INFLATE_SIZE)
                                              : TK_CODEC_NO_MEMORY;
    if (step == TK_CODEC_NO_MEMORY)
        tk_fail_memory(framer->error);
    window->has_ended = step == TK_CODEC_DONE;
    return window->has_ended || (step == TK_CODEC_MORE && window->bytes.size - before >=
                                                              (framer->is_cut ? 1 : INFLATE_SIZE));
}

/* Gives TK_PB_GOT_END after the last packet of a compressed one. */
static tk_pb_frame next_inflated(tk_pb_framer *framer, tk_str *packet)
{
    tk_pb_window *window = &framer->inflated;
    for (;;) {
        uint64_t size = 0;
        size_t header = header_at(window, 0, &size);
        /* A length that no bytes follow is damage, as in take_large_packet. */
        if (TK_UNLIKELY(header && size > framer->stream->options->max_event_size &&
                        header + TK_MIN(size, (uint64_t)LARGEST_IN_RUN) <= bytes_left(window)))
            return fail_size(framer);
        if (TK_LIKELY(header && size <= bytes_left(window) - header)) {
            *packet = tk_str_of(byte_at(window, header), (size_t)size);
            window->at += header + (size_t)size;
            return TK_PB_GOT_PACKET;
        }
        if (window->has_ended || (!header && bytes_left(window) >= TK_PB_LONGEST_HEADER) ||
            !inflate_more(framer))
            break;
    }
    bool is_broken = !window->has_ended || bytes_left(window);
    stop_inflating(framer);
    return is_broken && !framer->is_cut ? give_fault(framer, TK_PB_FAULT(BROKEN_PACKET))
                                        : TK_PB_GOT_END;
}

static void sum_up_to(tk_pb_framer *framer, size_t end)
{
    if (!framer->sums || framer->offset + end <= framer->summed_to)
        return;
    size_t start = (size_t)(framer->summed_to - framer->offset);
    framer->crc = tk_crc32(framer->crc, framer->file.bytes.data + start, end - start);
    framer->summed_to = framer->offset + end;
}

void tk_pb_start_sum(tk_pb_framer *framer)
{
    framer->sums = !framer->codec;
    framer->summed_to = tk_pb_frame_offset(framer);
    framer->crc = 0;
}

bool tk_pb_end_sum(tk_pb_framer *framer, uint32_t expected)
{
    sum_up_to(framer, framer->start);
    bool matches = !framer->sums || framer->crc == expected;
    framer->sums = false;
    return matches;
}

/* Whether that many bytes are at hand. This may move them, and drops those before. */
static bool fill(tk_pb_framer *framer, uint64_t size)
{
    tk_pb_window *window = &framer->file;
    while (bytes_left(window) < size && !window->has_ended) {
        sum_up_to(framer, window->at);
        tk_buffer_drop(&window->bytes, window->at);
        framer->offset += window->at;
        framer->start = window->at = 0;
        char *room = tk_buffer_room(&window->bytes, READ_SIZE);
        size_t got = 0;
        if (room)
            tk_pb_stream_read(framer->stream, room, READ_SIZE, &got, framer->error);
        else
            tk_fail_memory(framer->error);
        window->bytes.size += got;
        window->has_ended = !got || framer->error->status;
    }
    return bytes_left(window) >= size;
}

/* Like header_at, but reads as much as the header takes. */
static size_t fill_header(tk_pb_framer *framer, size_t ahead, uint64_t *size)
{
    size_t header = 0;
    for (size_t length = 2; !header && length <= TK_PB_LONGEST_HEADER; length++) {
        if (!fill(framer, ahead + length) || *byte_at(&framer->file, ahead) != TK_PB_PACKET_TAG)
            break;
        header = header_at(&framer->file, ahead, size);
    }
    return header;
}

/* Whether packets follow each other from there: enough of them, or else up to the end. */
static bool is_run(tk_pb_framer *framer, size_t ahead)
{
    for (unsigned count = 0; count < TK_PB_RUN_PACKETS; count++) {
        uint64_t size;
        size_t header = fill_header(framer, ahead, &size);
        if (!header)
            return count && ahead == bytes_left(&framer->file);
        bool is_whole = fill(framer, ahead + header + TK_MIN(size, (uint64_t)LARGEST_IN_RUN)) &&
                        size <= LARGEST_IN_RUN;
        size_t seen = TK_MIN(bytes_left(&framer->file) - ahead - header, (size_t)LARGEST_IN_RUN);
        tk_str content =
            tk_str_of(byte_at(&framer->file, ahead + header), is_whole ? (size_t)size : seen);
        if (!(count || is_whole) || tk_pb_judge_packet(content, !is_whole) != TK_PB_A_PACKET)
            return false;
        if (!is_whole)
            return true;
        ahead += header + (size_t)size;
    }
    return true;
}

static void find_run(tk_pb_framer *framer)
{
    tk_pb_window *window = &framer->file;
    while (fill(framer, 1) && (*byte_at(window, 0) != TK_PB_PACKET_TAG || !is_run(framer, 0)))
        window->at++;
    framer->start = window->at;
    framer->is_lost = false;
}

/* Whether a run starts within so many of the bytes at hand, which shows that a length is wrong. */
static bool hides_run(tk_pb_framer *framer, size_t size)
{
    for (size_t ahead = 1; ahead < TK_MIN(size, bytes_left(&framer->file)); ahead++) {
        if (*byte_at(&framer->file, ahead) == TK_PB_PACKET_TAG && is_run(framer, ahead))
            return true;
    }
    return false;
}

static const tk_fault *lose_framing(tk_pb_framer *framer, bool is_at_zeros)
{
    framer->file.at = framer->start + 1;
    framer->plain_limit = 0;
    framer->is_lost = true;
    return is_at_zeros ? TK_FAULT(HOLE) : TK_PB_FAULT(BROKEN_PACKET);
}

tk_pb_frame tk_pb_reject_packet(tk_pb_framer *framer)
{
    /* Within a compressed packet, the checksum vouches for the length. */
    return give_fault(framer,
                      framer->codec ? TK_PB_FAULT(BROKEN_PACKET) : lose_framing(framer, false));
}

/*
 * Whether a top-level field other than a packet stands there, and if so its size. The rest of a
 * packet whose start is lost is made of fields too, so those with its numbers do not count.
 */
static size_t other_field_at(tk_pb_framer *framer, size_t ahead)
{
    tk_pb_window *window = &framer->file;
    fill(framer, ahead + 2 * (size_t)TK_VARINT_MAX);
    tk_pb_cursor rest = {byte_at(window, ahead), byte_at(window, bytes_left(window))};
    uint64_t tag;
    if (!tk_pb_take_varint(rest.at, rest.end, &tag) ||
        (tag >> 3 != TK_PB_TRACE_PACKET + 1 && tag >> 3 <= HIGHEST_INNER_FIELD))
        return 0;
    fill(framer, ahead + LARGEST_IN_RUN);
    rest = (tk_pb_cursor){byte_at(window, ahead), byte_at(window, bytes_left(window))};
    rest.end = rest.at + TK_MIN(rest.end - rest.at, LARGEST_IN_RUN);
    tk_pb_field field;
    size_t size = 0;
    while (tk_pb_next(&rest, &field) && field.tag == tag)
        size = (size_t)(rest.at - byte_at(window, ahead));
    return size && (!fill(framer, ahead + size + 1) || is_run(framer, ahead + size)) ? size : 0;
}

/* What is left of a compressed packet that the file ends in still holds whole packets. */
static void unpack_cut_packet(tk_pb_framer *framer)
{
    tk_pb_window *window = &framer->file;
    uint64_t size;
    size_t header = header_at(window, 0, &size);
    if (!header)
        return;
    tk_pb_cursor fields = {byte_at(window, header), byte_at(window, bytes_left(window))};
    tk_pb_field field;
    while (!framer->codec && tk_pb_next(&fields, &field))
        tk_pb_unpack(framer, field);
    if (!framer->codec && tk_pb_take_cut_field(fields, &field))
        tk_pb_unpack(framer, field);
    framer->is_cut = true;
}

/* The bytes end inside a packet, or after one. */
static tk_pb_frame take_end(tk_pb_framer *framer)
{
    tk_pb_window *window = &framer->file;
    size_t left = bytes_left(window);
    if (framer->error->status)
        return TK_PB_GOT_END;
    if (hides_run(framer, left))
        return give_fault(framer, lose_framing(framer, false));
    if (tk_pb_stream_resume(framer->stream, framer->error)) {
        window->at += left;
        window->has_ended = false;
        framer->is_lost = true;
        return give_fault(framer, TK_FAULT(COMPRESSION_DAMAGED));
    }
    if (!left)
        return TK_PB_GOT_END;
    unpack_cut_packet(framer);
    window->at += left;
    return give_fault(framer, TK_FAULT(TRUNCATED));
}

/* A length above the limit is more often damage than a packet. */
static tk_pb_frame take_large_packet(tk_pb_framer *framer, size_t header, uint64_t stated)
{
    size_t size = (size_t)TK_MIN(stated, (uint64_t)LARGEST_IN_RUN);
    if (!fill(framer, header + size))
        return take_end(framer);
    if (tk_pb_judge_packet(tk_str_of(byte_at(&framer->file, header), size), true) ==
            TK_PB_NOT_A_PACKET ||
        hides_run(framer, header + size))
        return give_fault(framer, lose_framing(framer, false));
    return fail_size(framer);
}

/* Zeros from the end of a packet to that of the file are the rest of an unfilled buffer. */
static tk_pb_frame take_zeros(tk_pb_framer *framer)
{
    tk_pb_window *window = &framer->file;
    uint64_t offset = tk_pb_frame_offset(framer);
    while (fill(framer, 1) && *byte_at(window, 0) == 0)
        window->at++;
    framer->is_lost = bytes_left(window);
    tk_pb_frame frame = give_fault(framer, framer->is_lost ? TK_FAULT(HOLE) : TK_FAULT(TRUNCATED));
    framer->fault_offset = offset;
    return frame;
}

static tk_pb_frame take_other_bytes(tk_pb_framer *framer)
{
    tk_pb_window *window = &framer->file;
    if (!fill(framer, 1) ||
        (*byte_at(window, 0) == TK_PB_PACKET_TAG && !fill(framer, TK_PB_LONGEST_HEADER)))
        return take_end(framer);
    if (*byte_at(window, 0) == 0)
        return take_zeros(framer);
    size_t size = other_field_at(framer, 0);
    if (!size)
        return give_fault(framer, lose_framing(framer, false));
    window->at += size;
    return TK_PB_GOT_OTHER_FIELD;
}

/* Whether a packet of that size can be judged by the bytes at hand. */
static bool is_settled(const tk_pb_window *window, uint64_t size)
{
    return size == bytes_left(window) ||
           (size < bytes_left(window) && *byte_at(window, (size_t)size) == TK_PB_PACKET_TAG);
}

/*
 * Damage shows only at the first header that it has spoiled, and may have begun in the packet
 * before. So a packet counts only if a header follows, or zeros that it has no share in.
 */
static tk_pb_frame take_from_file(tk_pb_framer *framer, bool may_wait, tk_str *packet)
{
    tk_pb_window *window = &framer->file;
    bool is_live = tk_pb_stream_is_live(framer->stream) && !window->has_ended;
    uint64_t size;
    size_t header = header_at(window, 0, &size);
    if (is_live && !may_wait && (framer->is_lost || !header || !is_settled(window, header + size)))
        return TK_PB_WOULD_WAIT;
    if (framer->is_lost)
        find_run(framer);
    if (!(header = fill_header(framer, 0, &size)))
        return take_other_bytes(framer);
    if (size > framer->stream->options->max_event_size)
        return take_large_packet(framer, header, size);
    size_t total = header + (size_t)size;
    if (!fill(framer, total))
        return take_end(framer);
    /* A producer's last packet is not held back until it writes the next. */
    if (fill(framer, total + !is_live) && total < bytes_left(window)) {
        char next = *byte_at(window, total);
        if (next == 0 ? *byte_at(window, total - 1) == 0
                      : next != TK_PB_PACKET_TAG && !other_field_at(framer, total))
            return give_fault(framer, lose_framing(framer, next == 0));
    }
    *packet = tk_str_of(byte_at(window, header), (size_t)size);
    window->at += total;
    return framer->error->status ? TK_PB_GOT_END : TK_PB_GOT_PACKET;
}

tk_pb_frame tk_pb_next_frame(tk_pb_framer *framer, bool may_wait, tk_str *packet)
{
    if (framer->codec) {
        tk_pb_frame frame = next_inflated(framer, packet);
        if (frame != TK_PB_GOT_END || framer->error->status)
            return frame;
    }
    framer->start = framer->file.at;
    tk_pb_frame frame = take_from_file(framer, may_wait, packet);
    size_t limit = TK_MIN(framer->stream->options->max_event_size, (size_t)TK_PB_SIZE_LIMIT);
    framer->plain_limit = framer->is_lost ? 0 : limit;
    return frame;
}

bool tk_pb_fork_framer(const tk_pb_framer *framer, tk_pb_framer *fork)
{
    *fork = (tk_pb_framer){.stream = framer->stream,
                           .name = framer->name,
                           .error = framer->error,
                           .file.has_ended = framer->file.has_ended,
                           .offset = tk_pb_frame_offset(framer)};
    tk_buffer_add(&fork->file.bytes, framer->file.bytes.data + framer->start,
                  framer->file.bytes.size - framer->start);
    return !fork->file.bytes.failed;
}

void tk_pb_framer_free(tk_pb_framer *framer)
{
    if (framer->decompressor)
        framer->last_codec->free_decompressor(framer->decompressor);
    tk_buffer_free(&framer->file.bytes);
    tk_buffer_free(&framer->inflated.bytes);
}
