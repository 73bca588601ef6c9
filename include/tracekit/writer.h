/*
 * Writing a trace.
 *
 *     tracekit_writer *writer = tracekit_write_path("out.fxt", NULL);
 *     tracekit_writer_set_thread(writer, 1, 7);
 *     tracekit_writer_name_thread(writer, "loader");
 *     tracekit_draft *span = tracekit_writer_span(writer, "io", "load", 1000, 2500);
 *     tracekit_draft_add_int(span, "bytes", 4096);
 *     if (tracekit_writer_close(writer) != TRACEKIT_OK)
 *         puts(tracekit_writer_message(writer));
 *     tracekit_writer_free(writer);
 *
 * Times are nanoseconds on any clock, and events may come in any order. Strings are copied; a NULL
 * category or name is left out. Making a writer gives NULL only for lack of memory. Every call
 * accepts a NULL writer or draft, and the first error stays, so checking the close is enough.
 * One thread at a time may use a writer.
 */
#ifndef TRACEKIT_WRITER_H
#define TRACEKIT_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "event.h"
#include "options.h"
#include "source.h"
#include "status.h"

typedef struct tracekit_writer tracekit_writer;

/* The event last started, which can be changed until the next call on its writer. */
typedef struct tracekit_draft tracekit_draft;

/* Takes all `size` bytes and returns true, or returns false with errno set. */
typedef bool (*tracekit_write_callback)(void *context, const void *data, size_t size);

/* Such a callback, for a trace or a report, whose context is a `FILE *`. It flushes the stream. */
TRACEKIT_API bool tracekit_to_stream(void *stream, const void *data, size_t size);

/*
 * Format and compression come from the options, else from the path or `name`, which also stands in
 * messages and may be NULL. The descriptor or context stays the caller's.
 */
TRACEKIT_API tracekit_writer *tracekit_write_path(const char *path,
                                                  const tracekit_options *options);
TRACEKIT_API tracekit_writer *tracekit_write_fd(int fd, const char *name,
                                                const tracekit_options *options);
TRACEKIT_API tracekit_writer *tracekit_write_with(tracekit_write_callback write, void *context,
                                                  const char *name,
                                                  const tracekit_options *options);

/* A successful close sets `*data` and `*size`; the caller then frees `*data` with free(). */
TRACEKIT_API tracekit_writer *tracekit_write_memory(void **data, size_t *size, const char *name,
                                                    const tracekit_options *options);

/* The thread of the events that follow. At first it is pid 1, tid 1. */
TRACEKIT_API void tracekit_writer_set_thread(tracekit_writer *writer, int64_t pid, int64_t tid);
TRACEKIT_API void tracekit_writer_name_process(tracekit_writer *writer, const char *name);
TRACEKIT_API void tracekit_writer_name_thread(tracekit_writer *writer, const char *name);

TRACEKIT_API tracekit_draft *tracekit_writer_span(tracekit_writer *writer, const char *category,
                                                  const char *name, int64_t start,
                                                  int64_t duration);

/* One series of a counter; tracekit_draft_add_double adds more. */
TRACEKIT_API tracekit_draft *tracekit_writer_counter(tracekit_writer *writer, const char *name,
                                                     int64_t time, const char *series,
                                                     double value);

/*
 * An event of any phase. Async and flow events need tracekit_draft_set_id. A flow ends at the next
 * span of its thread; with the field "bp" set to "e", at the span around it.
 */
TRACEKIT_API tracekit_draft *tracekit_writer_event(tracekit_writer *writer, int phase,
                                                   const char *category, const char *name,
                                                   int64_t time);

/* A copy of an event from a source, on its own thread. */
TRACEKIT_API tracekit_draft *tracekit_writer_add(tracekit_writer *writer,
                                                 const tracekit_event *event);

/* A top-level member such as "otherData". `json` must be one JSON value. */
TRACEKIT_API void tracekit_writer_member(tracekit_writer *writer, const char *key,
                                         const char *json);

TRACEKIT_API void tracekit_draft_add_null(tracekit_draft *draft, const char *key);
TRACEKIT_API void tracekit_draft_add_bool(tracekit_draft *draft, const char *key, bool value);
TRACEKIT_API void tracekit_draft_add_int(tracekit_draft *draft, const char *key, int64_t value);
TRACEKIT_API void tracekit_draft_add_uint(tracekit_draft *draft, const char *key, uint64_t value);
TRACEKIT_API void tracekit_draft_add_double(tracekit_draft *draft, const char *key, double value);
TRACEKIT_API void tracekit_draft_add_pointer(tracekit_draft *draft, const char *key,
                                             uint64_t address);
