#include "fxt/seal.h"

#include "fxt/note.h"

enum {
    NAME_SIZE = sizeof TK_NOTE_NAME - 1,
    NAME_AT = 8,
    PAYLOAD_AT = 24,
    PAYLOAD_SIZE = 9,
    SEAL_SIZE = 40
};

static void put_seal(char *at, uint64_t file_size)
{
    memset(at, 0, SEAL_SIZE);
    tk_put64(at, tk_fxt_blob_header(SEAL_SIZE / 8, TK_FXT_INLINE_STRING | NAME_SIZE, PAYLOAD_SIZE,
                                    TK_FXT_RAW_BLOB));
    TK_PUT_LITERAL(at + NAME_AT, TK_NOTE_NAME);
    tk_put64(tk_put_varint(at + PAYLOAD_AT, TK_NOTE_SEAL), file_size);
}

void tk_fxt_add_seal(tk_buffer *out, uint64_t size)
{
    char seal[SEAL_SIZE];
    put_seal(seal, size + SEAL_SIZE);
    tk_buffer_add(out, seal, SEAL_SIZE);
}

tracekit_status tk_fxt_is_sealed(const tk_input *input, bool *is_sealed, tk_error *error)
{
    char expected[SEAL_SIZE];
    char found[SEAL_SIZE];
    uint64_t size = tk_input_plain_size(input);
    *is_sealed = false;
    if (size < SEAL_SIZE)
        return TRACEKIT_OK;
    TK_TRY(tk_input_read_at(input, size - SEAL_SIZE, found, SEAL_SIZE, error));
    put_seal(expected, size);
    *is_sealed = memcmp(found, expected, SEAL_SIZE) == 0;
    return TRACEKIT_OK;
}
