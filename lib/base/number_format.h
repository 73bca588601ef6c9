/* Numbers to text, whatever the locale. Each call writes no terminator, and returns the end. */
#ifndef TK_BASE_NUMBER_FORMAT_H
#define TK_BASE_NUMBER_FORMAT_H

#include <stdint.h>

#include "base/str.h"

/* The room that any of these calls needs; they may overwrite all of it. */
enum {
    TK_NUMBER_MAX = 40
};

/* Perfetto sums the digits of a fraction in 64 bits, and so misreads more than these. */
enum {
    TK_MOST_FRACTION_DIGITS = 19
};

size_t tk_count_fraction_digits(tk_str number);

static inline bool tk_has_long_fraction(tk_str number)
{
    return number.size > TK_MOST_FRACTION_DIGITS + 2 &&
           tk_count_fraction_digits(number) > TK_MOST_FRACTION_DIGITS;
}

char *tk_put_uint(char *at, uint64_t value);
char *tk_put_int(char *at, int64_t value);

/* Lower case, without "0x". */
char *tk_put_hex(char *at, uint64_t value);

/* Nanoseconds as exact microseconds, without trailing zeros: 1500 gives "1.5". */
char *tk_put_microseconds(char *at, int64_t nanoseconds);

/*
 * Digits that read back as the same double and never as an integer: 2 gives "2.0".
 * An exponent takes the place of a long fraction.
 * What is not finite gives NaN, Infinity or -Infinity, which JSON must quote.
 */
char *tk_put_double(char *at, double value);

/* The exact time in the largest unit that fits, as options take it: "250ns", "1.5ms", "2s". */
char *tk_put_duration(char *at, int64_t nanoseconds);

#endif
