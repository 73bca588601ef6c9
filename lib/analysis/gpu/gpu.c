#include "analysis/gpu/gpu.h"

#include <stdlib.h>

#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

tracekit_gpu *tracekit_gpu_new(void)
{
    tk_gpu *gpu = calloc(1, sizeof *gpu);
    if (gpu) {
        gpu->budget.error = &gpu->error;
        gpu->names = TK_MAP_OF(uint8_t);
        gpu->arena.budget = gpu->names.arena.budget = &gpu->budget;
        gpu->totals = TK_WORD_MAP_WITHIN(&gpu->budget, tk_gpu_total *);
        tk_collectives_init(&gpu->collectives, &gpu->options, &gpu->budget);
    }
    return gpu;
}

tracekit_status tracekit_gpu_add(tracekit_gpu *gpu, tracekit_source *source)
{
    if (!gpu || gpu->error.status) {
        tracekit_source_free(source);
        return tracekit_gpu_status(gpu);
    }
    gpu->is_concluded = false;
    return tk_gpu_read(gpu, source);
}

static int compare_devices(const tk_gpu_device *a, const tk_gpu_device *b)
{
    if (a->rank.is_known != b->rank.is_known)
        return a->rank.is_known ? -1 : 1;
    if (a->rank.number != b->rank.number)
        return ORDER_OF(a->rank.number, b->rank.number);
    if (a->input != b->input)
        return ORDER_OF(a->input, b->input);
    return a->number != b->number ? ORDER_OF(a->number, b->number) : ORDER_OF(a->index, b->index);
}

static int compare_rows(const void *left, const void *right)
{
    const tk_gpu_row *a = *(tk_gpu_row *const *)left;
    const tk_gpu_row *b = *(tk_gpu_row *const *)right;
    return a->step != b->step ? ORDER_OF(a->step, b->step) : compare_devices(a->device, b->device);
}

static int compare_waiters(const void *left, const void *right)
{
    const tk_gpu_device *a = *(tk_gpu_device *const *)left;
    const tk_gpu_device *b = *(tk_gpu_device *const *)right;
    return a->delay != b->delay ? ORDER_OF(b->delay, a->delay) : compare_devices(a, b);
}

static int compare_totals(const void *left, const void *right)
{
    const tk_gpu_total *a = *(tk_gpu_total *const *)left;
    const tk_gpu_total *b = *(tk_gpu_total *const *)right;
    if (a->total != b->total)
        return ORDER_OF(b->total, a->total);
    int order = tk_str_compare(a->launcher, b->launcher);
    order = order ? order : tk_str_compare(a->name, b->name);
    return order ? order : ORDER_OF(a->class, b->class);
}

static void sort_pointers(void *items, size_t count, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, sizeof(void *), compare);
}

/* This waits until it is needed, so that adding many traces does it only once. */
static tracekit_status conclude(tk_gpu *gpu)
{
    TK_TRY(tracekit_gpu_status(gpu));
    if (gpu->is_concluded)
        return TRACEKIT_OK;
    TK_TRY(tk_pair_collectives(gpu));
    gpu->waiters.count = 0;
    for (size_t at = 0; at < gpu->devices.count; at++) {
        if (gpu->devices.items[at]->collectives && !TK_PUSH(gpu->waiters, gpu->devices.items[at]))
            return tk_fail_memory(&gpu->error);
    }
    sort_pointers(gpu->waiters.items, gpu->waiters.count, compare_waiters);
    sort_pointers(gpu->rows.items, gpu->rows.count, compare_rows);
    sort_pointers(gpu->operators.items, gpu->operators.count, compare_totals);
    sort_pointers(gpu->kernels.items, gpu->kernels.count, compare_totals);
    gpu->is_concluded = true;
    return TRACEKIT_OK;
}

static bool give(int64_t *value, bool is_known, int64_t figure)
{
    if (value)
        *value = is_known ? figure : 0;
    return is_known;
}

