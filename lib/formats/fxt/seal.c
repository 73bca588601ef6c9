#include "formats/fxt/seal.h"

#include <stdlib.h>

#include "formats/fxt/note.h"
#include "io/crc32.h"

enum {
    NAME_SIZE = sizeof TK_NOTE_NAME - 1,
    NAME_AT = 8,
    PAYLOAD_AT = 24,
    PAYLOAD_SIZE = 13,
    CRC_AT = PAYLOAD_AT + 9,
    PAIRING_SIZE = 32,
    READ_SIZE = 128 * 1024
};

void tk_sealed_bytes_add(tk_sealed_bytes *sealed, const char *data, size_t size)
{
    sealed->size += size;
    sealed->crc = tk_crc32(sealed->crc, data, size);
}

/* A blob of `size` bytes that holds a note of that operation. Returns the place after its head. */
static char *put_note(char *at, size_t size, size_t payload_size, tk_note_operation operation)
{
    memset(at, 0, size);
    tk_put64(at, tk_fxt_blob_header(size / 8, TK_FXT_INLINE_STRING | NAME_SIZE, payload_size,
                                    TK_FXT_RAW_BLOB));
    TK_PUT_LITERAL(at + NAME_AT, TK_NOTE_NAME);
    return tk_put_varint(at + PAYLOAD_AT, operation);
}

/* Without this note, the lengths and ties of a sealed file follow other rules than the timeline's.
 */
static void put_pairing(char *at)
{
    *put_note(at, PAIRING_SIZE, 2, TK_NOTE_EXTENSION) = TK_EXTENSION_PAIRED_BY_NAME;
}

/* Writes a byte more, for the sake of storing whole words. */
static void put_seal(char *at, tk_sealed_bytes sealed)
{
    tk_put64(put_note(at, TK_SEAL_SIZE, PAYLOAD_SIZE, TK_NOTE_SEAL), sealed.size);
    tk_put64(at + CRC_AT, sealed.crc);
}

void tk_fxt_add_seal(tk_buffer *out, tk_sealed_bytes sealed)
{
    char seal[TK_SEAL_SIZE + 1];
    put_pairing(seal);
    tk_buffer_add(out, seal, PAIRING_SIZE);
    tk_sealed_bytes_add(&sealed, seal, PAIRING_SIZE);
    put_seal(seal, sealed);
    tk_buffer_add(out, seal, TK_SEAL_SIZE);
}

static tracekit_status read_at(const tk_input *input, uint64_t offset, char *buffer, size_t size,
                               tk_error *error)
{
    tk_input *range;
    TK_TRY(tk_input_open_range(input, offset, size, &range, error));
    tracekit_status status = tk_input_read(range, buffer, size, &size, error);
    tk_input_close(range);
    return status;
}

static tracekit_status read_through(const tk_input *input, const tk_options *options, uint64_t size,
                                    tk_sealed_bytes *read, tk_error *error)
{
    char *block = aligned_alloc(TK_CACHE_LINE, READ_SIZE); /* see make_room in read/bytes.c */
    if (!block)
        return tk_fail_memory(error);
    while (read->size < size && !error->status) {
        size_t step = (size_t)TK_MIN(size - read->size, (uint64_t)READ_SIZE);
        if (read_at(input, read->size, block, step, error) == TRACEKIT_OK) {
            tk_sealed_bytes_add(read, block, step);
            tk_report_progress(options, TRACEKIT_WORK_READING, read->size, size + TK_SEAL_SIZE,
                               error);
        }
    }
    free(block);
    return error->status;
}

tracekit_status tk_fxt_is_sealed(tk_input *input, const tk_options *options, bool *is_sealed,
                                 tk_error *error)
{
    char expected[TK_SEAL_SIZE + 1];
    char found[TK_SEAL_SIZE];
    *is_sealed = false;
    uint64_t size = 0;
    if (tk_input_compression(input) == TRACEKIT_COMPRESSION_NONE)
        TK_TRY(tk_input_plain_size(input, &size, error));
    if (size < PAIRING_SIZE + TK_SEAL_SIZE)
        return TRACEKIT_OK;
    size -= TK_SEAL_SIZE;
    TK_TRY(read_at(input, size - PAIRING_SIZE, found, PAIRING_SIZE, error));
    put_pairing(expected);
    if (memcmp(found, expected, PAIRING_SIZE) != 0)
        return TRACEKIT_OK;
    TK_TRY(read_at(input, size, found, TK_SEAL_SIZE, error));
    put_seal(expected, (tk_sealed_bytes){.size = size});
    if (memcmp(found, expected, CRC_AT) != 0)
        return TRACEKIT_OK;
    tk_sealed_bytes read = {0};
    TK_TRY(read_through(input, options, size, &read, error));
    put_seal(expected, read);
    *is_sealed = memcmp(found, expected, TK_SEAL_SIZE) == 0;
    return TRACEKIT_OK;
}
