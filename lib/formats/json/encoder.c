#include "formats/json/encoder.h"

#include <stdlib.h>

#include "base/json_text.h"
#include "base/workers.h"
#include "formats/atrace/text_writer.h"
#include "formats/json/event_text.h"
#include "formats/json/values.h"
#include "model/ahead.h"
#include "model/held_batches.h"
#include "model/notice.h"

enum {
    /* Members that come after events wait for the array to end, as more events may follow them. */
    MOST_HELD_BYTES = 4 * 1024 * 1024,
    MOST_WORKERS = 4,
    RUN_BYTES = 768 * 1024 /* of batches; few enough to stay in the cache */
};

/* Events that continue the open array, which a worker writes. */
typedef struct run {
    tk_job job;
    bool is_lines;
    tk_held_batches batches;
    tk_buffer bytes;
    tk_json_text_state text;
} run;

typedef struct json_encoder {
    tk_encoder encoder;
    tracekit_format format;
    tk_options options;
    bool opened; /* the outermost bracket is written */
    bool in_array;
    bool had_array;
    bool has_items; /* the array has an event */
    bool in_member;
    bool repeated_array;
    bool has_system_member; /* so lines of that text stay events */
    tk_buffer held;
    tk_systrace_writer system;
    tk_json_text_state text;
    tk_workers workers;
    size_t run_count;
    run runs[MOST_WORKERS + 2]; /* a ring */
} json_encoder;

static void start_object_member(json_encoder *json, tk_buffer *out, tk_str key)
{
    tk_buffer_add_text(out, json->opened ? ",\n" : "{");
    json->opened = true;
    tk_add_json_string(out, key);
    tk_buffer_add_byte(out, ':');
}

static void open_array(json_encoder *json, tk_buffer *out)
{
    if (json->format == TRACEKIT_FORMAT_JSON)
        start_object_member(json, out, TK_STR("traceEvents"));
    if (json->format != TRACEKIT_FORMAT_JSON_LINES)
        tk_buffer_add_byte(out, '[');
    json->repeated_array |= json->had_array;
    json->in_array = true;
    json->had_array = true;
    json->has_items = false;
}

static void close_array(json_encoder *json, tk_buffer *out)
{
    if (json->format != TRACEKIT_FORMAT_JSON_LINES)
        tk_buffer_add_text(out, "\n]");
    tk_buffer_add_str(out, tk_buffer_str(&json->held));
    json->held.size = 0;
    json->in_array = false;
}

static inline void start_item(json_encoder *json, tk_buffer *out)
{
    if (TK_UNLIKELY(!json->in_array))
        open_array(json, out);
    if (json->format == TRACEKIT_FORMAT_JSON_LINES)
        return;
    if (json->has_items)
        tk_buffer_add(out, ",\n", 2);
    else
        tk_buffer_add_byte(out, '\n');
    json->has_items = true;
}

static inline void end_item(const json_encoder *json, tk_buffer *out)
{
    if (json->format == TRACEKIT_FORMAT_JSON_LINES)
        tk_buffer_add_byte(out, '\n');
}

static void add_member_as_event(json_encoder *json, const tk_event *piece, tk_buffer *out)
{
    if (!json->in_member) {
        start_item(json, out);
        tk_buffer_add_text(out, TK_JSON_MEMBERS_START "{");
        tk_add_json_string(out, piece->name);
        tk_buffer_add_byte(out, ':');
    }
    tk_buffer_add_str(out, tk_member_text(piece));
    if (!(piece->flags & TK_MEMBER_CONTINUES)) {
        tk_buffer_add_text(out, "}}");
        end_item(json, out);
    }
}

static void add_member(json_encoder *json, const tk_event *piece, tk_buffer *out)
{
    bool would_hide_events = TK_STR_IS(piece->name, "traceEvents");
    if (would_hide_events && !json->in_member && TK_STR_IS(tk_member_text(piece), "null"))
        return;
    if (json->format != TRACEKIT_FORMAT_JSON || would_hide_events) {
        add_member_as_event(json, piece, out);
    } else {
        tk_buffer *target = json->in_array ? &json->held : out;
        if (!json->in_member)
            start_object_member(json, target, piece->name);
        tk_buffer_add_str(target, tk_member_text(piece));
        if (json->held.size > MOST_HELD_BYTES)
            close_array(json, out);
    }
    json->has_system_member |= TK_STR_IS(piece->name, TK_SYSTEM_MEMBER);
    json->in_member = piece->flags & TK_MEMBER_CONTINUES;
}

static void write_run(tk_job *job)
{
    run *own = (run *)job;
    for (size_t index = 0; index < own->batches.count; index++) {
        const tk_batch *batch = &own->batches.all.items[index];
        const tk_event *event = batch->events.items;
        for (size_t left = batch->events.count; left; left--, event++) {
            tk_expect_later_events(event, left);
            if (!own->is_lines)
                tk_buffer_add(&own->bytes, ",\n", 2);
            tk_json_add_event(&own->bytes, event, &own->text);
            if (own->is_lines)
                tk_buffer_add_byte(&own->bytes, '\n');
        }
    }
    tk_held_batches_clear(&own->batches);
}

static run *open_run(json_encoder *json)
{
    return &json->runs[json->run_count % (json->workers.most_threads + 2)];
}

