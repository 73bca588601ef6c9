#include "analysis/info/density.h"

#include <stdlib.h>

#include "base/compiler.h"

enum {
    MOST_BUCKETS = 4096,
    /* One event in so many may count as a stray at each end, if the step gets so much finer. */
    STRAY_SHARE = 50,
    WORTH_TRIMMING = 4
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

static bool add_period(tk_period_list *periods, int64_t start)
{
    if (periods->count == TK_MAX_PERIODS)
        return false;
    if (periods->count)
        periods->items[periods->count - 1].end = start;
    periods->items[periods->count++] = (tk_period){.start = start};
    return true;
}

/* The buckets in order. Those from `first` up to `end` are not strays. */
typedef struct bucket_row {
    bucket *buckets;
    size_t count;
    int64_t width;
    size_t first;
    size_t end;
} bucket_row;

/* Whether periods of `factor` buckets each are few enough. */
static bool divide(const bucket_row *row, int64_t factor, tk_period_list *periods)
{
    *periods = (tk_period_list){.step = row->width * factor};
    int64_t lowest = divide_down(row->buckets[row->first].number, factor);
    int64_t highest = divide_down(row->buckets[row->end - 1].number, factor);
    int64_t previous = 0;
    for (size_t at = 0; at < row->count; at++) {
        int64_t number = divide_down(row->buckets[at].number, factor);
        int64_t start = multiply_clamped(number, periods->step);
        bool is_stray = at && (number < lowest || previous > highest);
        if (at == 0 || (number != previous && !is_stray)) {
            int64_t last_end = at ? periods->items[periods->count - 1].end : start;
            bool after_gap = last_end != start && previous >= lowest && number <= highest;
            if ((after_gap && !add_period(periods, last_end)) ||
                !add_period(periods, number > highest ? last_end : start))
                return false;
        }
        tk_period *period = &periods->items[periods->count - 1];
        period->end = multiply_clamped(tk_add_clamped(number, 1), periods->step);
        tk_tally_add(&period->tally, row->buckets[at].tally);
        previous = number;
    }
    return true;
}

/* A step is too fine where it leaves a gap between most events. */
static bool shows_density(const tk_period_list *periods)
{
    size_t gaps = 0;
    for (size_t at = 0; at < periods->count; at++)
        gaps += periods->items[at].tally.events == 0;
    return gaps * 4 <= periods->count || gaps == 1;
}

/* The factors are 1, 2, 5, 10 and so on. A step of 5e18 leaves at most four periods. */
static void divide_finely(const bucket_row *row, tk_period_list *periods)
{
    int64_t factor = 1;
    for (int turn = 0; !divide(row, factor, periods) || !shows_density(periods); turn++)
        factor = turn % 3 == 1 ? factor / 2 * 5 : factor * 2;
}

/* The few spans that reach into a window from long before it must not squeeze it into one row. */
static void lay_out(bucket_row *row, tk_period_list *periods)
{
    divide_finely(row, periods);
    uint64_t events = 0;
    for (size_t at = 0; at < row->count; at++)
        events += row->buckets[at].tally.events;
    for (uint64_t spare = events / STRAY_SHARE; row->buckets[row->first].tally.events <= spare;)
        spare -= row->buckets[row->first++].tally.events;
    for (uint64_t spare = events / STRAY_SHARE; row->buckets[row->end - 1].tally.events <= spare;)
        spare -= row->buckets[--row->end].tally.events;
    tk_period_list trimmed;
    divide_finely(row, &trimmed);
    if (trimmed.step <= periods->step / WORTH_TRIMMING)
        *periods = trimmed;
}

bool tk_density_periods(const tk_density *density, tk_period_list *periods)
{
    *periods = (tk_period_list){0};
    if (density->buckets.count == 0)
        return true;
    bucket_row row = {.buckets = calloc(density->buckets.count, sizeof(bucket)),
                      .width = density->width};
    if (!row.buckets)
        return false;
    size_t cursor = 0;
    uint64_t key;
    for (tk_tally *tally; (tally = tk_word_map_next(&density->buckets, &cursor, &key));)
        row.buckets[row.count++] = (bucket){(int64_t)key, *tally};
    qsort(row.buckets, row.count, sizeof(bucket), compare_buckets);
    row.end = row.count;
    lay_out(&row, periods);
    free(row.buckets);
    return true;
}

uint64_t tk_density_bytes(const tk_density *density, int64_t start, int64_t length)
{
    uint64_t bytes = 0;
    uint64_t first = (uint64_t)divide_down(start, density->width);
    size_t cursor = 0;
    uint64_t key;
    for (tk_tally *tally; (tally = tk_word_map_next(&density->buckets, &cursor, &key));)
        bytes += key - first < (uint64_t)(length / density->width) ? tally->bytes : 0;
    return bytes;
}

void tk_density_free(tk_density *density)
{
    tk_word_map_free(&density->buckets);
}
