#include "model/options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_JOBS = 16
};

static const tk_options defaults = {.jobs = 1,
                                    .memory = TK_MIB(64),
                                    .table_memory = TK_MIB(512),
                                    .max_event_size = TK_MIB(64),
                                    .section_events = 24576};

const tk_options *tk_options_or_default(const tk_options *options)
{
    return options ? options : &defaults;
}

const char *tk_temp_dir(const tk_options *options)
{
    const char *folder = options->temp_dir[0] ? options->temp_dir : getenv("TMPDIR");
    return folder && folder[0] ? folder : "/tmp";
}

tracekit_status tk_report_progress(const tk_options *options, tracekit_work work, uint64_t done,
                                   uint64_t total, tk_error *error)
{
    if (!options->progress_handler ||
        options->progress_handler(options->progress_context, work, done, total))
        return TRACEKIT_OK;
    return tk_fail(error, TRACEKIT_ERROR_CANCELLED, "cancelled");
}

tracekit_options *tracekit_options_new(void)
{
    tk_options *options = malloc(sizeof *options);
    if (options)
        *options = defaults;
    return options;
}

void tracekit_options_free(tracekit_options *options)
{
    free(options);
}

void tracekit_options_set_strict(tracekit_options *options, bool strict)
{
    if (options)
        options->strict = strict;
}

void tracekit_options_set_max_event_size(tracekit_options *options, uint64_t bytes)
{
    /* Recovery can make a string six times as long, and its size must fit 32 bits. */
    if (options)
        options->max_event_size = (size_t)TK_MIN(bytes, TK_LARGEST_EVENT);
}

void tracekit_options_set_time_unit(tracekit_options *options, tracekit_time_unit unit)
{
    if (options && (unsigned)unit <= TRACEKIT_TIME_UNIT_S)
        options->time_unit = unit;
}

void tracekit_options_set_builds(tracekit_options *options, tracekit_builds builds)
{
    if (options && (unsigned)builds <= TRACEKIT_BUILDS_ALL)
        options->builds = builds;
}

void tracekit_options_set_keep_order(tracekit_options *options, bool keep_order)
{
    if (options)
        options->keep_order = keep_order;
}

void tracekit_options_set_memory(tracekit_options *options, uint64_t bytes)
{
    if (!options)
        return;
    options->memory = (size_t)TK_MIN(bytes, SIZE_MAX / 4);
    options->table_memory = TK_MAX(options->memory, TK_LEAST_TABLE_MEMORY);
}

tracekit_status tracekit_options_set_temp_dir(tracekit_options *options, const char *path)
{
    if (!options)
        return TRACEKIT_ERROR_MEMORY;
    if (!path)
        path = "";
    if (strlen(path) >= sizeof options->temp_dir)
        return TRACEKIT_ERROR_USAGE;
    memcpy(options->temp_dir, path, strlen(path) + 1);
    return TRACEKIT_OK;
}

void tracekit_options_set_jobs(tracekit_options *options, unsigned jobs)
{
    long wanted = jobs ? (long)jobs : sysconf(_SC_NPROCESSORS_ONLN);
    if (options)
        options->jobs = wanted < 1 ? 1 : (unsigned)TK_MIN(wanted, (long)MOST_JOBS);
}

void tracekit_options_set_format(tracekit_options *options, tracekit_format format)
{
    if (options)
        options->format = format;
}

void tracekit_options_set_compression(tracekit_options *options, tracekit_compression compression)
{
    if (options)
        options->compression = compression;
}

void tracekit_options_set_compression_level(tracekit_options *options, int level)
{
    if (options)
        options->level = level;
}

void tracekit_options_set_plain(tracekit_options *options, bool plain)
{
    if (options)
        options->plain = plain;
}

void tracekit_options_set_atomic(tracekit_options *options, bool atomic)
{
    if (options)
        options->atomicity = atomic ? TK_ATOMIC : TK_IN_PLACE;
}

void tracekit_options_set_notice_handler(tracekit_options *options, tracekit_notice_handler handler,
                                         void *context)
{
    if (options) {
        options->notice_handler = handler;
        options->notice_context = context;
    }
}

void tracekit_options_set_progress_handler(tracekit_options *options,
                                           tracekit_progress_handler handler, void *context)
{
    if (options) {
        options->progress_handler = handler;
        options->progress_context = context;
    }
}
