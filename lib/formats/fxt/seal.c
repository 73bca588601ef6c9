#include "formats/fxt/seal.h"

#include "formats/fxt/index.h"
#include "formats/fxt/note.h"
#include "io/crc32.h"

enum {
    NAME_SIZE = sizeof TK_NOTE_NAME - 1,
    NAME_AT = 8,
    PAYLOAD_AT = 24,
    SEAL_BODY_SIZE = 12
};

void tk_sealed_bytes_add(tk_sealed_bytes *sealed, const char *data, size_t size)
{
    sealed->size += size;
    sealed->crc = tk_crc32(sealed->crc, data, size);
}

void tk_sealed_bytes_join(tk_sealed_bytes *sealed, tk_sealed_bytes more)
{
    sealed->size += more.size;
    sealed->crc = tk_crc32_combine(sealed->crc, more.crc, more.size);
}

static size_t note_size(size_t body_size)
{
    return PAYLOAD_AT + tk_fxt_words(1 + body_size) * 8;
}

/* All of a note up to its body. */
static char *put_head(char *at, tk_note_operation operation, size_t body_size)
{
    memset(at, 0, PAYLOAD_AT);
    tk_put64(at, tk_fxt_blob_header(note_size(body_size) / 8, TK_FXT_INLINE_STRING | NAME_SIZE,
                                    1 + body_size, TK_FXT_RAW_BLOB));
    TK_PUT_LITERAL(at + NAME_AT, TK_NOTE_NAME);
    return tk_put_varint(at + PAYLOAD_AT, operation);
}

/* Adds a note, and returns its zeroed body; or NULL if there is no memory. */
static char *add_note(tk_buffer *out, tk_note_operation operation, size_t body_size)
{
    char *start = tk_buffer_room(out, note_size(body_size));
    if (!start)
        return NULL;
    out->size += note_size(body_size);
    return put_head(memset(start, 0, note_size(body_size)), operation, body_size);
}

static bool read_note(tk_str record, tk_note_operation operation, tk_str *body)
{
    size_t payload_size =
        record.size > PAYLOAD_AT ? tk_fxt_bits(tk_load64(record.data), 32, 15) : 0;
    if (payload_size == 0 || record.size != note_size(payload_size - 1))
        return false;
    char head[PAYLOAD_AT + 1];
    put_head(head, operation, payload_size - 1);
    *body = tk_str_of(record.data + sizeof head, payload_size - 1);
    return memcmp(record.data, head, sizeof head) == 0;
}

void tk_fxt_add_extension(tk_buffer *out, int kind, tk_str body)
{
    char *at = add_note(out, TK_NOTE_EXTENSION, 1 + (size_t)body.size);
    if (!at)
        return;
    *at = (char)kind;
    tk_put_bytes(at + 1, body.data, body.size);
}

bool tk_fxt_read_extension(tk_str record, int *kind, tk_str *body)
{
    if (!read_note(record, TK_NOTE_EXTENSION, body) || body->size == 0)
        return false;
    *kind = (unsigned char)body->data[0];
    *body = tk_str_of(body->data + 1, body->size - 1);
    return true;
}

void tk_fxt_add_tail(tk_buffer *out, tk_sealed_bytes sealed, uint64_t index_offset)
{
    char words[16];
    tk_put64(words, index_offset);
    tk_fxt_add_extension(out, TK_EXTENSION_INDEX_START, tk_str_of(words, 8));
    if (out->failed)
        return;
    tk_sealed_bytes_add(&sealed, out->data + out->size - TK_SEAL_SIZE, TK_SEAL_SIZE);
    tk_put64(tk_put64(words, sealed.size), sealed.crc);
    char *body = add_note(out, TK_NOTE_SEAL, SEAL_BODY_SIZE);
    if (body)
        memcpy(body, words, SEAL_BODY_SIZE);
}

bool tk_fxt_read_seal(tk_str body, tk_sealed_bytes *sealed)
{
    if (body.size != SEAL_BODY_SIZE)
        return false;
    *sealed = (tk_sealed_bytes){tk_load64(body.data), tk_load32(body.data + 8)};
    return true;
}

bool tk_fxt_read_tail(const char tail[TK_TAIL_SIZE], tk_sealed_bytes *sealed,
                      uint64_t *index_offset)
{
    int kind;
    tk_str start;
    tk_str seal;
    if (!tk_fxt_read_extension(tk_str_of(tail, TK_SEAL_SIZE), &kind, &start) ||
        kind != TK_EXTENSION_INDEX_START || start.size != 8 ||
        !read_note(tk_str_of(tail + TK_SEAL_SIZE, TK_SEAL_SIZE), TK_NOTE_SEAL, &seal))
        return false;
    *index_offset = tk_load64(start.data);
    return tk_fxt_read_seal(seal, sealed);
}
