/*
 * Sources of events: readers, and operations on other sources.
 *
 *     tracekit_source *source = tracekit_sort(tracekit_read_path("in.json", NULL));
 *     const tracekit_event *event;
 *     while (tracekit_source_next(source, &event) == TRACEKIT_OK)
 *         ...
 *     if (tracekit_source_status(source) != TRACEKIT_OK)
 *         puts(tracekit_source_message(source));
 *     tracekit_source_free(source);
 *
 * Making a source does no I/O, and gives NULL only for lack of memory. Every call accepts that
 * NULL, so one check at the end is enough. An operation takes over its input, even when it fails.
 * One thread at a time may use a source.
 */
#ifndef TRACEKIT_SOURCE_H
#define TRACEKIT_SOURCE_H

#include <stddef.h>
#include <stdint.h>

#include "event.h"
#include "options.h"
#include "status.h"

typedef struct tracekit_source tracekit_source;

/* Returns the bytes read, 0 at the end, or -1 with errno set. */
typedef ptrdiff_t (*tracekit_read_callback)(void *context, void *buffer, size_t size);

/*
 * Readers find format and compression by content. `name` stands in messages, and may be NULL.
 * The descriptor, memory or context stays the caller's, and must outlast the source.
 */
TRACEKIT_API tracekit_source *tracekit_read_path(const char *path, const tracekit_options *options);
TRACEKIT_API tracekit_source *tracekit_read_fd(int fd, const char *name,
                                               const tracekit_options *options);
TRACEKIT_API tracekit_source *tracekit_read_memory(const void *data, size_t size, const char *name,
                                                   const tracekit_options *options);
TRACEKIT_API tracekit_source *tracekit_read_with(tracekit_read_callback read, void *context,
                                                 const char *name, const tracekit_options *options);

/*
 * Gives top-level members, then metadata and other events without a time, then the rest by time.
 * At one time, ends of earlier spans come first, then spans from the outermost, then all else in
 * input order. A source that is already sorted is returned as it is, and an FXT file that
 * tracekit wrote sorted passes through unstored.
 */
TRACEKIT_API tracekit_source *tracekit_sort(tracekit_source *input);

/* TRACEKIT_OK with an event that is borrowed until the next call, TRACEKIT_EOF, or an error. */
TRACEKIT_API tracekit_status tracekit_source_next(tracekit_source *source,
                                                  const tracekit_event **event);

/* Starts over. Sorts can, and readers of a file or memory; else TRACEKIT_ERROR_USAGE. */
TRACEKIT_API tracekit_status tracekit_source_rewind(tracekit_source *source);

/* The format of the (first) input, reading its start if need be. AUTO after an error. */
TRACEKIT_API tracekit_format tracekit_source_format(tracekit_source *source);

/*
 * Whether this reader, which has given no event yet, has a file with an index. Overviews and
 * windows then read only a part of it. It opens the file, and an error in that is the source's.
 */
TRACEKIT_API bool tracekit_source_has_index(tracekit_source *source);

/* TRACEKIT_OK, or the error that ended the source. */
TRACEKIT_API tracekit_status tracekit_source_status(const tracekit_source *source);

/* The error's file, place and cause, or "". It may quote the trace: escape it for a terminal. */
TRACEKIT_API const char *tracekit_source_message(const tracekit_source *source);

/* The error's offset in the decompressed input, or UINT64_MAX if it has none. */
TRACEKIT_API uint64_t tracekit_source_offset(const tracekit_source *source);

/*
 * Whether an input has proved to be cut short, and whether damage has forced an event to be
 * skipped. Neither is an error unless the options are strict.
 */
TRACEKIT_API bool tracekit_source_was_cut(const tracekit_source *source);
TRACEKIT_API bool tracekit_source_was_damaged(const tracekit_source *source);

TRACEKIT_API void tracekit_source_free(tracekit_source *source);

#endif
