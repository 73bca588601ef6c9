/*
 * minitrace's interface on tracekit's recorder. Put this folder on the include path and link with
 * -ltracekit. The macros act only where MTR_ENABLED is defined. See tracekit_minitrace(3).
 */
#ifndef TRACEKIT_COMPAT_MINITRACE_H
#define TRACEKIT_COMPAT_MINITRACE_H

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "../record.h"

static inline void mtr_init(const char *path)
{
#ifndef TRACEKIT_DISABLED
    tracekit_options *options = tracekit_options_new();
    if (path && tracekit_format_of_name(path) == TRACEKIT_FORMAT_AUTO)
        tracekit_options_set_format(options, TRACEKIT_FORMAT_JSON);
    tracekit_record_start_with(path, options);
    tracekit_options_free(options);
#else
    (void)path;
#endif
}

static inline void mtr_init_from_stream(void *file)
{
    tracekit_record_start_stream((FILE *)file, NULL);
}

static inline void mtr_shutdown(void)
{
    tracekit_record_stop();
}

static inline void mtr_start(void)
{
    tracekit_record_resume();
}

static inline void mtr_stop(void)
{
    tracekit_record_pause();
}

static inline void mtr_flush(void)
{
    tracekit_record_flush();
}

static inline double mtr_time_s(void)
{
    return (double)tracekit_record_now() / 1e9;
}

static inline const char *mtr_pool_string(const char *text)
{
    return tracekit_record_keep_string(text);
}

