/*
 * Options for reading, operations and writing.
 *
 * Every call that takes options copies them, and takes NULL for the defaults. An operation uses
 * the options of its input.
 */
#ifndef TRACEKIT_OPTIONS_H
#define TRACEKIT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#include "notice.h"
#include "status.h"

typedef struct tracekit_options tracekit_options;

typedef enum tracekit_format {
    TRACEKIT_FORMAT_AUTO = 0,       /* by the name of the output */
    TRACEKIT_FORMAT_JSON = 1,       /* {"traceEvents":[...]} */
    TRACEKIT_FORMAT_JSON_ARRAY = 2, /* [...], which viewers open even when it is cut short */
    TRACEKIT_FORMAT_JSON_LINES = 3,
    TRACEKIT_FORMAT_FXT = 4,
    TRACEKIT_FORMAT_PERFETTO = 5,   /* its protobuf */
    TRACEKIT_FORMAT_CPUPROFILE = 6, /* V8's; this and the next are only read */
    TRACEKIT_FORMAT_NINJA = 7       /* .ninja_log */
} tracekit_format;

typedef enum tracekit_compression {
    TRACEKIT_COMPRESSION_AUTO = 0, /* by the name of the output, else none */
    TRACEKIT_COMPRESSION_NONE = 1,
    TRACEKIT_COMPRESSION_GZIP = 2,
    TRACEKIT_COMPRESSION_ZSTD = 3
} tracekit_compression;

typedef enum tracekit_time_unit {
    TRACEKIT_TIME_UNIT_US = 0, /* what Chrome's format prescribes */
    TRACEKIT_TIME_UNIT_NS = 1,
    TRACEKIT_TIME_UNIT_MS = 2,
    TRACEKIT_TIME_UNIT_S = 3
} tracekit_time_unit;

typedef enum tracekit_builds {
    TRACEKIT_BUILDS_LAST = 0,
    TRACEKIT_BUILDS_ALL = 1 /* each as a process */
} tracekit_builds;

typedef enum tracekit_work {
    TRACEKIT_WORK_READING = 0, /* counted in bytes of an input as it is stored */
    TRACEKIT_WORK_SORTING = 1  /* counted in events that have left the sort */
} tracekit_work;

/* Runs often, on the thread that called the library. `total` is 0 if unknown. False cancels. */
typedef bool (*tracekit_progress_handler)(void *context, tracekit_work work, uint64_t done,
                                          uint64_t total);

/* Returns NULL if there is no memory. The setters and tracekit_options_free accept NULL. */
TRACEKIT_API tracekit_options *tracekit_options_new(void);
TRACEKIT_API void tracekit_options_free(tracekit_options *options);

/* Makes any recovery an error. Default: false. */
TRACEKIT_API void tracekit_options_set_strict(tracekit_options *options, bool strict);

/* The largest event that is read, in bytes. Default: 64 MiB. */
TRACEKIT_API void tracekit_options_set_max_event_size(tracekit_options *options, uint64_t bytes);

/* The unit of "ts", "dur", "tts" and "tdur" in JSON input. Default: microseconds. */
TRACEKIT_API void tracekit_options_set_time_unit(tracekit_options *options,
                                                 tracekit_time_unit unit);

/* Which builds of a Ninja log are read. Default: the last. */
TRACEKIT_API void tracekit_options_set_builds(tracekit_options *options, tracekit_builds builds);

/* Leaves the sort out: one pass, no temporary files, best-effort display. Default: false. */
TRACEKIT_API void tracekit_options_set_keep_order(tracekit_options *options, bool keep_order);

/* What a sort may hold before it uses a temporary file. Default: 64 MiB. */
TRACEKIT_API void tracekit_options_set_memory(tracekit_options *options, uint64_t bytes);

/* Where temporary files go. Default, and for NULL: $TMPDIR, else /tmp. Fails if it is too long. */
TRACEKIT_API tracekit_status tracekit_options_set_temp_dir(tracekit_options *options,
                                                           const char *path);

/* Cores to use; 0 means all. Results do not depend on it. Default: 1, which starts no thread. */
TRACEKIT_API void tracekit_options_set_jobs(tracekit_options *options, unsigned jobs);

TRACEKIT_API void tracekit_options_set_format(tracekit_options *options, tracekit_format format);
TRACEKIT_API void tracekit_options_set_compression(tracekit_options *options,
                                                   tracekit_compression compression);

/* gzip: 1 to 9, zstd: 1 to 19. Default: 0, the codec's own default. */
TRACEKIT_API void tracekit_options_set_compression_level(tracekit_options *options, int level);

/* Leaves out of FXT and protobuf what makes them lossless. Default: false. */
TRACEKIT_API void tracekit_options_set_plain(tracekit_options *options, bool plain);

/*
 * Whether an output file appears only when its writer is closed. By default it does, except with
 * keep-order, where the file grows in place and so outlives a crash.
 */
TRACEKIT_API void tracekit_options_set_atomic(tracekit_options *options, bool atomic);

TRACEKIT_API void tracekit_options_set_notice_handler(tracekit_options *options,
                                                      tracekit_notice_handler handler,
                                                      void *context);
TRACEKIT_API void tracekit_options_set_progress_handler(tracekit_options *options,
                                                        tracekit_progress_handler handler,
                                                        void *context);

/*
 * A format's name, such as "jsonl", and the suffix of its files, such as ".jsonl". NULL for AUTO
 * and past the last format, so counting up from 1 lists them all.
 */
TRACEKIT_API const char *tracekit_format_name(tracekit_format format);
TRACEKIT_API const char *tracekit_format_suffix(tracekit_format format);

TRACEKIT_API bool tracekit_format_is_binary(tracekit_format format);

/* The format itself if it can be written, else the one to write instead. AUTO if it is unknown. */
TRACEKIT_API tracekit_format tracekit_format_for_writing(tracekit_format format);

/* What a file name asks for, such as FXT and gzip for "a.fxt.gz". AUTO where it does not say. */
TRACEKIT_API tracekit_format tracekit_format_of_name(const char *name);
TRACEKIT_API tracekit_compression tracekit_compression_of_name(const char *name);

/*
 * Reads a size as the command does: "64M", "1.5GiB", or in powers of 1000 "16MB".
 * TRACEKIT_ERROR_USAGE unless it is a size above 0, and TRACEKIT_ERROR_LIMIT from 2^63 bytes.
 */
TRACEKIT_API tracekit_status tracekit_parse_size(const char *text, uint64_t *bytes);

#endif
