/* Reading one input of a merge into the sort. */
#include "formats/probe.h"
#include "model/notice.h"
#include "ops/merge/inner_times.h"
#include "ops/merge/merging.h"
#include "ops/merge/separate.h"
#include "ops/merge/stacks.h"
#include "ops/merge/stream.h"
#include "sort/sort.h"

#define INPUT_NOTE "\0input"

tracekit_status tk_merging_add(tk_merging *self, const tk_batch *batch)
{
    tk_sort_add(self->source.input, batch);
    return tk_fail_like(&self->source.error, &self->source.input->error);
}

static tracekit_status note_time(tk_merging *self, tk_merge_input *input, tk_event *event,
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
    /* A profile's event may be written long after its samples were taken. */
    tk_v8_kind kind = tk_v8_kind_of(event);
    if ((kind == TK_V8_START || kind == TK_V8_WHOLE) && tk_v8_data(event)) {
        tk_v8_parts parts = tk_v8_parts_of(tk_v8_data(event)->text);
        int64_t start;
        if (tk_v8_start_time(&parts, &start))
            input->first = TK_MIN(input->first, start);
    }
    if (event->phase != 'c' || merger->align != TRACEKIT_ALIGN_SYNC)
        return TRACEKIT_OK;
    return tk_sync_note(&self->sync_points, event, self->inputs.count - 1, input->name,
                        &self->source.error);
}

/* The sort shifts no metadata, but the time of a record does mean something. */
static void note_metadata(tk_merging *self, tk_event *event, tk_arena *arena)
{
    tk_wall_clock_read(&self->clock, event);
    if (!(event->flags & TK_HAS_TIME) || tk_has_process(event))
        return;
    self->has_timed_metadata = true;
    tk_event_set_field(event, tk_arg_of_uint(TK_STR(INPUT_NOTE), self->inputs.count - 1), arena);
}

void tk_merging_shift_metadata(const tk_merging *self, tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        if (tk_event_is_timed(event))
            break;
        const tk_arg *input = TK_FIELD(event, INPUT_NOTE);
        if (!input || input->type != TRACEKIT_TYPE_INT || input->word >= self->inputs.count)
            continue;
        event->time = tk_add_clamped(event->time, self->inputs.items[input->word].shift);
        tk_event_remove_field(event, TK_STR(INPUT_NOTE));
    }
}

/* Prepares an event for the sort, unless it sets `*taken`. */
static tracekit_status prepare_event(tk_merging *self, tk_merge_input *input, tk_event *event,
                                     tk_arena *arena, bool *taken)
{
    if (TK_UNLIKELY(event->phase == TRACEKIT_PHASE_MEMBER)) {
        *taken = true;
        tk_wall_clock_read(&self->clock, event);
        return tk_members_add(&self->members, event);
    }
    self->input_has_events = true;
    if (TK_UNLIKELY(event->phase == TRACEKIT_PHASE_METADATA))
        note_metadata(self, event, arena);
    tk_merged_process *process = NULL;
    tk_separation separation = {input, &self->processes, &self->ids, &self->scheduling};
    if (!tk_separate_pid(&self->processes, event, &process) ||
        (TK_UNLIKELY(event->phase == TRACEKIT_PHASE_METADATA) && process &&
         !tk_processes_take(&self->processes, process, event, taken)) ||
        !tk_separate_ids(&separation, self->merger->keep_ids, event, arena))
        return tk_fail_memory(&self->source.error);
    return tk_event_is_timed(event) ? note_time(self, input, event, arena) : TRACEKIT_OK;
}

/* Of a stream, only the events without a time go into the sort. */
static tracekit_status add_batch(tk_merging *self, tk_merge_input *input, tk_batch *batch,
                                 bool is_stream)
{
    tk_event *events = batch->events.items;
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        bool taken = false;
        TK_TRY(prepare_event(self, input, &events[index], &batch->arena, &taken));
        self->metadata_gained -= taken && events[index].phase != TRACEKIT_PHASE_MEMBER;
        if (taken || (is_stream && tk_event_is_timed(&events[index])))
            continue;
        if (kept++ != index)
            events[kept - 1] = events[index];
    }
    batch->events.count = kept;
    if (batch->arena.failed)
        return tk_fail_memory(&self->source.error);
    return tk_merging_add(self, batch);
}

