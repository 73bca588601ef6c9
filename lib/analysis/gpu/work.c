/* Adding each piece of work to its rows, to its operator and to its collective. */
#include <stdlib.h>

#include "analysis/gpu/reading.h"

static int compare_steps(const void *left, const void *right)
{
    const tk_profiler_step *a = left;
    const tk_profiler_step *b = right;
    if (a->process != b->process)
        return (uintptr_t)a->process < (uintptr_t)b->process ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* The number of the step that its process began last, unless that has ended. */
static int64_t step_of(const tk_gpu_reading *in, const tk_launch *launch)
{
    tk_profiler_step wanted = {launch->process, launch->time, 0, INT64_MAX};
    size_t low = 0;
    for (size_t high = in->steps.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_steps(&in->steps.items[middle], &wanted) > 0)
            high = middle;
        else
            low = middle + 1;
    }
    const tk_profiler_step *step = low ? &in->steps.items[low - 1] : NULL;
    return step && step->process == launch->process && launch->time < step->end ? step->number
                                                                                : TK_WHOLE_TRACE;
}

static void cover(tk_coverage *coverage, const tk_gpu_span *span)
{
    int64_t start = TK_MAX(span->start, coverage->end);
    if (span->end > start)
        coverage->length = tk_add_clamped(coverage->length, tk_subtract_clamped(span->end, start));
    coverage->end = TK_MAX(coverage->end, span->end);
}

static bool add_to_row(tk_gpu *gpu, tk_word_map *rows, const tk_gpu_span *span, tk_work_class class,
                       int64_t step)
{
    const tk_gpu_device *device = *TK_DATA(tk_gpu_device *, span->stream->process);
    tk_gpu_row **slot = tk_word_map_get(rows, tk_hash_pair(device->index, (uint64_t)step), NULL);
    if (!slot)
        return false;
    if (!*slot) {
        if (!(*slot = tk_arena_take(&gpu->arena, sizeof **slot)))
            return false;
        tk_coverage none = {0, span->start};
        **slot = (tk_gpu_row){device, step, 0, span->start, none, none, {none, none, none}};
        if (!TK_PUSH(gpu->rows, *slot))
            return false;
    }
    tk_gpu_row *row = *slot;
    row->count++;
    cover(&row->busy, span);
    cover(&row->classes[class], span);
    if (class != TK_MEMORY)
        cover(&row->kernels, span);
    return true;
}

/* NULL if there is no memory. */
static tk_gpu_total *add_to_total(tk_gpu *gpu, tk_gpu_totals *list, uint64_t key,
                                  const tk_gpu_total *work)
{
    tk_gpu_total **slot = tk_word_map_get(&gpu->totals, key, NULL);
    if (!slot)
        return NULL;
    if (*slot) {
        (*slot)->count++;
        (*slot)->total = tk_add_clamped((*slot)->total, work->total);
        return *slot;
    }
    if (!(*slot = tk_arena_take(&gpu->arena, sizeof **slot)))
        return NULL;
    **slot = *work;
    return TK_PUSH(*list, *slot) ? *slot : NULL;
}

static bool add_to_operator(tk_gpu *gpu, uint32_t launcher, const tk_work *work, int64_t length)
{
    const tk_map_entry *names = gpu->names.entries.items;
    tk_gpu_total one = {names[launcher].key, names[work->name].key, work->class, 1, length, 0};
    uint64_t key = (uint64_t)launcher << 32;
    const tk_gpu_total *named = add_to_total(gpu, &gpu->kernels, key | work->name, &one);
    tk_gpu_total *all = add_to_total(gpu, &gpu->operators, key | TK_MAP_ABSENT, &one);
    if (named && all && named->total > all->largest) {
        all->largest = named->total;
        all->name = named->name;
    }
    return named && all;
}

/* Ranks begin and end their recordings at other times, so each step counts its collectives anew. */
static bool add_to_collective(tk_gpu *gpu, const tk_gpu_span *span, const tk_work *work,
                              int64_t step)
{
    const tk_gpu_device *device = *TK_DATA(tk_gpu_device *, span->stream->process);
    uint64_t series =
        tk_hash_pair(tk_hash_pair(work->collective.group, work->name), (uint64_t)step);
    return tk_add_arrival(&gpu->collectives,
                          (tk_arrival){.series = series,
                                       .start = tk_add_clamped(span->start, device->base),
                                       .length = tk_subtract_clamped(span->end, span->start),
                                       .device = device->index,
                                       .holds_all = work->collective.holds_all});
}

/* False if there is no memory. */
static bool add_work(tk_gpu_reading *in, tk_word_map *rows, uint64_t number)
{
    tk_gpu *gpu = in->gpu;
    tk_gpu_span span = tk_gpu_span_at(&in->launches, number);
    if (!tk_is_gpu_work(span.kind) || span.kind == TK_GPU_UNTYPED)
        return true;
    tk_work work = *TK_PAGED_AT(&in->work, tk_work, number);
    gpu->unfinished += span.end == TK_NEVER_ENDS;
    span.end = TK_MAX(span.start, span.end == TK_NEVER_ENDS ? in->projection.end : span.end);
    tk_launch launch = {0};
    bool is_launched = tk_find_launch(&in->launches, number, &launch);
    int64_t step = is_launched ? step_of(in, &launch) : TK_NOT_LAUNCHED;
    gpu->without_launch += !is_launched;
    bool is_collective = work.class == TK_COMMUNICATION && !work.collective.is_point_to_point;
    return !gpu->error.status && add_to_row(gpu, rows, &span, work.class, TK_WHOLE_TRACE) &&
           (step < 0 || add_to_row(gpu, rows, &span, work.class, step)) &&
           add_to_operator(gpu, launch.tag, &work, tk_subtract_clamped(span.end, span.start)) &&
           (!is_collective || add_to_collective(gpu, &span, &work, step));
}

tracekit_status tk_gpu_add_work(tk_gpu_reading *reading)
{
    tk_error *error = &reading->gpu->error;
    if (reading->steps.count > 1)
        qsort(reading->steps.items, reading->steps.count, sizeof(tk_profiler_step), compare_steps);
    tk_word_map rows = TK_WORD_MAP_WITHIN(&reading->gpu->budget, tk_gpu_row *);
    for (uint64_t number = 1; number <= reading->launches.span_count && !error->status; number++) {
        if (!add_work(reading, &rows, number))
            tk_fail_memory(error);
    }
    tk_word_map_free(&rows);
    return error->status;
}
