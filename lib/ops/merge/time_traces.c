#include "ops/merge/time_traces.h"

#include <stdlib.h>

#include "model/threads.h"
#include "timeline/links.h"

typedef struct offer {
    tk_candidate file;
    tk_edge edge;
} offer;

typedef struct build_stage {
    tk_source base;
    tracekit_merger *merger;
    TK_ARRAY(offer) offers;
    size_t next;
    tk_source *trace; /* of the offer before `next`, while it is being read */
    int64_t shift;
} build_stage;

/* Clang ends with a row for each name, on a thread of its own: sums, and not spans in time. */
static bool is_work(const tk_event *event)
{
    return tk_event_is_timed(event) && !tk_str_starts_with(event->name, TK_STR("Total "));
}

tk_time_trace tk_measure_time_trace(tk_source *source)
{
    tk_time_trace found = {.first = INT64_MAX, .last = INT64_MIN};
    if (!tk_is_unread_file(source))
        return found;
    uint64_t thread = 0;
    bool has_threads = false;
    const tk_event *event;
    while (!has_threads && tracekit_source_next(source, &event) == TRACEKIT_OK) {
        found.is_time_trace |=
            TK_STR_IS(event->name, "ExecuteCompiler") || TK_STR_IS(event->name, "Total Frontend");
        if (!is_work(event))
            continue;
        has_threads = found.first <= found.last && thread != tk_thread_hash(event, 0);
        thread = tk_thread_hash(event, 0);
        found.first = TK_MIN(found.first, event->time);
        found.last = TK_MAX(found.last, tk_event_known_end(event));
    }
    found.is_time_trace &=
        tracekit_source_rewind(source) == TRACEKIT_OK && !has_threads && found.first <= found.last;
    return found;
}

/* One that is longer than its edge is from an earlier build: a cache has supplied the object. */
static tracekit_status open_next(build_stage *self)
{
    offer *next = &self->offers.items[self->next++];
    tk_time_trace trace = tk_measure_time_trace(next->file.source);
    if (!trace.is_time_trace ||
        tk_subtract_clamped(trace.last, trace.first) > next->edge.duration) {
        if (!TK_PUSH(self->merger->candidates, next->file))
            return tk_fail_memory(&self->base.error);
        next->file.source = NULL;
        return TRACEKIT_OK;
    }
    int64_t room = next->edge.duration - (trace.last - trace.first);
    int64_t lead = TK_MIN(TK_MAX(trace.first, 0), room);
    self->shift = tk_subtract_clamped(next->edge.start + lead, trace.first);
    self->merger->builds.placed++;
    /* Clang writes children first, which would make a span as long as the edge its parent. */
    self->trace = tracekit_sort(next->file.source);
    next->file.source = NULL;
    return self->trace ? TRACEKIT_OK : tk_fail_memory(&self->base.error);
}

static void move_into_edge(const build_stage *self, tk_batch *batch)
{
    const tk_edge *edge = &self->offers.items[self->next - 1].edge;
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event event = batch->events.items[index];
        if (!is_work(&event))
            continue;
        /* Since version 19 a "Source" is async, with the same id in every run. */
        tk_async_link link;
        if (tk_is_async(event.phase) && tk_async_link_of(&event, &link)) {
            uint64_t lane = tk_hash_pair((uint64_t)edge->pid, (uint64_t)edge->tid);
            tk_set_id(&event, TK_STR("id"), tk_made_up_id(link.track.number, lane), &batch->arena);
        }
        tk_event_forget_length(&event);
        event.time = tk_add_clamped(event.time, self->shift);
        event.pid = tk_id_of(edge->pid);
        event.tid = tk_id_of(edge->tid);
        batch->events.items[kept++] = event;
    }
    batch->events.count = kept;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    build_stage *self = (build_stage *)source;
    if (!source->input->ended) {
        tracekit_status status = tk_pull_input(source, batch);
        return status == TRACEKIT_EOF ? TRACEKIT_OK : status;
    }
    if (!self->trace)
        return self->next < self->offers.count ? open_next(self) : TRACEKIT_EOF;
    if (tk_pull(self->trace, batch) == TRACEKIT_OK) {
        move_into_edge(self, batch);
        return TRACEKIT_OK;
    }
    tk_fail_like(&source->error, &self->trace->error);
    tk_source_inherit(source, self->trace);
    tracekit_source_free(self->trace);
    self->trace = NULL;
    return source->error.status;
}

static void release(tk_source *source)
{
    build_stage *self = (build_stage *)source;
    for (size_t index = 0; index < self->offers.count; index++)
        tracekit_source_free(self->offers.items[index].file.source);
    free(self->offers.items);
    tracekit_source_free(self->trace);
}

tk_source *tk_with_time_traces(tk_source *log, tracekit_merger *merger)
{
    static const tk_source_class class = {.pull = pull, .release = release};
    build_stage *self = tk_stage_new(&class, sizeof *self, log);
    if (!self)
        return NULL;
    self->merger = merger;
    return &self->base;
}

bool tk_offer_time_trace(tk_source *log, tk_candidate file, tk_edge edge)
{
    return TK_PUSH(((build_stage *)log)->offers, (offer){file, edge});
}