static inline void tracekit_mtr_interrupted_(int number)
{
    tracekit_record_stop(); /* NOLINT(bugprone-signal-handler): it is made for this */
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static inline void mtr_register_sigint_handler(void)
{
    if (signal(SIGINT, tracekit_mtr_interrupted_) == SIG_IGN)
        (void)signal(SIGINT, SIG_IGN);
}

/* clang-format off */

#ifdef MTR_ENABLED
#define TRACEKIT_MTR_(...) __VA_ARGS__
#else
#define TRACEKIT_MTR_(...) ((void)0)
#endif

#define MTR_BEGIN(c, n)         TRACEKIT_MTR_(TRACEKIT_BEGIN(c, n))
#define MTR_BEGIN_I(c, n, a, v) TRACEKIT_MTR_(TRACEKIT_BEGIN(c, n, TRACEKIT_INT(a, v)))
#define MTR_BEGIN_C(c, n, a, v) TRACEKIT_MTR_(TRACEKIT_BEGIN(c, n, TRACEKIT_STRING(a, v)))
#define MTR_BEGIN_S             MTR_BEGIN_C

#define MTR_END(c, n)           TRACEKIT_MTR_(TRACEKIT_EVENT_('E', c, n, TRACEKIT_LAST_))
#define MTR_END_I(c, n, a, v)   TRACEKIT_MTR_(TRACEKIT_EVENT_('E', c, n, TRACEKIT_INT(a, v), TRACEKIT_LAST_))
#define MTR_END_C(c, n, a, v)   TRACEKIT_MTR_(TRACEKIT_EVENT_('E', c, n, TRACEKIT_STRING(a, v), TRACEKIT_LAST_))
#define MTR_END_S               MTR_END_C

#define MTR_SCOPE(c, n)         TRACEKIT_MTR_(TRACEKIT_SCOPE(c, n))
#define MTR_SCOPE_I(c, n, a, v) TRACEKIT_MTR_(TRACEKIT_SCOPE(c, n, TRACEKIT_INT(a, v)))
#define MTR_SCOPE_C(c, n, a, v) TRACEKIT_MTR_(TRACEKIT_SCOPE(c, n, TRACEKIT_STRING(a, v)))
#define MTR_SCOPE_S             MTR_SCOPE_C
#define MTR_SCOPE_LIMIT(c, n, seconds) \
    TRACEKIT_MTR_(TRACEKIT_SCOPE(c, n, TRACEKIT_MIN_DURATION((int64_t)((double)(seconds) * 1e9))))

#define MTR_START(c, n, id)           TRACEKIT_MTR_(TRACEKIT_ASYNC_BEGIN(c, n, id))
#define MTR_STEP(c, n, id, step)      TRACEKIT_MTR_(TRACEKIT_ASYNC_INSTANT(c, n, id, TRACEKIT_STRING("step", step)))
#define MTR_FINISH(c, n, id)          TRACEKIT_MTR_(TRACEKIT_ASYNC_END(c, n, id))
#define MTR_FLOW_START(c, n, id)      TRACEKIT_MTR_(TRACEKIT_FLOW_BEGIN(c, n, id))
#define MTR_FLOW_STEP(c, n, id, step) TRACEKIT_MTR_(TRACEKIT_FLOW_STEP(c, n, id, TRACEKIT_STRING("step", step)))
#define MTR_FLOW_FINISH(c, n, id)     TRACEKIT_MTR_(TRACEKIT_FLOW_END(c, n, id))

#define MTR_INSTANT(c, n)         TRACEKIT_MTR_(TRACEKIT_INSTANT(c, n))
#define MTR_INSTANT_I(c, n, a, v) TRACEKIT_MTR_(TRACEKIT_INSTANT(c, n, TRACEKIT_INT(a, v)))
#define MTR_INSTANT_C(c, n, a, v) TRACEKIT_MTR_(TRACEKIT_INSTANT(c, n, TRACEKIT_STRING(a, v)))
#define MTR_COUNTER(c, n, value)  TRACEKIT_MTR_(TRACEKIT_COUNTER(c, n, TRACEKIT_INT(n, value)))

#define MTR_META_PROCESS_NAME(n)      TRACEKIT_MTR_(tracekit_record_name_process(n))
#define MTR_META_THREAD_NAME(n)       TRACEKIT_MTR_(tracekit_record_name_thread(n))
#define MTR_META_THREAD_SORT_INDEX(i) TRACEKIT_MTR_(TRACEKIT_METADATA("thread_sort_index", TRACEKIT_INT("sort_index", i)))

#define MTR_BEGIN_FUNC()                MTR_BEGIN(__FILE__, __func__)
#define MTR_BEGIN_FUNC_I(a, v)          MTR_BEGIN_I(__FILE__, __func__, a, v)
#define MTR_BEGIN_FUNC_C(a, v)          MTR_BEGIN_C(__FILE__, __func__, a, v)
#define MTR_BEGIN_FUNC_S                MTR_BEGIN_FUNC_C
#define MTR_END_FUNC()                  MTR_END(__FILE__, __func__)
#define MTR_END_FUNC_I(a, v)            MTR_END_I(__FILE__, __func__, a, v)
#define MTR_END_FUNC_C(a, v)            MTR_END_C(__FILE__, __func__, a, v)
#define MTR_END_FUNC_S                  MTR_END_FUNC_C
#define MTR_SCOPE_FUNC()                TRACEKIT_MTR_(TRACEKIT_FUNCTION())
#define MTR_SCOPE_FUNC_I(a, v)          TRACEKIT_MTR_(TRACEKIT_FUNCTION_WITH(TRACEKIT_INT(a, v)))
#define MTR_SCOPE_FUNC_C(a, v)          TRACEKIT_MTR_(TRACEKIT_FUNCTION_WITH(TRACEKIT_STRING(a, v)))
#define MTR_SCOPE_FUNC_S                MTR_SCOPE_FUNC_C
#define MTR_SCOPE_FUNC_LIMIT_S(seconds) MTR_SCOPE_LIMIT(__FILE__, __func__, seconds)
#define MTR_SCOPE_FUNC_LIMIT_MS(ms)     MTR_SCOPE_LIMIT(__FILE__, __func__, (double)(ms) / 1e3)
#define MTR_INSTANT_FUNC()              MTR_INSTANT(__FILE__, __func__)

/* clang-format on */

#endif
