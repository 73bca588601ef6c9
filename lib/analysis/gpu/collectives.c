/* Who waits for whom: the nth collective of a series is one and the same on all devices. */
#include "analysis/gpu/gpu.h"

typedef struct series {
    uint64_t length; /* the most that a device has */
    uint64_t arrivals;
    uint64_t devices;
} series;

typedef struct collective {
    int64_t last_start;
    int64_t first_end;
    int64_t least_length;
    uint32_t last_device;
    uint32_t shortest_device;
    bool holds_all;
} collective;

typedef struct pairing {
    tk_gpu *gpu;
    tk_word_map collectives;
    tk_word_map waits; /* of one device for another */
} pairing;

void tk_collectives_init(tk_collectives *collectives, const tk_options *options, tk_budget *budget)
{
    *collectives = (tk_collectives){.series = TK_WORD_MAP_WITHIN(budget, series)};
    tk_paged_array_init(&collectives->arrivals, options, budget->error);
    collectives->places = TK_WORD_MAP_WITHIN(budget, uint64_t);
}

void tk_collectives_free(tk_collectives *collectives)
{
    tk_paged_array_free(&collectives->arrivals);
    tk_word_map_free(&collectives->series);
    tk_word_map_free(&collectives->places);
}

bool tk_add_arrival(tk_collectives *collectives, tk_arrival arrival)
{
    series *its = tk_word_map_get(&collectives->series, arrival.series, NULL);
    uint64_t *place =
        tk_word_map_get(&collectives->places, tk_hash_pair(arrival.series, arrival.device), NULL);
    if (!its || !place)
        return false;
    arrival.place = (*place)++;
    its->length = TK_MAX(its->length, *place);
    its->arrivals++;
    its->devices += arrival.place == 0;
    *TK_PAGED_AT(&collectives->arrivals, tk_arrival, collectives->arrival_count++) = arrival;
    return true;
}

static uint64_t key_of(const tk_arrival *arrival)
{
    return tk_hash_pair(arrival->series, arrival->place);
}

/* Where a device lacks some of a series, nothing tells which, so none of it is paired. */
static bool gather(pairing *pairs, const tk_arrival *arrival)
{
    tk_collectives *all = &pairs->gpu->collectives;
    const series *its = tk_word_map_find(&all->series, arrival->series);
    if (!its || its->devices < 2 || its->arrivals != its->length * its->devices) {
        all->unpaired += pairs->gpu->devices.count > 1;
        return true;
    }
    bool is_first;
    collective *whole = tk_word_map_get(&pairs->collectives, key_of(arrival), &is_first);
    if (!whole)
        return false;
    int64_t end = tk_add_clamped(arrival->start, arrival->length);
    whole->first_end = is_first ? end : TK_MIN(whole->first_end, end);
    whole->holds_all = arrival->holds_all;
    if (is_first || arrival->start > whole->last_start) {
        whole->last_start = arrival->start;
        whole->last_device = arrival->device;
    }
    if (is_first || arrival->length < whole->least_length) {
        whole->least_length = arrival->length;
        whole->shortest_device = arrival->device;
    }
    return true;
}

/* An all-reduce that ends on one device before it starts on another shows that they do. */
static bool clocks_disagree(const pairing *pairs)
{
    int64_t votes = 0;
    size_t cursor = 0;
    for (const collective *whole; (whole = tk_word_map_next(&pairs->collectives, &cursor, NULL));)
        votes += !whole->holds_all ? 0 : whole->first_end < whole->last_start ? 1 : -1;
    return votes > 0;
}

static bool charge(pairing *pairs, const tk_arrival *arrival)
{
    tk_gpu *gpu = pairs->gpu;
    const collective *whole = tk_word_map_find(&pairs->collectives, key_of(arrival));
    if (!whole)
        return true;
    bool by_length = gpu->collectives.goes_by_length;
    tk_gpu_device *own = gpu->devices.items[arrival->device];
    tk_gpu_device *last =
        gpu->devices.items[by_length ? whole->shortest_device : whole->last_device];
    int64_t wait = by_length ? arrival->length - whole->least_length
                             : tk_subtract_clamped(whole->last_start, arrival->start);
    own->collectives++;
    own->times_last += wait == 0;
    if (wait == 0)
        return true;
    int64_t *sum = tk_word_map_get(&pairs->waits, (uint64_t)own->index << 32 | last->index, NULL);
    if (!sum)
        return false;
    *sum = tk_add_clamped(*sum, wait);
    own->wait = tk_add_clamped(own->wait, wait);
    last->delay = tk_add_clamped(last->delay, wait);
    if (*sum > own->longest_wait) {
        own->longest_wait = *sum;
        own->waits_for = last;
    }
    return true;
}

static void visit(pairing *pairs, bool (*take)(pairing *pairs, const tk_arrival *arrival))
{
    tk_gpu *gpu = pairs->gpu;
    for (uint64_t at = 0; at < gpu->collectives.arrival_count && !gpu->error.status; at++) {
        if (!take(pairs, TK_PAGED_AT(&gpu->collectives.arrivals, tk_arrival, at)))
            tk_fail_memory(&gpu->error);
    }
}

tracekit_status tk_pair_collectives(tk_gpu *gpu)
{
    for (size_t at = 0; at < gpu->devices.count; at++) {
        tk_gpu_device *device = gpu->devices.items[at];
        device->collectives = device->times_last = 0;
        device->wait = device->delay = device->longest_wait = 0;
        device->waits_for = NULL;
    }
    pairing pairs = {gpu, TK_WORD_MAP_WITHIN(&gpu->budget, collective),
                     TK_WORD_MAP_WITHIN(&gpu->budget, int64_t)};
    gpu->collectives.unpaired = 0;
    visit(&pairs, gather);
    gpu->collectives.count = pairs.collectives.count;
    gpu->collectives.goes_by_length = clocks_disagree(&pairs);
    visit(&pairs, charge);
    tk_word_map_free(&pairs.collectives);
    tk_word_map_free(&pairs.waits);
    return gpu->error.status;
}
