/* Writing the events that stand for packets and ftrace events as those again: see system.h. */
#ifndef TK_FORMATS_PERFETTO_WRITE_NATIVE_H
#define TK_FORMATS_PERFETTO_WRITE_NATIVE_H

#include "base/word_map.h"
#include "formats/perfetto/system.h"
#include "formats/perfetto/write/sequence.h"

typedef struct tk_pb_wall_time {
    int64_t time;
    uint64_t offset; /* to real time, from then on */
} tk_pb_wall_time;

typedef struct tk_pb_native {
    tk_pb_output *output;
    bool keeps_order; /* else the events of each CPU are gathered */
    bool has_started; /* a service event has said when tracing did */
    TK_ARRAY(tk_pb_wall_time) wall_times;
    uint64_t last_real_time;

    /* See ftrace.c. */
    tk_word_map cpus;
    struct tk_pb_bundle *last_bundle;
    size_t held_bytes;
    tk_word_map last_marks;
    tk_map symbols;
    uint32_t symbol_machine;
    tk_buffer text;
} tk_pb_native;

/* `native` is all zeros. */
void tk_pb_native_start(tk_pb_native *native, tk_pb_output *output, bool keeps_order);
void tk_pb_native_free(tk_pb_native *native);

/* A quick test, which most events fail. */
static inline bool tk_pb_may_be_native(const tk_event *event)
{
    return event->field_count && (TK_FIELD(event, TK_KIND_FIELD) || TK_FIELD(event, TK_MARK_FIELD));
}

/* False if the event does not have the form that the reader gives, and so is like any other. */
bool tk_pb_write_native(tk_pb_native *native, const tk_event *event);

/* Whether the event has the flags, ids and fields of that kind. Metadata has no category. */
bool tk_pb_is_record(const tk_event *event, tk_str kind, tk_str category);

/* Steps through the arguments of an event in their order. */
typedef struct tk_pb_arg_list {
    const tk_arg *at;
    const tk_arg *end;
} tk_pb_arg_list;

static inline tk_pb_arg_list tk_pb_args_of(const tk_event *event)
{
    return (tk_pb_arg_list){event->args,
                            event->arg_count ? event->args + event->arg_count : event->args};
}

/* The next one, if it has that key and type; else NULL. */
TK_ALWAYS_INLINE const tk_arg *tk_pb_take_arg(tk_pb_arg_list *args, tk_str key, tracekit_type type)
{
    return args->at != args->end && args->at->type == type && tk_str_equal(key, args->at->key)
               ? args->at++
               : NULL;
}

/* As tk_pb_open_packet, on the sequence for these packets. It is closed as a bare one. */
char *tk_pb_open_native_packet(tk_pb_output *output, uint32_t machine, size_t room);

/* ftrace.c: the first two return as tk_pb_write_native does. */
bool tk_pb_write_ftrace_event(tk_pb_native *native, const tk_event *event);
bool tk_pb_write_mark(tk_pb_native *native, const tk_event *event);
void tk_pb_flush_bundles(tk_pb_native *native);
void tk_pb_free_bundles(tk_pb_native *native);

#endif
