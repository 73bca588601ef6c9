#include "formats/perfetto/write/samples.h"

#include "base/json_text.h"
#include "base/number_format.h"
#include "base/number_parse.h"
#include "formats/perfetto/write/stacks.h"
#include "model/notice.h"
#include "model/samples.h"
#include "timeline/profiles.h"

enum {
    BLOCK_BYTES = 64 * 1024,
    BYTES_PER_CLEAR = 4 * 1024 * 1024 /* of interned data, all of which a reader keeps */
};

/* In the spool, its text follows: the id of a frame, or an array of names. */
typedef struct taken_sample {
    int64_t time;
    uint32_t pid; /* as they are shown */
    uint32_t tid;
    uint32_t cpu; /* plus 1, or 0 */
    uint32_t size : 31;
    uint32_t has_names : 1;
} taken_sample;

static void append(tk_pb_samples *samples, tk_spool **spool, const void *data, size_t size)
{
    const tk_options *options = samples->options;
    if (!*spool && !(*spool = tk_spool_new(options->memory / 16, tk_temp_dir(options))))
        tk_fail_memory(&samples->error);
    else if (size && !samples->error.status)
        tk_spool_append(*spool, data, size, &samples->error);
}

static void take(tk_pb_samples *samples, const tk_event *event, int64_t cpu, tk_str stack,
                 bool has_names)
{
    if (!(event->flags & TK_HAS_TIME))
        return;
    taken_sample sample = {.time = TK_MAX(event->time, 0),
                           .cpu = cpu >= 0 && cpu < INT32_MAX ? (uint32_t)cpu + 1 : 0,
                           .size = stack.size & INT32_MAX,
                           .has_names = has_names};
    if (!tk_pb_shown_ids(samples->tracks, event, &sample.pid, &sample.tid))
        tk_fail_memory(&samples->error);
    append(samples, &samples->taken, &sample, sizeof sample);
    append(samples, &samples->taken, stack.data, sample.size);
}

static void take_event(tk_pb_samples *samples, const tk_event *event)
{
    const tk_arg *id = TK_FIELD(event, "sf");
    const tk_arg *names = TK_FIELD(event, "stack");
    const tk_arg *given = TK_ARG(event, "cpu");
    int64_t cpu = given && given->type == TRACEKIT_TYPE_INT ? given->integer : -1;
    char digits[TK_NUMBER_MAX];
    if (id && id->type == TRACEKIT_TYPE_STRING)
        take(samples, event, cpu, id->text, false);
    else if (id && id->type == TRACEKIT_TYPE_INT)
        take(samples, event, cpu,
             tk_str_of(digits, (size_t)(tk_put_int(digits, id->integer) - digits)), false);
    else if (names && names->type == TRACEKIT_TYPE_JSON)
        take(samples, event, cpu, names->text, true);
}

static tracekit_status take_item(void *context, tk_str index, tk_str item)
{
    (void)index;
    tk_pb_samples *samples = context;
    tk_arena_clear(&samples->ids);
    tk_event event = tk_sample_event(item, &samples->ids);
    if (!tk_timeline_place_sample(&samples->tracks->layout.timeline, &event))
        return tk_fail_memory(&samples->error);
    tk_str value;
    int64_t cpu;
    if (!tk_json_find(item, "cpu", &value) || !tk_parse_int(value, &cpu))
        cpu = -1;
    char *id = tk_json_find(item, "sf", &value) ? tk_arena_take(&samples->ids, value.size) : NULL;
    if (id)
        take(samples, &event, cpu,
             tk_str_of(id, (size_t)(tk_put_json_unescaped(id, tk_unquoted(value)) - id)), false);
    else if (tk_json_find(item, "stack", &value))
        take(samples, &event, cpu, value, true);
    return samples->ids.failed ? tk_fail_memory(&samples->error) : samples->error.status;
}

void tk_pb_samples_start(tk_pb_samples *samples, tk_pb_tracks *tracks, const tk_options *options)
{
    *samples = (tk_pb_samples){.options = options, .tracks = tracks};
}

void tk_pb_take_samples(tk_pb_samples *samples, const tk_event *event)
{
    if (event->phase != TRACEKIT_PHASE_MEMBER) {
        if (tk_is_stack_sample(event))
            take_event(samples, event);
        return;
    }
    if (!samples->in_member) {
        tk_spool **spool = TK_STR_IS(event->name, "stackFrames") ? &samples->frames
                           : tk_starts_samples(event)            ? &samples->items
                                                                 : NULL;
        samples->member = spool && !*spool ? spool : NULL;
    }
    samples->in_member = event->flags & TK_MEMBER_CONTINUES;
    if (samples->member)
        append(samples, samples->member, tk_member_text(event).data, tk_member_text(event).size);
}

/* The second half: from the spools to packets. */
typedef struct showing {
    tk_pb_samples *samples;
    tk_pb_output *output;
    tk_budget budget;
    tk_pb_stacks stacks;
    tk_buffer text;
    size_t interned_bytes;
} showing;

static tracekit_status define_frame(void *stacks, tk_str id, tk_str value)
{
    tk_pb_define_frame(stacks, id, value);
    return TRACEKIT_OK;
}

