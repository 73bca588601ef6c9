#include "ops/cut/trim_members.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "ops/cut/look_ahead.h"
#include "ops/cut/member_uses.h"
#include "ops/cut/samples.h"

#define PIECE_SIZE TK_KIB(64)

typedef struct trimmer {
    tk_source base;
    tk_member_store own_store;
    tk_member_uses uses;
    tk_buffer values[TK_STORED_KINDS]; /* what stays of each member */
    bool has_scanned;
    bool has_added;
    bool in_member; /* the last event that was given continues */
    uint64_t given; /* events before the scan */
    uint64_t to_skip;
} trimmer;

static bool is_shared(const trimmer *self)
{
    return self->uses.store != &self->own_store;
}

/* In a sorted input, members come before all timed events. */
static size_t count_possible_members(const trimmer *self, const tk_batch *batch)
{
    return self->base.sorted && tk_event_is_timed(&batch->events.items[0]) ? 0
                                                                           : batch->events.count;
}

static bool needs_scan(const trimmer *self, const tk_batch *batch)
{
    for (size_t index = count_possible_members(self, batch); !is_shared(self) && index-- > 0;) {
        const tk_event *event = &batch->events.items[index];
        if (event->phase == TRACEKIT_PHASE_MEMBER &&
            tk_stored_kind_of(event->name) != TK_STORED_KINDS)
            return tk_can_look_ahead(tk_before_packing(self->base.input));
    }
    return is_shared(self);
}

static tracekit_status scan(trimmer *self, tk_batch *batch)
{
    tk_source *base = &self->base;
    self->has_scanned = true;
    self->to_skip = self->given;
    TK_TRY(is_shared(self) ? tk_rewind_input(base) : tk_member_store_load(&self->own_store, base));
    bool needs_all = !base->sorted || tk_member_uses_need_events(&self->uses);
    while (!base->error.status && tk_pull_input(base, batch) == TRACEKIT_OK) {
        for (size_t index = 0; index < batch->events.count; index++)
            tk_member_uses_note(&self->uses, &batch->events.items[index]);
        if (!needs_all && tk_event_is_timed(&TK_LAST(batch->events)))
            break;
    }
    for (tk_stored_kind kind = 0; kind < TK_STORED_KINDS; kind++) {
        if (tk_store_has(self->uses.store, kind))
            tk_add_used_items(&self->uses, kind, &self->values[kind]);
    }
    tk_batch_clear(batch);
    TK_TRY(base->error.status);
    return tk_rewind_input(base);
}

static bool add_members(trimmer *self, tk_batch *batch)
{
    self->has_added = true;
    for (tk_stored_kind kind = 0; kind < TK_STORED_KINDS; kind++) {
        for (tk_str rest = tk_buffer_str(&self->values[kind]); rest.size;) {
            tk_str piece = tk_utf8_prefix(rest, PIECE_SIZE);
            rest = tk_text_after(rest, piece);
            if (!tk_batch_add_member(batch, tk_str_from(tk_stored_key(kind)), piece, rest.size))
                return false;
        }
    }
    return true;
}

/* Drops what was given before the scan and the members that go, and adds the new ones. */
static tracekit_status rewrite(trimmer *self, tk_batch *batch)
{
    tk_event *events = batch->events.items;
    size_t count = batch->events.count;
    size_t skipped = (size_t)TK_MIN(self->to_skip, count);
    self->to_skip -= skipped;
    memset(&batch->events, 0, sizeof batch->events);
    bool succeeded = TK_RESERVE(batch->events, count);
    for (const tk_event *event = events + skipped; succeeded && event < events + count; event++) {
        bool is_member = event->phase == TRACEKIT_PHASE_MEMBER;
        bool goes = is_member && !self->in_member &&
                    (tk_store_holds(self->uses.store, event) ||
                     tk_member_is_unused(&self->uses, event->name));
        if (!self->has_added && !self->in_member)
            succeeded = add_members(self, batch);
        if (goes)
            continue;
        self->in_member = is_member && (event->flags & TK_MEMBER_CONTINUES);
        succeeded = succeeded && TK_PUSH(batch->events, *event);
    }
    free(events);
    return succeeded ? TRACEKIT_OK : tk_fail_memory(&self->base.error);
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    trimmer *self = (trimmer *)source;
    TK_TRY(tk_pull_input(source, batch));
    if (self->has_scanned)
        return self->has_added && !count_possible_members(self, batch) ? TRACEKIT_OK
                                                                       : rewrite(self, batch);
    if (needs_scan(self, batch))
        return scan(self, batch);
    const tk_event *last = &TK_LAST(batch->events);
    self->in_member = last->phase == TRACEKIT_PHASE_MEMBER && (last->flags & TK_MEMBER_CONTINUES);
    self->given += batch->events.count;
    return TRACEKIT_OK;
}

static tracekit_status rewind_trimmer(tk_source *source)
{
    trimmer *self = (trimmer *)source;
    self->has_added = self->in_member = false;
    self->given = self->to_skip = 0;
    return tk_rewind_input(source);
}

static void release(tk_source *source)
{
    trimmer *self = (trimmer *)source;
    tk_member_uses_free(&self->uses);
    tk_member_store_free(&self->own_store);
    for (size_t kind = 0; kind < TK_STORED_KINDS; kind++)
        tk_buffer_free(&self->values[kind]);
}

static const tk_source_class trimmer_class = {
    .pull = pull, .rewind = rewind_trimmer, .release = release};

tk_source *tk_trim_members(tk_source *input, const tk_member_store *store)
{
    trimmer *self = tk_stage_new(&trimmer_class, sizeof *self, input);
    if (!self)
        return NULL;
    self->base.sorted = input->sorted;
    self->own_store = TK_MEMBER_STORE_INIT;
    self->uses = tk_member_uses_of(store ? store : &self->own_store, &self->base.error);
    return &self->base;
}

const tk_source *tk_before_trimming(const tk_source *source)
{
    return source && source->class == &trimmer_class ? source->input : source;
}
