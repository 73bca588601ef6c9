/* The calls that steer a recording and ask about it. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "record/core/embed.h"
#include "record/core/lane.h"
#include "record/core/notes.h"
#include "record/core/session.h"

static const tk_sink *open_in_folder(tk_error *error)
{
    static tk_trace_file file;
    if (!tk_trace_file_create(&file, error))
        return NULL;
    file.holds_descriptor = false;
    uint64_t ring_size = tk_session.plan.ring_size;
    const tk_sink *sink =
        ring_size ? tk_ring_sink_open(&file, ring_size, error) : tk_file_sink_open(&file, error);
    if (!sink)
        tk_trace_file_discard(&file);
    return sink;
}

static tracekit_status plan_folder(const char *folder, uint64_t ring_size, const tk_clock *clock)
{
    if (tk_session.phase != TK_SESSION_IDLE)
        return tk_fail(tk_session_new_refusal(), TRACEKIT_ERROR_USAGE, "a recording is running");
    tk_plan *plan = &tk_session.plan;
    if (!tk_pattern_in_folder(plan->pattern, folder, "%p-trace.fxt"))
        return tk_fail_errno(&tk_session.error, "cannot record into %s", folder);
    plan->open = open_in_folder;
    plan->ring_size = ring_size ? TK_MAX(ring_size, (uint64_t)TK_SMALLEST_RING) : 0;
    plan->is_for_children = plan->is_imposed = true;
    if (clock)
        tk_session_share_clock(clock);
    tk_session_plan();
    return TRACEKIT_OK;
}

tracekit_status tk_record_into_folder(const char *folder, uint64_t ring_size, const tk_clock *clock)
{
    tk_locked locked;
    tk_lock(&locked);
    tracekit_status status = plan_folder(folder, ring_size, clock);
    tk_unlock(&locked);
    return status;
}

tracekit_status tracekit_record_stop(void)
{
    /* A sink that stopped its own recording would wait for itself. */
    if (tk_inside)
        return TRACEKIT_ERROR_USAGE;
    tk_locked locked;
    tk_lock(&locked);
    bool is_imposed = tk_session.plan.is_imposed;
    tk_unlock(&locked);
    if (!is_imposed)
        tk_own_spans_end();
    tk_lock(&locked);
    if (!is_imposed)
        tk_session_close();
    tracekit_status status = tk_session.error.status;
    tk_unlock(&locked);
    return status;
}

tracekit_status tracekit_record_flush(void)
{
    if (tk_inside)
        return TRACEKIT_ERROR_USAGE;
    tk_locked locked;
    tk_lock(&locked);
    if (tk_session.sink && tk_session.sink->flush)
        tk_session.sink->flush();
    tracekit_status status = tk_session.error.status;
    tk_unlock(&locked);
    return status;
}

static void set_paused(bool paused)
{
    tk_locked locked;
    tk_lock(&locked);
    tk_session.paused = paused;
    tk_gates_update();
    tk_unlock(&locked);
}

void tracekit_record_pause(void)
{
    set_paused(true);
}

void tracekit_record_resume(void)
{
    set_paused(false);
}

void tracekit_record_set_flush_interval(int64_t nanoseconds)
{
    tk_locked locked;
    tk_lock(&locked);
    tk_session.flush_interval = TK_MAX(nanoseconds, (int64_t)TK_MILLISECOND);
    tk_unlock(&locked);
}

tracekit_status tracekit_record_status(void)
{
    tk_locked locked;
    tk_lock(&locked);
    tracekit_status status = tk_session.error.status;
    tk_unlock(&locked);
    return status;
}

uint64_t tracekit_record_lost(void)
{
    return TK_LOAD(tk_session.lost);
}

static size_t copy_out(char *to, size_t size, const char *text)
{
    size_t length = strlen(text);
    if (to && size > 0)
        *tk_put_bytes(to, text, TK_MIN(length, size - 1)) = '\0';
    return length;
}

size_t tracekit_record_path(char *path, size_t size)
{
    tk_locked locked;
    tk_lock(&locked);
    size_t length = copy_out(path, size, tk_session.path);
    tk_unlock(&locked);
    return length;
}

size_t tracekit_record_message(char *message, size_t size)
{
    tk_locked locked;
    tk_lock(&locked);
    const tk_error *error = tk_session.refusal.status ? &tk_session.refusal : &tk_session.error;
    size_t length = copy_out(message, size, error->message);
    tk_unlock(&locked);
    return length;
}

const char *tracekit_record_format(char *text, size_t size, const char *format, ...)
{
    if (size == 0)
        return "";
    int saved_errno = errno;
    va_list values;
    va_start(values, format);
    int length = vsnprintf(text, size, format, values);
    va_end(values);
    if (length < 0)
        text[0] = '\0';
    else if ((size_t)length >= size)
        tk_drop_cut_character(text, size - 1);
    errno = saved_errno;
    return text;
}