static bool read_text(showing *self, const tk_spool *spool, uint64_t offset, size_t size)
{
    tk_error *error = &self->samples->error;
    self->text.size = 0;
    char *room = tk_buffer_room(&self->text, size);
    if (!room)
        tk_fail_memory(error);
    else if (!size || tk_spool_read(spool, offset, room, size, error) == TRACEKIT_OK)
        self->text.size = size;
    return !error->status;
}

static void visit_member(showing *self, const tk_spool *text, tk_item_visitor visit, void *context)
{
    uint64_t size = text ? tk_spool_size(text) : 0;
    tk_json_items items = {.visit = visit, .context = context, .error = &self->samples->error};
    for (uint64_t at = 0; at < size && !self->budget.exceeded; at += BLOCK_BYTES) {
        if (!read_text(self, text, at, (size_t)TK_MIN(size - at, (uint64_t)BLOCK_BYTES)))
            break;
        tk_json_items_add(&items, tk_buffer_str(&self->text));
        self->budget.exceeded |= items.item.size > self->budget.limit;
    }
    tk_buffer_free(&items.item);
}

static void write_sample(showing *self, taken_sample sample)
{
    tk_pb_stacks *stacks = &self->stacks;
    bool clears = !stacks->generation || self->interned_bytes > BYTES_PER_CLEAR;
    stacks->generation += clears;
    stacks->interned.size = 0;
    uint32_t frame = (sample.has_names ? tk_pb_frame_of_names
                                       : tk_pb_frame_of_id)(stacks, tk_buffer_str(&self->text));
    if (frame)
        tk_pb_intern_stack(stacks, frame);
    self->interned_bytes = (clears ? 0 : self->interned_bytes) + stacks->interned.size;
    char *at = tk_buffer_room(self->output->out, stacks->interned.size + 12 * TK_PB_FIELD_ROOM);
    if (!at || stacks->failed)
        return;
    at = tk_pb_put_open(at, TK_PB_TRACE_PACKET);
    at = tk_pb_put_number(at, TK_PB_PACKET_SEQUENCE_ID, TK_PB_SAMPLE_SEQUENCE);
    at = tk_pb_put_number(at, TK_PB_PACKET_SEQUENCE_FLAGS,
                          TK_PB_SEQUENCE_NEEDS_STATE | (clears ? TK_PB_SEQUENCE_CLEARED : 0));
    at = tk_pb_put_number(at, TK_PB_PACKET_TIMESTAMP, (uint64_t)sample.time);
    if (stacks->interned.size)
        at = tk_pb_put_text(at, TK_PB_PACKET_INTERNED_DATA, tk_buffer_str(&stacks->interned));
    if (!self->output->is_plain)
        at = tk_pb_put_text(at, TK_PB_PACKET_PRIVATE, tk_str_of(&(char){TK_PB_NOTE_SKIP}, 1));
    char *start = tk_pb_put_open(at, TK_PB_PACKET_PERF_SAMPLE);
    at = sample.cpu ? tk_pb_put_number(start, TK_PB_PERF_CPU, sample.cpu - 1) : start;
    at = tk_pb_put_number(at, TK_PB_PERF_PID, sample.pid);
    at = tk_pb_put_number(at, TK_PB_PERF_TID, sample.tid);
    if (frame)
        at = tk_pb_put_number(at, TK_PB_PERF_CALLSTACK, frame);
    tk_pb_close_bare_packet(self->output, tk_pb_put_close(start, at));
}

/* Writing a trace never fails for want of room in a table. */
static void conclude(showing *self)
{
    if (self->budget.exceeded)
        tk_notify(self->samples->options, TRACEKIT_NOTICE_WARNING, "output-hides-samples", NULL,
                  "viewers will not show all stack samples, as their frames need more --memory");
    else if (self->stacks.failed || self->stacks.interned.failed)
        tk_fail_memory(&self->samples->error);
    tk_pb_stacks_free(&self->stacks);
    tk_buffer_free(&self->text);
}

void tk_pb_write_samples(tk_pb_samples *samples, tk_output *file)
{
    if (!samples->taken && !samples->items)
        return;
    showing self = {.samples = samples,
                    .output = samples->tracks->output,
                    .budget = tk_table_budget(samples->options, NULL, NULL)};
    tk_buffer *out = self.output->out;
    tk_pb_stacks_start(&self.stacks, &self.budget);
    visit_member(&self, samples->items, take_item, samples);
    visit_member(&self, samples->frames, define_frame, &self.stacks);
    uint64_t size = samples->taken ? tk_spool_size(samples->taken) : 0;
    taken_sample sample;
    for (uint64_t at = 0; at < size && !self.stacks.failed && !out->failed &&
                          tk_spool_read(samples->taken, at, &sample, sizeof sample,
                                        &samples->error) == TRACEKIT_OK &&
                          read_text(&self, samples->taken, at + sizeof sample, sample.size);
         at += sizeof sample + sample.size) {
        write_sample(&self, sample);
        if (file && !out->failed && out->size >= BLOCK_BYTES) {
            tk_pb_pause_output(self.output);
            tk_output_write(file, out, &samples->error);
            tk_pb_resume_output(self.output, out);
        }
    }
    conclude(&self);
}

void tk_pb_samples_free(tk_pb_samples *samples)
{
    tk_spool_free(samples->taken);
    tk_spool_free(samples->frames);
    tk_spool_free(samples->items);
    tk_arena_free(&samples->ids);
}
