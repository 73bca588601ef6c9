#include "timeline/launches.h"

#include "base/number_parse.h"
#include "model/notice.h"

enum {
    /* Correlations are counted up, so a table of blocks of them stays small. */
    BLOCK_SIZE = 64,
    MOST_WALKED = 1024 /* steps of a search, so that no trace makes it quadratic */
};

tk_gpu_kind tk_gpu_kind_of(tk_str category)
{
    if (TK_STR_IS(category, "kernel") || TK_STR_IS(category, "Kernel"))
        return TK_GPU_KERNEL;
    if (TK_STR_IS(category, "gpu_memcpy") || TK_STR_IS(category, "Memcpy"))
        return TK_GPU_COPY;
    if (TK_STR_IS(category, "gpu_memset") || TK_STR_IS(category, "Memset"))
        return TK_GPU_FILL;
    if (TK_STR_IS(category, "gpu_user_annotation"))
        return TK_GPU_RANGE;
    return TK_STR_IS(category, "cuda_sync") ? TK_GPU_WAIT : TK_GPU_NONE;
}

void tk_launches_init(tk_launches *launches, const tk_options *options, tk_budget *budget)
{
    *launches = (tk_launches){.blocks = TK_WORD_MAP_WITHIN(budget, uint64_t)};
    tk_ranks_init(&launches->ranks, budget);
    tk_paged_array_init(&launches->spans, options, budget->error);
    tk_paged_array_init(&launches->calls, options, budget->error);
    tk_paged_array_init(&launches->points, options, budget->error);
    tk_paged_array_init(&launches->latest, options, budget->error);
}

void tk_launches_free(tk_launches *launches)
{
    tk_paged_array_free(&launches->spans);
    tk_paged_array_free(&launches->calls);
    tk_paged_array_free(&launches->points);
    tk_paged_array_free(&launches->latest);
    tk_word_map_free(&launches->blocks);
    tk_ranks_free(&launches->ranks);
}

static tk_gpu_span *span_at(tk_launches *launches, uint64_t number)
{
    return TK_PAGED_AT(&launches->spans, tk_gpu_span, number);
}

static tk_launch *point_at(tk_launches *launches, uint64_t number)
{
    return TK_PAGED_AT(&launches->points, tk_launch, number);
}

static bool correlation_of(const tk_event *event, uint64_t *correlation)
{
    const tk_arg *arg = TK_ARG(event, TK_CORRELATION_ARG);
    if (arg && (arg->type == TRACEKIT_TYPE_INT || arg->type == TRACEKIT_TYPE_UINT)) {
        *correlation = arg->word;
        return true;
    }
    return arg && tk_parse_uint(tk_arg_string_or_empty(arg), correlation);
}

/* Each input of a merged trace has its own correlations. */
static uint64_t block_key(const tk_launches *launches, const tk_process *process,
                          uint64_t correlation)
{
    return correlation / BLOCK_SIZE + tk_merged_input_of(&launches->ranks, process->name);
}

static uint64_t *latest_call(tk_launches *launches, uint64_t block, uint64_t correlation)
{
    return TK_PAGED_AT(&launches->latest, uint64_t, block * BLOCK_SIZE + correlation % BLOCK_SIZE);
}

static bool note_call(tk_launches *launches, tk_launch call, uint64_t correlation)
{
    bool added;
    uint64_t *block =
        tk_word_map_get(&launches->blocks, block_key(launches, call.process, correlation), &added);
    if (!block)
        return false;
    if (added)
        *block = launches->blocks.count - 1;
    uint64_t *latest = latest_call(launches, *block, correlation);
    call.before = *latest;
    *latest = ++launches->call_count;
    *TK_PAGED_AT(&launches->calls, tk_launch, launches->call_count) = call;
    return true;
}

static tk_gpu_span *add_span(tk_launches *launches, const tk_slice *slice, tk_gpu_kind kind)
{
    tk_launch_slice *data = TK_DATA(tk_launch_slice, slice);
    data->work = ++launches->span_count;
    tk_gpu_span *span = span_at(launches, data->work);
    *span = (tk_gpu_span){.ordinal = data->ordinal,
                          .start = slice->start,
                          .end = slice->end,
                          .stream = slice->thread,
                          .tag = data->tag,
                          .kind = kind};
    return span;
}

static bool note_slice(tk_launches *launches, const tk_event *event, const tk_step *step,
                       uint64_t ordinal)
{
    tk_launch_slice *data = TK_DATA(tk_launch_slice, step->slice);
    *data = (tk_launch_slice){ordinal, 0, data->tag, event->category.size != 0};
    tk_gpu_kind kind = tk_gpu_kind_of(event->category);
    if (step->role == TK_ROLE_INSTANT || kind == TK_GPU_WAIT)
        return true;
    if (kind != TK_GPU_NONE) {
        tk_gpu_span *span = add_span(launches, step->slice, kind);
        span->has_correlation = correlation_of(event, &span->correlation);
        return true;
    }
    uint64_t correlation;
    tk_launch call = {.time = event->time, .process = step->thread->process, .tag = data->tag};
    return !correlation_of(event, &correlation) || note_call(launches, call, correlation);
}

