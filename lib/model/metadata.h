/* What a metadata event says, and of what. */
#ifndef TK_MODEL_METADATA_H
#define TK_MODEL_METADATA_H

#include "model/event.h"

/* Metadata such as thread_name and thread_sort_index. */
static inline bool tk_describes_thread(const tk_event *metadata)
{
    return tk_str_starts_with(metadata->name, TK_STR("thread_"));
}

static inline bool tk_describes_process(const tk_event *metadata)
{
    return tk_str_starts_with(metadata->name, TK_STR("process_"));
}

/* Other metadata is of the whole trace, but comes from a process if the trace gave it a pid. */
static inline bool tk_comes_from_process(const tk_event *metadata)
{
    return metadata->pid.kind != TK_ID_ABSENT && !TK_FIELD(metadata, TK_KIND_FIELD);
}

/* The name that a "process_name" or "thread_name" event gives, or nothing. */
static inline tk_str tk_given_name(const tk_event *metadata)
{
    return tk_arg_string_or_empty(TK_ARG(metadata, "name"));
}

#endif
