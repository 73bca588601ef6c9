/* Saving what the flight recorder holds. */
#include <errno.h>
#include <stdlib.h>

#include <tracekit/writer.h>

#include "formats/writer.h"
#include "model/options.h"
#include "record/core/session.h"

typedef struct snapshot {
    uint64_t *words;
    size_t capacity;
    size_t size;
    char path[TK_PATH_SIZE];
} snapshot;

/* Needs the lock. */
static tracekit_status take_snapshot(snapshot *copy, const char *pattern, tk_error *error)
{
    tk_session_wake();
    if (tk_session.plan.ring_size)
        tk_session_open();
    copy->capacity = tk_ring_size();
    if (copy->capacity == 0)
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "no flight recorder is running");
    if (!pattern || !pattern[0])
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "the path of the trace is empty");
    if (!tk_pattern_expand(copy->path, pattern))
        return tk_fail_errno(error, "cannot save to that path");
    if (tk_paths_lead_to_one_file(copy->path, tk_session.path))
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "%s is the ring itself", copy->path);
    copy->words = tk_map_memory(copy->capacity);
    if (!copy->words)
        return tk_fail_memory(error);
    copy->size = (size_t)(tk_ring_copy(copy->words) - copy->words) * sizeof *copy->words;
    return TRACEKIT_OK;
}

static void write_snapshot(snapshot *copy, tk_error *error)
{
    tk_options options = *tk_options_or_default(NULL);
    if (!tracekit_format_of_name(copy->path))
        options.format = TRACEKIT_FORMAT_FXT;
    tk_path_make_folders(copy->path);
    tracekit_source *source = tracekit_read_memory(copy->words, copy->size, "the ring", NULL);
    tracekit_writer *writer = tracekit_write_path(copy->path, &options);
    tk_writer_keep_private(writer);
    tracekit_writer_close_with(writer, source);
    if (writer)
        tk_fail_like(error, tk_writer_error(writer));
    else
        tk_fail_memory(error);
    tracekit_writer_free(writer);
    tracekit_source_free(source);
}

tracekit_status tracekit_record_save(const char *path)
{
    int saved_errno = errno;
    tk_error error = {0};
    snapshot copy = {0};
    tk_locked locked;
    tk_lock(&locked);
    take_snapshot(&copy, path, &error);
    tk_unlock(&locked);
    if (copy.words) {
        write_snapshot(&copy, &error);
        tk_unmap(copy.words, copy.capacity);
    }
    tk_lock(&locked);
    *tk_session_new_refusal() = error;
    tk_unlock(&locked);
    errno = saved_errno;
    return error.status;
}
