#include "report/density.h"

#include <stdlib.h>

#include "base/compiler.h"

enum {
    MOST_BUCKETS = 2048
};

static int64_t divide_down(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static int64_t multiply_clamped(int64_t value, int64_t positive)
{
    int64_t product;
    if (__builtin_mul_overflow(value, positive, &product))
        return value < 0 ? INT64_MIN : INT64_MAX;
    return product;
}

static bool widen(tk_density *density)
{
    tk_word_map wider = TK_WORD_MAP_OF(tk_tally);
    size_t cursor = 0;
    uint64_t key;
    for (tk_tally *bucket; (bucket = tk_word_map_next(&density->buckets, &cursor, &key));) {
        tk_tally *sum = tk_word_map_get(&wider, (uint64_t)divide_down((int64_t)key, 10), NULL);
        if (!sum) {
            tk_word_map_free(&wider);
            return false;
        }
        tk_tally_add(sum, *bucket);
    }
    tk_word_map_free(&density->buckets);
    density->buckets = wider;
    density->width *= 10;
    return true;
}

tk_tally *tk_density_find(tk_density *density, int64_t time)
{
    density->recent_width = 0;
    while (density->buckets.count >= MOST_BUCKETS) {
        if (!widen(density))
            return NULL;
    }
    uint64_t key = (uint64_t)divide_down(time, density->width);
    density->recent = tk_word_map_get(&density->buckets, key, NULL);
    density->recent_start = key * (uint64_t)density->width;
    /* At the ends of the range a bucket would wrap around to the other end. */
    if (density->recent && time > INT64_MIN + density->width && time < INT64_MAX - density->width)
        density->recent_width = (uint64_t)density->width;
    return density->recent;
}

typedef struct bucket {
    int64_t number;
    tk_tally tally;
} bucket;

static int compare_buckets(const void *a, const void *b)
{
    int64_t left = ((const bucket *)a)->number;
    int64_t right = ((const bucket *)b)->number;
    return (left > right) - (left < right);
}

static bool add_period(tk_timeline *timeline, int64_t start, int64_t end)
{
    if (timeline->count == TK_MAX_PERIODS)
        return false;
    timeline->periods[timeline->count++] = (tk_period){.start = start, .end = end};
    return true;
}

/* Whether periods of `factor` buckets each are few enough. */
static bool divide(const bucket *buckets, size_t count, int64_t width, int64_t factor,
                   tk_timeline *timeline)
{
    *timeline = (tk_timeline){.step = width * factor};
    int64_t previous = 0;
    for (size_t at = 0; at < count; at++) {
        int64_t number = divide_down(buckets[at].number, factor);
        if (at == 0 || number != previous) {
            int64_t start = multiply_clamped(number, timeline->step);
            if (at && number != previous + 1 &&
                !add_period(timeline, timeline->periods[timeline->count - 1].end, start))
                return false;
            if (!add_period(timeline, start,
                            multiply_clamped(tk_add_clamped(number, 1), timeline->step)))
                return false;
        }
        tk_tally_add(&timeline->periods[timeline->count - 1].tally, buckets[at].tally);
        previous = number;
    }
    return true;
}

/* A step is too fine where it leaves a gap between most events. */
static bool shows_density(const tk_timeline *timeline)
{
    size_t gaps = 0;
    for (size_t at = 0; at < timeline->count; at++)
        gaps += timeline->periods[at].tally.events == 0;
    return gaps * 4 <= timeline->count || gaps == 1;
}

bool tk_density_timeline(const tk_density *density, tk_timeline *timeline)
{
    bucket *buckets = calloc(density->buckets.count + 1, sizeof *buckets);
    if (!buckets)
        return false;
    size_t count = 0;
    size_t cursor = 0;
    uint64_t key;
    for (tk_tally *tally; (tally = tk_word_map_next(&density->buckets, &cursor, &key));)
        buckets[count++] = (bucket){(int64_t)key, *tally};
    qsort(buckets, count, sizeof *buckets, compare_buckets);

    /* The factors are 1, 2, 5, 10 and so on. A step of 5e18 leaves at most four periods. */
    int64_t factor = 1;
    for (int turn = 0;
         !divide(buckets, count, density->width, factor, timeline) || !shows_density(timeline);
         turn++)
        factor = turn % 3 == 1 ? factor / 2 * 5 : factor * 2;
    free(buckets);
    return true;
}

void tk_density_free(tk_density *density)
{
    tk_word_map_free(&density->buckets);
}
