/* Whole traces in memory: reading, writing, comparing and inventing them. */
#ifndef UNIT_SUPPORT_TRACES_H
#define UNIT_SUPPORT_TRACES_H

#include "model/source.h"
#include "support/unit.h"

typedef struct unit_trace {
    tk_batch batch;
    tk_buffer notices; /* "rule@line:column " or "rule@offset " for each */
    tracekit_status status;
    char message[sizeof(((tk_error *)0)->message)];
} unit_trace;

#define UNIT_EVENT(trace, index) (&(trace).batch.events.items[index])
#define UNIT_COUNT(trace) ((trace).batch.events.count)

/* Default options to change. */
tk_options unit_options(void);

/* Reads the source to its end or its error, and frees it. */
unit_trace unit_collect(tk_source *source);

/* A `step` other than 0 gives the bytes in reads of at most that size. `options` may be NULL. */
unit_trace unit_read(tk_str bytes, size_t step, const tk_options *options);

/* Keeps the order, unless the options say otherwise. */
tk_buffer unit_write(const unit_trace *trace, tracekit_format format, const tk_options *options);
tk_buffer unit_convert(tk_str bytes, tracekit_format format, const tk_options *options);

/* The events as `tracekit print` shows them, without the leading blanks. The caller frees it. */
tk_buffer unit_lines(const unit_trace *trace);

#define assert_lines(trace, expected) unit_check_lines(trace, expected, __FILE__, __LINE__)
void unit_check_lines(const unit_trace *trace, const char *expected, const char *file, int line);

/* `got` must be exactly the first `count` events of `expected`. */
void unit_assert_starts(const unit_trace *got, const unit_trace *expected, size_t count);
void unit_assert_same(const unit_trace *got, const unit_trace *expected);

/* A valid array of events, one a line, with every phase, odd ids, ties and all kinds of value. */
tk_buffer unit_random_json(uint64_t seed, size_t events);

/* Likewise, but the events are variations on so many forms. */
tk_buffer unit_random_json_of(uint64_t seed, size_t events, size_t forms);

void unit_trace_free(unit_trace *trace);

#endif
