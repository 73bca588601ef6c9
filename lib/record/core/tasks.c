#include "record/core/tasks.h"

enum {
    ROLE_DETAILS = 4
};

static TK_THREAD_LOCAL tracekit_task current_task;

tracekit_task tracekit_record_task(void)
{
    return current_task;
}

void tracekit_record_set_task(tracekit_task task)
{
    current_task = task;
}

static tk_request with_role(const tk_request *request, int phase, const char *role,
                            tracekit_task task, tracekit_detail room[ROLE_DETAILS])
{
    room[0] = TRACEKIT_STRING("task_role", role);
    room[1] = TRACEKIT_UINT("task", task.id);
    room[2] = TRACEKIT_UINT("parent", task.parent);
    room[3] = TRACEKIT_UINT("source", task.source);
    tk_request described = *request;
    described.phase = phase;
    described.more = (tk_details){room, ROLE_DETAILS};
    return described;
}

/* It has the time of its span's start, and follows that in the file, so it binds to the span. */
static bool add_flow(tk_thread_buffer *buffer, const tk_request *span, int phase,
                     tracekit_task task)
{
    static const tk_name name = {.text = TK_STR_INIT("task")};
    tracekit_detail source = TRACEKIT_UINT("source", task.source);
    tk_request flow = {.phase = phase,
                       .category = &name,
                       .name = &name,
                       .time = span->time,
                       .pid = span->pid,
                       .tid = span->tid,
                       .id = task.id,
                       .details = {&source, 1}};
    return tk_thread_buffer_add(buffer, &flow);
}

tk_open_span *tk_task_open(tk_thread_buffer *buffer, const tk_request *begin, tk_span_style style,
                           const tracekit_task *task)
{
    uint64_t new_id = task ? 0 : tracekit_record_new_id();
    tracekit_task opened = task ? *task : (tracekit_task){.id = new_id, .source = new_id};
    tracekit_detail room[ROLE_DETAILS];
    tk_request request = with_role(begin, 'B', task ? "run" : "source", opened, room);
    /* Other tasks refer to this one, so it is neither folded nor dropped for being short. */
    style = (tk_span_style){.is_scope = style.is_scope, .is_silent = opened.source == 0};
    tk_open_span *span = tk_span_open(buffer, &request, style);
    if (!span)
        return NULL;
    if (task && !(span->duties & TK_SPAN_SILENT))
        add_flow(buffer, begin, 'f', opened);
    span->outer_task = current_task;
    span->duties |= TK_SPAN_RESTORES_TASK;
    current_task = opened;
    return span;
}

bool tk_task_dispatch(tk_thread_buffer *buffer, const tk_request *request, tracekit_task *task)
{
    if (current_task.source == 0)
        return false;
    *task = (tracekit_task){tracekit_record_new_id(), current_task.id, current_task.source};
    tracekit_detail room[ROLE_DETAILS];
    /* An arrow needs a span to start from. */
    tk_request span = with_role(request, 'X', "dispatch", *task, room);
    span.end = tk_add_clamped(span.time, 1);
    return tk_thread_buffer_add(buffer, &span) && add_flow(buffer, &span, 's', *task);
}

bool tk_task_label(tk_thread_buffer *buffer, const tk_request *request)
{
    if (current_task.source == 0)
        return false;
    tracekit_detail room[ROLE_DETAILS];
    tk_request label = with_role(request, 'i', "label", current_task, room);
    return tk_thread_buffer_add(buffer, &label);
}
