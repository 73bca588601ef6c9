/* The pass over one trace, which notes its steps, operators, launches and work. */
#include <stdlib.h>

#include "analysis/gpu/reading.h"
#include "model/ahead.h"
#include "model/notice.h"
#include "ops/cut/flows.h"
#include "report/omissions.h"
#include "sort/sort.h"

typedef struct slice_data {
    tk_launch_slice launch;
    size_t step; /* its place among the steps plus 1, or 0 */
    bool is_in_operator;
} slice_data;

/* TK_MAP_ABSENT if there is no memory. */
static uint32_t place_of(tk_gpu *gpu, tk_str name)
{
    uint32_t place = tk_map_index(&gpu->names, name, tk_str_hash(name));
    return place != TK_MAP_ABSENT ? place : tk_map_add(&gpu->names, name);
}

/* An annotation stands in where no operator is around a launch, as around that of a graph. */
static bool open_slice(tk_gpu_reading *in, const tk_event *event, const tk_step *step)
{
    const tk_slice *slice = step->slice;
    slice_data *data = TK_DATA(slice_data, slice);
    *data = slice->parent ? *TK_DATA(slice_data, slice->parent) : (slice_data){0};
    data->step = 0;
    if (step->role == TK_ROLE_INSTANT)
        return true;
    tk_profiler_step found = {step->thread->process, slice->start, slice->end, 0};
    if (tk_step_number(event->name, &found.number)) {
        if (tk_gpu_kind_of(event->category) != TK_GPU_NONE)
            return true;
        data->step = in->steps.count + 1;
        return tk_budget_take(&in->gpu->budget, sizeof found) && TK_PUSH(in->steps, found);
    }
    bool is_operator = tk_is_operator(event->category);
    if (is_operator || (!data->is_in_operator && tk_is_annotation(event->category)))
        data->launch.tag = place_of(in->gpu, event->name);
    data->is_in_operator |= is_operator;
    return data->launch.tag != TK_MAP_ABSENT;
}

/* A merge may have replaced the pid, which is the device's number. */
static bool add_device(tk_gpu_reading *in, const tk_event *work, const tk_process *process)
{
    tk_gpu *gpu = in->gpu;
    tk_gpu_device *device = tk_arena_take(&gpu->arena, sizeof *device);
    if (!device)
        return false;
    const tk_arg *number = TK_ARG(work, TK_DEVICE_ARG);
    tk_id pid = tk_process_id(work);
    tk_id id = number && number->type == TRACEKIT_TYPE_INT ? tk_id_of(number->integer) : pid;
    *device = (tk_gpu_device){.index = (uint32_t)gpu->devices.count,
                              .input = (uint32_t)gpu->inputs.count - 1,
                              .rank = tk_rank_of(&in->launches.ranks, pid, process->name),
                              .number = tk_id_is_text(id) ? 0 : id.number,
                              .has_number = !tk_id_is_text(id)};
    if (!tk_wall_clock_base(&in->projection.clock, work->time, work->time, &device->base))
        tk_steady_clock_base(&in->projection.clock, &device->base);
    *TK_DATA(tk_gpu_device *, process) = device;
    return TK_PUSH(gpu->devices, device);
}

static bool note_work(tk_gpu_reading *in, const tk_event *event, const tk_step *step)
{
    tk_gpu_kind kind = tk_gpu_kind_of(event->category);
    if (!tk_is_gpu_work(kind))
        return true;
    tk_gpu *gpu = in->gpu;
    tk_work work = {.name = place_of(gpu, event->name), .class = TK_MEMORY};
    if (work.name == TK_MAP_ABSENT)
        return false;
    if (kind == TK_GPU_KERNEL) {
        uint8_t *known = gpu->names.entries.items[work.name].value; /* the class plus 1 */
        *known = *known ? *known : (uint8_t)(tk_class_of_kernel(event->name) + 1);
        work.class = (tk_work_class)(*known - 1);
    }
    if (work.class == TK_COMMUNICATION)
        work.collective = tk_collective_kind_of(event);
    *TK_PAGED_AT(&in->work, tk_work, TK_DATA(slice_data, step->slice)->launch.work) = work;
    const tk_process *process = step->thread->process;
    return *TK_DATA(tk_gpu_device *, process) || add_device(in, event, process);
}