TRACEKIT_API void tracekit_draft_add_koid(tracekit_draft *draft, const char *key, uint64_t koid);
TRACEKIT_API void tracekit_draft_add_string(tracekit_draft *draft, const char *key,
                                            const char *value);
TRACEKIT_API void tracekit_draft_add_text(tracekit_draft *draft, const char *key, const char *data,
                                          size_t size);
TRACEKIT_API void tracekit_draft_add_blob(tracekit_draft *draft, const char *key, const void *data,
                                          size_t size);
TRACEKIT_API void tracekit_draft_add_json(tracekit_draft *draft, const char *key, const char *json);

/* Adds an argument of a source's event, under its own key if `key` is NULL. NULL adds nothing. */
TRACEKIT_API void tracekit_draft_copy_arg(tracekit_draft *draft, const char *key,
                                          const tracekit_arg *arg);

/* A key that the event lacks is no error. */
TRACEKIT_API void tracekit_draft_remove_arg(tracekit_draft *draft, const char *key);
TRACEKIT_API void tracekit_draft_remove_field(tracekit_draft *draft, const char *key);
TRACEKIT_API void tracekit_draft_clear_args(tracekit_draft *draft);

/* Pairs async events, flows and objects, and tells counters of one name apart. */
TRACEKIT_API void tracekit_draft_set_id(tracekit_draft *draft, uint64_t id);

/* Sets a field such as "cname" or "scope" to one JSON value. */
TRACEKIT_API void tracekit_draft_set_field(tracekit_draft *draft, const char *key,
                                           const char *json);

TRACEKIT_API void tracekit_draft_set_name(tracekit_draft *draft, const char *name);
TRACEKIT_API void tracekit_draft_set_category(tracekit_draft *draft, const char *category);
TRACEKIT_API void tracekit_draft_set_time(tracekit_draft *draft, int64_t time);
TRACEKIT_API void tracekit_draft_set_duration(tracekit_draft *draft, int64_t duration);
TRACEKIT_API void tracekit_draft_set_thread(tracekit_draft *draft, int64_t pid, int64_t tid);
TRACEKIT_API void tracekit_draft_set_pid(tracekit_draft *draft, int64_t pid);
TRACEKIT_API void tracekit_draft_set_tid(tracekit_draft *draft, int64_t tid);

/* Likewise from bytes with a size, as a tracekit_string has them. NULL `data` leaves it out. */
TRACEKIT_API void tracekit_draft_set_name_text(tracekit_draft *draft, const char *data,
                                               size_t size);
TRACEKIT_API void tracekit_draft_set_category_text(tracekit_draft *draft, const char *data,
                                                   size_t size);
TRACEKIT_API void tracekit_draft_set_pid_text(tracekit_draft *draft, const char *data, size_t size);
TRACEKIT_API void tracekit_draft_set_tid_text(tracekit_draft *draft, const char *data, size_t size);

/* With keep-order, hands all events so far to the output. A sorting writer waits for the close. */
TRACEKIT_API tracekit_status tracekit_writer_flush(tracekit_writer *writer);

/* Completes the trace. */
TRACEKIT_API tracekit_status tracekit_writer_close(tracekit_writer *writer);

/*
 * Writes all that is left in `source`, which stays the caller's, and closes the writer. An error of
 * the source becomes the writer's. A file is made no more readable than the source's files. It
 * replaces one of them only if nothing was lost; else the error is TRACEKIT_ERROR_DAMAGED.
 */
TRACEKIT_API tracekit_status tracekit_writer_close_with(tracekit_writer *writer,
                                                        tracekit_source *source);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_writer_status(const tracekit_writer *writer);
TRACEKIT_API const char *tracekit_writer_message(const tracekit_writer *writer);

/* Removes what an unclosed atomic writer has on disk. Safe in a handler that ends the process. */
TRACEKIT_API void tracekit_writer_remove_partial(const tracekit_writer *writer);

/* Without a close, an atomic writer leaves no file. */
TRACEKIT_API void tracekit_writer_free(tracekit_writer *writer);

#endif
