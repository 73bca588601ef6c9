#include "base/number_parse.h"

#include <stdlib.h>

#include "base/number_format.h"
#include "base/wide.h"

/* More digits than this cannot change a double, except by being other than zero. */
enum {
    DIGITS_THAT_MATTER = 770,
    LARGEST_EXPONENT = 1000000000
};

const uint64_t tk_powers_of_ten[20] = {1U,
                                       10U,
                                       100U,
                                       1000U,
                                       10000U,
                                       100000U,
                                       1000000U,
                                       10000000U,
                                       100000000U,
                                       1000000000U,
                                       10000000000U,
                                       100000000000U,
                                       1000000000000U,
                                       10000000000000U,
                                       100000000000000U,
                                       1000000000000000U,
                                       10000000000000000U,
                                       100000000000000000U,
                                       1000000000000000000U,
                                       10000000000000000000U};

/* A number as the digits from its first to its last that is not zero, times 10^exponent. */
typedef struct decimal {
    bool negative;
    const char *first; /* the point may stand among the digits */
    int64_t count;
    int64_t exponent;
} decimal;

static int next_digit(const char **at)
{
    *at += **at == '.';
    return *(*at)++ - '0';
}

static bool split_exponent(const char *at, const char *end, int64_t *exponent)
{
    *exponent = 0;
    if (at == end)
        return true;
    if ((*at++ | 0x20) != 'e' || at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (at == end)
        return false;
    for (; at < end && tk_is_digit(*at); at++)
        *exponent = TK_MIN(*exponent * 10 + (*at - '0'), (int64_t)LARGEST_EXPONENT);
    if (negative)
        *exponent = -*exponent;
    return at == end;
}

static bool split(tk_str text, decimal *number)
{
    if (text.size == 0)
        return false;
    const char *at = text.data;
    const char *end = at + text.size;
    *number = (decimal){.negative = *at == '-'};
    at += number->negative || *at == '+';
    int64_t digits = 0;
    int64_t whole_digits = -1;
    int64_t leading_zeros = 0;
    for (; at < end && (tk_is_digit(*at) || (*at == '.' && whole_digits < 0)); at++) {
        if (*at == '.') {
            whole_digits = digits;
            continue;
        }
        if (*at != '0' && !number->first) {
            number->first = at;
            leading_zeros = digits;
        }
        digits++;
        if (*at != '0')
            number->count = digits - leading_zeros;
    }
    if (digits == 0 || !split_exponent(at, end, &number->exponent))
        return false;
    number->exponent += (whole_digits < 0 ? digits : whole_digits) - leading_zeros - number->count;
    if (number->count == 0)
        number->exponent = 0;
    return true;
}

static bool apply_sign(uint64_t magnitude, bool negative, int64_t *value)
{
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool tk_parse_uint(tk_str text, uint64_t *value)
{
    if (text.size == 0 || (text.data[0] == '0' && text.size > 1))
        return false;
    uint64_t number = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (!tk_is_digit(text.data[at]) || __builtin_mul_overflow(number, 10U, &number) ||
            __builtin_add_overflow(number, (unsigned)(text.data[at] - '0'), &number))
            return false;
    }
    *value = number;
    return true;
}

bool tk_parse_int(tk_str text, int64_t *value)
{
    bool negative = text.size > 1 && text.data[0] == '-' && text.data[1] != '0';
    uint64_t magnitude;
    return tk_parse_uint(negative ? tk_str_of(text.data + 1, text.size - 1) : text, &magnitude) &&
           apply_sign(magnitude, negative, value);
}

const int8_t tk_hex_digits_plus_one[256] = {
    ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
    12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};

bool tk_parse_hex(tk_str text, uint64_t *value)
{
    if (text.size == 0)
        return false;
    const char *end = text.data + text.size;
    const char *at = text.data;
    at += text.size > 2 && at[0] == '0' && (at[1] | 0x20) == 'x' ? 2 : 0;
    while (end - at > 16 && *at == '0')
        at++;
    if (end - at > 16)
        return false;
    uint64_t number = 0;
    int marks = 0;
    for (; at < end; at++) {
        int digit = tk_hex_digit(*at);
        marks |= digit;
        number = number * 16 + (uint64_t)digit;
    }
    if (marks >= 0)
        *value = number;
    return marks >= 0;
}

bool tk_parse_scaled(tk_str text, int scale, int64_t *value, bool *exact)
{
    decimal number;
    if (!split(text, &number))
        return false;
    int64_t whole_digits = number.count + number.exponent + scale;
    if (whole_digits > 19)
        return false;
    uint64_t magnitude = 0;
    const char *at = number.first;
    for (int64_t digit = 0; digit < whole_digits; digit++)
        magnitude = magnitude * 10 + (digit < number.count ? (unsigned)next_digit(&at) : 0);
    if (whole_digits >= 0 && whole_digits < number.count)
        magnitude += next_digit(&at) >= 5;
    if (exact)
        *exact = number.count == 0 || whole_digits >= number.count;
    return apply_sign(magnitude, number.negative, value);
}

/* Spelled without a point, the number reads the same in every locale. */
static double read_with_strtod(decimal number)
{
    char text[DIGITS_THAT_MATTER + 2 + TK_NUMBER_MAX];
    char *end = text;
    int64_t count = TK_MIN(number.count, (int64_t)DIGITS_THAT_MATTER);
    for (int64_t digit = 0; digit < count; digit++)
        *end++ = (char)('0' + next_digit(&number.first));
    if (count < number.count)
        end[-1] = '1';
    *end++ = 'e';
    *tk_put_int(end, number.exponent + number.count - count) = '\0';
    return strtod(text, NULL);
}

/* Takes the top 64 bits, with a sticky bit for the rest so that the cast rounds correctly. */
static double double_of(tk_wide value)
{
    if (value.high == 0)
        return (double)value.low;
    int shift = __builtin_clzll(value.high);
    uint64_t top = value.high << shift | value.low >> 1 >> (63 - shift);
    return (double)(top | (value.low << shift != 0)) * 2 * (double)((uint64_t)1 << (63 - shift));
}

/* Divides in 128 bits, and keeps a remainder in the lowest bit likewise. */
static double divide_exactly(uint64_t digits, uint64_t divisor)
{
    int shift = __builtin_clzll(digits);
    tk_wide quotient = tk_divide((tk_wide){digits << shift, 0}, divisor);
    quotient.low |= quotient.low * divisor != 0;
    return double_of(quotient) * 0x1p-64 / (double)((uint64_t)1 << shift);
}

bool tk_parse_double(tk_str text, double *value)
{
    decimal number;
    if (!split(text, &number))
        return false;
    double magnitude;
    if (number.count > 19 || number.exponent > 19 || number.exponent < -19) {
        magnitude = read_with_strtod(number);
    } else {
        uint64_t digits = 0;
        for (int64_t digit = 0; digit < number.count; digit++)
            digits = digits * 10 + (unsigned)next_digit(&number.first);
        if (number.exponent >= 0)
            magnitude = double_of(tk_multiply(digits, tk_powers_of_ten[number.exponent]));
        else if (digits >> 53)
            magnitude = divide_exactly(digits, tk_powers_of_ten[-number.exponent]);
        else
            magnitude = (double)digits / (double)tk_powers_of_ten[-number.exponent];
    }
    *value = number.negative ? -magnitude : magnitude;
    return true;
}
