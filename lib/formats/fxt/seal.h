/*
 * The seal: a last note which says that the file is in order, so that reading it needs no sort.
 * It holds the file's size and checksum, so a file that was changed in any way is sorted again.
 */
#ifndef TK_FORMATS_FXT_SEAL_H
#define TK_FORMATS_FXT_SEAL_H

#include "base/buffer.h"
#include "io/input.h"
#include "model/options.h"

enum {
    TK_SEAL_SIZE = 40
};

/* What a seal covers: all the bytes before it. All zeros for none. */
typedef struct tk_sealed_bytes {
    uint64_t size;
    uint32_t crc;
} tk_sealed_bytes;

void tk_sealed_bytes_add(tk_sealed_bytes *sealed, const char *data, size_t size);

void tk_fxt_add_seal(tk_buffer *out, tk_sealed_bytes sealed);

/* Reads through a file whose size fits its seal. False also for a pipe or a compressed file. */
tracekit_status tk_fxt_is_sealed(tk_input *input, const tk_options *options, bool *is_sealed,
                                 tk_error *error);

#endif
