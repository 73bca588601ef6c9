#include "sort/tied_pairs.h"

#include "model/edit.h"
#include "timeline/step.h"

/* Beyond this many comparisons, a key that both halves have is written twice; the last counts. */
enum {
    MAX_KEY_COMPARISONS = 4096
};

typedef struct tie_thread {
    bool has_empty_pair;
    bool has_begin;
    int64_t empty_pair_time;
    int64_t begin_time; /* of the latest other begin */
} tie_thread;

typedef struct join_stage {
    tk_source source;
    tk_budget budget;
    tk_timeline timeline; /* a slice's data is whether it has been joined */
    tk_word_map moments;  /* of a thread, at which all its begins are joined */
    tk_word_map ends;     /* those that say more than their time, by the ordinal of their begin */
    tk_arena arena;
    bool is_prescanned;
    bool needs_joins;
    int64_t trace_end;
    uint64_t joined;
    tk_place first;
} join_stage;

static bool is_tied(const join_stage *self, const tk_event *half, const tk_slice *span)
{
    return span->end == span->start ||
           tk_word_map_find(&self->moments, tk_thread_hash(half, (uint64_t)span->start));
}

static bool keep_end(join_stage *self, const tk_event *end, const tk_step *step)
{
    if (!step->slice || !is_tied(self, end, step->slice) ||
        !(end->arg_count || end->field_count || (step->oddities & TK_MISNAMED)))
        return true;
    tk_event *kept = tk_word_map_get(&self->ends, step->slice->ordinal, NULL);
    if (kept)
        *kept = *end;
    return kept && tk_event_detach(kept, &self->arena);
}

/* A pair of length 0 becomes a complete event, and so ties with the begins on either side of it. */
static bool prescan_event(join_stage *self, const tk_event *event)
{
    tk_step step;
    if (!tk_timeline_step(&self->timeline, event, &step, TK_PAIRS))
        return false;
    /* Viewers reorder only ties with a complete event, but pairs of length 0 may cross. */
    self->needs_joins |= step.role == TK_ROLE_COMPLETE ||
                         ((step.oddities & TK_CROSSES) && step.slice->start == event->time);
    if (tk_event_is_timed(event))
        self->trace_end = TK_MAX(self->trace_end, tk_event_known_end(event));
    if (step.role != TK_ROLE_BEGIN && step.role != TK_ROLE_COMPLETE)
        return step.role != TK_ROLE_END || keep_end(self, event, &step);
    tie_thread *thread = TK_DATA(tie_thread, step.thread);
    bool is_empty = step.role == TK_ROLE_BEGIN && event->duration == 0;
    bool ties = step.role == TK_ROLE_COMPLETE || is_empty
                    ? thread->has_begin && thread->begin_time == event->time
                    : thread->has_empty_pair && thread->empty_pair_time == event->time;

    if (is_empty)
        *thread = (tie_thread){true, thread->has_begin, event->time, thread->begin_time};
    else if (step.role == TK_ROLE_BEGIN)
        *thread = (tie_thread){thread->has_empty_pair, true, thread->empty_pair_time, event->time};
    return !ties ||
           tk_word_map_get(&self->moments, tk_thread_hash(event, (uint64_t)event->time), NULL);
}

static const tk_arg *thread_time_of(const tk_event *event)
{
    const tk_arg *time = TK_FIELD(event, "tts");
    return time && time->type == TRACEKIT_TYPE_TIME ? time : NULL;
}

/* `list` without the keys that `more` has, then `more`. */
static tk_arg *merge_lists(const tk_arg *list, uint32_t *count, tk_arg *more, uint32_t more_count,
                           tk_arena *arena)
{
    tk_arg *merged = tk_arena_take(arena, ((size_t)*count + more_count) * sizeof *merged);
    bool compares = (uint64_t)*count * more_count <= MAX_KEY_COMPARISONS;
    uint32_t size = 0;
    for (uint32_t index = 0; merged && index < *count; index++) {
        if (!compares || !tk_find(more, more_count, list[index].key))
            merged[size++] = list[index];
    }
    for (uint32_t index = 0; merged && index < more_count; index++)
        merged[size++] = more[index];
    *count = size;
    return merged;
}

/* On an end these keys mean nothing, or another thing than on a complete event. */
static void adapt_end_fields(tk_event *end)
{
    static const tk_str unused[] = {TK_STR_INIT("tts"), TK_STR_INIT("ts"), TK_STR_INIT("dur"),
                                    TK_STR_INIT("tdur")};
    tk_move_bound_flow(end, NULL, NULL);
    for (size_t index = 0; index < TK_COUNT(unused); index++)
        tk_event_remove_field(end, unused[index]);
    for (uint32_t index = 0; index < end->field_count; index++) {
        tk_str *key = &end->fields[index].key;
        if (TK_STR_IS(*key, "sf") || TK_STR_IS(*key, "stack"))
            *key = key->size == 2 ? TK_STR("esf") : TK_STR("estack");
    }
}

