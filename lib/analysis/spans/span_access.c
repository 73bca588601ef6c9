/* The public calls on one span. */
#include "analysis/spans/spans.h"

static const tk_span *or_nothing(const tk_span *span)
{
    static const tk_span_thread thread = {.label.file = ""};
    static const tk_span_args args;
    static const tk_span nothing = {.thread = &thread, .cpu = TK_NO_CPU_TIME, .args = &args};
    return span ? span : &nothing;
}

static tracekit_string public_string(tk_str text)
{
    return (tracekit_string){text.size ? text.data : "", text.size};
}

tracekit_string tracekit_span_name(const tracekit_span *span)
{
    return public_string(or_nothing(span)->name.text);
}

tracekit_string tracekit_span_category(const tracekit_span *span)
{
    return public_string(or_nothing(span)->category.text);
}

tracekit_string tracekit_span_file(const tracekit_span *span)
{
    return public_string(tk_str_from(or_nothing(span)->thread->label.file));
}

tracekit_string tracekit_span_process_name(const tracekit_span *span)
{
    return public_string(or_nothing(span)->thread->process.name);
}

tracekit_string tracekit_span_thread_name(const tracekit_span *span)
{
    return public_string(or_nothing(span)->thread->label.name);
}

tracekit_id_type tracekit_span_pid(const tracekit_span *span, int64_t *number,
                                   tracekit_string *text)
{
    return tracekit_event_pid(&(tk_event){.pid = or_nothing(span)->thread->process.id}, number,
                              text);
}

tracekit_id_type tracekit_span_tid(const tracekit_span *span, int64_t *number,
                                   tracekit_string *text)
{
    return tracekit_event_tid(&(tk_event){.tid = or_nothing(span)->thread->label.id}, number, text);
}

int64_t tracekit_span_start(const tracekit_span *span)
{
    return or_nothing(span)->start;
}

int64_t tracekit_span_duration(const tracekit_span *span)
{
    return or_nothing(span)->duration;
}

int64_t tracekit_span_self_time(const tracekit_span *span)
{
    return or_nothing(span)->self;
}

int64_t tracekit_span_cpu_time(const tracekit_span *span)
{
    return or_nothing(span)->cpu;
}

uint64_t tracekit_span_id(const tracekit_span *span)
{
    return or_nothing(span)->id;
}

uint64_t tracekit_span_parent_id(const tracekit_span *span)
{
    return or_nothing(span)->parent;
}

size_t tracekit_span_depth(const tracekit_span *span)
{
    return or_nothing(span)->depth;
}

bool tracekit_span_is_async(const tracekit_span *span)
{
    return or_nothing(span)->is_async;
}

bool tracekit_span_is_unfinished(const tracekit_span *span)
{
    return or_nothing(span)->is_unfinished;
}

int64_t tracekit_span_rank(const tracekit_span *span)
{
    tk_rank rank = or_nothing(span)->thread->process.rank;
    return rank.is_known ? rank.number : -1;
}

const tracekit_arg *tracekit_span_arg(const tracekit_span *span, size_t index)
{
    return tk_span_args_at(or_nothing(span)->args, index);
}
