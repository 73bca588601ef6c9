/*
 * A file for a report, which appears whole or not at all. For a `FILE *`, see tracekit_to_stream.
 *
 *     tracekit_report_file *file = tracekit_report_file_open("stats.txt");
 *     if (tracekit_stats_write(stats, NULL, tracekit_to_report_file, file) == TRACEKIT_OK)
 *         tracekit_report_file_close(file);
 *     tracekit_report_file_free(file);
 *
 * Every call accepts NULL, and the first error stays. One thread at a time may use a handle.
 */
#ifndef TRACEKIT_REPORT_FILE_H
#define TRACEKIT_REPORT_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "status.h"

typedef struct tracekit_report_file tracekit_report_file;

/*
 * A name that ends in .gz or .zst compresses. A device or a pipe is written in place. Gives NULL
 * only for lack of memory.
 */
TRACEKIT_API tracekit_report_file *tracekit_report_file_open(const char *path);

/* Makes the file no more readable than an input whose stat(2) gives this mode and group. */
TRACEKIT_API void tracekit_report_file_restrict(tracekit_report_file *file, uint32_t mode,
                                                uint32_t group);

/* A tracekit_write_callback, whose context is a tracekit_report_file. */
TRACEKIT_API bool tracekit_to_report_file(void *file, const void *data, size_t size);

/* Makes the file appear. A file that is freed without this leaves its path as it was. */
TRACEKIT_API tracekit_status tracekit_report_file_close(tracekit_report_file *file);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_report_file_status(const tracekit_report_file *file);
TRACEKIT_API const char *tracekit_report_file_message(const tracekit_report_file *file);

/* Removes what an unfinished file has left on disk. A signal handler may call it. */
TRACEKIT_API void tracekit_report_file_remove_partial(const tracekit_report_file *file);

TRACEKIT_API void tracekit_report_file_free(tracekit_report_file *file);

#endif
