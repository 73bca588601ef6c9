/* The process and the name of each thread, which ftrace tells only in passing. */
#ifndef TK_FORMATS_ATRACE_TASKS_H
#define TK_FORMATS_ATRACE_TASKS_H

#include "base/utf8.h"
#include "base/word_map.h"
#include "formats/atrace/marks.h"

/* The kernel keeps 15 bytes of a name. */
typedef struct tk_comm {
    unsigned char size;
    char text[31];
} tk_comm;

static inline void tk_comm_set(tk_comm *comm, tk_str name)
{
    if (TK_UNLIKELY(name.size > sizeof comm->text))
        name = tk_utf8_prefix(name, sizeof comm->text);
    comm->size = (unsigned char)TK_MIN(name.size, sizeof comm->text);
    tk_put_bytes(comm->text, name.data, comm->size);
}

static inline tk_str tk_comm_text(const tk_comm *comm)
{
    return tk_str_of(comm->text, comm->size);
}

/* The value of a tk_word_map, by tid. */
typedef struct tk_ftrace_task {
    int64_t pid; /* 0 if it is unknown */
    tk_comm name;
} tk_ftrace_task;

/*
 * Gives a mark without a pid that of its task. Failing all, that is a main thread. Only for the
 * idle thread is 0 a pid.
 */
static inline void tk_task_settle_pid(tk_ftrace_task *task, int64_t tid, tk_atrace_mark *mark)
{
    if (!mark->pid && (tid || mark->is_bare))
        mark->pid = task->pid ? task->pid : tid;
    task->pid = mark->pid;
}

#endif
