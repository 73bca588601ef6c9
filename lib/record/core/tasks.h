/* Causal tasks, as tracekit_record_task(3) spells them in a trace. */
#ifndef TK_RECORD_CORE_TASKS_H
#define TK_RECORD_CORE_TASKS_H

#include <stdbool.h>

#include "record/core/spans.h"

/* Opens a span that is the run of `task`, or for NULL a new source. Returns as tk_span_open. */
tk_open_span *tk_task_open(tk_thread_buffer *buffer, const tk_request *begin, tk_span_style style,
                           const tracekit_task *task);

/* Both give false if there is no current task, or the event was lost. */
bool tk_task_dispatch(tk_thread_buffer *buffer, const tk_request *request, tracekit_task *task);
bool tk_task_label(tk_thread_buffer *buffer, const tk_request *request);

#endif
