/* The lengths of a group's spans, in bounded memory, for percentiles. */
#ifndef TK_ANALYSIS_STATS_HISTOGRAM_H
#define TK_ANALYSIS_STATS_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

enum {
    /* Up to so many values are kept as they are. */
    TK_EXACT_VALUES = 256,
    /* Beyond, each power of two has 2^6 buckets, whose middles are within 1/128 of their values. */
    TK_BUCKET_BITS = 6
};

#define TK_PERCENTILE_ERROR (1.0 / (2 << TK_BUCKET_BITS))

/* All zeros is an empty one. */
typedef struct tk_histogram {
    uint64_t count;
    uint64_t *cells; /* the values, or the counts of the buckets from `first_bucket` on */
    uint32_t first_bucket;
    uint32_t bucket_count; /* 0 while the values are kept */
} tk_histogram;

static inline uint32_t tk_histogram_bucket(uint64_t value)
{
    unsigned shift = 63U - TK_BUCKET_BITS - (unsigned)__builtin_clzll(value | 1U << TK_BUCKET_BITS);
    return (shift << TK_BUCKET_BITS) + (uint32_t)(value >> shift);
}

bool tk_histogram_grow_and_add(tk_histogram *histogram, uint64_t value, size_t *bytes);

/* Adds what it allocates to `*bytes`. False if there is no memory. */
static inline bool tk_histogram_add(tk_histogram *histogram, uint64_t value, size_t *bytes)
{
    uint32_t cell = tk_histogram_bucket(value) - histogram->first_bucket;
    if (TK_UNLIKELY(cell >= histogram->bucket_count))
        return tk_histogram_grow_and_add(histogram, value, bytes);
    histogram->cells[cell]++;
    histogram->count++;
    return true;
}

bool tk_histogram_add_all(tk_histogram *histogram, const tk_histogram *more);

/* The value that is `rank`th in ascending order, from 1 to the count. */
uint64_t tk_histogram_value(const tk_histogram *histogram, uint64_t rank);

void tk_histogram_free(tk_histogram *histogram);

#endif
