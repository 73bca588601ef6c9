/*
 * Each thread's activity over time: the figures for a picture of a trace of any size.
 *
 *     tracekit_overview *overview = tracekit_overview_read(tracekit_read_path("in.fxt", NULL));
 *     if (tracekit_overview_write(overview, NULL, tracekit_to_stream, stdout) != TRACEKIT_OK)
 *         puts(tracekit_overview_message(overview));
 *     tracekit_overview_free(overview);
 *
 * Every call accepts NULL, and the first error stays. One thread at a time may use a handle.
 */
#ifndef TRACEKIT_OVERVIEW_H
#define TRACEKIT_OVERVIEW_H

#include <stdbool.h>
#include <stdint.h>

#include "layout.h"
#include "source.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_overview tracekit_overview;

/*
 * These read the source, sorting it if need be, and free it. They give NULL only for lack of
 * memory. A window goes from its start up to but without its end, in the trace's nanoseconds.
 */
TRACEKIT_API tracekit_overview *tracekit_overview_read(tracekit_source *source);
TRACEKIT_API tracekit_overview *tracekit_overview_read_window(tracekit_source *source,
                                                              int64_t start, int64_t end);

/* Writes it as JSON, also for a NULL layout: see tracekit_overview(3). */
TRACEKIT_API tracekit_status tracekit_overview_write(tracekit_overview *overview,
                                                     const tracekit_layout *layout,
                                                     tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_overview_status(const tracekit_overview *overview);
TRACEKIT_API const char *tracekit_overview_message(const tracekit_overview *overview);

TRACEKIT_API void tracekit_overview_free(tracekit_overview *overview);

#endif
