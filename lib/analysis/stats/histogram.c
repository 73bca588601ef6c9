#include "analysis/stats/histogram.h"

#include <stdlib.h>
#include <string.h>

enum {
    OCTAVE = 1 << TK_BUCKET_BITS
};

/* The room doubles, so it is full whenever the count is a power of two. */
static bool keep_value(tk_histogram *histogram, uint64_t value, size_t *bytes)
{
    size_t count = (size_t)histogram->count;
    if (count == 0 || (count >= 4 && (count & (count - 1)) == 0)) {
        size_t more = TK_MAX(count, 4);
        uint64_t *cells = realloc(histogram->cells, (count + more) * sizeof *cells);
        if (!cells)
            return false;
        histogram->cells = cells;
        *bytes += more * sizeof *cells;
    }
    histogram->cells[histogram->count++] = value;
    return true;
}

/* Moves to the whole octaves that hold the value and all earlier ones. */
static bool count_in_more_buckets(tk_histogram *histogram, uint64_t value, size_t *bytes)
{
    const tk_histogram old = *histogram;
    size_t kept = old.bucket_count ? 0 : (size_t)old.count;
    uint32_t low = tk_histogram_bucket(value);
    uint32_t high = low;
    for (size_t at = 0; at < kept; at++) {
        low = TK_MIN(low, tk_histogram_bucket(old.cells[at]));
        high = TK_MAX(high, tk_histogram_bucket(old.cells[at]));
    }
    if (old.bucket_count) {
        low = TK_MIN(low, old.first_bucket);
        high = TK_MAX(high, old.first_bucket + old.bucket_count - 1);
    }
    low -= low % OCTAVE;
    uint32_t bucket_count = high - high % OCTAVE + OCTAVE - low;
    uint64_t *cells = calloc(bucket_count, sizeof *cells);
    if (!cells)
        return false;

    for (size_t at = 0; at < kept; at++)
        cells[tk_histogram_bucket(old.cells[at]) - low]++;
    if (old.bucket_count)
        memcpy(cells + (old.first_bucket - low), old.cells, old.bucket_count * sizeof *cells);
    cells[tk_histogram_bucket(value) - low]++;
    free(old.cells);
    *bytes = *bytes + bucket_count * sizeof *cells - (kept + old.bucket_count) * sizeof *cells;
    histogram->count++;
    histogram->cells = cells;
    histogram->first_bucket = low;
    histogram->bucket_count = bucket_count;
    return true;
}

bool tk_histogram_grow_and_add(tk_histogram *histogram, uint64_t value, size_t *bytes)
{
    return histogram->count < TK_EXACT_VALUES ? keep_value(histogram, value, bytes)
                                              : count_in_more_buckets(histogram, value, bytes);
}

static int compare_values(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static uint64_t middle_of(uint32_t bucket)
{
    if (bucket < 2 * OCTAVE)
        return bucket;
    unsigned shift = bucket / OCTAVE - 1;
    return ((uint64_t)(OCTAVE + bucket % OCTAVE) << shift) + ((uint64_t)1 << (shift - 1));
}

bool tk_histogram_add_all(tk_histogram *histogram, const tk_histogram *more)
{
    size_t bytes = 0;
    for (size_t at = 0; more->bucket_count == 0 && at < more->count; at++) {
        if (!tk_histogram_add(histogram, more->cells[at], &bytes))
            return false;
    }
    for (uint32_t cell = 0; cell < more->bucket_count; cell++) {
        uint32_t bucket = more->first_bucket + cell;
        if (more->cells[cell] == 0)
            continue;
        if (!count_in_more_buckets(histogram, middle_of(bucket), &bytes))
            return false;
        histogram->cells[bucket - histogram->first_bucket] += more->cells[cell] - 1;
        histogram->count += more->cells[cell] - 1;
    }
    return true;
}

uint64_t tk_histogram_value(const tk_histogram *histogram, uint64_t rank)
{
    if (histogram->bucket_count == 0) {
        uint64_t sorted[TK_EXACT_VALUES];
        memcpy(sorted, histogram->cells, (size_t)histogram->count * sizeof *sorted);
        qsort(sorted, (size_t)histogram->count, sizeof *sorted, compare_values);
        return sorted[rank - 1];
    }
    uint32_t cell = 0;
    for (uint64_t seen = histogram->cells[0]; seen < rank;)
        seen += histogram->cells[++cell];
    return middle_of(histogram->first_bucket + cell);
}

void tk_histogram_free(tk_histogram *histogram)
{
    free(histogram->cells);
    *histogram = (tk_histogram){0};
}
