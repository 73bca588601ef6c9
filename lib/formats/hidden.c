#include "formats/hidden.h"

#include "formats/table.h"
#include "model/notice.h"
#include "model/samples.h"
#include "model/system_trace.h"

static TK_NEVER_INLINE void look_at(tk_hidden *hidden, const tk_event *event,
                                    const tk_viewer *viewer)
{
    const tk_arg *kind = TK_FIELD(event, TK_KIND_FIELD);
    bool is_system = tk_arg_is_string(kind, TK_STR(TK_FTRACE_KIND)) ||
                     tk_arg_is_string(kind, TK_STR(TK_PACKET_KIND));
    if (is_system && TK_FIELD(event, TK_LINE_FIELD))
        hidden->ftrace_text |= !viewer->reads_system_trace && !viewer->shows_system_packets;
    else if (is_system)
        hidden->system_packets |= !viewer->shows_system_packets;
    else if (event->phase == TRACEKIT_PHASE_MEMBER ? tk_starts_samples(event)
                                                   : tk_is_stack_sample(event))
        hidden->samples |= !viewer->shows_stack_samples;
    else if (tk_v8_kind_of(event))
        hidden->samples |= !viewer->shows_v8_profiles;
}

void tk_look_for_hidden(tk_hidden *hidden, const tk_batch *batch, const tk_options *options)
{
    const tk_viewer *viewer = tk_format_row(options->format)->viewer;
    const tk_event *event = batch->events.items;
    for (size_t left = batch->events.count; left; left--, event++) {
        if (TK_UNLIKELY(tk_may_hold_samples(event) || event->phase == TRACEKIT_PHASE_MEMBER))
            look_at(hidden, event, viewer);
    }
}

static void warn(const tk_options *options, const char *rule, const char *what, const char *keeper)
{
    tk_notify(options, TRACEKIT_NOTICE_WARNING, rule, NULL,
              options->plain ? "viewers of %s will not show the trace's %s; --plain leaves them "
                               "out, and %s keeps them"
                             : "viewers of %s will not show the trace's %s; they are kept for "
                               "tracekit's commands, and for a conversion to %s",
              tk_format_row(options->format)->title, what, keeper);
}

void tk_warn_of_hidden(tk_hidden hidden, const tk_options *options)
{
    if (hidden.samples)
        warn(options, "output-hides-samples", "stack samples", "JSON");
    if (hidden.ftrace_text || hidden.system_packets)
        warn(options, "output-hides-system-data", "scheduling and other system tracks",
             hidden.system_packets ? "protobuf" : "JSON");
}
