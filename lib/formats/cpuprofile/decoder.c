/* Reads a .cpuprofile as nested spans on one thread, each parent before its children. */
#include "formats/cpuprofile/decoder.h"

#include <stdlib.h>

#include "base/json_parts.h"
#include "base/number_parse.h"
#include "base/text_parts.h"
#include "formats/cpuprofile/faults.h"
#include "formats/cpuprofile/stacks.h"
#include "formats/cpuprofile/text.h"
#include "model/edit.h"

#define CATEGORY "cpuprofile"

typedef struct profile_decoder {
    tk_decoder decoder;
    tk_whole_input whole;
    tk_buffer text;
    tk_budget budget;
    tk_call_stacks stacks;
    tk_id pid;
    tk_id tid;
    size_t next; /* of the changes */
    bool has_read;
} profile_decoder;

/* Node names its files CPU.DATE.TIME.PID.THREAD.SEQUENCE.cpuprofile; thread 0 is the main one. */
static bool read_file_name(const char *path, int64_t *pid, int64_t *thread)
{
    tk_str rest = tk_base_name(tk_str_from(path));
    if (!TK_STR_IS(tk_take_until(&rest, '.'), "CPU"))
        return false;
    tk_take_until(&rest, '.');
    tk_take_until(&rest, '.');
    return tk_parse_int(tk_take_until(&rest, '.'), pid) && *pid > 0 && *pid <= INT32_MAX &&
           tk_parse_int(tk_take_until(&rest, '.'), thread) && *thread >= 0 && *thread <= INT32_MAX;
}

/* Viewers take a tid of 0 for the thread whose tid is the pid, so the main thread gets that. */
static bool name_thread(profile_decoder *self, tk_batch *batch)
{
    int64_t pid;
    int64_t thread;
    self->pid = self->tid = tk_id_of(1);
    if (!read_file_name(self->whole.name, &pid, &thread))
        return true;
    self->pid = tk_id_of(pid);
    /* In a container the pid may be as low as a worker's number. */
    self->tid = tk_id_of(thread == 0 ? pid : thread == pid ? INT32_MAX : thread);
    tk_str name = thread ? tk_id_label("worker ", tk_id_of(thread), &batch->arena) : TK_STR("main");
    return tk_add_naming(batch, TK_STR("process_name"), self->pid, (tk_id){0}, TK_STR("node")) &&
           tk_add_naming(batch, TK_STR("thread_name"), self->pid, self->tid, name);
}

/* A span has no place of its own, so the file's bytes are shared out evenly. */
static tk_event event_at(const profile_decoder *self, char phase, int64_t time)
{
    size_t changes = TK_MAX(self->stacks.changes.count, (size_t)1);
    return (tk_event){.phase = phase,
                      .flags = TK_HAS_TIME | TK_HAS_NAME | TK_HAS_CATEGORY,
                      .time = time,
                      .pid = self->pid,
                      .tid = self->tid,
                      .category = TK_STR(CATEGORY),
                      .offset = self->decoder.end.offset * self->next / changes};
}

/* The profile as Chrome's event for a whole one. */
static bool add_whole(profile_decoder *self, tk_batch *batch)
{
    tk_event event = event_at(self, 'I', self->stacks.changes.items[0].time);
    tk_arg data = tk_arg_of_text(TK_STR("data"), TRACEKIT_TYPE_JSON, tk_buffer_str(&self->text));
    event.name = TK_STR(TK_V8_WHOLE_NAME);
    event.flags |= TK_HAS_ARGS;
    event.args = &data;
    event.arg_count = 1;
    self->next = self->stacks.changes.count;
    return tk_batch_add_copy(batch, &event);
}

static bool diagnose(tk_batch *batch, const tk_fault *fault, uint64_t count)
{
    if (count == 0)
        return true;
    return TK_PUSH(batch->diagnostics, (tk_diagnostic){fault, TK_NOWHERE, count, 0, NULL});
}

static tracekit_status refuse(profile_decoder *self, const char *why, tk_error *error)
{
    self->decoder.met_other_format = true;
    return tk_fail_at(error, TRACEKIT_ERROR_NOT_A_TRACE, self->whole.name, TK_NOWHERE, "%s", why);
}

