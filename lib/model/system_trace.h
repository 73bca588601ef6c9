/* The events that stand for the parts of a system trace: see tracekit-json(5) and -perfetto(5). */
#ifndef TK_MODEL_SYSTEM_TRACE_H
#define TK_MODEL_SYSTEM_TRACE_H

#include "model/event.h"

#define TK_SYSTEM_MEMBER "systemTraceEvents"

/* The line with its newline; or null for a thread's name, which the text only implies. */
#define TK_LINE_FIELD "systrace"
#define TK_LINE_NUMBER_FIELD "systrace_line"

/* The CPU of an atrace mark that was an ftrace event. */
#define TK_MARK_FIELD "atrace"

/* The value of TK_KIND_FIELD for an ftrace event, and for a whole packet. */
#define TK_FTRACE_KIND "ftrace"
#define TK_PACKET_KIND "packet"

/* Likewise for the name of a thread whose process is unknown. */
#define TK_COMM_KIND "comm"

static inline bool tk_is_comm(const tk_event *event)
{
    return event->phase == TRACEKIT_PHASE_METADATA &&
           tk_arg_is_string(TK_FIELD(event, TK_KIND_FIELD), TK_STR(TK_COMM_KIND));
}

/* Its time, such as that of a clock snapshot, is exact, and may lie before all that is drawn. */
static inline bool tk_is_packet_metadata(const tk_event *event)
{
    return event->phase == TRACEKIT_PHASE_METADATA &&
           tk_arg_is_string(TK_FIELD(event, TK_KIND_FIELD), TK_STR(TK_PACKET_KIND));
}

/* The field that shows an event to be from ftrace's text, or a mark from protobuf; or NULL. */
static inline const tk_arg *tk_mark_origin(const tk_event *event)
{
    const tk_arg *line = TK_FIELD(event, TK_LINE_FIELD);
    return line ? line : TK_FIELD(event, TK_MARK_FIELD);
}

/* Makes a bare end that is added to a mark a mark too. A lack of memory shows in the arena. */
static inline void tk_end_like_mark(tk_event *end, const tk_event *begin, tk_arena *arena)
{
    const tk_arg *origin = tk_mark_origin(begin);
    if (!origin)
        return;
    /* An async mark's end repeats its cookie, and its track or else its name. */
    bool is_async = begin->phase == TRACEKIT_PHASE_ASYNC_BEGIN;
    if (is_async) {
        end->arg_count = begin->arg_count;
        end->flags |= begin->flags & TK_HAS_ARGS;
    }
    if (!is_async || TK_ARG(begin, "track")) {
        end->name = (tk_str){0};
        end->flags &= (uint16_t)~TK_HAS_NAME;
    }
    end->fields = NULL;
    tk_event_set_field(end, *origin, arena);
    if (TK_STR_IS(origin->key, TK_LINE_FIELD))
        tk_event_set_field(end, tk_arg_of_int(TK_STR(TK_LINE_NUMBER_FIELD), INT64_MAX), arena);
}

#endif
