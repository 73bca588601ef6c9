#include "model/source.h"

#include <stdlib.h>

void *tk_source_new(const tk_source_class *class, size_t size, const tk_options *options)
{
    tk_source *source = calloc(1, size);
    if (source) {
        source->class = class;
        source->name = "trace";
        source->options = *tk_options_or_default(options);
    }
    return source;
}

void *tk_stage_new(const tk_source_class *class, size_t size, tk_source *input)
{
    tk_source *stage = input ? tk_source_new(class, size, &input->options) : NULL;
    if (!stage) {
        tracekit_source_free(input);
        return NULL;
    }
    stage->input = input;
    stage->name = input->name;
    stage->live = input->live;
    stage->clipped = input->clipped;
    return stage;
}

void tk_source_inherit_faults(tk_source *source, const tk_source *origin)
{
    for (; origin; origin = origin->input) {
        source->read.cut |= origin->read.cut;
        source->read.damaged |= origin->read.damaged;
        source->read.left_out |= origin->read.left_out;
        source->read.partial |= origin->read.partial;
        source->read.broke_order |= origin->read.broke_order;
    }
}

tracekit_status tk_source_inherit(tk_source *source, const tk_source *origin)
{
    tk_source_inherit_faults(source, origin);
    for (; origin; origin = origin->input) {
        for (size_t index = 0; index < origin->files.count; index++) {
            if (!TK_PUSH(source->files, origin->files.items[index]))
                return tk_fail_memory(&source->error);
        }
    }
    return TRACEKIT_OK;
}

/* Hands over the events that tracekit_source_next has fetched and not yet given. */
static void take_cursor(tk_source *source, tk_batch *batch)
{
    tk_batch_swap(batch, &source->cursor);
    batch->events.count -= source->cursor_at;
    memmove(batch->events.items, batch->events.items + source->cursor_at,
            batch->events.count * sizeof(tk_event));
    source->cursor_at = 0;
}

tracekit_status tk_pull(tk_source *source, tk_batch *batch)
{
    tk_batch_clear(batch);
    if (source->cursor_at < source->cursor.events.count)
        take_cursor(source, batch);
    while (batch->events.count == 0) {
        if (source->error.status)
            return source->error.status;
        if (source->ended)
            return TRACEKIT_EOF;
        tk_batch_clear(batch);
        tracekit_status status = source->class->pull(source, batch);
        if (batch->arena.failed)
            status = tk_fail_memory(&source->error);
        if (status != TRACEKIT_OK)
            batch->events.count = 0;
        source->ended = status != TRACEKIT_OK;
    }
    return TRACEKIT_OK;
}

static tracekit_status adopt(tk_source *stage, tracekit_status status)
{
    return status > TRACEKIT_EOF ? tk_fail_like(&stage->error, &stage->input->error) : status;
}

tracekit_status tk_pull_input(tk_source *stage, tk_batch *batch)
{
    return adopt(stage, tk_pull(stage->input, batch));
}

tracekit_status tk_rewind_input(tk_source *stage)
{
    return adopt(stage, tracekit_source_rewind(stage->input));
}

tracekit_status tracekit_source_next(tracekit_source *source, const tracekit_event **event)
{
    *event = NULL;
    if (!source)
        return TRACEKIT_ERROR_MEMORY;
    if (source->cursor_at == source->cursor.events.count) {
        source->cursor_at = 0;
        TK_TRY(tk_pull(source, &source->cursor));
    }
    *event = &source->cursor.events.items[source->cursor_at++];
    return TRACEKIT_OK;
}

tracekit_status tracekit_source_rewind(tracekit_source *source)
{
    TK_TRY(tracekit_source_status(source));
    if (!source->class->rewind)
        return tk_fail(&source->error, TRACEKIT_ERROR_USAGE,
                       "%s: cannot be read again; sort it first", source->name);
    tk_batch_clear(&source->cursor);
    source->cursor_at = 0;
    source->ended = false;
    return source->class->rewind(source);
}

tracekit_format tracekit_source_format(tracekit_source *source)
{
    if (tracekit_source_status(source) != TRACEKIT_OK)
        return TRACEKIT_FORMAT_AUTO;
    if (source->class->format)
        return source->class->format(source);
    if (!source->input)
        return TRACEKIT_FORMAT_AUTO;
    tracekit_format format = tracekit_source_format(source->input);
    if (format == TRACEKIT_FORMAT_AUTO)
        tk_fail_like(&source->error, &source->input->error);
    return format;
}

tracekit_status tracekit_source_status(const tracekit_source *source)
{
    return source ? source->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_source_message(const tracekit_source *source)
{
    return source ? source->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

uint64_t tracekit_source_offset(const tracekit_source *source)
{
    return source && source->error.status ? source->error.offset : TK_NO_OFFSET;
}

bool tracekit_source_was_cut(const tracekit_source *source)
{
    return source && (source->read.cut || tracekit_source_was_cut(source->input));
}

bool tracekit_source_was_damaged(const tracekit_source *source)
{
    return source && (source->read.damaged || tracekit_source_was_damaged(source->input));
}

bool tracekit_source_has_index(tracekit_source *source)
{
    return tk_is_unread_file(source) && tk_trust_seal(source);
}

void tracekit_source_free(tracekit_source *source)
{
    if (!source)
        return;
    if (source->class->release)
        source->class->release(source);
    tracekit_source_free(source->input);
    tk_batch_free(&source->cursor);
    free(source->files.items);
    free(source);
}
