/*
 * The end of a sorted file: notes with their name inline, which need no table. The last is the
 * seal, with the file's size and checksum, and the one before it says where the index starts.
 */
#ifndef TK_FORMATS_FXT_SEAL_H
#define TK_FORMATS_FXT_SEAL_H

#include "base/buffer.h"

enum {
    TK_SEAL_SIZE = 40,
    TK_TAIL_SIZE = 2 * TK_SEAL_SIZE, /* those two notes */
    TK_LONGEST_EXTENSION = 32000
};

/* A run of bytes, by its size and checksum. All zeros for none. */
typedef struct tk_sealed_bytes {
    uint64_t size;
    uint32_t crc;
} tk_sealed_bytes;

void tk_sealed_bytes_add(tk_sealed_bytes *sealed, const char *data, size_t size);
void tk_sealed_bytes_join(tk_sealed_bytes *sealed, tk_sealed_bytes more);

void tk_fxt_add_extension(tk_buffer *out, int kind, tk_str body);

/* Gives the kind and the body of a whole record. False if it is not such a note. */
bool tk_fxt_read_extension(tk_str record, int *kind, tk_str *body);

/* `sealed` is all that comes before the tail. */
void tk_fxt_add_tail(tk_buffer *out, tk_sealed_bytes sealed, uint64_t index_offset);

/* Gives what the body of a seal says. False if it is not one. */
bool tk_fxt_read_seal(tk_str body, tk_sealed_bytes *sealed);

/* Gives what the seal covers, which includes the note before it. False if these are other bytes. */
bool tk_fxt_read_tail(const char tail[TK_TAIL_SIZE], tk_sealed_bytes *sealed,
                      uint64_t *index_offset);

#endif
