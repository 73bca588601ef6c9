#include "base/number_format.h"

#include <math.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/digits.h"
#include "base/number_parse.h"

static uint64_t magnitude_of(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

char *tk_put_uint(char *at, uint64_t value)
{
    return tk_put_digits(at, value);
}

char *tk_put_int(char *at, int64_t value)
{
    if (value < 0)
        *at++ = '-';
    return tk_put_digits(at, magnitude_of(value));
}

/* The eight digits of a 32-bit number, one a byte, as text. */
static inline uint64_t spread_hex_digits(uint64_t value)
{
    value = (value | value << 16) & 0x0000ffff0000ffffU;
    value = (value | value << 8) & 0x00ff00ff00ff00ffU;
    value = (value | value << 4) & 0x0f0f0f0f0f0f0f0fU;
    uint64_t letters = (value + 0x0606060606060606U) >> 4 & 0x0101010101010101U;
    return __builtin_bswap64(value + TK_ASCII_ZEROS + letters * ('a' - '0' - 10));
}

char *tk_put_hex(char *at, uint64_t value)
{
    uint32_t leading = (uint32_t)(value >> 32 ? value >> 32 : value);
    unsigned zeros = (unsigned)__builtin_clz(leading | 1) / 4;
    at = tk_put64(at, spread_hex_digits(leading) >> zeros * 8) - zeros;
    return value >> 32 ? tk_put64(at, spread_hex_digits((uint32_t)value)) : at;
}

char *tk_put_microseconds(char *at, int64_t nanoseconds)
{
    if (TK_UNLIKELY(nanoseconds < 0))
        *at++ = '-';
    uint64_t magnitude = magnitude_of(nanoseconds);
    unsigned fraction = (unsigned)(magnitude % 1000);
    at = tk_put_digits(at, magnitude / 1000);
    if (fraction == 0)
        return at;
    at[0] = '.';
    at[1] = (char)('0' + fraction / 100);
    at[2] = (char)('0' + fraction / 10 % 10);
    at[3] = (char)('0' + fraction % 10);
    return at + 2 + (fraction % 100 != 0) + (fraction % 10 != 0);
}

/* `units` counts steps of 10^-decimals. Writes no point where the number is whole. */
static char *put_fixed(char *at, uint64_t units, unsigned decimals)
{
    at = tk_put_uint(at, units / tk_powers_of_ten[decimals]);
    uint64_t fraction = units % tk_powers_of_ten[decimals];
    if (fraction)
        *at++ = '.';
    while (fraction) {
        uint64_t step = tk_powers_of_ten[--decimals];
        *at++ = (char)('0' + fraction / step);
        fraction %= step;
    }
    return at;
}

char *tk_put_duration(char *at, int64_t nanoseconds)
{
    static const char units[][3] = {"ns", "us", "ms", "s"};
    uint64_t magnitude = magnitude_of(nanoseconds);
    unsigned unit = 0;
    while (unit < 3 && magnitude >= tk_powers_of_ten[3 * unit + 3])
        unit++;
    *at = '-';
    at = put_fixed(at + (nanoseconds < 0), magnitude, 3 * unit);
    return tk_put_bytes(at, units[unit], strlen(units[unit]));
}

size_t tk_count_fraction_digits(tk_str number)
{
    const char *point = memchr(number.data, '.', number.size);
    size_t count = 0;
    while (point && ++point < number.data + number.size && tk_is_digit(*point))
        count++;
    return count;
}

static char *put_with_printf(char *at, double magnitude, int digits, bool with_exponent)
{
    char text[TK_NUMBER_MAX * 2];
    snprintf(text, sizeof text, with_exponent ? "%.*e" : "%.*g", digits - with_exponent, magnitude);
    bool has_point = false;
    bool has_exponent = false;
    for (const char *next = text; *next; next++) {
        has_exponent |= *next == 'e';
        if (has_exponent || tk_is_digit(*next)) {
            *at++ = *next;
        } else if (!has_point) { /* the locale's point, which may have several bytes */
            *at++ = '.';
            has_point = true;
        }
    }
    return has_point || has_exponent ? at : TK_PUT_LITERAL(at, ".0");
}

char *tk_put_double(char *at, double value)
{
    if (isnan(value))
        return TK_PUT_LITERAL(at, "NaN");
    if (signbit(value)) {
        *at++ = '-';
        value = -value;
    }
    if (isinf(value))
        return TK_PUT_LITERAL(at, "Infinity");

    /* Dividing two exact doubles rounds as reading does, which proves these digits right. */
    for (unsigned decimals = 0; decimals < TK_COUNT(tk_powers_of_ten); decimals++) {
        double scale = (double)tk_powers_of_ten[decimals];
        if (value * scale >= 0x1p53)
            break;
        uint64_t units = (uint64_t)(value * scale + 0.5);
        if (tk_double_bits((double)units / scale) == tk_double_bits(value)) {
            at = put_fixed(at, units, decimals);
            return decimals ? at : TK_PUT_LITERAL(at, ".0");
        }
    }
    for (int digits = 15;; digits++) {
        char *end = put_with_printf(at, value, digits, false);
        if (tk_has_long_fraction(tk_str_of(at, (size_t)(end - at))))
            end = put_with_printf(at, value, digits, true);
        double read_back = 0;
        tk_parse_double(tk_str_of(at, (size_t)(end - at)), &read_back);
        if (digits == 17 || tk_double_bits(read_back) == tk_double_bits(value))
            return end;
    }
}
