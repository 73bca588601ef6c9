/* The calls that steer a recording and ask about it. */
#include "record/core/spans.h"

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