static tracekit_status read_profile(profile_decoder *self, tk_batch *batch, tk_error *error)
{
    bool is_partial;
    TK_TRY(tk_whole_input_read(&self->whole, batch, error));
    TK_TRY(tk_cpuprofile_text(&self->whole, &self->text, &is_partial, batch, error));
    self->decoder.end = tk_whole_input_place(&self->whole, self->whole.bytes.size);
    tk_buffer_free(&self->whole.bytes);

    tk_v8_parts parts = tk_v8_parts_of(tk_buffer_str(&self->text));
    if (tk_json_find(parts.head, "selfSize", &(tk_str){0}))
        return refuse(self, "this is a V8 heap profile, which has sizes and no times", error);
    if (!parts.samples.size && !is_partial)
        return refuse(self, "this V8 profile has a call tree but no \"samples\", so no timeline",
                      error);
    int64_t start;
    if (!tk_v8_start_time(&parts, &start))
        start = 0;
    /* Times that a cut took away are not made up. */
    tk_v8_samples samples = tk_v8_samples_of(&parts, start, !is_partial);
    self->budget = tk_table_budget(self->whole.options, error, self->whole.name);
    bool succeeded =
        tk_call_stacks_read(&self->stacks, &samples, &self->budget) &&
        diagnose(batch, TK_CPUPROFILE_FAULT(MISSING_NODE), self->stacks.undefined) &&
        diagnose(batch, TK_CPUPROFILE_FAULT(NO_TIMES), samples.interval != 0) &&
        diagnose(batch, TK_CPUPROFILE_FAULT(SAMPLE_COUNT), samples.is_uneven && !is_partial) &&
        name_thread(self, batch);
    if (succeeded && self->whole.options->prefers_samples && self->stacks.changes.count)
        succeeded = add_whole(self, batch);
    tk_buffer_free(&self->text);
    return succeeded ? TRACEKIT_OK : tk_fail_memory(error);
}

static bool describe(tk_event *span, const tk_call *call, tk_arena *arena)
{
    span->name = tk_arena_copy(arena, call->name);
    if (!call->url.size)
        return !arena->failed;
    if (!(span->args = tk_arena_take(arena, 3 * sizeof *span->args)))
        return false;
    span->flags |= TK_HAS_ARGS;
    span->args[span->arg_count++] =
        tk_arg_of_string(TK_STR("url"), tk_arena_copy(arena, call->url));
    if (call->line)
        span->args[span->arg_count++] = tk_arg_of_int(TK_STR("line"), call->line);
    if (call->column)
        span->args[span->arg_count++] = tk_arg_of_int(TK_STR("column"), call->column);
    return !arena->failed;
}

/* Adds the calls that the next change opens. Each lasts until a change shares less than it. */
static bool add_spans(profile_decoder *self, tk_batch *batch)
{
    const tk_stack_change *change = &self->stacks.changes.items[self->next];
    size_t count = change->top ? change->top->depth - change->shared : 0;
    if (!TK_RESERVE(batch->events, count))
        return false;
    const tk_stack_change *closing = change + 1;
    const tk_call *call = change->top;
    for (size_t left = count; left--; call = call->parent) {
        while (closing->shared >= call->depth)
            closing++;
        tk_event *span = &batch->events.items[batch->events.count + left];
        *span = event_at(self, 'X', change->time);
        span->flags |= TK_HAS_DURATION;
        span->duration = tk_subtract_clamped(closing->time, change->time);
        if (!describe(span, call, &batch->arena))
            return false;
    }
    batch->events.count += count;
    return true;
}

static tracekit_status decode(tk_decoder *decoder, tk_batch *batch, tk_error *error)
{
    profile_decoder *self = (profile_decoder *)decoder;
    if (!self->has_read) {
        self->has_read = true;
        TK_TRY(read_profile(self, batch, error));
    }
    for (; self->next < self->stacks.changes.count; self->next++) {
        if (tk_batch_is_full(batch))
            return TRACEKIT_OK;
        if (!add_spans(self, batch))
            return tk_fail_memory(error);
    }
    return TRACEKIT_EOF;
}

static void free_decoder(tk_decoder *decoder)
{
    profile_decoder *self = (profile_decoder *)decoder;
    tk_buffer_free(&self->whole.bytes);
    tk_buffer_free(&self->text);
    tk_call_stacks_free(&self->stacks);
    free(self);
}

tracekit_status tk_cpuprofile_decoder_open(tk_input *input, const char *name,
                                           const tk_options *options, tk_decoder **decoder,
                                           tk_error *error)
{
    profile_decoder *self = calloc(1, sizeof *self);
    if (!self)
        return tk_fail_memory(error);
    self->decoder = (tk_decoder){.decode = decode, .free = free_decoder};
    self->whole = (tk_whole_input){.input = input, .name = name, .options = options};
    *decoder = &self->decoder;
    return TRACEKIT_OK;
}
