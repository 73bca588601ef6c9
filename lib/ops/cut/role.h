/* The part that an event plays when a trace is cut. */
#ifndef TK_OPS_CUT_ROLE_H
#define TK_OPS_CUT_ROLE_H

#include "model/event.h"

typedef enum tk_role {
    TK_ROLE_ALONE, /* instants, events without a time, and all that no other role covers */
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

TK_ALWAYS_INLINE tk_role tk_role_of(const tk_event *event)
{
    static const unsigned char roles[256] = {
        ['X'] = TK_ROLE_COMPLETE,    ['B'] = TK_ROLE_BEGIN,
        ['E'] = TK_ROLE_END,         ['b'] = TK_ROLE_ASYNC_BEGIN,
        ['S'] = TK_ROLE_ASYNC_BEGIN, ['n'] = TK_ROLE_ASYNC_STEP,
        ['T'] = TK_ROLE_ASYNC_STEP,  ['p'] = TK_ROLE_ASYNC_STEP,
        ['e'] = TK_ROLE_ASYNC_END,   ['F'] = TK_ROLE_ASYNC_END,
        ['s'] = TK_ROLE_FLOW,        ['t'] = TK_ROLE_FLOW,
        ['f'] = TK_ROLE_FLOW,        ['C'] = TK_ROLE_COUNTER,
        ['M'] = TK_ROLE_METADATA,    [TRACEKIT_PHASE_MEMBER] = TK_ROLE_MEMBER};
    tk_role role = (tk_role)roles[(unsigned char)event->phase];
    return (event->flags & TK_HAS_TIME) || role >= TK_ROLE_METADATA ? role : TK_ROLE_ALONE;
}

#endif
