/* Opening and ending the spans of a buffer that has been entered. */
#ifndef TK_RECORD_CORE_SPANS_H
#define TK_RECORD_CORE_SPANS_H

#include <stdbool.h>
#include <stdint.h>

#include "record/core/thread_buffer.h"

typedef struct tk_span_style {
    bool is_scope;
    bool is_silent;
    bool folds;
    int64_t minimum;
} tk_span_style;

/* Returns the span, or NULL if it has no place on the stack. */
tk_open_span *tk_span_open(tk_thread_buffer *buffer, const tk_request *begin, tk_span_style style);

/* Ends the innermost begin, if this end belongs to it. */
void tk_span_end_begin(tk_thread_buffer *buffer, const tk_request *end);

/* Ends the span at `depth`, and all inside it. */
void tk_spans_end_from(tk_thread_buffer *buffer, uint32_t depth);

/* Ends all that the calling thread has open. It enters the buffer itself. */
void tk_own_spans_end(void);

/* Notes a begin that is not recorded, so that its end closes nothing. */
static inline void tk_span_skip_begin(tk_thread_buffer *buffer)
{
    buffer->spans[buffer->depth].inner_begins++;
}

/* What tracekit_record_close takes for the innermost span. */
TK_ALWAYS_INLINE uint64_t tk_span_token(const tk_thread_buffer *buffer)
{
    return (uint64_t)buffer->generation << 32 | buffer->depth;
}

/* A signal handler may look at the stack, so a span is complete before it counts. */
TK_ALWAYS_INLINE void tk_span_push(tk_thread_buffer *buffer, uint32_t depth)
{
    TK_SIGNAL_FENCE();
    TK_STORE(buffer->depth, depth);
}

TK_ALWAYS_INLINE size_t tk_span_words(const tk_open_span *span)
{
    return TK_PLAIN_SPAN_WORDS + (size_t)span->extra_words;
}

/* Turns a begin into a complete event. Until the header changes, readers skip the last word. */
TK_ALWAYS_INLINE void tk_span_patch(const tk_open_span *span, int64_t end)
{
    uint64_t *record = span->record;
    uint64_t header = *record;
    TK_STORE(record[tk_span_words(span) - 1], (uint64_t)TK_MAX(end, span->start));
    TK_PUBLISH(*record, tk_with_event_type(header, TK_FXT_COMPLETE));
}

#endif
