/*
 * Running a command and recording it with all its children, as `tracekit record` does. Linux only.
 *
 *     tracekit_launch *launch = tracekit_launch_new("make.fxt", NULL);
 *     tracekit_launch_start(launch, (char *[]){"make", "-j4", NULL});
 *     tracekit_launch_wait(launch);
 *     tracekit_writer *writer = tracekit_write_path("make.fxt", NULL);
 *     if (tracekit_launch_write(launch, writer) != TRACEKIT_OK)
 *         puts(tracekit_launch_message(launch));
 *     tracekit_writer_free(writer);
 *     tracekit_launch_free(launch);
 *
 * The processes write to a folder in the temporary directory, which stays until the trace has been
 * written. Every call accepts a NULL launch, and the first error stays, so checking the last call
 * is enough. One thread at a time may use a launch. It leaves signals to the caller.
 */
#ifndef TRACEKIT_LAUNCH_H
#define TRACEKIT_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

#include "options.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_launch tracekit_launch;

/* Groups of libc's calls, which can be combined with |. */
enum {
    TRACEKIT_WRAP_IO = 1 << 0,
    TRACEKIT_WRAP_LOCKS = 1 << 1,
    TRACEKIT_WRAP_SLEEP = 1 << 2
};

typedef enum tracekit_total {
    TRACEKIT_TOTAL_PROCESSES = 0,
    TRACEKIT_TOTAL_THREADS = 1, /* main threads too */
    TRACEKIT_TOTAL_EVENTS = 2,
    TRACEKIT_TOTAL_SAMPLES = 3,
    TRACEKIT_TOTAL_NANOSECONDS = 4
} tracekit_total;

/*
 * `name` is what tracekit_launch_recover finds the recording by: as a rule the path of the trace.
 * Returns NULL if there is no memory.
 */
TRACEKIT_API tracekit_launch *tracekit_launch_new(const char *name,
                                                  const tracekit_options *options);

/* Patterns as in TRACEKIT_CATEGORIES. Default, and for NULL: what the environment says. */
TRACEKIT_API void tracekit_launch_set_categories(tracekit_launch *launch, const char *patterns);

/* Keeps only the latest events of each process, in this many bytes. Default: 0, which keeps all. */
TRACEKIT_API void tracekit_launch_set_ring(tracekit_launch *launch, uint64_t bytes);

/* The TRACEKIT_WRAP_ groups to record. Default: none. */
TRACEKIT_API void tracekit_launch_set_wrap(tracekit_launch *launch, unsigned groups);

/* Samples for each second of a thread's CPU time, at most 10,000. Default: 0, for none. */
TRACEKIT_API void tracekit_launch_set_sample_rate(tracekit_launch *launch, unsigned hertz);

/* Leaves out shorter calls, of instrumented functions and of libc. Default: 0. */
TRACEKIT_API void tracekit_launch_set_min_duration(tracekit_launch *launch, int64_t nanoseconds);

/* Leaves out instrumented functions that nest deeper, from 1 to 4,000. Default: 1,024. */
TRACEKIT_API void tracekit_launch_set_max_depth(tracekit_launch *launch, unsigned depth);

/* Whether command lines keep their secrets, until the write. Default: false, which masks them. */
TRACEKIT_API void tracekit_launch_set_raw_commands(tracekit_launch *launch, bool raw);

/* Where libtracekit-preload.so is. Default, and for NULL: it is looked for beside libtracekit. */
TRACEKIT_API void tracekit_launch_set_preload(tracekit_launch *launch, const char *path);

/* Starts the command, looking for it in PATH. `argv` ends with NULL. */
TRACEKIT_API tracekit_status tracekit_launch_start(tracekit_launch *launch, char *const argv[]);

/* The command's pid from the start until the end of the wait, else 0. Safe in a signal handler. */
TRACEKIT_API int tracekit_launch_pid(const tracekit_launch *launch);

/* Waits for the command, but not for what it leaves running. SIGCHLD must not be ignored. */
TRACEKIT_API tracekit_status tracekit_launch_wait(tracekit_launch *launch);

/*
 * The command's status as a shell gives it: 128 plus the signal that killed it, 127 if it was not
 * found, 126 if it could not be run. -1 while there is none.
 */
TRACEKIT_API int tracekit_launch_exit_status(const tracekit_launch *launch);

/* The signal that killed the command, or 0. */
TRACEKIT_API int tracekit_launch_signal(const tracekit_launch *launch);

/*
 * In place of the start and the wait, takes over the latest recording of this name that was never
 * written. The name may also be the recording's folder. TRACEKIT_ERROR_MISSING if there is none,
 * with a notice for each recording of another name.
 */
TRACEKIT_API tracekit_status tracekit_launch_recover(tracekit_launch *launch);

/*
 * Writes the trace and closes the writer, whose error becomes the launch's. A file is its owner's
 * alone. Success removes the folder; after a failure the recording can still be recovered.
 */
TRACEKIT_API tracekit_status tracekit_launch_write(tracekit_launch *launch,
                                                   tracekit_writer *writer);

/* What the trace that was written holds. */
TRACEKIT_API uint64_t tracekit_launch_total(const tracekit_launch *launch, tracekit_total total);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_launch_status(const tracekit_launch *launch);
TRACEKIT_API const char *tracekit_launch_message(const tracekit_launch *launch);

/* A command that has not been waited for carries on, and can be recovered. */
TRACEKIT_API void tracekit_launch_free(tracekit_launch *launch);

#endif
