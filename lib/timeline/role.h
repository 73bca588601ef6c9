/* The part that an event plays on the timeline. */
#ifndef TK_TIMELINE_ROLE_H
#define TK_TIMELINE_ROLE_H

#include "model/event.h"

typedef enum tk_role {
    TK_ROLE_ALONE, /* events without a time, and all that no other role covers */
    TK_ROLE_INSTANT,
    TK_ROLE_COMPLETE,
    TK_ROLE_BEGIN,
    TK_ROLE_END,
    TK_ROLE_ASYNC_BEGIN,
    TK_ROLE_ASYNC_STEP,
    TK_ROLE_ASYNC_END,
    TK_ROLE_FLOW,
    TK_ROLE_COUNTER,
    TK_ROLE_METADATA,
    TK_ROLE_MEMBER
} tk_role;

static inline bool tk_is_async_role(tk_role role)
{
    return role >= TK_ROLE_ASYNC_BEGIN && role <= TK_ROLE_ASYNC_END;
}

/* Perfetto has given the old phase T a second meaning. */
static inline bool tk_is_thread_state(const tk_event *event)
{
    return event->phase == 'T' && TK_FIELD(event, "dur") && !TK_FIELD(event, "id") &&
           !TK_FIELD(event, "id2");
}

/* Not an instant of a process or of the trace, and not one that stands for an FXT record. */
static inline bool tk_is_on_thread(const tk_event *instant)
{
    const tk_arg *scope = TK_FIELD(instant, "s");
    return (!scope || tk_arg_is_string(scope, TK_STR("t"))) && !TK_FIELD(instant, TK_KIND_FIELD);
}

TK_ALWAYS_INLINE tk_role tk_role_of(const tk_event *event)
{
    static const unsigned char roles[256] = {['i'] = TK_ROLE_INSTANT,
                                             ['I'] = TK_ROLE_INSTANT,
                                             ['R'] = TK_ROLE_INSTANT,
                                             ['X'] = TK_ROLE_COMPLETE,
                                             ['B'] = TK_ROLE_BEGIN,
                                             ['E'] = TK_ROLE_END,
                                             ['b'] = TK_ROLE_ASYNC_BEGIN,
                                             ['S'] = TK_ROLE_ASYNC_BEGIN,
                                             ['n'] = TK_ROLE_ASYNC_STEP,
                                             ['T'] = TK_ROLE_ASYNC_STEP,
                                             ['p'] = TK_ROLE_ASYNC_STEP,
                                             ['e'] = TK_ROLE_ASYNC_END,
                                             ['F'] = TK_ROLE_ASYNC_END,
                                             ['s'] = TK_ROLE_FLOW,
                                             ['t'] = TK_ROLE_FLOW,
                                             ['f'] = TK_ROLE_FLOW,
                                             ['C'] = TK_ROLE_COUNTER,
                                             ['M'] = TK_ROLE_METADATA,
                                             [TRACEKIT_PHASE_MEMBER] = TK_ROLE_MEMBER};
    tk_role role = (tk_role)roles[(unsigned char)event->phase];
    if (TK_UNLIKELY(role == TK_ROLE_ASYNC_STEP) && tk_is_thread_state(event))
        return TK_ROLE_ALONE;
    return (event->flags & TK_HAS_TIME) || role >= TK_ROLE_METADATA ? role : TK_ROLE_ALONE;
}

TK_ALWAYS_INLINE bool tk_is_timed_as(const tk_event *event, char phase)
{
    return event->phase == phase && TK_LIKELY(event->flags & TK_HAS_TIME);
}

TK_ALWAYS_INLINE tk_role tk_other_role_of(const tk_event *event)
{
    tk_role role = tk_role_of(event);
    if (role >= TK_ROLE_COMPLETE && role <= TK_ROLE_END)
        __builtin_unreachable();
    return role;
}

/*
 * For hot loops: calls an inline function with the event's role as a last argument. That is a
 * constant for spans, so each kind is compiled to a short path of its own.
 */
#define TK_WITH_ROLE_OF(event, function, ...)                                                      \
    (tk_is_timed_as(event, 'X')   ? function(__VA_ARGS__, TK_ROLE_COMPLETE)                        \
     : tk_is_timed_as(event, 'B') ? function(__VA_ARGS__, TK_ROLE_BEGIN)                           \
     : tk_is_timed_as(event, 'E') ? function(__VA_ARGS__, TK_ROLE_END)                             \
                                  : function(__VA_ARGS__, tk_other_role_of(event)))

#endif
