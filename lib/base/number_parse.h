/* Text to numbers, whatever the locale. Each call takes the whole text or returns false. */
#ifndef TK_BASE_NUMBER_PARSE_H
#define TK_BASE_NUMBER_PARSE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/str.h"

extern const uint64_t tk_powers_of_ten[20];

static inline bool tk_is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

/* The value of a hexadecimal digit of either case, or -1. */
static inline int tk_hex_digit(char byte)
{
    extern const int8_t tk_hex_digits_plus_one[256];
    return tk_hex_digits_plus_one[(unsigned char)byte] - 1;
}

/* Only the spelling that tk_put_uint and tk_put_int give: no "007", "+7" or "-0". */
bool tk_parse_uint(tk_str text, uint64_t *value);
bool tk_parse_int(tk_str text, int64_t *value);

/* Digits of either case, with or without "0x". */
bool tk_parse_hex(tk_str text, uint64_t *value);

/* A decimal number with optional sign, fraction and exponent. What overflows gives infinity. */
bool tk_parse_double(tk_str text, double *value);

/*
 * Such a number times 10^scale, from its digits, rounded half away from zero: a scale of 3 turns
 * microseconds into nanoseconds. `exact`, which may be NULL, tells that nothing was rounded.
 */
bool tk_parse_scaled(tk_str text, int scale, int64_t *value, bool *exact);

#endif
