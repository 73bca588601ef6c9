#include "analysis/stats/self_time.h"

#include <stdlib.h>

bool tk_close_all_spans(tk_timeline *timeline, int64_t trace_end, tk_span_closer close,
                        void *context)
{
    tk_timeline_finish(timeline);
    for (size_t at = 0; at < tk_timeline_thread_count(timeline); at++) {
        for (tk_thread *thread = tk_timeline_thread_at(timeline, at); thread->nest;) {
            tk_slice *left = tk_timeline_leave(timeline, thread);
            close(context, left, left->end == TK_NEVER_ENDS ? trace_end : left->end, true);
        }
    }
    tk_slices open = {0};
    bool succeeded = tk_timeline_list_open(timeline, &open);
    while (succeeded && open.count--) {
        if (open.items[open.count]->is_async)
            close(context, open.items[open.count], trace_end, true);
    }
    free(open.items);
    return succeeded;
}
