/* The decoder's buffer, and the checksum of the bytes that have passed through it. */
#include "formats/fxt/read/reading.h"

enum {
    READ_SIZE = 128 * 1024,
    LOOK_BEHIND = 8, /* see skip_zeros */
    HEAD_SIZE = 64   /* holds the magic record and the first provider's */
};

/* Only the encoder seals. */
static void update_checksum(tk_fxt_reading *reading)
{
    size_t size = (size_t)(tk_fxt_offset(reading) - reading->summed_to);
    if (size && !reading->section && (reading->may_be_sealed || reading->sealed.size < HEAD_SIZE))
        tk_sealed_bytes_add(&reading->sealed, reading->bytes.data + reading->at - size, size);
    reading->summed_to += size;
}

bool tk_fxt_matches_seal(tk_fxt_reading *reading, tk_sealed_bytes seal)
{
    update_checksum(reading);
    return reading->section || (reading->may_be_sealed && seal.size == reading->sealed.size &&
                                seal.crc == reading->sealed.crc);
}

/*
 * Moves the bytes that are left so that they end on a cache line. The kernel copies five times
 * slower on AMD's Zen 3 to a place that lies 1 to 31 bytes further into its page than the source.
 */
static bool make_room(tk_fxt_reading *reading)
{
    tk_buffer *bytes = &reading->bytes;
    size_t behind = TK_MIN(reading->at, (size_t)LOOK_BEHIND);
    size_t left = bytes->size - reading->at;
    if (!tk_buffer_room(bytes, LOOK_BEHIND + TK_CACHE_LINE + READ_SIZE))
        return false;
    update_checksum(reading);
    size_t start =
        LOOK_BEHIND + (0 - (uintptr_t)(bytes->data + LOOK_BEHIND + left)) % TK_CACHE_LINE;
    memmove(bytes->data + start - behind, bytes->data + reading->at - behind, behind + left);
    reading->offset = reading->offset + reading->at - start;
    reading->at = start;
    bytes->size = start + left;
    return true;
}

bool tk_fxt_read_more(tk_fxt_reading *reading, uint64_t size)
{
    tk_buffer *bytes = &reading->bytes;
    if (!reading->has_ended && !make_room(reading))
        tk_fail_memory(reading->error);
    while (bytes->size - reading->at < size && !reading->has_ended && !reading->error->status) {
        char *at = tk_buffer_room(bytes, READ_SIZE);
        size_t got = 0;
        if (!at)
            tk_fail_memory(reading->error);
        else if (tk_input_read(reading->input, at, READ_SIZE, &got, reading->error) == TRACEKIT_OK)
            bytes->size += got;
        if (reading->section)
            tk_sealed_bytes_add(&reading->sealed, at, got);
        reading->has_ended = got == 0;
    }
    return bytes->size - reading->at >= size;
}
