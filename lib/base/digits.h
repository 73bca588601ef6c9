/* Decimal digits, inline, for loops that write little else. See number_format.h. */
#ifndef TK_BASE_DIGITS_H
#define TK_BASE_DIGITS_H

#include "base/bytes.h"

#define TK_ASCII_ZEROS 0x3030303030303030U

/* The eight digits of a number below 10^8, one a byte, split in all lanes of the word at once. */
TK_ALWAYS_INLINE uint64_t tk_spread_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | (value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x7f0000007fU;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fU;
    return tens | (twos - tens * 10) << 8;
}

TK_ALWAYS_INLINE char *tk_put_leading_digits(char *at, uint64_t value)
{
    if (value < 10) {
        *at = (char)('0' + value);
        return at + 1;
    }
    uint64_t digits = tk_spread_digits(value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits) / 8;
    return tk_put64(at, (digits | TK_ASCII_ZEROS) >> zeros * 8) - zeros;
}

/* As tk_put_uint. */
TK_ALWAYS_INLINE char *tk_put_digits(char *at, uint64_t value)
{
    const uint64_t group = 100000000;
    if (value < group)
        return tk_put_leading_digits(at, value);
    uint64_t high = value / group;
    if (high < group) {
        at = tk_put_leading_digits(at, high);
    } else {
        at = tk_put_leading_digits(at, high / group);
        at = tk_put64(at, tk_spread_digits(high % group) | TK_ASCII_ZEROS);
    }
    return tk_put64(at, tk_spread_digits(value % group) | TK_ASCII_ZEROS);
}

/* The leading digits of the last number in a column. All zeros is none. */
typedef struct tk_digit_cache {
    uint64_t high;
    size_t size;
    char text[24];
} tk_digit_cache;

/* Likewise, for a number whose digits but the last two or eight mostly stay as they were. */
TK_ALWAYS_INLINE char *tk_put_digits_after(char *at, uint64_t value, unsigned changing,
                                           tk_digit_cache *cache)
{
    uint64_t group = changing == 2 ? 100 : 100000000;
    if (TK_UNLIKELY(value < group))
        return tk_put_leading_digits(at, value);
    if (TK_UNLIKELY(value / group != cache->high)) {
        cache->high = value / group;
        cache->size = (size_t)(tk_put_digits(cache->text, cache->high) - cache->text);
    }
    memcpy(at, cache->text, sizeof cache->text);
    at += cache->size;
    uint32_t low = (uint32_t)(value % group);
    if (changing != 2)
        return tk_put64(at, tk_spread_digits(low) | TK_ASCII_ZEROS);
    at[0] = (char)('0' + low / 10);
    at[1] = (char)('0' + low % 10);
    return at + 2;
}

#endif
