/* What the fast path shares with skimming. */
#ifndef TK_FORMATS_FXT_READ_FAST_PATH_H
#define TK_FORMATS_FXT_READ_FAST_PATH_H

#include "formats/fxt/read/tables.h"
#include "formats/shapes/note_bytes.h"

/* Whether nothing waits for the next record, and at least two words are at hand. */
static inline bool tk_fxt_is_between_events(const tk_fxt_reading *reading)
{
    return !reading->is_swapped && !reading->pending && !reading->has_parts &&
           !reading->member.is_open && reading->provider->tick_rate &&
           reading->bytes.size - reading->at >= 16;
}

static inline size_t tk_fxt_short_size(uint64_t header)
{
    return tk_fxt_bits(header, 4, 12) * 8;
}

/* `*index` becomes that of the shape which the note names, and `*values` the rest of the note. */
TK_ALWAYS_INLINE const char *tk_fxt_take_short_note(tk_fxt_reading *reading, const char *at,
                                                    uint64_t header, uint64_t *index,
                                                    tk_note_bytes *values)
{
    size_t size = tk_fxt_bits(header, 32, 15);
    if (tk_fxt_bits(header, 16, 16) != reading->note_name_ref ||
        tk_fxt_words(size) * 8 + 8 != tk_fxt_short_size(header) ||
        header >> 47 != TK_FXT_RAW_BLOB << 1)
        return NULL;
    *values = (tk_note_bytes){at + 8, at + 8 + size, false};
    uint64_t head = tk_note_varint(values);
    *index = head >> TK_NOTE_INDEX_SHIFT;
    return tk_fxt_bits(head, 0, TK_NOTE_INDEX_SHIFT) == TK_NOTE_DESCRIBE
               ? at + tk_fxt_short_size(header)
               : NULL;
}

#define TK_WITHOUT_NOTE UINT64_MAX

#endif
