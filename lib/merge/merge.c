/*
 * The merged source. Its first pull reads the inputs, one after another, into a section each of one
 * sort, keeping their ids apart on the way. Labels and clock bases may come last in an input, so
 * process names and members wait until all is read, and the sort shifts the times as they leave it.
 */
#include <stdlib.h>

#include "merge/header.h"
#include "merge/ids.h"
#include "merge/inner_times.h"
#include "merge/labels.h"
#include "merge/stacks.h"
#include "model/metadata.h"
#include "model/notice.h"
#include "model/wall_clock.h"
#include "sort/sort.h"

typedef struct merge {
    tk_source source; /* whose input is the sort */
    tracekit_merger *merger;
    tk_merge_inputs inputs;
    tk_processes processes;
    tk_members members;
    tk_merge_ids ids;
    tk_sync_points sync_points;
    tk_wall_clock clock; /* of the input in hand */
    tk_arena texts;
    tk_batch batch;
    size_t candidates_read;
    tracekit_format format;
    bool input_has_events;
    bool has_inner_times;
    bool loaded;
} merge;

static tracekit_status check_sort(merge *self, tracekit_status status)
{
    return status == TRACEKIT_OK ? status
                                 : tk_fail_like(&self->source.error, &self->source.input->error);
}

/* FXT's records about the whole system, and metadata about the trace, belong to no process. */
static bool has_process(const tk_event *event)
{
    if (TK_LIKELY(event->pid.kind != TK_ID_ABSENT))
        return true;
    if (event->phase == TRACEKIT_PHASE_METADATA)
        return tk_describes_process(event) || tk_describes_thread(event);
    return !TK_FIELD(event, "fxt");
}

static void renumber(tk_event *event, const tk_merged_process *process)
{
    /* Without a tid it is on the thread whose tid is the old pid, and must stay there. */
    if (TK_UNLIKELY(event->tid.kind == TK_ID_ABSENT) && event->phase != TRACEKIT_PHASE_COUNTER &&
        (event->phase != TRACEKIT_PHASE_METADATA || tk_describes_thread(event)))
        event->tid = process->original;
    event->pid = process->pid;
}

/* The one record of FXT that names a second process. False if there is no memory. */
static bool follow_incoming_pid(merge *self, tk_event *event)
{
    if (!tk_arg_is_string(TK_FIELD(event, "fxt"), TK_STR("legacy_context_switch")))
        return true;
    tk_arg *pid = TK_ARG(event, "incoming_pid");
    if (!pid || pid->type != TRACEKIT_TYPE_INT)
        return true;
    const tk_merged_process *process = tk_processes_get(&self->processes, tk_id_of(pid->integer));
    if (process)
        pid->integer = process->pid.number;
    return process;
}

static void separate_ids(merge *self, tk_event *event, tk_arena *arena)
{
    bool keep_ids = self->merger->keep_ids;
    if (event->field_count > 0) {
        tk_ids_separate_frames(&self->ids, event, arena);
        if (!keep_ids)
            tk_ids_separate_links(&self->ids, event, arena);
    }
    for (uint32_t index = 0; !keep_ids && index < event->arg_count; index++) {
        if (event->args[index].type == TRACEKIT_TYPE_JSON)
            tk_ids_follow_references(&self->ids, event, &event->args[index], arena);
    }
}

static tracekit_status note_time(merge *self, tk_merge_input *input, tk_event *event,
                                 tk_arena *arena)
{
    const tracekit_merger *merger = self->merger;
    input->first = TK_MIN(input->first, event->time);
    input->last = TK_MAX(input->last, event->time);
    if (merger->align == TRACEKIT_ALIGN_MARKER && tk_str_equal(event->name, merger->marker) &&
        (!input->has_marker || event->time < input->marker)) {
        input->has_marker = true;
        input->marker = event->time;
    }
    if (TK_LIKELY(!tk_may_have_inner_time(event)))
        return TRACEKIT_OK;
    self->has_inner_times = true;
    tk_note_inner_time(event, arena);
    if (event->phase != 'c' || merger->align != TRACEKIT_ALIGN_SYNC)
        return TRACEKIT_OK;
    return tk_sync_note(&self->sync_points, event, self->inputs.count - 1, input->name,
                        &self->source.error);
}

/* Readies an event for the sort, unless it sets `*taken`. */
static tracekit_status admit(merge *self, tk_merge_input *input, tk_event *event, tk_arena *arena,
                             bool *taken)
{
    if (TK_UNLIKELY(event->phase == TRACEKIT_PHASE_MEMBER)) {
        *taken = true;
        tk_wall_clock_read(&self->clock, event);
        return tk_members_add(&self->members, event);
    }
    self->input_has_events = true;
    if (has_process(event)) {
        tk_merged_process *process = tk_processes_of(&self->processes, event);
        if (TK_UNLIKELY(!process))
            return tk_fail_memory(&self->source.error);
        if (process->renumbered)
            renumber(event, process);
        if (TK_UNLIKELY(event->phase == TRACEKIT_PHASE_METADATA) &&
            !tk_processes_take(&self->processes, process, event, taken))
            return tk_fail_memory(&self->source.error);
    }
    if (event->field_count > 0 && !follow_incoming_pid(self, event))
        return tk_fail_memory(&self->source.error);
    separate_ids(self, event, arena);
    return tk_event_is_timed(event) ? note_time(self, input, event, arena) : TRACEKIT_OK;
}

