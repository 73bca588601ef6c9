/*
 * minitrace's interface on tracekit's recorder. Put this folder on the include path and link with
 * -ltracekit. Nothing is recorded unless MTR_ENABLED is defined. See tracekit_minitrace(3).
 */
#ifndef TRACEKIT_COMPAT_MINITRACE_H
#define TRACEKIT_COMPAT_MINITRACE_H

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "../record.h"

#if defined(MTR_ENABLED) && !defined(TRACEKIT_DISABLED)
#define TRACEKIT_MTR_ON_
#define TRACEKIT_MTR_(...) __VA_ARGS__
#else
#define TRACEKIT_MTR_(...) ((void)0)
#endif

/* Without MTR_ENABLED, parameters go unused. */
#define TRACEKIT_MTR_UNUSED_ __attribute__((unused))

#define MTR_MAX_ARGS 1

typedef enum {
    MTR_ARG_TYPE_NONE = 0,
    MTR_ARG_TYPE_INT = 1,
    MTR_ARG_TYPE_STRING_CONST = 8,
    MTR_ARG_TYPE_STRING_COPY = 9
} mtr_arg_type;

/* When mtr_time_s was first called, plus 1. Weak, so that all files of a program share it. */
extern int64_t tracekit_mtr_epoch_;
__attribute__((weak)) int64_t tracekit_mtr_epoch_; /* NOLINT(misc-definitions-in-headers) */

TRACEKIT_INLINE_ int64_t tracekit_mtr_origin_(void)
{
    int64_t unset = 0;
    if (!__atomic_load_n(&tracekit_mtr_epoch_, __ATOMIC_RELAXED))
        __atomic_compare_exchange_n(&tracekit_mtr_epoch_, &unset, tracekit_record_now() + 1, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return __atomic_load_n(&tracekit_mtr_epoch_, __ATOMIC_RELAXED) - 1;
}

static inline double mtr_time_s(void)
{
    int64_t origin = tracekit_mtr_origin_();
    return (double)(tracekit_record_now() - origin) / 1e9;
}

static inline void mtr_init(const char *path TRACEKIT_MTR_UNUSED_)
{
#ifdef TRACEKIT_MTR_ON_
    tracekit_options *options = tracekit_options_new();
    if (path && tracekit_format_of_name(path) == TRACEKIT_FORMAT_AUTO)
        tracekit_options_set_format(options, TRACEKIT_FORMAT_JSON);
    tracekit_record_start_with(path, options);
    tracekit_options_free(options);
    tracekit_mtr_origin_();
#endif
}

static inline void mtr_init_from_stream(void *file TRACEKIT_MTR_UNUSED_)
{
    TRACEKIT_MTR_(tracekit_record_start_stream((FILE *)file, NULL), tracekit_mtr_origin_());
}

static inline void mtr_shutdown(void)
{
    TRACEKIT_MTR_(tracekit_record_stop());
}

static inline void mtr_start(void)
{
    TRACEKIT_MTR_(tracekit_record_resume());
}

static inline void mtr_stop(void)
{
    TRACEKIT_MTR_(tracekit_record_pause());
}

static inline void mtr_flush(void)
{
    TRACEKIT_MTR_(tracekit_record_flush());
}

static inline const char *mtr_pool_string(const char *text)
{
    return tracekit_record_keep_string(text);
}

/* NOLINTBEGIN(bugprone-signal-handler): the stop is made for this, and minitrace exits so. */
static inline void tracekit_mtr_interrupted_(int number TRACEKIT_MTR_UNUSED_)
{
    TRACEKIT_MTR_(tracekit_record_stop());
    exit(1);
}
/* NOLINTEND(bugprone-signal-handler) */

static inline void mtr_register_sigint_handler(void)
{
#ifdef TRACEKIT_MTR_ON_
    if (signal(SIGINT, tracekit_mtr_interrupted_) == SIG_IGN)
        (void)signal(SIGINT, SIG_IGN);
#endif
}

#ifdef TRACEKIT_MTR_ON_

/* minitrace takes any pointer for a string. */
TRACEKIT_INLINE_ tracekit_detail tracekit_mtr_string_(const char *key, const void *text)
{
    return TRACEKIT_STRING(key, (const char *)text);
}

#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {
template <typename Text, typename = typename Text::traits_type>
TRACEKIT_INLINE_ tracekit_detail tracekit_mtr_string_(const char *key, const Text &text)
{
    return TRACEKIT_STRING(key, text);
}
}
#endif

