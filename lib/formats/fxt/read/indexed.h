/* A sorted file's index as it has been read, and the decoder that goes by it. */
#ifndef TK_FORMATS_FXT_READ_INDEXED_H
#define TK_FORMATS_FXT_READ_INDEXED_H

#include "formats/fxt/index.h"
#include "formats/fxt/read/extracts.h"
#include "io/input.h"
#include "model/index.h"

typedef struct tk_fxt_index {
    tk_index index;
    tk_input *input;
    const char *name;
    const tk_options *options;
    uint64_t offset; /* of its first note */
    tk_sealed_bytes sealed;
    TK_ARRAY(tk_fxt_section) sections;
    tk_arena arena;
    uint64_t column_width; /* of its activity, or 0 */

    /* Once it is narrowed, only these sections and the untimed ones are read whole. */
    uint32_t first;
    uint32_t last;
    int64_t least_end;            /* of the whole spans that are taken from earlier sections */
    TK_ARRAY(uint64_t) crossings; /* the addresses of other events to take, in order */
    tk_extracts extracts;
} tk_fxt_index;

tracekit_status tk_fxt_open_sections(tk_index *index, tk_decoder **decoder, tk_error *error);

/* A decoder for one section, which is all of `input`. It reports if that has another checksum. */
tracekit_status tk_fxt_open_section(tk_input *input, const tk_fxt_index *index,
                                    const tk_fxt_section *section, tk_decoder **decoder,
                                    tk_error *error);

/* Makes such a decoder give only the events at these addresses, which are in order and borrowed. */
void tk_fxt_want_only(tk_decoder *decoder, uint64_t first_address, const uint64_t *wanted,
                      size_t count);

#endif
