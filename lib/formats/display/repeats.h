/* Telling the string values that are worth a place in a table from those that never repeat. */
#ifndef TK_FORMATS_DISPLAY_REPEATS_H
#define TK_FORMATS_DISPLAY_REPEATS_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros has seen nothing. */
typedef struct tk_repeats {
    uint16_t recent[16384]; /* by the low bits of a hash, the high ones */
} tk_repeats;

/* Notes a string's hash, and tells whether it was seen lately. */
static inline bool tk_is_repeat(tk_repeats *repeats, uint32_t hash)
{
    uint16_t *recent = &repeats->recent[hash % (sizeof repeats->recent / sizeof *recent)];
    bool is_repeat = *recent == hash >> 16;
    *recent = (uint16_t)(hash >> 16);
    return is_repeat;
}

#endif
