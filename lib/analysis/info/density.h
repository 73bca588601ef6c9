/*
 * Events over time, in one pass and in bounded memory, without knowing the range beforehand.
 *
 * Only buckets that hold events exist, so a stray event far from the rest costs no resolution.
 */
#ifndef TK_ANALYSIS_INFO_DENSITY_H
#define TK_ANALYSIS_INFO_DENSITY_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/info/tally.h"
#include "base/word_map.h"

/* Start with TK_DENSITY_INIT. */
typedef struct tk_density {
    tk_word_map buckets; /* of tk_tally, by start divided by width */
    int64_t width;       /* a power of ten */
    tk_tally *recent;
    uint64_t recent_start; /* wraps, so that one subtraction tests both ends */
    uint64_t recent_width; /* 0 without a recent bucket */
} tk_density;

#define TK_DENSITY_INIT ((tk_density){.buckets = TK_WORD_MAP_OF(tk_tally), .width = 1})

tk_tally *tk_density_find(tk_density *density, int64_t time);

/* The time's bucket, which lasts until the next call, or NULL if there is no memory. */
static inline tk_tally *tk_density_at(tk_density *density, int64_t time)
{
    if ((uint64_t)time - density->recent_start < density->recent_width)
        return density->recent;
    return tk_density_find(density, time);
}

enum {
    TK_MAX_PERIODS = 20
};

typedef struct tk_period {
    int64_t start;
    int64_t end;
    tk_tally tally;
} tk_period;

/*
 * Periods without a break between them. They last `step`, except those without events, and a first
 * or last one that gathers a few strays.
 */
typedef struct tk_period_list {
    tk_period items[TK_MAX_PERIODS];
    size_t count;
    int64_t step;
} tk_period_list;

/* Takes the shortest round step that fits. False if there is no memory. */
bool tk_density_periods(const tk_density *density, tk_period_list *periods);

/* The bytes of the events in a window that starts and ends on multiples of the width. */
uint64_t tk_density_bytes(const tk_density *density, int64_t start, int64_t length);

void tk_density_free(tk_density *density);

#endif
