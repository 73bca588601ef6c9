/* UTF-8, one character at a time. */
#ifndef TK_BASE_UTF8_H
#define TK_BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/str.h"

#define TK_UTF8_REPLACEMENT "\xef\xbf\xbd"

/* The bytes of the character at `at`, or 0 if it is invalid or runs past `available` bytes. */
size_t tk_utf8_length(const char *at, size_t available);

/* The code point at `at`, and its bytes in `*length`. An invalid byte gives 0 and a length of 1. */
uint32_t tk_utf8_decode(const char *at, size_t available, size_t *length);

/* Writes at most four bytes, and returns the end. */
char *tk_put_utf8(char *at, uint32_t code_point);

bool tk_utf8_is_valid(tk_str text);

/* The longest start of the text that has at most `size` bytes and splits no character. */
tk_str tk_utf8_prefix(tk_str text, size_t size);

static inline bool tk_is_high_surrogate(uint32_t unit)
{
    return (unit & ~0x3ffU) == 0xd800;
}

static inline bool tk_is_low_surrogate(uint32_t unit)
{
    return (unit & ~0x3ffU) == 0xdc00;
}

static inline uint32_t tk_join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

#endif
