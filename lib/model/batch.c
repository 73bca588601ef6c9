#include "model/batch.h"

#include <stdlib.h>

enum {
    DIAGNOSTICS_IN_FULL = 32
};

bool tk_batch_add_copy(tk_batch *batch, const tk_event *event)
{
    tk_event copy = *event;
    return tk_event_detach(&copy, &batch->arena) && TK_PUSH(batch->events, copy);
}

bool tk_batch_add_member(tk_batch *batch, tk_str key, tk_str text, bool continues)
{
    tk_arg piece = tk_arg_of_text(TK_STR(""), TRACEKIT_TYPE_JSON, text);
    tk_event member = {.phase = TRACEKIT_PHASE_MEMBER,
                       .flags = TK_HAS_NAME | TK_HAS_ARGS | (continues ? TK_MEMBER_CONTINUES : 0),
                       .name = key,
                       .args = &piece,
                       .arg_count = 1};
    return tk_batch_add_copy(batch, &member);
}

bool tk_batch_diagnose(tk_batch *batch, const tk_fault *fault, tk_place place)
{
    for (size_t index = batch->diagnostics.count; index-- > DIAGNOSTICS_IN_FULL;) {
        if (batch->diagnostics.items[index].fault == fault) {
            batch->diagnostics.items[index].count++;
            return true;
        }
    }
    return TK_PUSH(batch->diagnostics, (tk_diagnostic){fault, place, 1, batch->events.count, NULL});
}

tk_shared_batch *tk_shared_batch_new(void)
{
    tk_shared_batch *shared = calloc(1, sizeof *shared);
    if (shared)
        shared->holders = 1;
    return shared;
}

void tk_shared_batch_release(tk_shared_batch *shared)
{
    if (!shared || --shared->holders > 0)
        return;
    tk_batch_free(&shared->batch);
    free(shared);
}

bool tk_batch_share(tk_batch *batch, tk_shared_batch *shared)
{
    if (!TK_PUSH(batch->shared, shared))
        return false;
    shared->holders++;
    batch->shared_size += shared->batch.arena.size + shared->batch.input.size;
    return true;
}

static void release_shared(tk_batch *batch)
{
    while (batch->shared.count)
        tk_shared_batch_release(batch->shared.items[--batch->shared.count]);
    batch->shared_size = 0;
}

void tk_batch_swap(tk_batch *a, tk_batch *b)
{
    tk_batch held = *a;
    *a = *b;
    *b = held;
}

void tk_batch_clear(tk_batch *batch)
{
    batch->events.count = 0;
    batch->keys.count = 0;
    batch->diagnostics.count = 0;
    batch->input.size = 0;
    tk_arena_clear(&batch->arena);
    release_shared(batch);
}

void tk_batch_free(tk_batch *batch)
{
    release_shared(batch);
    free((void *)batch->shared.items);
    free(batch->events.items);
    free(batch->keys.items);
    free(batch->diagnostics.items);
    tk_arena_free(&batch->arena);
    tk_buffer_free(&batch->input);
    *batch = (tk_batch){0};
}
