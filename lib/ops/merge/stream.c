#include "ops/merge/stream.h"

#include "ops/merge/inner_times.h"
#include "ops/merge/separate.h"

typedef struct stream {
    tk_source base;
    tk_merging *merging;
    size_t number; /* of its input */
    tk_merge_ids ids;
    tk_processes processes;
} stream;

/* Inputs that keep their ids may share threads, and plain output needs the sort's lanes. */
bool tk_may_stream(const tk_merging *merging, tk_source *source)
{
    if (merging->stream_count == TK_MOST_INTERLEAVED || merging->processes.keep_ids ||
        merging->source.options.plain || !tk_is_unread_file(source) || !tk_trust_seal(source))
        return false;
    /* One thread for each stream is enough, and workers would each hold a section. */
    source->options.jobs = TK_MIN(source->options.jobs, 2);
    return true;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    stream *self = (stream *)source;
    TK_TRY(tk_pull_input(source, batch));
    tk_merge_input *input = &self->merging->inputs.items[self->number];
    tk_separation separation = {input, &self->processes, &self->ids, &self->merging->scheduling};
    tk_event *kept = batch->events.items;
    const tk_event *end = kept + batch->events.count;
    for (tk_event *event = kept; event < end; event++) {
        if (TK_UNLIKELY(!tk_event_is_timed(event)))
            continue;
        tk_merged_process *process;
        if (TK_UNLIKELY(!tk_separate_pid(&self->processes, event, &process) ||
                        !tk_separate_ids(&separation, false, event, &batch->arena)))
            return tk_fail_memory(&source->error);
        event->time = tk_add_clamped(event->time, input->shift);
        if (TK_UNLIKELY(tk_may_have_inner_time(event)))
            tk_shift_inner_time(event, input->shift, &batch->arena);
        if (TK_UNLIKELY(kept != event))
            *kept = *event;
        kept++;
    }
    batch->events.count = (size_t)(kept - batch->events.items);
    return TRACEKIT_OK;
}

static void release(tk_source *source)
{
    tk_ids_free(&((stream *)source)->ids);
    tk_processes_free(&((stream *)source)->processes);
}

tk_source *tk_merge_stream(tk_merging *merging, tk_source *source, tk_merge_ids ids)
{
    static const tk_source_class class = {
        .pull = pull, .rewind = tk_rewind_input, .release = release};
    stream *self = tk_stage_new(&class, sizeof *self, source);
    if (!self)
        return NULL;
    self->merging = merging;
    self->number = merging->inputs.count - 1;
    self->ids = ids;
    self->ids.scratch = (tk_buffer){0};
    if (!tk_processes_recall(&self->processes, &merging->processes, &TK_LAST(merging->inputs)))
        tk_fail_memory(&self->base.error);
    tk_rewind_input(&self->base);
    return &self->base;
}

bool tk_stream_thread(tk_source *source, tk_indexed_thread *thread)
{
    tk_event ids = {.phase = TRACEKIT_PHASE_COMPLETE, .pid = thread->pid, .tid = thread->tid};
    tk_merged_process *process;
    if (!tk_separate_pid(&((stream *)source)->processes, &ids, &process))
        return false;
    *thread = (tk_indexed_thread){ids.pid, ids.tid};
    return true;
}
