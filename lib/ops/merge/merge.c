/* The merged source: see merging.h. */
#include <stdlib.h>

#include "model/notice.h"
#include "ops/merge/builds.h"
#include "ops/merge/header.h"
#include "ops/merge/inner_times.h"
#include "ops/merge/labels.h"
#include "ops/merge/merging.h"
#include "sort/sort.h"

static tracekit_status check_inputs(tk_merging *self)
{
    size_t count = self->inputs.count;
    tk_report_builds(self->merger);
    size_t skipped = count ? self->skipped : self->merger->candidates.count;
    if (count == 0 && skipped == 0)
        return tk_fail(&self->source.error, TRACEKIT_ERROR_USAGE, "there is no input to merge");
    if (count == 0)
        return tk_fail(&self->source.error, TRACEKIT_ERROR_NOT_A_TRACE,
                       "there is no trace to merge among the %zu file%s", skipped,
                       skipped == 1 ? "" : "s");
    if (skipped > 0)
        tk_notify(&self->source.options, TRACEKIT_NOTICE_INFO, "merge-skipped", NULL,
                  "skipped %zu %s", skipped,
                  skipped == 1 ? "file that is not a trace" : "files that are not traces");
    uint64_t index;
    for (size_t cursor = 0; tk_word_map_next(&self->merger->settings, &cursor, &index);) {
        if (index >= count)
            return tk_fail(&self->source.error, TRACEKIT_ERROR_USAGE,
                           "a label or shift is for input %llu, but the last trace is input %zu",
                           (unsigned long long)index + 1, count);
    }
    return TRACEKIT_OK;
}

static tracekit_status describe_processes(tk_merging *self, const tk_merge_input *input,
                                          tk_batch *batch)
{
    for (size_t index = input->processes.start; index < input->processes.end; index++) {
        tk_batch_clear(batch);
        if (!tk_processes_describe(&self->processes, index, input->label, batch) ||
            batch->arena.failed)
            return tk_fail_memory(&self->source.error);
        self->metadata_gained += (int64_t)batch->events.count;
        TK_TRY(tk_merging_add(self, batch));
    }
    return TRACEKIT_OK;
}

static tracekit_status complete(tk_merging *self, tk_batch *batch)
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
static tracekit_status read_inputs(tk_merging *self, size_t count)
{
    tracekit_merger *merger = self->merger;
    if (self->candidates_read == 0)
        TK_TRY(tk_claim_time_traces(merger, &self->source.error));
    while (self->inputs.count < count && self->candidates_read < merger->candidates.count) {
        /* A copy, as reading a build log can add candidates. */
        tk_candidate candidate = merger->candidates.items[self->candidates_read++];
        if (candidate.source && !tk_is_left_out_of_build(merger, &candidate))
            tk_merging_read(self, &candidate);
        tracekit_source_free(candidate.source);
        merger->candidates.items[self->candidates_read - 1].source = NULL;
        TK_TRY(self->source.error.status);
    }
    return TRACEKIT_OK;
}

static tracekit_status load(tk_merging *self)
{
    TK_TRY(read_inputs(self, SIZE_MAX));
    TK_TRY(check_inputs(self));
    TK_TRY(complete(self, &self->batch));
    if (self->stream_count == 0)
        return TRACEKIT_OK;
    self->source.input = tk_interleave(self->source.input, self->streams, self->stream_count);
    self->streams_all = self->stream_count == self->inputs.count;
    self->stream_count = 0;
    return self->source.input ? TRACEKIT_OK : tk_fail_memory(&self->source.error);
}

/* Frees all that only loading needs. */
static void end_loading(tk_merging *self)
{
    while (self->stream_count)
        tracekit_source_free(self->streams[--self->stream_count]);
    free(self->sync_points.items);
    self->sync_points = (tk_sync_points){0};
    tk_members_free(&self->members);
    tk_ids_free(&self->ids);
    tk_batch_free(&self->batch);
    tracekit_merger_free(self->merger);
    self->merger = NULL;
}

static void release(tk_source *source)
{
    tk_merging *self = (tk_merging *)source;
    end_loading(self);
    for (size_t index = 0; index < self->inputs.count; index++) {
        tk_word_map_free(&self->inputs.items[index].sampled);
        tk_word_map_free(&self->inputs.items[index].tids);
        free(self->inputs.items[index].pids.items);
    }
    free(self->inputs.items);
    free(self->index.threads.items);
    tk_processes_free(&self->processes);
    tk_arena_free(&self->texts);
    tk_scheduling_free(&self->scheduling);
}

static tracekit_status ensure_loaded(tk_merging *self)
{
    if (self->loaded)
        return TRACEKIT_OK;
    self->loaded = true;
    tracekit_status status = load(self);
    end_loading(self);
    return status;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    tk_merging *self = (tk_merging *)source;
    TK_TRY(ensure_loaded(self));
    TK_TRY(tk_pull_input(source, batch));
    if (self->has_timed_metadata)
        tk_merging_shift_metadata(self, batch);
    if (self->has_inner_times)
        tk_shift_inner_times(batch);
    return tk_scheduling_move_threads(&self->scheduling, batch) ? TRACEKIT_OK
                                                                : tk_fail_memory(&source->error);
}

static tracekit_status rewind_merge(tk_source *source)
{
    tk_follow_joint_index((tk_merging *)source);
    return ((tk_merging *)source)->loaded ? tk_rewind_input(source) : TRACEKIT_OK;
}

static tracekit_format format(tk_source *source)
{
    tk_merging *self = (tk_merging *)source;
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

static const tk_source_class merge_class = {
    .pull = pull, .rewind = rewind_merge, .release = release, .format = format};

tk_merging *tk_load_unread_merge(tk_source *source)
{
    tk_merging *self = (tk_merging *)source;
    bool is_unread = source->class == &merge_class && !self->loaded && !source->error.status;
    return is_unread && ensure_loaded(self) == TRACEKIT_OK ? self : NULL;
}

tracekit_source *tracekit_merge(tracekit_merger *merger)
{
    tk_merging *self =
        merger ? tk_stage_new(&merge_class, sizeof *self, tk_sort_new(&merger->options, 0)) : NULL;
    if (!self) {
        tracekit_merger_free(merger);
        return NULL;
    }
    self->source.name = self->source.input->name = "merged trace";
    self->source.sorted = true;
    self->merger = merger;
    self->scheduling = TK_SCHEDULING_INIT;
    self->members = (tk_members){.options = &self->source.options, .error = &self->source.error};
    tk_processes_init(&self->processes, merger->keep_ids);
    tk_fail_like(&self->source.error, &merger->error);
    return &self->source;
}
