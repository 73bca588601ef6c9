/* The timeline as an encoder uses it: within fixed memory, and without ever refusing a trace. */
#ifndef TK_FORMATS_DISPLAY_LAYOUT_H
#define TK_FORMATS_DISPLAY_LAYOUT_H

#include "model/options.h"
#include "timeline/step.h"

/* What the timeline is asked for. Events that are not sorted are shown as they come. */
enum {
    TK_LAYOUT_IN_ANY_ORDER = TK_ASYNC | TK_ASYNC_LABELS | TK_FLOWS,
    TK_LAYOUT_SORTED = TK_LAYOUT_IN_ANY_ORDER | TK_PAIRS | TK_NESTING | TK_LANES | TK_TRUST_ORDER
};

typedef struct tk_layout {
    tk_timeline timeline;
    tk_budget budget;
    uint64_t restarts;     /* at each it has forgotten what was open, for lack of room */
    uint64_t without_time; /* events that would show but for that */
} tk_layout;

/* The caller then sets how the timeline's flows end, and frees the timeline. */
void tk_layout_start(tk_layout *layout, tk_data_sizes sizes);

/* What can be told of an event without a timeline. */
void tk_step_alone(const tk_event *event, tk_step *step);

/* The slow path of the next call. */
bool tk_layout_step_afresh(tk_layout *layout, const tk_event *event, tk_step *step,
                           unsigned features);

/* For an event that has a thread. False if there is no memory. */
TK_ALWAYS_INLINE bool tk_layout_step(tk_layout *layout, const tk_event *event, tk_role role,
                                     tk_step *step, unsigned features)
{
    /* A complete event without a duration is drawn with none. */
    tk_event drawn;
    if (TK_UNLIKELY(role == TK_ROLE_COMPLETE && !(event->flags & TK_HAS_DURATION))) {
        drawn = *event;
        drawn.flags |= TK_HAS_DURATION;
        event = &drawn;
    }
    tk_thread *thread = tk_timeline_thread(&layout->timeline, event, features);
    return TK_LIKELY(thread &&
                     tk_timeline_step_on(&layout->timeline, event, role, thread, step, features)) ||
           tk_layout_step_afresh(layout, event, step, features);
}

/* Takes an event that is not drawn, and counts it if that is for lack of a time. */
void tk_layout_skip(tk_layout *layout, const tk_event *event);

/* After the last event: warns of those. */
void tk_layout_warn(const tk_layout *layout, const tk_options *options);

/* That argument of a counter as an integer or a finite double. False if it is not plotted. */
bool tk_plotted_value(const tk_event *counter, uint32_t index, tk_arg *plotted);

#endif
