/*
 * The spans of traces, one at a time: paired, nested, and with their self time.
 *
 *     tracekit_spans *spans = tracekit_spans_new();
 *     tracekit_spans_add(spans, tracekit_read_path("in.json", NULL));
 *     const tracekit_span *span;
 *     while (tracekit_spans_next(spans, &span) == TRACEKIT_OK)
 *         ...
 *     if (tracekit_spans_status(spans) != TRACEKIT_OK)
 *         puts(tracekit_spans_message(spans));
 *     tracekit_spans_free(spans);
 *
 * tracekit-spans(1) defines the figures. Every call accepts NULL, and the first error stays.
 * One thread at a time may use a handle.
 */
#ifndef TRACEKIT_SPANS_H
#define TRACEKIT_SPANS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "event.h"
#include "layout.h"
#include "source.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_spans tracekit_spans;
typedef struct tracekit_span tracekit_span;

/* All but the first give the largest first, and equal ones by their ids. */
typedef enum tracekit_span_order {
    TRACEKIT_SPANS_BY_START = 0, /* trace by trace, and parents before their children */
    TRACEKIT_SPANS_BY_DURATION = 1,
    TRACEKIT_SPANS_BY_SELF = 2,
    TRACEKIT_SPANS_BY_CPU = 3
} tracekit_span_order;

/* Returns NULL if there is no memory. */
TRACEKIT_API tracekit_spans *tracekit_spans_new(void);

/*
 * Before the first trace, chooses an argument to keep. Dots lead into nested objects, and "*"
 * keeps all arguments as one JSON object.
 */
TRACEKIT_API void tracekit_spans_keep_arg(tracekit_spans *spans, const char *key);

/*
 * Before the first trace, these change names: by a rule, which is "numbers", "addresses",
 * "templates" or "REGEX=TEXT", and ahead of all rules by demangling.
 */
TRACEKIT_API void tracekit_spans_fold(tracekit_spans *spans, const char *rule);
TRACEKIT_API void tracekit_spans_set_demangle(tracekit_spans *spans, bool demangle);

/*
 * Reads one trace to its end, sorting it if need be, and frees the source. Spans beyond the first
 * source's memory option wait in a temporary file.
 */
TRACEKIT_API tracekit_status tracekit_spans_add(tracekit_spans *spans, tracekit_source *source);

TRACEKIT_API uint64_t tracekit_spans_count(const tracekit_spans *spans);

/* Default: by start. */
TRACEKIT_API void tracekit_spans_set_sort(tracekit_spans *spans, tracekit_span_order order);

/* TRACEKIT_OK with a span that is borrowed until the next call, TRACEKIT_EOF, or an error. */
TRACEKIT_API tracekit_status tracekit_spans_next(tracekit_spans *spans, const tracekit_span **span);

/* Starts over with the first span. Adding, setting the order and writing do so too. */
TRACEKIT_API void tracekit_spans_rewind(tracekit_spans *spans);

/*
 * Writes a row for each span as text, CSV, JSON Lines or JSON. If the layout has a top and no
 * order was set, those are the longest.
 */
TRACEKIT_API tracekit_status tracekit_spans_write(tracekit_spans *spans,
                                                  const tracekit_layout *layout,
                                                  tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_spans_status(const tracekit_spans *spans);
TRACEKIT_API const char *tracekit_spans_message(const tracekit_spans *spans);

TRACEKIT_API void tracekit_spans_free(tracekit_spans *spans);

/* Empty where there is none. */
TRACEKIT_API tracekit_string tracekit_span_name(const tracekit_span *span);
TRACEKIT_API tracekit_string tracekit_span_category(const tracekit_span *span);
TRACEKIT_API tracekit_string tracekit_span_file(const tracekit_span *span);
TRACEKIT_API tracekit_string tracekit_span_process_name(const tracekit_span *span);
TRACEKIT_API tracekit_string tracekit_span_thread_name(const tracekit_span *span);

/* As for an event, but an absent pid is 0, and an absent tid is the pid. */
TRACEKIT_API tracekit_id_type tracekit_span_pid(const tracekit_span *span, int64_t *number,
                                                tracekit_string *text);
TRACEKIT_API tracekit_id_type tracekit_span_tid(const tracekit_span *span, int64_t *number,
                                                tracekit_string *text);

/* Nanoseconds. The CPU time is -1 where the trace gives none. */
TRACEKIT_API int64_t tracekit_span_start(const tracekit_span *span);
TRACEKIT_API int64_t tracekit_span_duration(const tracekit_span *span);
TRACEKIT_API int64_t tracekit_span_self_time(const tracekit_span *span);
TRACEKIT_API int64_t tracekit_span_cpu_time(const tracekit_span *span);

/* Ids count from 1, by start, through all traces. An outermost span has parent 0 and depth 1. */
TRACEKIT_API uint64_t tracekit_span_id(const tracekit_span *span);
TRACEKIT_API uint64_t tracekit_span_parent_id(const tracekit_span *span);
TRACEKIT_API size_t tracekit_span_depth(const tracekit_span *span);

TRACEKIT_API bool tracekit_span_is_async(const tracekit_span *span);
TRACEKIT_API bool tracekit_span_is_unfinished(const tracekit_span *span);

/* The rank of its process in a distributed job, or -1. */
TRACEKIT_API int64_t tracekit_span_rank(const tracekit_span *span);

/* A kept argument, counted in the order of tracekit_spans_keep_arg; NULL if the span lacks it. */
TRACEKIT_API const tracekit_arg *tracekit_span_arg(const tracekit_span *span, size_t index);

#endif
