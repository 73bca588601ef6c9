/* The stage that redacts each batch as it passes. */
#include <tracekit/redact.h>

#include <inttypes.h>

#include "base/utf8.h"
#include "model/notice.h"
#include "model/samples.h"
#include "model/source.h"
#include "ops/redact/binary.h"
#include "ops/redact/events.h"

enum {
    SHORTEST_KEY = 16
};

typedef struct redact_stage {
    tk_source base;
    tk_redactor texts;
    tk_event_redactor events;
    tk_json_strings member;
    tk_batch given; /* only its array of events is used */
    tk_dropped_binary dropped;
    bool started;
    bool concluded;
} redact_stage;

/* A long string waits for its end, so a piece may give none, or many. */
static void add_pieces(redact_stage *self, tk_batch *batch, const tk_event *piece, tk_str key)
{
    bool continues = piece->flags & TK_MEMBER_CONTINUES;
    tk_str rest = tk_buffer_str(&self->member.out);
    while (rest.size > (continues ? TK_BATCH_BYTES : 0)) {
        tk_str text = tk_utf8_prefix(rest, TK_BATCH_BYTES);
        rest = tk_text_after(rest, text);
        if (!tk_batch_add_member(batch, key, text, rest.size > 0)) {
            tk_fail_memory(&self->base.error);
            return;
        }
        tk_event_set_place(&TK_LAST(batch->events), tk_event_place(piece));
    }
    tk_buffer_drop(&self->member.out, self->member.out.size - rest.size);
}

static void redact_piece(redact_stage *self, tk_batch *batch, const tk_event *piece)
{
    tk_source *base = &self->base;
    size_t limit = base->options.max_event_size;
    self->texts.spares_numbers =
        TK_STR_IS(piece->name, "stackFrames") || TK_STR_IS(piece->name, TK_SAMPLES_MEMBER);
    tk_redact_json(&self->member, &self->texts, tk_member_text(piece));
    self->texts.spares_numbers = false;
    if (self->member.held.size > limit)
        tk_redact_held_lines(&self->member, &self->texts);
    if (self->member.held.size > limit)
        tk_fail(&base->error, TRACEKIT_ERROR_LIMIT,
                "%s: a line of a string in \"%.*s\" is too long to redact, at over %zu bytes; drop "
                "that member, or raise --max-event-size",
                base->name, TK_STR_ARGS(tk_utf8_prefix(piece->name, 100)), limit);
    tk_str key = piece->name;
    tk_redact_string(&self->events, &key);
    add_pieces(self, batch, piece, key);
}