static tracekit_status add_batch(merge *self, tk_merge_input *input, tk_batch *batch)
{
    tk_event *events = batch->events.items;
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        bool taken = false;
        TK_TRY(admit(self, input, &events[index], &batch->arena, &taken));
        if (kept != index)
            events[kept] = events[index];
        kept += !taken;
    }
    batch->events.count = kept;
    if (batch->arena.failed)
        return tk_fail_memory(&self->source.error);
    return check_sort(self, tk_sort_add(self->source.input, batch));
}

static tracekit_status begin_input(merge *self, const tk_source *source)
{
    tk_str name = tk_str_of(source->name, strlen(source->name) + 1);
    tk_merge_input input = {.name = tk_arena_copy(&self->texts, name).data,
                            .processes.start = tk_threads_count(&self->processes.all),
                            .members.start = self->members.list.count,
                            .first = INT64_MAX,
                            .last = INT64_MIN};
    const tk_input_settings *settings =
        tk_word_map_find(&self->merger->settings, self->inputs.count);
    if (settings) {
        input.label = settings->label;
        input.wanted_shift = settings->shift;
    }
    if (self->texts.failed || !TK_PUSH(self->inputs, input))
        return tk_fail_memory(&self->source.error);
    self->processes.labelling = !self->merger->keep_ids || input.label.size > 0;
    self->clock = (tk_wall_clock){0};
    self->input_has_events = false;
    return TRACEKIT_OK;
}

static tracekit_status end_input(merge *self, tk_merge_input *input)
{
    if (self->merger->align == TRACEKIT_ALIGN_MARKER && !input->has_marker)
        return tk_fail(&self->source.error, TRACEKIT_ERROR_MISSING,
                       "%s: no event is named '%.*s'; choose a marker that every input has",
                       input->name, TK_STR_ARGS(self->merger->marker));
    input->has_base = tk_wall_clock_base(&self->clock, input->first, input->last, &input->base);
    input->members.end = self->members.list.count;
    TK_TRY(tk_find_sampled_processes(&self->members, input, &self->processes));
    bool has_samples = tk_members_find(&self->members, input, "samples");
    if (!tk_processes_end_input(&self->processes, input, has_samples))
        return tk_fail_memory(&self->source.error);
    tk_ids_next_input(&self->ids);
    return check_sort(self, tk_sort_next_section(self->source.input));
}

static tracekit_status read_candidate(merge *self, const tk_candidate *candidate, tk_batch *batch)
{
    TK_TRY(begin_input(self, candidate->source));
    tk_merge_input *input = &TK_LAST(self->inputs);
    tracekit_status status;
    while ((status = tk_pull(candidate->source, batch)) == TRACEKIT_OK)
        TK_TRY(add_batch(self, input, batch));
    if (status == TRACEKIT_ERROR_NOT_A_TRACE && candidate->optional && !self->input_has_events) {
        tk_members_truncate(&self->members, input->members.start);
        self->inputs.count--;
        return TRACEKIT_OK;
    }
    if (status != TRACEKIT_EOF)
        return tk_fail_like(&self->source.error, &candidate->source->error);
    if (self->format == TRACEKIT_FORMAT_AUTO)
        self->format = tracekit_source_format(candidate->source);
    self->source.read.cut |= tracekit_source_was_cut(candidate->source);
    self->source.read.damaged |= tracekit_source_was_damaged(candidate->source);
    return end_input(self, input);
}

static tracekit_status check_inputs(merge *self)
{
    size_t count = self->inputs.count;
    size_t skipped = self->merger->candidates.count - count;
    if (count == 0 && skipped == 0)
        return tk_fail(&self->source.error, TRACEKIT_ERROR_USAGE, "there is no input to merge");
    if (count == 0)
        return tk_fail(&self->source.error, TRACEKIT_ERROR_NOT_A_TRACE,
                       "there is no trace to merge among the %zu file%s", skipped,
                       skipped == 1 ? "" : "s");
    if (skipped > 0)
        tk_notify(&self->source.options, TRACEKIT_NOTICE_INFO, "merge-skipped", NULL,
                  "skipped %zu %s no trace", skipped,
                  skipped == 1 ? "file that is" : "files that are");
    uint64_t index;
    for (size_t cursor = 0; tk_word_map_next(&self->merger->settings, &cursor, &index);) {
        if (index >= count)
            return tk_fail(&self->source.error, TRACEKIT_ERROR_USAGE,
                           "a label or shift is for input %llu, but the last trace is input %zu",
                           (unsigned long long)index + 1, count);
    }
    return TRACEKIT_OK;
}

