/* Products and quotients of 128 bits, also where the compiler has no such type. */
#ifndef TK_BASE_WIDE_H
#define TK_BASE_WIDE_H

#include <stdint.h>

typedef struct tk_wide {
    uint64_t high;
    uint64_t low;
} tk_wide;

static inline tk_wide tk_multiply_by_halves(uint64_t a, uint64_t b)
{
    uint64_t bottom = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t first = (a >> 32) * (b & UINT32_MAX) + (bottom >> 32);
    uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);
    return (tk_wide){(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
}

static inline tk_wide tk_divide_by_bits(tk_wide dividend, uint64_t divisor)
{
    tk_wide quotient = {dividend.high / divisor, dividend.low};
    uint64_t rest = dividend.high % divisor;
    for (int bit = 0; bit < 64; bit++) {
        uint64_t carry = rest >> 63;
        rest = rest << 1 | quotient.low >> 63;
        quotient.low <<= 1;
        if (carry || rest >= divisor) {
            rest -= divisor;
            quotient.low |= 1;
        }
    }
    return quotient;
}

static inline tk_wide tk_multiply(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __uint128_t product = (__uint128_t)a * b;
    return (tk_wide){(uint64_t)(product >> 64), (uint64_t)product};
#else
    return tk_multiply_by_halves(a, b);
#endif
}

/* Rounds down. */
static inline tk_wide tk_divide(tk_wide dividend, uint64_t divisor)
{
#ifdef __SIZEOF_INT128__
    __uint128_t quotient = ((__uint128_t)dividend.high << 64 | dividend.low) / divisor;
    return (tk_wide){(uint64_t)(quotient >> 64), (uint64_t)quotient};
#else
    return tk_divide_by_bits(dividend, divisor);
#endif
}

/* value * numerator / denominator to the nearest, or UINT64_MAX if that is more. */
static inline uint64_t tk_scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    tk_wide product = tk_multiply(value, numerator);
    product.high += __builtin_add_overflow(product.low, denominator / 2, &product.low);
    return product.high < denominator ? tk_divide(product, denominator).low : UINT64_MAX;
}

#endif
