/* A span around a call of libc. */
#ifndef TK_RECORD_PRELOAD_CALL_H
#define TK_RECORD_PRELOAD_CALL_H

#include <tracekit/launch.h>
#include <tracekit/record.h>

#include "record/preload/preload.h"

/* None of the functions here changes errno. */
typedef struct tk_call {
    const char *category;
    char name[32];
    int64_t start;
    size_t count;
    tracekit_detail details[8];
    char text[1024]; /* room for one string among them */
} tk_call;

static inline bool tk_wraps(unsigned group)
{
    return TK_UNLIKELY(tk_preload.settings[TK_SETTING_WRAP] & group) && tk_preload.is_on;
}

/* False in a child of vfork, which must not record as its parent. */
bool tk_call_prepare(tk_call *call, unsigned group, const char *name);

static inline void tk_call_add(tk_call *call, tracekit_detail detail)
{
    call->details[call->count++] = detail;
}

/* Unless there is a minimum duration, the span is on disk from here on, should the call hang. */
void tk_call_begin(tk_call *call);

/* `error` is an errno value, or 0. */
void tk_call_end(tk_call *call, int error);

/*
 * Defines record_NAME, which makes the call within a span. The expression `before` can add details
 * to `call`, and `after` can too, seeing `result`; it gives the error. It is a function of its own,
 * so that a call that is not recorded takes no stack.
 */
#define TK_DEFINE_RECORDED(group, type, name, parameters, arguments, before, after)                \
    static TK_NEVER_INLINE type record_##name(__typeof__(&name) next, TK_UNPACK parameters)        \
    {                                                                                              \
        tk_call span;                                                                              \
        tk_call *call = &span;                                                                     \
        if (!tk_call_prepare(call, group, #name))                                                  \
            return next arguments;                                                                 \
        (void)(before);                                                                            \
        tk_call_begin(call);                                                                       \
        type result = next arguments;                                                              \
        tk_call_end(call, after);                                                                  \
        return result;                                                                             \
    }

/* Defines a wrapper, which records the call where `wanted` holds. */
#define TK_WRAP_IF(wanted, group, type, name, parameters, arguments, before, after)                \
    TK_EXPORT type name parameters;                                                                \
    TK_DEFINE_RECORDED(group, type, name, parameters, arguments, before, after)                    \
    type name parameters                                                                           \
    {                                                                                              \
        __typeof__(&name) next = TK_NEXT(name);                                                    \
        return tk_wraps(group) && (wanted) ? record_##name(next, TK_UNPACK arguments)              \
                                           : next arguments;                                       \
    }

#define TK_WRAP(...) TK_WRAP_IF(true, __VA_ARGS__)
#define TK_UNPACK(...) __VA_ARGS__

#endif
