/* The rules that need events in time order: spans, async spans and flows. */
#ifndef TK_OPS_VALIDATE_TIMELINE_H
#define TK_OPS_VALIDATE_TIMELINE_H

#include "model/batch.h"
#include "ops/validate/async_stacks.h"
#include "ops/validate/findings.h"
#include "ops/validate/id_census.h"
#include "ops/validate/slices.h"
#include "sort/key.h"

/* Of a thread's span or an async one. */
typedef struct tk_open_begin {
    tk_stacked stacked;
    bool is_tied; /* it has been reported for json-tie-order */
    tk_subject subject;
    int64_t earliest_end; /* in file order: between these it nests with the complete events */
    int64_t latest_end;
} tk_open_begin;

/* A span whose end is known, and the last place in the file of any that starts with it. */
typedef struct tk_nested {
    int64_t start;
    int64_t end;
    uint64_t tied_offset;
} tk_nested;

typedef struct tk_timeline_thread {
    const tk_thread_ids *ids;
    tk_span_number begins; /* `cover` counts them */
    TK_ARRAY(tk_nested) nest;
    TK_ARRAY(tk_subject) waiting_flows; /* ends that attach to the next slice */
    tk_cover cover;
    bool has_slices;
    tk_sort_key latest; /* in file order */
    tk_moment last_begin;
    tk_moment last_end; /* of a span that started earlier */
    tk_moment last_empty_end;
    tk_moment
        first_slice; /* flows of this time that the file has earlier lie outside every slice */
} tk_timeline_thread;

typedef struct tk_timeline {
    tk_findings *findings;
    tk_id_census *ids;
    tk_viewer viewer;
    bool links_by_id;   /* these are FXT's own records, whose ids have no scope */
    bool has_complete;  /* the file has a complete event, which makes Perfetto reorder JSON ties */
    bool in_file_order; /* see timeline_order.h */
    bool needs_sort;
    int64_t latest_link;
    tk_threads threads;
    size_t thread_bytes;
    tk_span_pool begins;
    tk_async_stacks async;
    tk_word_map lone_flows; /* the starts that nothing has followed yet */
    tk_word_map flows;      /* the keys that a step or an end can use */
} tk_timeline;

void tk_timeline_init(tk_timeline *timeline, tk_findings *findings, tk_id_census *ids);

static inline bool tk_timeline_wants(const tk_event *event)
{
    char phase = event->phase;
    return (event->flags & TK_HAS_TIME) &&
           (tk_is_begin_or_end(phase) || tk_is_whole_span(event) || tk_is_async(phase) ||
            tk_is_flow(phase) || tk_is_thread_instant(event));
}

/* Strips such an event of what the timeline does not read, so that sorting it costs less. */
void tk_timeline_strip(tk_event *event);

/*
 * Takes such events as a sort gives them, with their places; or `in_file_order` any events, until
 * it `needs_sort`. False if there is no memory.
 */
bool tk_timeline_add(tk_timeline *timeline, const tk_batch *batch);

/* Takes back all its findings, and starts again for the events of a sort. */
void tk_timeline_restart(tk_timeline *timeline);

/* Reports what is still open. */
void tk_timeline_finish(tk_timeline *timeline);

size_t tk_timeline_bytes(const tk_timeline *timeline);
void tk_timeline_free(tk_timeline *timeline);

/* The part in timeline_links.c. The first two return false if there is no memory. */
bool tk_timeline_async(tk_timeline *timeline, const tk_timeline_thread *thread,
                       const tk_event *event);
bool tk_timeline_flow(tk_timeline *timeline, tk_timeline_thread *thread, const tk_event *event);
void tk_timeline_finish_links(tk_timeline *timeline);

#endif