bool tracekit_gpu_row_value(const tracekit_gpu_row *row, tracekit_gpu_figure figure, int64_t *value)
{
    if (!row)
        return give(value, false, 0);
    const tk_gpu_device *device = row->device;
    int64_t span = tk_subtract_clamped(row->busy.end, row->start);
    int64_t compute = row->classes[TK_COMPUTE].length;
    int64_t communication = row->classes[TK_COMMUNICATION].length;
    bool has_waits = row->step == TK_WHOLE_TRACE && device->collectives;
    switch (figure) {
    case TRACEKIT_GPU_INPUT:
        return give(value, true, device->input);
    case TRACEKIT_GPU_RANK:
        return give(value, device->rank.is_known, device->rank.number);
    case TRACEKIT_GPU_DEVICE:
        return give(value, device->has_number, device->number);
    case TRACEKIT_GPU_STEP:
        return give(value, row->step != TK_WHOLE_TRACE, row->step);
    case TRACEKIT_GPU_COUNT:
        return give(value, true, (int64_t)row->count);
    case TRACEKIT_GPU_START:
        return give(value, true, row->start);
    case TRACEKIT_GPU_SPAN:
        return give(value, true, span);
    case TRACEKIT_GPU_IDLE:
        return give(value, true, span - row->busy.length);
    case TRACEKIT_GPU_COMPUTE:
        return give(value, true, compute);
    case TRACEKIT_GPU_COMMUNICATION:
        return give(value, true, communication);
    case TRACEKIT_GPU_OVERLAP:
        return give(value, true, communication - (row->kernels.length - compute));
    case TRACEKIT_GPU_MEMORY:
        return give(value, true, row->classes[TK_MEMORY].length);
    case TRACEKIT_GPU_WAIT:
        return give(value, has_waits, device->wait);
    case TRACEKIT_GPU_DELAY:
        return give(value, has_waits, device->delay);
    }
    return give(value, false, 0);
}

size_t tracekit_gpu_row_count(const tracekit_gpu *gpu)
{
    return gpu && !gpu->error.status ? gpu->rows.count : 0;
}

const tracekit_gpu_row *tracekit_gpu_row_at(tracekit_gpu *gpu, size_t index)
{
    bool exists = index < tracekit_gpu_row_count(gpu) && conclude(gpu) == TRACEKIT_OK;
    return exists ? gpu->rows.items[index] : NULL;
}

tracekit_status tracekit_gpu_write(tracekit_gpu *gpu, const tracekit_layout *layout,
                                   tracekit_write_callback write, void *context)
{
    TK_TRY(conclude(gpu));
    if (gpu->rows.count == 0)
        return tk_fail(&gpu->error, TRACEKIT_ERROR_MISSING,
                       "%s%sno span has the category kernel, gpu_memcpy or gpu_memset; PyTorch's "
                       "profiler records them with ProfilerActivity.CUDA",
                       gpu->inputs.count == 1 ? gpu->inputs.items[0].file : "",
                       gpu->inputs.count == 1 ? ": " : "");
    tk_page page = tk_page_open(layout, write, context, &gpu->error);
    tracekit_layout_format format = page.layout.format;
    if (format == TRACEKIT_LAYOUT_TEXT || format == TRACEKIT_LAYOUT_MARKDOWN)
        tk_gpu_write_tables(gpu, &page);
    else if (format == TRACEKIT_LAYOUT_JSON)
        tk_gpu_write_json(gpu, &page);
    else if (format == TRACEKIT_LAYOUT_CSV)
        tk_gpu_write_csv(gpu, &page);
    else
        tk_page_refuse_format(&page, "a report of GPU time");
    return tk_page_close(&page);
}

tracekit_status tracekit_gpu_status(const tracekit_gpu *gpu)
{
    return gpu ? gpu->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_gpu_message(const tracekit_gpu *gpu)
{
    return gpu ? gpu->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_gpu_free(tracekit_gpu *gpu)
{
    if (!gpu)
        return;
    tk_collectives_free(&gpu->collectives);
    tk_word_map_free(&gpu->totals);
    tk_map_free(&gpu->names);
    tk_arena_free(&gpu->arena);
    free(gpu->inputs.items);
    free(gpu->devices.items);
    free(gpu->rows.items);
    free(gpu->operators.items);
    free(gpu->kernels.items);
    free(gpu->waiters.items);
    free(gpu);
}
