/* The threads that a context switch, a wakeup or any ftrace event names in its arguments. */
#ifndef TK_MODEL_SCHEDULING_H
#define TK_MODEL_SCHEDULING_H

#include "model/event.h"

enum {
    TK_MOST_SCHEDULED = 2
};

/* The values are integers or koids. Most records give no pid, as their tids are unique. */
typedef struct tk_scheduled {
    tk_arg *pid; /* may be NULL */
    tk_arg *tid;
} tk_scheduled;

/* Returns how many there are. An old context switch also has a thread of its own. */
size_t tk_scheduled_threads(const tk_event *event, tk_scheduled threads[TK_MOST_SCHEDULED]);

#endif
