/*
 * The causal tasks of a trace, as a tree for each source event. tracekit_tasks(3) defines the
 * figures.
 *
 *     tracekit_tasks *tasks = tracekit_tasks_read(tracekit_read_path("in.fxt", NULL));
 *     if (tracekit_tasks_write(tasks, NULL, tracekit_to_stream, stdout) != TRACEKIT_OK)
 *         puts(tracekit_tasks_message(tasks));
 *     tracekit_tasks_free(tasks);
 *
 * Reading gives NULL only for lack of memory, and every call accepts that NULL. One thread at a
 * time may use a handle.
 */
#ifndef TRACEKIT_TASKS_H
#define TRACEKIT_TASKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "event.h"
#include "layout.h"
#include "source.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_tasks tracekit_tasks;

/* Times are nanoseconds. */
typedef enum tracekit_task_figure {
    TRACEKIT_TASK_ID = 0,
    TRACEKIT_TASK_PARENT = 1, /* a source has none */
    TRACEKIT_TASK_SOURCE = 2,
    TRACEKIT_TASK_DEPTH = 3,    /* 0 for a source */
    TRACEKIT_TASK_CRITICAL = 4, /* 1 on the critical path, else 0 */
    TRACEKIT_TASK_START = 5,    /* when it first ran */
    TRACEKIT_TASK_QUEUED = 6,   /* from its dispatch until then */
    TRACEKIT_TASK_RUN = 7,      /* the sum of its runs; none if one never ended */
    TRACEKIT_TASK_LATENCY = 8   /* of a source: until the last of its tasks ended */
} tracekit_task_figure;

/*
 * Takes over the source, and has freed it on return. A trace without tasks is
 * TRACEKIT_ERROR_MISSING, and one whose tasks take over 512 MiB is TRACEKIT_ERROR_LIMIT.
 */
TRACEKIT_API tracekit_tasks *tracekit_tasks_read(tracekit_source *source);

/* The slowest source comes first. After each task come its children, in the order of dispatch. */
TRACEKIT_API size_t tracekit_tasks_count(const tracekit_tasks *tasks);

/* False, with `*value` 0, if there is no such task or the trace does not tell that figure. */
TRACEKIT_API bool tracekit_tasks_figure(const tracekit_tasks *tasks, size_t index,
                                        tracekit_task_figure figure, int64_t *value);

/* Strings last as long as the handle, and are empty for an index past the end. */
TRACEKIT_API tracekit_string tracekit_tasks_name(const tracekit_tasks *tasks, size_t index);
TRACEKIT_API size_t tracekit_tasks_label_count(const tracekit_tasks *tasks, size_t index);
TRACEKIT_API tracekit_string tracekit_tasks_label(const tracekit_tasks *tasks, size_t index,
                                                  size_t label);

/* Writes the report as text, Markdown or JSON. A top keeps the slowest sources. */
TRACEKIT_API tracekit_status tracekit_tasks_write(tracekit_tasks *tasks,
                                                  const tracekit_layout *layout,
                                                  tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_tasks_status(const tracekit_tasks *tasks);
TRACEKIT_API const char *tracekit_tasks_message(const tracekit_tasks *tasks);

TRACEKIT_API void tracekit_tasks_free(tracekit_tasks *tasks);

#endif
