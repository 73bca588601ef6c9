/*
 * The seal: a last note which says that the file is in order, so that reading it needs no sort.
 * It holds the file's size, which cutting, joining or rewriting files does not keep.
 */
#ifndef TK_FXT_SEAL_H
#define TK_FXT_SEAL_H

#include "base/buffer.h"
#include "io/input.h"

/* `size` is that of all that comes before it. */
void tk_fxt_add_seal(tk_buffer *out, uint64_t size);

/* False also where the end of the input cannot be seen without reading all of it. */
tracekit_status tk_fxt_is_sealed(const tk_input *input, bool *is_sealed, tk_error *error);

#endif