/* Hands the open run over, and writes those that are done until no more than `most` are left. */
static tracekit_status end_run(json_encoder *json, size_t most, tk_buffer *out, tk_error *error)
{
    run *open = open_run(json);
    if (open->batches.count) {
        open->job.run = write_run;
        open->is_lines = json->format == TRACEKIT_FORMAT_JSON_LINES;
        json->run_count++;
        tk_workers_add(&json->workers, &open->job);
    }
    for (tk_job *job; (job = tk_workers_take(&json->workers, json->workers.count > most));) {
        if (out->size && !error->status)
            tk_output_write(json->encoder.output, out, error);
        if (!error->status)
            tk_output_write(json->encoder.output, &((run *)job)->bytes, error);
    }
    return error->status;
}

static tracekit_status encode(tk_encoder *encoder, const tk_event *events, size_t count,
                              tk_buffer *out, tk_error *error)
{
    json_encoder *json = (json_encoder *)encoder;
    TK_TRY(end_run(json, 0, out, error));
    for (const tk_event *event = events; count; event++, count--) {
        tk_expect_later_events(event, count);
        if (TK_UNLIKELY(event->phase == TRACEKIT_PHASE_MEMBER)) {
            add_member(json, event, out);
        } else if (TK_UNLIKELY(json->in_member)) {
            return tk_fail_in_member(error);
        } else {
            bool is_line = false;
            if (TK_UNLIKELY(tk_is_from_system_text(event)) &&
                json->format == TRACEKIT_FORMAT_JSON && !json->has_system_member)
                TK_TRY(tk_systrace_take(&json->system, event, &json->options, &is_line, error));
            if (is_line)
                continue;
            start_item(json, out);
            tk_json_add_event(out, event, &json->text);
            end_item(json, out);
        }
    }
    return out->failed || json->held.failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

/* An event from a line of "systemTraceEvents" counts, as it may go back into that member. */
static bool has_member(const tk_batch *batch)
{
    bool found = false;
    for (size_t index = 0; index < batch->events.count; index++)
        found |= batch->events.items[index].phase == TRACEKIT_PHASE_MEMBER ||
                 tk_is_from_system_text(&batch->events.items[index]);
    return found;
}

static tracekit_status take(tk_encoder *encoder, tk_batch *batch, tk_buffer *out, tk_error *error)
{
    json_encoder *json = (json_encoder *)encoder;
    bool continues_array = json->in_array && !json->in_member && !has_member(batch);
    tk_held_batches *held = &open_run(json)->batches;
    tk_batch *spare = continues_array ? tk_spare_batch(held) : NULL;
    if (!spare)
        return encode(encoder, batch->events.items, batch->events.count, out, error);
    tk_batch_swap(spare, batch);
    tk_hold_batch(held);
    /* Large events are not worth the memory that several runs of them would take. */
    size_t most = held->bytes > 8 * RUN_BYTES ? 0 : json->workers.most_threads + 1;
    return held->bytes >= RUN_BYTES ? end_run(json, most, out, error) : TRACEKIT_OK;
}

static tracekit_status finish(tk_encoder *encoder, tk_buffer *out, tk_error *error)
{
    json_encoder *json = (json_encoder *)encoder;
    if (json->in_member)
        return tk_fail_in_member(error);
    if (!json->had_array)
        open_array(json, out);
    if (json->in_array)
        close_array(json, out);
    if (json->system.sort) {
        start_object_member(json, out, TK_STR(TK_SYSTEM_MEMBER));
        TK_TRY(tk_systrace_write(&json->system, out, encoder->output, error));
    }
    if (json->format != TRACEKIT_FORMAT_JSON_LINES)
        tk_buffer_add_text(out, json->format == TRACEKIT_FORMAT_JSON ? "}\n" : "\n");
    for (size_t index = 0; index < TK_COUNT(json->runs); index++)
        json->text.replaced += json->runs[index].text.replaced;
    if (json->text.replaced)
        tk_notify(&json->options, TRACEKIT_NOTICE_WARNING, "output-not-utf8", NULL,
                  "JSON cannot hold bytes that are not UTF-8; %zu became U+FFFD. FXT keeps them",
                  json->text.replaced);
    if (json->repeated_array)
        tk_notify(&json->options, TRACEKIT_NOTICE_WARNING, "output-events-split", NULL,
                  "events follow a large top-level member, so the output has \"traceEvents\" more "
                  "than once; viewers need it converted again without --keep-order");
    return out->failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

static void free_encoder(tk_encoder *encoder)
{
    json_encoder *json = (json_encoder *)encoder;
    tk_workers_free(&json->workers);
    for (size_t index = 0; index < TK_COUNT(json->runs); index++) {
        tk_held_batches_free(&json->runs[index].batches);
        tk_buffer_free(&json->runs[index].bytes);
    }
    tk_buffer_free(&json->held);
    tk_systrace_writer_free(&json->system);
    free(json);
}

tk_encoder *tk_json_encoder_new(tracekit_format format, bool sorted, const tk_options *options)
{
    json_encoder *json = calloc(1, sizeof *json);
    if (!json)
        return NULL;
    unsigned workers = sorted ? tk_section_workers(options, MOST_WORKERS) : 0;
    json->encoder = (tk_encoder){encode, finish, free_encoder, .take = workers ? take : NULL};
    tk_workers_init(&json->workers, workers);
    json->format = format;
    json->options = *options;
    return &json->encoder;
}
