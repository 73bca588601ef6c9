/*
 * What a trace is, and where its bytes go.
 *
 *     tracekit_info *info = tracekit_info_read(tracekit_read_path("in.json", NULL));
 *     if (tracekit_info_write(info, NULL, tracekit_to_stream, stdout) != TRACEKIT_OK)
 *         puts(tracekit_info_message(info));
 *     tracekit_info_free(info);
 *
 * Every call accepts NULL, and the first error stays. One thread at a time may use a handle.
 */
#ifndef TRACEKIT_INFO_H
#define TRACEKIT_INFO_H

#include <stdbool.h>
#include <stdint.h>

#include "layout.h"
#include "source.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_info tracekit_info;

/*
 * Reads the source and frees it. Sizes are those in a reader's input, or those that an operation's
 * events take when written in the format of its input. Gives NULL only for lack of memory.
 */
TRACEKIT_API tracekit_info *tracekit_info_read(tracekit_source *source);

/*
 * Likewise for a report of only the size, the number of events and their spread over time. A large
 * file that has an index is not read for that.
 */
TRACEKIT_API tracekit_info *tracekit_info_read_brief(tracekit_source *source);

/* Top-level members are not events. */
TRACEKIT_API uint64_t tracekit_info_event_count(const tracekit_info *info);

/* From the first timed event to the last end. False if none has a time. Either may be NULL. */
TRACEKIT_API bool tracekit_info_time_range(const tracekit_info *info, int64_t *start, int64_t *end);

/* A static name for the program that likely wrote the trace, or NULL. */
TRACEKIT_API const char *tracekit_info_producer(const tracekit_info *info);

/* Writes the whole report, as text or JSON: see tracekit-info(1). */
TRACEKIT_API tracekit_status tracekit_info_write(tracekit_info *info, const tracekit_layout *layout,
                                                 tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_info_status(const tracekit_info *info);
TRACEKIT_API const char *tracekit_info_message(const tracekit_info *info);

TRACEKIT_API void tracekit_info_free(tracekit_info *info);

#endif