static tracekit_status describe_processes(merge *self, const tk_merge_input *input, tk_batch *batch)
{
    for (size_t index = input->processes.start; index < input->processes.end; index++) {
        tk_batch_clear(batch);
        if (!tk_processes_describe(&self->processes, index, input->label, batch) ||
            batch->arena.failed)
            return tk_fail_memory(&self->source.error);
        TK_TRY(check_sort(self, tk_sort_add(self->source.input, batch)));
    }
    return TRACEKIT_OK;
}

static tracekit_status complete(merge *self, tk_batch *batch)
{
    tk_source *sort = self->source.input;
    tk_merged_base base;
    TK_TRY(tk_align_inputs(self->merger, &self->inputs, &self->sync_points, &base,
                           &self->source.error));
    if (!self->merger->keep_ids)
        TK_TRY(tk_choose_labels(&self->inputs, &self->members, &self->texts));
    TK_TRY(tk_write_header(sort, &self->members, &self->inputs, &self->processes, base));
    for (size_t index = 0; index < self->inputs.count; index++) {
        tk_sort_shift_section(sort, index, self->inputs.items[index].shift);
        TK_TRY(describe_processes(self, &self->inputs.items[index], batch));
    }
    size_t renumbered = self->processes.renumbered;
    if (renumbered > 0)
        tk_notify(&self->source.options, TRACEKIT_NOTICE_INFO, "merge-renumbered", NULL,
                  "gave new pids to %zu process%s, to keep the inputs apart", renumbered,
                  renumbered == 1 ? "" : "es");
    return TRACEKIT_OK;
}

/* Reads on until `count` of the candidates have proved to be traces, or none is left. */
static tracekit_status read_inputs(merge *self, size_t count)
{
    tracekit_merger *merger = self->merger;
    while (self->inputs.count < count && self->candidates_read < merger->candidates.count) {
        tk_candidate *candidate = &merger->candidates.items[self->candidates_read++];
        TK_TRY(read_candidate(self, candidate, &self->batch));
        tracekit_source_free(candidate->source);
        candidate->source = NULL;
    }
    return TRACEKIT_OK;
}

static tracekit_status load(merge *self)
{
    TK_TRY(read_inputs(self, SIZE_MAX));
    TK_TRY(check_inputs(self));
    return complete(self, &self->batch);
}

/* Frees all but the sort. */
static void release(tk_source *source)
{
    merge *self = (merge *)source;
    for (size_t index = 0; index < self->inputs.count; index++)
        tk_word_map_free(&self->inputs.items[index].sampled);
    free(self->inputs.items);
    free(self->sync_points.items);
    self->inputs = (tk_merge_inputs){0};
    self->sync_points = (tk_sync_points){0};
    tk_processes_free(&self->processes);
    tk_members_free(&self->members);
    tk_ids_free(&self->ids);
    tk_arena_free(&self->texts);
    tk_batch_free(&self->batch);
    tracekit_merger_free(self->merger);
    self->merger = NULL;
}

static tracekit_status ensure_loaded(merge *self)
{
    if (self->loaded)
        return TRACEKIT_OK;
    self->loaded = true;
    tracekit_status status = load(self);
    release(&self->source);
    return status;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    merge *self = (merge *)source;
    TK_TRY(ensure_loaded(self));
    TK_TRY(tk_pull_input(source, batch));
    if (self->has_inner_times)
        tk_shift_inner_times(batch);
    return TRACEKIT_OK;
}

static tracekit_status rewind_merge(tk_source *source)
{
    return ((merge *)source)->loaded ? tk_rewind_input(source) : TRACEKIT_OK;
}

static tracekit_format format(tk_source *source)
{
    merge *self = (merge *)source;
    const tracekit_merger *merger = self->merger;
    if (self->format != TRACEKIT_FORMAT_AUTO)
        return self->format;
    if (merger->candidates.count > 0 && !merger->candidates.items[0].optional) {
        tk_source *first = merger->candidates.items[0].source;
        tracekit_format found = tracekit_source_format(first);
        tk_fail_like(&source->error, &first->error);
        return found;
    }
    /* The start of a file does not always tell whether it is a trace. */
    if (read_inputs(self, 1) == TRACEKIT_OK && self->inputs.count == 0)
        check_inputs(self);
    return self->format;
}

tracekit_source *tracekit_merge(tracekit_merger *merger)
{
    static const tk_source_class class = {pull, rewind_merge, release, format};
    merge *self =
        merger ? tk_stage_new(&class, sizeof *self, tk_sort_new(&merger->options, 0)) : NULL;
    if (!self) {
        tracekit_merger_free(merger);
        return NULL;
    }
    self->source.name = "merged trace";
    self->source.sorted = true;
    self->merger = merger;
    self->members = (tk_members){.options = &self->source.options, .error = &self->source.error};
    tk_processes_init(&self->processes, merger->keep_ids);
    tk_fail_like(&self->source.error, &merger->error);
    return &self->source;
}