/* The metadata that has a call of its own. Returns whether the event was such. */
static inline bool tracekit_mtr_name_(const char *name, const char *value)
{
    if (strcmp(name, "process_name") == 0)
        tracekit_record_name_process(value);
    else if (strcmp(name, "thread_name") == 0)
        tracekit_record_name_thread(value);
    else
        return false;
    return true;
}

/* For the phase 'X', `id` points to the start, a time of mtr_time_s. */
static inline void internal_mtr_raw_event_arg(const char *category, const char *name, char phase,
                                              void *id, mtr_arg_type type, const char *key,
                                              void *value)
{
    static const char theirs[] = "STFI";
    const char *legacy = (const char *)memchr(theirs, phase, sizeof theirs - 1);
    bool has_string = type == MTR_ARG_TYPE_STRING_CONST || type == MTR_ARG_TYPE_STRING_COPY;
    tracekit_detail details[] = {TRACEKIT_LAST_, TRACEKIT_LAST_};
    size_t count = 0;
    if (phase == 'M' && has_string && tracekit_mtr_name_(name, (const char *)value))
        return;
    if (id && phase == 'X')
        details[count++] = TRACEKIT_AT(tracekit_mtr_origin_() + (int64_t)(*(double *)id * 1e9));
    else if (id)
        details[count++] = TRACEKIT_ID(id);
    if (type != MTR_ARG_TYPE_NONE)
        details[count++] =
            has_string ? tracekit_mtr_string_(key, value) : TRACEKIT_INT(key, (intptr_t)value);
    tracekit_record_event(NULL, legacy ? "bnei"[legacy - theirs] : phase, category, name, details,
                          count);
}

/* minitrace keeps a scope that ends while it records, even if it began before. */
typedef struct tracekit_mtr_scope_ {
    uint64_t open; /* as tracekit_record_close takes it. The rest is set only if this is 0. */
    tracekit_site *site;
    int64_t start;
    int64_t minimum;
    char category[256]; /* copies, of those that the site lacks */
    char name[256];
} tracekit_mtr_scope_;

static inline void tracekit_mtr_copy_(char *to, size_t room, const char *text)
{
    size_t size = 0;
    for (; text && text[size] && size < room - 1; size++)
        to[size] = text[size];
    to[size] = '\0';
}

TRACEKIT_INLINE_ void tracekit_mtr_open_(tracekit_mtr_scope_ *scope, tracekit_site *site,
                                         const char *category, const char *name, double seconds)
{
    int64_t minimum = (int64_t)(seconds * 1e9);
    tracekit_detail limit = TRACEKIT_MIN_DURATION(minimum);
    scope->open = tracekit_passes_(site, TRACEKIT_KIND_SCOPE)
                      ? tracekit_record_event(site, TRACEKIT_KIND_SCOPE, category, name,
                                              minimum ? &limit : NULL, minimum ? 1 : 0)
                      : 0;
    if (scope->open)
        return;
    scope->site = site;
    scope->start = tracekit_record_now();
    scope->minimum = minimum;
    tracekit_mtr_copy_(scope->category, sizeof scope->category, site->category ? "" : category);
    tracekit_mtr_copy_(scope->name, sizeof scope->name, site->name ? "" : name);
}

TRACEKIT_INLINE_ void tracekit_mtr_close_(const tracekit_mtr_scope_ *scope)
{
    if (scope->open) {
        tracekit_record_close(scope->open);
    } else if (tracekit_passes_(scope->site, 'X')) {
        tracekit_site *site = scope->site;
        tracekit_detail details[] = {TRACEKIT_AT(scope->start),
                                     TRACEKIT_MIN_DURATION(scope->minimum)};
        tracekit_record_event(site, 'X', site->category ? site->category : scope->category,
                              site->name ? site->name : scope->name, details, 2);
    }
}

#define TRACEKIT_MTR_OPEN_(number, category, name, seconds)                                        \
    tracekit_mtr_scope_ TRACEKIT_OWN_(number) TRACEKIT_AT_EXIT_(tracekit_mtr_close_);              \
    tracekit_mtr_open_(&TRACEKIT_OWN_(number), &TRACEKIT_OWN_SITE_(number), category, name,        \
                       (double)(seconds))

