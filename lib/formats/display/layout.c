#include "formats/display/layout.h"

#include <inttypes.h>
#include <math.h>

#include "model/notice.h"

/* Fixed, so that the bytes do not depend on --memory. Beyond them the display is best effort. */
#define TIMELINE_MEMORY TK_MIB(24)
#define MOST_OPEN_FLOWS (1 << 17)

void tk_layout_start(tk_layout *layout, tk_data_sizes sizes)
{
    layout->budget.limit = TIMELINE_MEMORY;
    tk_timeline_init(&layout->timeline, sizes, &layout->budget);
    tk_timeline_exempt_threads(&layout->timeline);
    layout->timeline.processes.map.arena.budget = NULL;
    layout->timeline.flows.most_open = MOST_OPEN_FLOWS;
}

void tk_step_alone(const tk_event *event, tk_step *step)
{
    *step = (tk_step){.role = tk_role_of(event)};
    tk_flow_point *point = &step->point;
    if (tk_is_async_role(step->role))
        tk_async_link_of(event, &step->link);
    else if (step->role != TK_ROLE_FLOW)
        point->phase = tk_bound_flow(event, &point->link);
    else if (tk_flow_link(event, &point->link))
        point->phase = event->phase;
    step->flow = point->phase ? point : NULL;
}

/* A trace must be written whatever it holds, so a full timeline forgets what is open. */
bool tk_layout_step_afresh(tk_layout *layout, const tk_event *event, tk_step *step,
                           unsigned features)
{
    if (!layout->budget.exceeded)
        return false;
    layout->budget.exceeded = false;
    layout->restarts++;
    tk_timeline_restart(&layout->timeline);
    tk_step_alone(event, step);
    step->thread = tk_timeline_thread(&layout->timeline, event, features);
    return step->thread;
}

void tk_layout_skip(tk_layout *layout, const tk_event *event)
{
    tk_event timed = {.phase = event->phase, .flags = TK_HAS_TIME};
    tk_role role = tk_role_of(&timed);
    layout->without_time +=
        role != TK_ROLE_ALONE && role < TK_ROLE_METADATA && !(event->flags & TK_HAS_TIME);
}

void tk_layout_warn(const tk_layout *layout, const tk_options *options)
{
    uint64_t count = layout->without_time;
    if (count)
        tk_notify(options, TRACEKIT_NOTICE_WARNING, "output-without-time", NULL,
                  "%" PRIu64
                  " event%s no usable \"ts\" (a number of microseconds below 9.2e15), so "
                  "viewers will not show %s",
                  count, count == 1 ? " has" : "s have", count == 1 ? "it" : "them");
}

bool tk_plotted_value(const tk_event *counter, uint32_t index, tk_arg *plotted)
{
    const tk_arg *arg = &counter->args[index];
    if (tk_arg_is_replaced(counter, index))
        return false;
    *plotted = *arg;
    if (arg->type == TRACEKIT_TYPE_INT || arg->type == TRACEKIT_TYPE_UINT)
        return true;
    plotted->type = TRACEKIT_TYPE_DOUBLE;
    return tk_arg_number(arg, &plotted->real) && isfinite(plotted->real);
}