/* Tells that a point lies on a slice. One that has no arrow yet may get it from a late start. */
static void bind_point(tk_launches *launches, const tk_flow_point *point, const tk_slice *slice)
{
    const tk_launch_slice *data = TK_DATA(tk_launch_slice, slice);
    if (point->phase == 's')
        return;
    if (!data->work && !data->has_category)
        add_span(launches, slice, TK_GPU_UNTYPED);
    tk_gpu_span *span = data->work ? span_at(launches, data->work) : NULL;
    if (span && (!span->point || !point_at(launches, span->point)->before))
        span->point = point->number;
}

static void note_point(tk_launches *launches, const tk_event *event, const tk_step *step)
{
    const tk_flow_point *flow = step->flow;
    bool is_bound = step->slice && !step->slice->is_async;
    const tk_launch_slice *data = is_bound ? TK_DATA(tk_launch_slice, step->slice) : NULL;
    tk_launch point = {.time = event->time,
                       .process = step->thread->process,
                       .before = flow->from,
                       .tag = data ? data->tag : 0,
                       .is_on_gpu = data && data->work && data->has_category};
    /* A flow that leads through several kernels has one launch. */
    if (flow->from && point_at(launches, flow->from)->is_on_gpu)
        point.before = point_at(launches, flow->from)->before;
    if (flow->early)
        point_at(launches, flow->early)->before = flow->number;
    *point_at(launches, flow->number) = point;
    if (is_bound)
        bind_point(launches, flow, step->slice);
}

bool tk_launches_note(tk_launches *launches, const tk_event *event, const tk_step *step,
                      uint64_t ordinal)
{
    if (step->role == TK_ROLE_MEMBER)
        return tk_ranks_read(&launches->ranks, event, launches->spans.error) == TRACEKIT_OK;
    if (step->slice && step->role <= TK_ROLE_BEGIN) {
        if (!note_slice(launches, event, step, ordinal))
            return false;
        for (const tk_waiting_flow *flow = step->arrived; flow; flow = flow->next)
            bind_point(launches, &flow->point, step->slice);
    } else if (step->slice && step->role == TK_ROLE_END) {
        uint64_t work = TK_DATA(tk_launch_slice, step->slice)->work;
        if (work)
            span_at(launches, work)->end = event->time;
    }
    if (step->flow)
        note_point(launches, event, step);
    return true;
}

/* Of several calls it gives the last one before the work, or else the first. */
static bool find_call(tk_launches *launches, const tk_gpu_span *work, tk_launch *launch,
                      bool *is_ambiguous)
{
    uint64_t key = block_key(launches, work->stream->process, work->correlation);
    const uint64_t *block = work->has_correlation ? tk_word_map_find(&launches->blocks, key) : NULL;
    uint64_t number = block ? *latest_call(launches, *block, work->correlation) : 0;
    if (!number)
        return false;
    tk_launch call = *launch = *TK_PAGED_AT(&launches->calls, tk_launch, number);
    for (int left = MOST_WALKED; call.before && left > 0; left--) {
        call = *TK_PAGED_AT(&launches->calls, tk_launch, call.before);
        *is_ambiguous |= call.process != launch->process;
        if (launch->time > work->start)
            *launch = call;
    }
    *is_ambiguous |= call.before != 0;
    return true;
}

static bool find_flow_start(tk_launches *launches, const tk_gpu_span *work, tk_launch *launch)
{
    uint64_t number = work->point ? point_at(launches, work->point)->before : 0;
    if (!number)
        return false;
    tk_launch start = *point_at(launches, number);
    if (start.is_on_gpu || (work->kind == TK_GPU_UNTYPED && start.process == work->stream->process))
        return false;
    *launch = start;
    return true;
}

static bool find_first_work(tk_launches *launches, uint64_t number, tk_gpu_span *span)
{
    tk_gpu_span range = *span;
    for (int left = MOST_WALKED; number++ < launches->span_count && left > 0; left--) {
        *span = tk_gpu_span_at(launches, number);
        if (span->stream == range.stream && tk_is_gpu_work(span->kind))
            return span->start < range.end;
    }
    return false;
}

bool tk_find_launch(tk_launches *launches, uint64_t number, tk_launch *launch)
{
    tk_gpu_span work = tk_gpu_span_at(launches, number);
    bool is_range = work.kind == TK_GPU_RANGE;
    if (!work.stream || (is_range && !find_first_work(launches, number, &work)))
        return false;
    bool is_ambiguous = false;
    bool has_call = find_call(launches, &work, launch, &is_ambiguous);
    bool is_certain = (has_call && !is_ambiguous) || find_flow_start(launches, &work, launch);
    launches->guessed += has_call && !is_certain && !is_range;
    return (is_certain || has_call) && launches->spans.error->status == TRACEKIT_OK;
}

void tk_launches_notify(const tk_launches *launches, const tk_source *source)
{
    if (launches->guessed)
        tk_notify(&source->options, TRACEKIT_NOTICE_WARNING, "launch-ambiguous", source->name,
                  "several processes have the correlation of %llu GPU event%s, and no flow tells "
                  "them apart, so the latest call was taken for the launch; give each process's "
                  "trace by itself, or join them with 'tracekit merge'",
                  (unsigned long long)launches->guessed, launches->guessed == 1 ? "" : "s");
}