#define TRACEKIT_MTR_SCOPE_(number, category, name, seconds)                                       \
    TRACEKIT_DECLARE_(TRACEKIT_OWN_SITE_(number), category, name);                                 \
    TRACEKIT_MTR_OPEN_(number, category, name, seconds)

#define TRACEKIT_MTR_FUNCTION_(number, seconds)                                                    \
    static tracekit_site TRACEKIT_OWN_SITE_(number) = TRACEKIT_SITE(__FILE__, __func__);           \
    TRACEKIT_MTR_OPEN_(number, __FILE__, __func__, seconds)

/* minitrace's events are calls, so they can stand in an expression. */
#define TRACEKIT_MTR_CALL_(...) (__extension__({ __VA_ARGS__; }))

#else

#define TRACEKIT_MTR_CALL_(...) ((void)0)

static inline void internal_mtr_raw_event_arg(const char *category, const char *name, char phase,
                                              void *id, mtr_arg_type type, const char *key,
                                              void *value)
{
    (void)category, (void)name, (void)phase, (void)id, (void)type, (void)key, (void)value;
}

#endif

static inline void internal_mtr_raw_event(const char *category, const char *name, char phase,
                                          void *id)
{
    internal_mtr_raw_event_arg(category, name, phase, id, MTR_ARG_TYPE_NONE, NULL, NULL);
}

#ifdef __cplusplus
extern "C++" {
class MTRScopedTraceLimit
{
  public:
    MTRScopedTraceLimit(const char *category, const char *name, double seconds)
        : category_(category), name_(name), start_(mtr_time_s()), limit_(seconds)
    {
    }
    ~MTRScopedTraceLimit()
    {
        if (mtr_time_s() - start_ >= limit_)
            internal_mtr_raw_event(category_, name_, 'X', &start_);
    }

  private:
    const char *category_;
    const char *name_;
    double start_;
    double limit_;
};

class MTRScopedTrace : MTRScopedTraceLimit
{
  public:
    MTRScopedTrace(const char *category, const char *name) : MTRScopedTraceLimit(category, name, 0)
    {
    }
};

class MTRScopedTraceArg
{
  public:
    MTRScopedTraceArg(const char *category, const char *name, mtr_arg_type type, const char *key,
                      void *value)
        : category_(category), name_(name)
    {
        internal_mtr_raw_event_arg(category, name, 'B', NULL, type, key, value);
    }
    ~MTRScopedTraceArg()
    {
        internal_mtr_raw_event(category_, name_, 'E', NULL);
    }

  private:
    const char *category_;
    const char *name_;
};
}
#endif

/* clang-format off */

#define MTR_BEGIN(c, n)         TRACEKIT_MTR_CALL_(TRACEKIT_BEGIN(c, n))
#define MTR_BEGIN_I(c, n, a, v) TRACEKIT_MTR_CALL_(TRACEKIT_BEGIN(c, n, TRACEKIT_INT(a, v)))
#define MTR_BEGIN_C(c, n, a, v) TRACEKIT_MTR_CALL_(TRACEKIT_BEGIN(c, n, tracekit_mtr_string_(a, v)))
#define MTR_BEGIN_S             MTR_BEGIN_C

#define MTR_END(c, n)           TRACEKIT_MTR_CALL_(TRACEKIT_EVENT_('E', c, n, TRACEKIT_LAST_))
#define MTR_END_I(c, n, a, v)   TRACEKIT_MTR_CALL_(TRACEKIT_EVENT_('E', c, n, TRACEKIT_INT(a, v), TRACEKIT_LAST_))
#define MTR_END_C(c, n, a, v)   TRACEKIT_MTR_CALL_(TRACEKIT_EVENT_('E', c, n, tracekit_mtr_string_(a, v), TRACEKIT_LAST_))
#define MTR_END_S               MTR_END_C

#define MTR_SCOPE(c, n)         MTR_SCOPE_LIMIT(c, n, 0)
#define MTR_SCOPE_I(c, n, a, v) TRACEKIT_MTR_(TRACEKIT_SCOPE(c, n, TRACEKIT_INT(a, v)))
#define MTR_SCOPE_C(c, n, a, v) TRACEKIT_MTR_(TRACEKIT_SCOPE(c, n, tracekit_mtr_string_(a, v)))
#define MTR_SCOPE_S             MTR_SCOPE_C
#define MTR_SCOPE_LIMIT(c, n, seconds) TRACEKIT_MTR_(TRACEKIT_MTR_SCOPE_(__COUNTER__, c, n, seconds))

