#include "model/scheduling.h"

static tk_arg *id_in(const tk_event *event, const char *key)
{
    tk_arg *id = key ? tk_find(event->args, event->arg_count, tk_str_from(key)) : NULL;
    return id && (id->type == TRACEKIT_TYPE_INT || id->type == TRACEKIT_TYPE_UINT ||
                  id->type == TRACEKIT_TYPE_KOID)
               ? id
               : NULL;
}

static size_t add_either(tk_scheduled *threads, size_t count, tk_arg *tid, tk_arg *otherwise)
{
    tid = tid ? tid : otherwise;
    if (tid && tid->type == TRACEKIT_TYPE_INT)
        threads[count++] = (tk_scheduled){NULL, tid};
    return count;
}

size_t tk_scheduled_threads(const tk_event *event, tk_scheduled threads[TK_MOST_SCHEDULED])
{
    static const char *const keys[][3] = {{"context_switch", NULL, "outgoing_tid"},
                                          {"context_switch", NULL, "incoming_tid"},
                                          {"legacy_context_switch", "incoming_pid", "incoming_tid"},
                                          {"wakeup", NULL, "tid"},
                                          {"wakeup", NULL, "waker"}};
    const tk_arg *kind = TK_FIELD(event, TK_KIND_FIELD);
    size_t count = 0;
    if (tk_arg_is_string(kind, TK_STR("ftrace"))) {
        count = add_either(threads, count, TK_ARG(event, "prev_pid"), TK_ARG(event, "tid"));
        return add_either(threads, count, TK_ARG(event, "next_pid"), TK_ARG(event, "pid"));
    }
    for (size_t row = 0; kind && row < TK_COUNT(keys); row++) {
        tk_arg *tid =
            tk_arg_is_string(kind, tk_str_from(keys[row][0])) ? id_in(event, keys[row][2]) : NULL;
        if (tid)
            threads[count++] = (tk_scheduled){id_in(event, keys[row][1]), tid};
    }
    return count;
}
