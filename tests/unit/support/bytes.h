/* Bytes for the tests of input and output. The caller frees the buffers. */
#ifndef UNIT_SUPPORT_BYTES_H
#define UNIT_SUPPORT_BYTES_H

#include "io/input.h"
#include "support/unit.h"

#define assert_same_bytes(got, expected) unit_check_same_bytes(got, expected, __FILE__, __LINE__)

void unit_check_same_bytes(tk_str got, tk_str expected, const char *file, int line);

/* Text that compresses about as well as a trace. */
tk_buffer unit_sample_text(size_t size, uint64_t seed);

/* Adds one member or frame with a checksum, made by zlib or zstd directly. */
void unit_add_compressed(tk_buffer *stored, tk_str text, tracekit_compression compression);

/* All that is left in the input, read `step` bytes at a time. */
tk_buffer unit_drain(tk_input *input, size_t step);

#endif
