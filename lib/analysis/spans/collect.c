/* The pass that turns one trace's events into stored spans. */
#include "analysis/spans/spans.h"
#include "analysis/stats/project.h"
#include "report/omissions.h"
#include "sort/key.h"
#include "sort/sort.h"
#include "timeline/step.h"

/* The data of a slice. That of a thread is its tk_span_thread, once it has a span. */
typedef struct open_span {
    tk_span_clock clock;
    uint64_t id;
    int64_t cpu_at_begin;
    tk_span_extras extras;
} open_span;

typedef struct collection {
    tk_spans *spans;
    tk_source *source; /* projected */
    tk_projection projection;
    tk_ranks ranks;
    tk_timeline timeline;
    tk_batch batch;
    /* These two are for a file that is tried without a sort. */
    int64_t latest_time;
    tk_sort_key last_start;
} collection;

static tk_span_thread *add_thread(tk_spans *spans)
{
    tk_span_thread *thread = tk_arena_take(&spans->arena, sizeof *thread);
    if (!thread || !TK_PUSH(spans->store.threads, thread))
        return NULL;
    *thread = (tk_span_thread){.index = (uint32_t)spans->store.threads.count - 1};
    return thread;
}

static tk_str packed_args(tk_spans *spans, const tk_event *event)
{
    return event->arg_count ? tk_span_args_pack(&spans->args, event, &spans->folding) : TK_STR("");
}

TK_ALWAYS_INLINE bool begin_span(tk_spans *spans, const tk_event *event, tk_role role,
                                 tk_slice *slice)
{
    tk_span_thread **thread = TK_DATA(tk_span_thread *, slice->thread);
    if (TK_UNLIKELY(!*thread) && !(*thread = add_thread(spans)))
        return false;
    const tk_slice *parent = tk_parent_of(slice, role == TK_ROLE_ASYNC_BEGIN);
    tk_span span;
    span.thread = *thread;
    span.begin_args = packed_args(spans, event); /* first, as it folds too */
    span.name.text = tk_fold(&spans->folding, event->name);
    span.category.text = event->category;
    span.start = slice->start;
    span.parent = parent ? TK_DATA(open_span, parent)->id : 0;
    span.depth = slice->depth;
    span.is_async = slice->is_async;
    tk_store_begin(&spans->store, &span);

    uint64_t distance = slice->start < 0 ? 0 - (uint64_t)slice->start : (uint64_t)slice->start;
    spans->farthest_start = TK_MAX(spans->farthest_start, distance);
    open_span *open = TK_DATA(open_span, slice);
    open->id = spans->store.count;
    open->cpu_at_begin = role == TK_ROLE_BEGIN ? tk_cpu_reading(event) : TK_NO_CPU_TIME;
    open->extras =
        (tk_span_extras){.cpu = role == TK_ROLE_COMPLETE ? tk_cpu_time_of(event) : TK_NO_CPU_TIME};
    tk_self_time_start(slice, role == TK_ROLE_ASYNC_BEGIN);
    return true;
}

TK_ALWAYS_INLINE void store_extras(tk_spans *spans, const open_span *open)
{
    if (open->extras.cpu >= 0 || open->extras.args)
        tk_store_extras(&spans->store, open->id, open->extras);
}

TK_ALWAYS_INLINE void close_span(tk_spans *spans, tk_slice *slice, int64_t now, bool was_innermost)
{
    const open_span *open = TK_DATA(open_span, slice);
    tk_store_times(&spans->store, open->id,
                   tk_self_time_stop(slice, now, was_innermost, slice->is_async));
    store_extras(spans, open);
}

static void close_last_span(void *spans, tk_slice *slice, int64_t now, bool was_innermost)
{
    close_span(spans, slice, now, was_innermost);
}

/* Spans must also start in a sort's order, so that their ids do not depend on the format. */
TK_ALWAYS_INLINE void check_order(collection *state, const tk_thread *thread, const tk_event *event,
                                  tk_role role)
{
    tk_check_time_order(&state->timeline, thread, event, role, &state->latest_time);
    if (role == TK_ROLE_END || role == TK_ROLE_ASYNC_END)
        return;
    tk_sort_key start = tk_key_of(event->phase, event->flags, event->time, event->duration, 0);
    state->timeline.needs_sort |= tk_key_precedes(&start, &state->last_start);
    state->last_start = start;
}

/* False if there is no memory. */
TK_ALWAYS_INLINE bool take_event(collection *state, const tk_event *event, unsigned features,
                                 tk_role role)
{
    tk_spans *spans = state->spans;
    tk_timeline *timeline = &state->timeline;
    tk_thread *thread = tk_timeline_thread(timeline, event, features);
    if (TK_UNLIKELY(!thread))
        return false;
    if ((features & TK_CHECK_ORDER) && role != TK_ROLE_METADATA)
        check_order(state, thread, event, role);
    if (role == TK_ROLE_COMPLETE || role == TK_ROLE_BEGIN) {
        for (tk_slice *left; (left = tk_next_to_stop(timeline, thread, event, role, features));)
            close_span(spans, left, event->time, true);
    }
    tk_step step;
    if (TK_UNLIKELY(!tk_timeline_step_on(timeline, event, role, thread, &step, features)))
        return false;
    if (!step.slice)
        return true;
    if (role != TK_ROLE_END && role != TK_ROLE_ASYNC_END)
        return begin_span(spans, event, role, step.slice);
    open_span *open = TK_DATA(open_span, step.slice);
    if (event->arg_count)
        open->extras.args = tk_store_end_args(&spans->store, packed_args(spans, event));
    if (role == TK_ROLE_ASYNC_END) {
        close_span(spans, step.slice, event->time, !(step.oddities & TK_CROSSES));
        return true;
    }
    open->extras.cpu = tk_cpu_between(open->cpu_at_begin, tk_cpu_reading(event));
    if (TK_UNLIKELY(!step.slice->is_nested)) /* a span that overlaps it has closed it */
        store_extras(spans, open);
    return true;
}