static void redact_batch(redact_stage *self, tk_batch *batch)
{
    size_t count = batch->events.count;
    if (!TK_RESERVE(self->given.events, count)) {
        tk_fail_memory(&self->base.error);
        return;
    }
    tk_event *given = memcpy(self->given.events.items, batch->events.items, count * sizeof *given);
    batch->events.count = batch->keys.count = 0;
    self->events.arena = &batch->arena;
    for (tk_event *event = given; event < given + count && !self->base.error.status; event++) {
        if (event->phase == TRACEKIT_PHASE_MEMBER) {
            redact_piece(self, batch, event);
        } else if (tk_drop_binary(event, &self->dropped)) {
            tk_redact_event(&self->events, event);
            if (!TK_PUSH(batch->events, *event))
                tk_fail_memory(&self->base.error);
        }
    }
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void conclude(redact_stage *self)
{
    const tk_options *options = &self->base.options;
    const uint64_t *counts = self->texts.replaced;
    self->concluded = true;
    tk_notify(options, TRACEKIT_NOTICE_INFO, "redact-replaced", NULL,
              "replaced %" PRIu64 " path%s, %" PRIu64 " URL%s and %" PRIu64 " other text%s",
              counts[TK_SECRET_PATH], plural(counts[TK_SECRET_PATH]), counts[TK_SECRET_URL],
              plural(counts[TK_SECRET_URL]), counts[TK_SECRET_TEXT],
              plural(counts[TK_SECRET_TEXT]));
    for (size_t index = 0; index < self->texts.patterns.count; index++) {
        if (!self->texts.patterns.items[index].has_matched)
            tk_notify(options, TRACEKIT_NOTICE_WARNING, "redact-unused-pattern", NULL,
                      "nothing matches '%s'", self->texts.patterns.items[index].text);
    }
    tk_dropped_binary dropped = self->dropped;
    if (dropped.records || dropped.args)
        tk_notify(options, TRACEKIT_NOTICE_WARNING, "redact-dropped-binary", NULL,
                  "dropped %" PRIu64 " record%s and %" PRIu64 " argument%s of binary data, which "
                  "cannot be redacted",
                  dropped.records, plural(dropped.records), dropped.args, plural(dropped.args));
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    redact_stage *self = (redact_stage *)source;
    const bool *takes = self->texts.takes;
    if (!takes[TK_SECRET_PATH] && !takes[TK_SECRET_URL] && !takes[TK_SECRET_TEXT])
        return tk_fail(&source->error, TRACEKIT_ERROR_USAGE, "nothing was given to redact");
    self->started = true;
    tracekit_status status = tk_pull_input(source, batch);
    if (status == TRACEKIT_EOF && !self->concluded)
        conclude(self);
    TK_TRY(status);
    /* After any failure the batch is dropped whole, so nothing passes half redacted. */
    redact_batch(self, batch);
    return source->error.status;
}

/* The stand-ins stay as they are. */
static tracekit_status start_over(tk_source *source)
{
    redact_stage *self = (redact_stage *)source;
    tk_json_strings_free(&self->member);
    self->member = (tk_json_strings){0};
    self->dropped = (tk_dropped_binary){0};
    memset(self->texts.replaced, 0, sizeof self->texts.replaced);
    return tk_rewind_input(source);
}

static void release(tk_source *source)
{
    redact_stage *self = (redact_stage *)source;
    tk_redactor_free(&self->texts);
    tk_json_strings_free(&self->events.json);
    tk_json_strings_free(&self->member);
    tk_batch_free(&self->given);
}

static const tk_source_class redact_class = {
    .pull = pull, .rewind = start_over, .release = release};

tracekit_source *tracekit_redact(tracekit_source *input, unsigned kinds)
{
    redact_stage *self = tk_stage_new(&redact_class, sizeof *self, input);
    if (!self)
        return NULL;
    tk_source *base = &self->base;
    base->sorted = input->sorted;
    tk_redactor_init(&self->texts, tk_table_budget(&base->options, &base->error, base->name));
    self->texts.takes[TK_SECRET_PATH] = kinds & TRACEKIT_REDACT_PATHS;
    self->texts.takes[TK_SECRET_URL] = kinds & TRACEKIT_REDACT_URLS;
    self->events.texts = &self->texts;
    if (kinds & ~(unsigned)(TRACEKIT_REDACT_PATHS | TRACEKIT_REDACT_URLS))
        tk_fail(&base->error, TRACEKIT_ERROR_USAGE, "%u is not a set of things to redact", kinds);
    return base;
}

/* NULL after an error. */
static redact_stage *as_unread(tk_source *source, const char *call)
{
    if (tracekit_source_status(source) != TRACEKIT_OK)
        return NULL;
    if (source->class == &redact_class && !((redact_stage *)source)->started)
        return (redact_stage *)source;
    tk_fail(&source->error, TRACEKIT_ERROR_USAGE,
            "%s needs a source from tracekit_redact that has not been read", call);
    return NULL;
}

void tracekit_redact_matches(tracekit_source *redaction, const char *regex)
{
    redact_stage *self = as_unread(redaction, __func__);
    if (self && (!regex || !*regex))
        tk_fail(&redaction->error, TRACEKIT_ERROR_USAGE, "an empty pattern redacts nothing");
    else if (self)
        tk_redactor_add_pattern(&self->texts, regex);
}

void tracekit_redact_set_key(tracekit_source *redaction, const void *key, size_t size)
{
    redact_stage *self = as_unread(redaction, __func__);
    if (self && (!key || size < SHORTEST_KEY))
        tk_fail(&redaction->error, TRACEKIT_ERROR_USAGE,
                "a key of fewer than %d bytes could be guessed", SHORTEST_KEY);
    else if (self)
        tk_stand_ins_set_key(&self->texts.stand_ins,
                             tk_str_of(key, TK_MIN(size, (size_t)UINT32_MAX)));
}