static void add_end(tk_event *span, tk_event end, tk_arena *arena)
{
    if (!tk_event_detach(&end, arena))
        return;
    const tk_arg *from = thread_time_of(span);
    const tk_arg *to = thread_time_of(&end);
    if (from && to) {
        int64_t length = tk_subtract_clamped(to->integer, from->integer);
        tk_event_set_field(
            span, (tk_arg){.key = TK_STR("tdur"), .integer = length, .type = TRACEKIT_TYPE_TIME},
            arena);
    }
    tk_rename_end(&end, span->name, arena);
    adapt_end_fields(&end);

    span->args = merge_lists(span->args, &span->arg_count, end.args, end.arg_count, arena);
    span->fields =
        merge_lists(end.fields, &end.field_count, span->fields, span->field_count, arena);
    span->field_count = end.field_count;
    span->flags |= end.flags & TK_HAS_ARGS;
}

static void join(join_stage *self, tk_event *begin, const tk_slice *span, tk_arena *arena)
{
    if (self->joined++ == 0 || begin->offset < self->first.offset)
        self->first = tk_event_place(begin);
    if (span->end == TK_NEVER_ENDS)
        begin->duration = tk_subtract_clamped(self->trace_end, begin->time);
    tk_complete_begin(begin, span->end == TK_NEVER_ENDS || span->is_passed_over, arena);
    const tk_event *end = tk_word_map_find(&self->ends, span->ordinal);
    if (end)
        add_end(begin, *end, arena);
}

static tracekit_status start_over(tk_source *source)
{
    join_stage *self = (join_stage *)source;
    tk_timeline_restart(&self->timeline);
    self->joined = 0;
    return tk_rewind_input(source);
}

static tracekit_status prescan(join_stage *self, tk_batch *batch)
{
    self->is_prescanned = true;
    while (tk_pull_input(&self->source, batch) == TRACEKIT_OK) {
        for (size_t index = 0; index < batch->events.count; index++) {
            if (!prescan_event(self, &batch->events.items[index]))
                return tk_fail_memory(&self->source.error);
        }
    }
    TK_TRY(self->source.error.status);
    return start_over(&self->source);
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    join_stage *self = (join_stage *)source;
    if (!self->is_prescanned)
        TK_TRY(prescan(self, batch));
    TK_TRY(tk_pull_input(source, batch));
    if (!self->needs_joins)
        return TRACEKIT_OK;
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_step step;
        if (!tk_timeline_step(&self->timeline, event, &step, TK_PAIRS))
            return tk_fail_memory(&source->error);
        if (step.role == TK_ROLE_BEGIN &&
            (*TK_DATA(bool, step.slice) = is_tied(self, event, step.slice)))
            join(self, event, step.slice, &batch->arena);
        if (step.role != TK_ROLE_END || !step.slice || !*TK_DATA(bool, step.slice))
            batch->events.items[kept++] = *event;
    }
    batch->events.count = kept;
    return TRACEKIT_OK;
}

static void release(tk_source *source)
{
    join_stage *self = (join_stage *)source;
    tk_timeline_free(&self->timeline);
    tk_word_map_free(&self->moments);
    tk_word_map_free(&self->ends);
    tk_arena_free(&self->arena);
}

tk_source *tk_join_tied_pairs(tk_source *sort)
{
    static const tk_source_class class = {.pull = pull, .rewind = start_over, .release = release};
    join_stage *self = tk_stage_new(&class, sizeof *self, sort);
    if (!self)
        return NULL;
    self->source.sorted = true;
    self->budget = tk_table_budget(&sort->options, &self->source.error, sort->name);
    tk_data_sizes sizes = {.slice = sizeof(bool), .thread = sizeof(tie_thread)};
    tk_timeline_init(&self->timeline, sizes, &self->budget);
    self->moments = TK_WORD_MAP_WITHIN(&self->budget, bool);
    self->ends = TK_WORD_MAP_WITHIN(&self->budget, tk_event);
    self->arena.budget = &self->budget;
    self->trace_end = INT64_MIN;
    return &self->source;
}

uint64_t tk_joined_pairs(const tk_source *stage, tk_place *first)
{
    const join_stage *self = (const join_stage *)stage;
    *first = self->first;
    return self->joined;
}
