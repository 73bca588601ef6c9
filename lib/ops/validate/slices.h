/* Which events viewers draw on a thread, and which of them a flow can attach to. */
#ifndef TK_OPS_VALIDATE_SLICES_H
#define TK_OPS_VALIDATE_SLICES_H

#include <stdbool.h>
#include <stdint.h>

#include "model/event.h"
#include "model/links.h"
#include "model/phase.h"
#include "model/viewer.h"

/* A complete event that viewers draw. */
static inline bool tk_is_whole_span(const tk_event *event)
{
    return event->phase == 'X' && (event->flags & TK_HAS_DURATION) && event->duration >= 0;
}

/* Not an instant of a process or of the trace, and not one that stands for an FXT record. */
static inline bool tk_is_thread_instant(const tk_event *event)
{
    if (!tk_is_instant(event->phase))
        return false;
    const tk_arg *scope = TK_FIELD(event, "s");
    return (!scope || tk_arg_is_string(scope, TK_STR("t"))) && !TK_FIELD(event, TK_KIND_FIELD);
}

/* Whether "bind_id" on this phase is drawn. */
static inline bool tk_carries_bound_flows(char phase, const tk_viewer *viewer)
{
    return phase == 'X' || phase == 'B' ||
           (viewer->binds_flows_to_async && (phase == 'b' || phase == 'n')) ||
           (viewer->binds_flows_to_instants && tk_is_instant(phase));
}

/* A quick test: a slice needs "bind_id" and a direction. */
static inline bool tk_may_be_in_flow(const tk_event *event)
{
    return tk_is_flow(event->phase) || event->field_count > 1;
}

/* The part that the event plays in a flow, 's', 't' or 'f', with the flow's link; or 0. */
static inline char tk_flow_role(const tk_event *event, const tk_viewer *viewer, tk_link *link)
{
    if (tk_is_flow(event->phase) && tk_flow_link(event, link))
        return event->phase;
    if (event->field_count > 1 && tk_carries_bound_flows(event->phase, viewer))
        return tk_bound_flow(event, link);
    return 0;
}

static inline bool tk_flow_binds_next(const tk_event *event)
{
    return event->phase == 'f' && !tk_flow_binds_enclosing(event);
}

/* A moment on a thread, and where the file has it. */
typedef struct tk_moment {
    int64_t time;
    uint64_t offset;
} tk_moment;

/* Whether the file has the event before the moment, though their times are equal. */
static inline bool tk_is_written_before(const tk_event *event, tk_moment moment)
{
    return event->time == moment.time && event->offset < moment.offset;
}

/* Follows a thread's sorted events to tell whether a slice is open. All zeros has seen none. */
typedef struct tk_cover {
    uint64_t open_begins;
    int64_t until; /* the latest end of a complete event or instant, if `has_until` */
    bool has_until;
} tk_cover;

static inline void tk_cover_extend(tk_cover *cover, int64_t end)
{
    cover->until = cover->has_until ? TK_MAX(cover->until, end) : end;
    cover->has_until = true;
}

/* A complete event still holds a flow at its very end, unless an end has cleared it away. */
static inline void tk_cover_end(tk_cover *cover, int64_t time)
{
    cover->open_begins -= cover->open_begins > 0;
    cover->has_until &= cover->until > time;
}

static inline bool tk_covers(const tk_cover *cover, int64_t time)
{
    return cover->open_begins > 0 || (cover->has_until && cover->until >= time);
}

#endif
