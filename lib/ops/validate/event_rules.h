/* The rules that one event can trip by itself. Validation reports them, and repair fixes them. */
#ifndef TK_OPS_VALIDATE_EVENT_RULES_H
#define TK_OPS_VALIDATE_EVENT_RULES_H

#include "model/event.h"
#include "model/viewer.h"
#include "ops/validate/rules.h"

/* From here on, a double that counts microseconds cannot hold every nanosecond. */
#define TK_COARSE_TIME (INT64_C(1) << 53)

/* The rules that the event trips with this viewer. Not for members. */
tk_rule_set tk_event_faults(const tk_event *event, const tk_viewer *viewer);

/* A quick test for the commonest events that trip none. */
static inline bool tk_is_plain_span(const tk_event *event)
{
    if (event->field_count || !(event->flags & TK_HAS_TIME) ||
        (uint64_t)event->time >= TK_COARSE_TIME)
        return false;
    return event->phase == 'E' ||
           (event->name.size &&
            (event->phase == 'B' ||
             (event->phase == 'X' && (event->flags & TK_HAS_DURATION) && event->duration >= 0)));
}

/* What a field's value should be, such as "a string", or NULL if it is fine. */
const char *tk_field_wants(const tk_arg *field);

/* Whether a viewer plots this series of a counter. */
bool tk_is_plotted(const tk_arg *series, bool plots_numeric_strings);

/* The argument that gives a process or thread its name or sort index, or "" for other events. */
tk_str tk_metadata_key(const tk_event *event);

/* Whether the piece starts a "systemTraceEvents" that is no string. */
static inline bool tk_starts_system_object(const tk_event *piece)
{
    tk_str text = tk_member_text(piece);
    return TK_STR_IS(piece->name, "systemTraceEvents") && text.size && text.data[0] != '"';
}

static inline bool tk_is_fractional_unix_time(int64_t time)
{
    return time >= TK_COARSE_TIME && time % 1000 != 0;
}

#endif
