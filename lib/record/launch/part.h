/* One process's own trace, while it is being added to the launch's. */
#ifndef TK_RECORD_LAUNCH_PART_H
#define TK_RECORD_LAUNCH_PART_H

#include "model/threads.h"
#include "record/launch/assemble.h"

typedef struct tk_part_thread {
    bool is_met;
    tk_launch_task *task; /* NULL for a virtual thread */
    tk_str name;
    tk_launch_task *named; /* the last task of its tid, which takes the name if it has no events */
    int64_t last;
    size_t open_spans;
} tk_part_thread;

typedef struct tk_part {
    tk_assembly *assembly;
    uint32_t pid_namespace; /* 0 for the launch's own */
    tk_threads threads;
    tk_launch_task *program;
    bool is_of_program; /* and not of the copy of its parent that it began as */
    tk_map names[2];    /* from an address as text to its tk_str, for samples and for spans */
    tk_str process_name;
} tk_part;

void tk_part_meet(tk_part *part, tk_part_thread *on, tk_id pid, tk_id tid, int64_t time);

/* Notes an event of the thread. A tid that the system has given out again brings a new task. */
static inline void tk_part_follow(tk_part *part, tk_part_thread *on, tk_id pid, tk_id tid,
                                  int64_t time, int64_t end)
{
    if (TK_UNLIKELY(!on->is_met || (on->task && time > on->task->limit)))
        tk_part_meet(part, on, pid, tid, time);
    on->last = TK_MAX(on->last, end);
}

#endif
