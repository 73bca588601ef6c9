/* The options as handles hold them: by value. */
#ifndef TK_MODEL_OPTIONS_H
#define TK_MODEL_OPTIONS_H

#include <stddef.h>

#include <tracekit/options.h>

#include "base/budget.h"

/* So that a size_t holds the size of an event with all its bytes escaped. */
#define TK_LARGEST_EVENT TK_MIB(SIZE_MAX > UINT32_MAX ? 512 : 128)

/* A sort can always spill, but tables cannot. */
#define TK_LEAST_TABLE_MEMORY TK_MIB(16)

typedef enum tk_atomicity {
    TK_ATOMIC_IF_SORTED,
    TK_ATOMIC,
    TK_IN_PLACE
} tk_atomicity;

typedef struct tracekit_options {
    bool strict;
    bool keep_order;
    bool plain;
    tk_atomicity atomicity;
    unsigned jobs;       /* at least 1 */
    size_t memory;       /* for events that wait in a sort */
    size_t table_memory; /* for what is remembered of threads, spans, flows and groups */
    size_t max_event_size;
    size_t section_events; /* in sorted FXT; only tests change it */
    tracekit_time_unit time_unit;
    tracekit_builds builds;
    tracekit_format format;
    tracekit_compression compression;
    int level;
    tracekit_notice_handler notice_handler;
    void *notice_context;
    tracekit_progress_handler progress_handler;
    void *progress_context;
    /* An FXT reader gives the records that a viewer sees, and only checks our blobs. */
    bool as_displayed;
    bool prefers_samples; /* a reader that would make spans of samples gives those instead */
    char temp_dir[1024];  /* empty for the default */
} tk_options;

/* The options, or the defaults for NULL. */
const tk_options *tk_options_or_default(const tk_options *options);

/*
 * How many workers should decode or encode long runs of events. On few cores none: there a thread
 * for each stage is faster, as its batches stay in the cache.
 */
static inline unsigned tk_section_workers(const tk_options *options, unsigned most)
{
    return options->jobs < 4 ? 0 : TK_MIN(options->jobs / 2, most);
}

/* The budget for the tables of an operation on that file. */
static inline tk_budget tk_table_budget(const tk_options *options, tk_error *error,
                                        const char *file)
{
    return (tk_budget){.limit = options->table_memory, .error = error, .file = file};
}

const char *tk_temp_dir(const tk_options *options);

/* Calls the progress handler, and fails with TRACEKIT_ERROR_CANCELLED if it asks to stop. */
tracekit_status tk_report_progress(const tk_options *options, tracekit_work work, uint64_t done,
                                   uint64_t total, tk_error *error);

#endif
