/* Hints to the compiler, and small arithmetic that every layer needs. */
#ifndef TK_BASE_COMPILER_H
#define TK_BASE_COMPILER_H

#include <stddef.h>
#include <stdint.h>

#define TK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#ifdef __OPTIMIZE__
#define TK_ALWAYS_INLINE static inline __attribute__((always_inline))
#else /* GCC would warn of the branches that a constant rules out */
#define TK_ALWAYS_INLINE static inline
#endif
#define TK_NEVER_INLINE __attribute__((noinline))
#define TK_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

#define TK_CACHE_LINE ((size_t)64)
#define TK_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TK_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TK_KIB(count) ((size_t)(count) << 10)
#define TK_MIB(count) ((size_t)(count) << 20)

/* Times come from the input, so their sums and differences stop at the ends of the range. */
static inline int64_t tk_add_clamped(int64_t a, int64_t b)
{
    int64_t sum;
    if (TK_UNLIKELY(__builtin_add_overflow(a, b, &sum)))
        return b < 0 ? INT64_MIN : INT64_MAX;
    return sum;
}

static inline int64_t tk_subtract_clamped(int64_t a, int64_t b)
{
    int64_t difference;
    if (TK_UNLIKELY(__builtin_sub_overflow(a, b, &difference)))
        return b < 0 ? INT64_MAX : INT64_MIN;
    return difference;
}

#endif