static tracekit_status begin_input(tk_merging *self, const tk_source *source)
{
    tk_merge_input input = {.name = tk_arena_copy_text(&self->texts, source->name),
                            .processes.start = tk_threads_count(&self->processes.all),
                            .members.start = self->members.list.count,
                            .tids = TK_WORD_MAP_OF(int64_t),
                            .first_cpu = self->scheduling.cpu_count,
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

static tracekit_status end_input(tk_merging *self, tk_merge_input *input)
{
    if (self->merger->align == TRACEKIT_ALIGN_MARKER && !input->has_marker)
        return tk_fail(&self->source.error, TRACEKIT_ERROR_MISSING,
                       "%s: no event is named '%.*s'; choose a marker that every input has",
                       input->name, TK_STR_ARGS(self->merger->marker));
    input->members.end = self->members.list.count;
    TK_TRY(tk_note_samples(&self->members, input, &self->processes));
    input->has_base = tk_wall_clock_base(&self->clock, input->first, input->last, &input->base);
    input->is_steady = !input->has_base && tk_steady_clock_base(&self->clock, &input->base);
    input->has_base |= input->is_steady;
    bool has_samples = tk_members_find(&self->members, input, "samples");
    if ((!self->merger->keep_ids &&
         !tk_scheduling_end_input(&self->scheduling, &self->processes, input)) ||
        !tk_processes_end_input(&self->processes, input, has_samples))
        return tk_fail_memory(&self->source.error);
    tk_ids_next_input(&self->ids);
    tk_sort_next_section(self->source.input);
    return tk_fail_like(&self->source.error, &self->source.input->error);
}

static tracekit_status skip_input(tk_merging *self, const tk_source *source)
{
    tk_members_truncate(&self->members, self->inputs.items[--self->inputs.count].members.start);
    if (!tk_is_lost_trace(source)) {
        self->skipped++;
        return TRACEKIT_OK;
    }
    if (self->source.options.strict)
        return tk_fail_like(&self->source.error, &source->error);
    self->source.read.damaged = self->source.read.partial = true;
    tk_notify(&self->source.options, TRACEKIT_NOTICE_LOST, "merge-unreadable", NULL,
              "%s; it was left out of the merge", source->error.message);
    return TRACEKIT_OK;
}

/* Where the timed events have no ids, the index tells all that the rest of them would. */
static tracekit_status take_from_index(tk_merging *self, tk_merge_input *input, tk_index *index)
{
    input->last = TK_MAX(input->last, index->section_at(index, index->section_count - 1).last_time);
    for (size_t at = 0; at < index->threads.count; at++) {
        tk_event ids = {.pid = index->threads.items[at].pid, .tid = index->threads.items[at].tid};
        if (!tk_processes_of(&self->processes, &ids))
            return tk_fail_memory(&self->source.error);
    }
    return TRACEKIT_OK;
}

static tracekit_status read_events(tk_merging *self, tk_source *source, bool is_stream)
{
    tk_merge_input *input = &TK_LAST(self->inputs);
    tk_index *index = source->index;
    bool asks_index = is_stream && index->is_simple &&
                      self->merger->align != TRACEKIT_ALIGN_MARKER &&
                      index->list_threads(index, &source->error);
    while (tk_pull(source, &self->batch) == TRACEKIT_OK) {
        TK_TRY(add_batch(self, input, &self->batch, is_stream));
        if (asks_index && tk_input_has_times(input))
            return take_from_index(self, input, index);
    }
    return TRACEKIT_OK;
}

tracekit_status tk_merging_read(tk_merging *self, tk_candidate *candidate)
{
    tk_source *source = candidate->source;
    source->options.prefers_samples |= self->source.options.prefers_samples;
    tk_merge_ids first_ids = self->ids;
    bool is_stream = tk_may_stream(self, source);
    TK_TRY(begin_input(self, source));
    TK_TRY(read_events(self, source, is_stream));
    if (source->error.status == TRACEKIT_ERROR_NOT_A_TRACE && candidate->optional &&
        !self->input_has_events)
        return skip_input(self, source);
    TK_TRY(tk_fail_like(&self->source.error, &source->error));
    if (self->format == TRACEKIT_FORMAT_AUTO)
        self->format = tracekit_source_format(source);
    TK_TRY(tk_source_inherit(&self->source, source));
    TK_TRY(end_input(self, &TK_LAST(self->inputs)));
    if (!is_stream)
        return TRACEKIT_OK;
    candidate->source = NULL;
    tk_source *stream = tk_merge_stream(self, source, first_ids);
    if (!stream)
        return tk_fail_memory(&self->source.error);
    self->streams[self->stream_count++] = stream;
    return tk_fail_like(&self->source.error, &stream->error);
}