/* False if there is no memory. */
static bool take_event(tk_gpu_reading *in, const tk_event *event)
{
    tk_step step;
    if (!tk_timeline_step(&in->timeline, event, &step, TK_LAUNCH_FEATURES))
        return false;
    if (step.slice && step.role <= TK_ROLE_BEGIN && !open_slice(in, event, &step))
        return false;
    if (!tk_launches_note(&in->launches, event, &step, 0))
        return false;
    if (step.role == TK_ROLE_END && step.slice && TK_DATA(slice_data, step.slice)->step)
        in->steps.items[TK_DATA(slice_data, step.slice)->step - 1].end = event->time;
    bool starts = step.role == TK_ROLE_COMPLETE || step.role == TK_ROLE_BEGIN;
    return !starts || !TK_DATA(slice_data, step.slice)->launch.work || note_work(in, event, &step);
}

static tracekit_status take_source(tk_gpu_reading *in, tk_source *source)
{
    tk_gpu *gpu = in->gpu;
    tk_batch batch = {0};
    size_t devices = gpu->devices.count;
    while (!gpu->error.status && tk_pull(source, &batch) == TRACEKIT_OK) {
        for (size_t at = 0; at < batch.events.count && !gpu->error.status; at++) {
            const tk_event *event = &batch.events.items[at];
            tk_expect_later_flows(&in->timeline.flows, event, batch.events.count - at);
            if (!take_event(in, event))
                tk_fail_memory(&gpu->error);
        }
    }
    tk_batch_free(&batch);
    TK_TRY(tk_fail_like(&gpu->error, &source->error));
    TK_TRY(tk_timeline_check_lengths(&in->timeline, source, &gpu->error));
    TK_TRY(tk_gpu_add_work(in));

    tk_gpu_input *input = &TK_LAST(gpu->inputs);
    *input = (tk_gpu_input){input->file, tracekit_source_was_cut(source),
                            tracekit_source_was_damaged(source), in->projection.omissions,
                            gpu->devices.count > devices};
    tk_add_omissions(&gpu->omissions, &input->omissions);
    tk_launches_notify(&in->launches, source);
    return tk_notify_omissions(&input->omissions, source, &gpu->error);
}

static tracekit_status start_input(tk_gpu *gpu, const tk_source *source)
{
    if (!source)
        return tk_fail_memory(&gpu->error);
    if (gpu->inputs.count == 0)
        gpu->options = source->options;
    gpu->budget.limit = source->options.table_memory;
    tk_gpu_input input = {.file = tk_arena_copy_text(&gpu->arena, source->name)};
    gpu->budget.file = input.file;
    if (gpu->arena.failed || !TK_PUSH(gpu->inputs, input) ||
        place_of(gpu, TK_STR("")) == TK_MAP_ABSENT)
        return tk_fail_memory(&gpu->error);
    return TRACEKIT_OK;
}

tracekit_status tk_gpu_read(tk_gpu *gpu, tk_source *source)
{
    tk_gpu_reading in = {.gpu = gpu};
    source = tracekit_sort(tk_gpu_project(source, &in.projection));
    if (start_input(gpu, source) == TRACEKIT_OK) {
        tk_data_sizes sizes = {.slice = sizeof(slice_data), .process = sizeof(tk_gpu_device *)};
        tk_timeline_init(&in.timeline, sizes, &gpu->budget);
        in.timeline.flows.most_ended = TK_MOST_ENDED_FLOWS;
        tk_launches_init(&in.launches, &source->options, &gpu->budget);
        tk_paged_array_init(&in.work, &source->options, &gpu->error);
        take_source(&in, source);
        tk_paged_array_free(&in.work);
        tk_launches_free(&in.launches);
        tk_timeline_free(&in.timeline);
        tk_budget_return(&gpu->budget, in.steps.count * sizeof(tk_profiler_step));
        free(in.steps.items);
    }
    tracekit_source_free(source);
    return gpu->error.status;
}