TK_ALWAYS_INLINE bool take_batch(collection *state, unsigned order)
{
    const tk_event *end = state->batch.events.items + state->batch.events.count;
    for (const tk_event *event = state->batch.events.items; event != end; event++) {
        if (TK_UNLIKELY(!TK_WITH_ROLE_OF(event, take_event, state, event,
                                         order | TK_PAIRS | TK_NESTING | TK_ASYNC | TK_NAMES)))
            return false;
    }
    return true;
}

static tk_thread_label label_of(tk_spans *spans, tk_id id, tk_str name, const char *file)
{
    if (tk_id_is_text(id))
        id.text = tk_arena_copy(&spans->arena, tk_id_text(id)).data;
    name = tk_arena_copy(&spans->arena, tk_fold(&spans->folding, name));
    return (tk_thread_label){.id = id, .name = name, .file = file};
}

static void label_threads(collection *state)
{
    tk_spans *spans = state->spans;
    const char *file = tk_arena_copy_text(&spans->arena, state->source->name);
    for (size_t at = 0; at < tk_timeline_thread_count(&state->timeline); at++) {
        const tk_thread *thread = tk_timeline_thread_at(&state->timeline, at);
        tk_span_thread *own = *TK_DATA(tk_span_thread *, thread);
        if (!own)
            continue;
        tk_id pid;
        tk_id tid;
        tk_timeline_ids(&state->timeline, thread, &pid, &tid);
        own->process = label_of(spans, pid, thread->process->name, file);
        own->label = label_of(spans, tid, thread->name, file);
        own->label.process = &own->process;
        own->process.rank = tk_rank_of(&state->ranks, pid, thread->process->name);
    }
}

/* A source that is not sorted is read only until it `needs_sort`. */
static tracekit_status take_source(collection *state)
{
    tk_spans *spans = state->spans;
    tk_error *error = &spans->error;
    bool is_sorted = state->source->sorted;
    while (!error->status && (is_sorted || !state->timeline.needs_sort) &&
           tk_pull(state->source, &state->batch) == TRACEKIT_OK) {
        if (!(is_sorted ? take_batch(state, TK_TRUST_ORDER) : take_batch(state, TK_CHECK_ORDER)))
            return tk_fail_memory(error);
    }
    TK_TRY(tk_fail_like(error, &state->source->error));
    TK_TRY(error->status);
    label_threads(state);
    if (!tk_close_all_spans(&state->timeline, state->projection.end, close_last_span, spans) ||
        spans->arena.failed || spans->args.failed || spans->folding.failed)
        return tk_fail_memory(error);
    TK_TRY(tk_store_flush(&spans->store));
    return is_sorted ? tk_timeline_check_lengths(&state->timeline, state->source, error)
                     : TRACEKIT_OK;
}

/* Returns whether a sort might have given other spans. Errors are the handle's. */
static bool collect(collection *state)
{
    tk_data_sizes sizes = {.slice = sizeof(open_span), .thread = sizeof(tk_span_thread *)};
    tk_timeline_init(&state->timeline, sizes, &state->spans->budget);
    /* Damage may have cost a sealed file the end of a span, which only a sort can allow for. */
    bool needs_sort = take_source(state) == TRACEKIT_OK &&
                      (state->timeline.needs_sort || tk_broke_order(state->source));
    tk_timeline_free(&state->timeline);
    return needs_sort;
}

/* A file can be read again, so it is first tried as it is. Disorder mostly shows soon. */
static tracekit_status collect_in_order(collection *state, bool is_file)
{
    tk_spans *spans = state->spans;
    tk_store_mark before = tk_store_mark_of(&spans->store);
    bool is_tried = is_file || state->source->sorted;
    if (!is_tried || (collect(state) && is_file)) {
        if (is_tried) {
            tk_store_truncate(&spans->store, before);
            tracekit_source_rewind(state->source);
        }
        if (!(state->source = tk_sort_with(state->source, TK_SORT_SKIP_FLOWS)))
            return tk_fail_memory(&spans->error);
        collect(state);
    }
    return tk_notify_omissions(&state->projection.omissions, state->source, &spans->error);
}

tracekit_status tk_spans_collect(tk_spans *spans, tk_source *source)
{
    collection state = {.spans = spans, .latest_time = INT64_MIN, .last_start.time = INT64_MIN};
    bool is_file = tk_trust_seal(source) || tk_is_unread_file(source);
    spans->budget = (tk_budget){.limit = source->options.table_memory,
                                .used = spans->budget.used,
                                .error = &spans->error,
                                .file = source->name};
    tk_ranks_init(&state.ranks, NULL);
    tk_needs needs = {.paths = spans->args.keys.items,
                      .path_count = spans->args.keys.count,
                      .category = true,
                      .ranks = &state.ranks};
    for (size_t at = 0; at < needs.path_count; at++)
        needs.all_args |= TK_STR_IS(needs.paths[at], TK_ALL_ARGS);
    state.source = tk_project(source, &needs, &state.projection);
    tracekit_status status =
        state.source ? collect_in_order(&state, is_file) : tk_fail_memory(&spans->error);
    tk_batch_free(&state.batch);
    tracekit_source_free(state.source);
    tk_ranks_free(&state.ranks);
    return status;
}
