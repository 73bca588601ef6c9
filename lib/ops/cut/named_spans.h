/* A pass that finds the spans which a cut goes by, and the launches of GPU work. */
#ifndef TK_OPS_CUT_NAMED_SPANS_H
#define TK_OPS_CUT_NAMED_SPANS_H

#include "timeline/launches.h"

/* Async spans count too. They are found as their ends become known. */
typedef struct tk_named_span {
    uint64_t ordinal;
    int64_t start;
    int64_t end; /* TK_NEVER_ENDS if it has none */
    const tk_thread *thread;
    uint32_t tag;
} tk_named_span;

typedef struct tk_span_search {
    uint32_t (*match)(void *context, const tk_event *begin); /* a tag, or 0 for no match */
    bool (*found)(void *context, const tk_named_span *span); /* false if there is no memory */
    void *context;
    bool notes_launches;
    size_t process_data; /* the size of the caller's data in each process */

    tk_timeline timeline;
    tk_launches launches;
} tk_span_search;

/* Set the first five members before. Failures go to the budget's error. */
void tk_span_search_init(tk_span_search *search, const tk_options *options, tk_budget *budget);
void tk_span_search_free(tk_span_search *search);

/* These take the events in sorted order, and return false if there is no memory. */
bool tk_span_search_add(tk_span_search *search, const tk_event *event, uint64_t ordinal);
bool tk_span_search_finish(tk_span_search *search);

/* The end of the span's time. One without length takes a nanosecond. */
static inline int64_t tk_named_span_reach(const tk_named_span *span)
{
    return TK_MAX(span->end, tk_add_clamped(span->start, 1));
}

#endif