#define MTR_START(c, n, id)           TRACEKIT_MTR_CALL_(TRACEKIT_ASYNC_BEGIN(c, n, id))
#define MTR_STEP(c, n, id, step)      TRACEKIT_MTR_CALL_(TRACEKIT_ASYNC_INSTANT(c, n, id, tracekit_mtr_string_("step", step)))
#define MTR_FINISH(c, n, id)          TRACEKIT_MTR_CALL_(TRACEKIT_ASYNC_END(c, n, id))
#define MTR_FLOW_START(c, n, id)      TRACEKIT_MTR_CALL_(TRACEKIT_FLOW_BEGIN(c, n, id))
#define MTR_FLOW_STEP(c, n, id, step) TRACEKIT_MTR_CALL_(TRACEKIT_FLOW_STEP(c, n, id, tracekit_mtr_string_("step", step)))
#define MTR_FLOW_FINISH(c, n, id)     TRACEKIT_MTR_CALL_(TRACEKIT_FLOW_END(c, n, id))

#define MTR_INSTANT(c, n)         TRACEKIT_MTR_CALL_(TRACEKIT_INSTANT(c, n))
#define MTR_INSTANT_I(c, n, a, v) TRACEKIT_MTR_CALL_(TRACEKIT_INSTANT(c, n, TRACEKIT_INT(a, v)))
#define MTR_INSTANT_C(c, n, a, v) TRACEKIT_MTR_CALL_(TRACEKIT_INSTANT(c, n, tracekit_mtr_string_(a, v)))
#define MTR_COUNTER(c, n, value)  TRACEKIT_MTR_CALL_(TRACEKIT_COUNTER(c, n, TRACEKIT_INT(n, value)))

#define MTR_META_PROCESS_NAME(n)      TRACEKIT_MTR_(tracekit_record_name_process(n))
#define MTR_META_THREAD_NAME(n)       TRACEKIT_MTR_(tracekit_record_name_thread(n))
#define MTR_META_THREAD_SORT_INDEX(i) TRACEKIT_MTR_CALL_(TRACEKIT_METADATA("thread_sort_index", TRACEKIT_INT("sort_index", i)))

#define MTR_BEGIN_FUNC()                MTR_BEGIN(__FILE__, __func__)
#define MTR_BEGIN_FUNC_I(a, v)          MTR_BEGIN_I(__FILE__, __func__, a, v)
#define MTR_BEGIN_FUNC_C(a, v)          MTR_BEGIN_C(__FILE__, __func__, a, v)
#define MTR_BEGIN_FUNC_S                MTR_BEGIN_FUNC_C
#define MTR_END_FUNC()                  MTR_END(__FILE__, __func__)
#define MTR_END_FUNC_I(a, v)            MTR_END_I(__FILE__, __func__, a, v)
#define MTR_END_FUNC_C(a, v)            MTR_END_C(__FILE__, __func__, a, v)
#define MTR_END_FUNC_S                  MTR_END_FUNC_C
#define MTR_SCOPE_FUNC()                MTR_SCOPE_FUNC_LIMIT_S(0)
#define MTR_SCOPE_FUNC_I(a, v)          TRACEKIT_MTR_(TRACEKIT_FUNCTION_WITH(TRACEKIT_INT(a, v)))
#define MTR_SCOPE_FUNC_C(a, v)          TRACEKIT_MTR_(TRACEKIT_FUNCTION_WITH(tracekit_mtr_string_(a, v)))
#define MTR_SCOPE_FUNC_S                MTR_SCOPE_FUNC_C
#define MTR_SCOPE_FUNC_LIMIT_S(seconds) TRACEKIT_MTR_(TRACEKIT_MTR_FUNCTION_(__COUNTER__, seconds))
#define MTR_SCOPE_FUNC_LIMIT_MS(ms)     MTR_SCOPE_FUNC_LIMIT_S((double)(ms) / 1e3)
#define MTR_INSTANT_FUNC()              MTR_INSTANT(__FILE__, __func__)

/* clang-format on */

#endif
