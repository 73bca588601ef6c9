#include "analysis/stats/slim.h"

#include "model/links.h"
#include "model/phase.h"
#include "ops/filter/horizon.h"

typedef struct slim {
    tk_source source;
    const tk_keys *keys;
    tk_slim_findings *findings;
} slim;

TK_ALWAYS_INLINE void slim_span(const slim *stage, tk_event *event)
{
    uint32_t kept = 0;
    if (TK_UNLIKELY(tk_keys_have(stage->keys, TK_KEY_ARG))) {
        for (uint32_t at = 0; at < event->arg_count; at++) {
            if (tk_keys_want(stage->keys, &event->args[at]))
                event->args[kept++] = event->args[at];
        }
        if (kept && (event->phase == 'E' || event->phase == 'e'))
            stage->findings->ends_have_values = true;
    }
    event->arg_count = kept;
    event->field_count = 0;
    if (!tk_keys_have(stage->keys, TK_KEY_CATEGORY)) {
        event->category = (tk_str){0};
        event->flags &= (uint16_t)~TK_HAS_CATEGORY;
    }
}

static bool slim_async(const slim *stage, tk_event *event)
{
    tk_link link;
    if (!tk_async_link(event, &link))
        return false;
    event->phase = tk_modern_phase(event->phase);
    slim_span(stage, event);
    event->fields[0] = tk_arg_of_uint(TK_STR("id"), tk_link_key(link));
    event->field_count = 1;
    return true;
}

/* Whether the event stays. */
TK_ALWAYS_INLINE bool slim_event(const slim *stage, tk_event *event)
{
    switch (event->phase) {
    case 'B':
    case 'E':
    case 'X':
        slim_span(stage, event);
        return true;
    case 'b':
    case 'e':
    case 'S':
    case 'F':
        return slim_async(stage, event);
    default:
        return event->phase == 'C';
    }
}

static void take_final_findings(slim *stage)
{
    const tk_source *input = stage->source.input;
    tk_filter_horizon(input, &stage->findings->end);
    stage->findings->cut = tracekit_source_was_cut(input);
    stage->findings->damaged = tracekit_source_was_damaged(input);
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    slim *stage = (slim *)source;
    tracekit_status status = tk_pull_input(source, batch);
    if (status == TRACEKIT_EOF)
        take_final_findings(stage);

    tk_event *events = batch->events.items;
    int64_t end = stage->findings->end;
    size_t kept = 0;
    for (size_t at = 0; at < batch->events.count; at++) {
        tk_event *event = &events[at];
        bool stays;
        if (TK_LIKELY(tk_event_is_timed(event))) {
            end = TK_MAX(end, event->phase == 'X' ? tk_event_end(event) : event->time);
            stays = slim_event(stage, event);
        } else {
            stays = tk_event_is_metadata(event, TK_STR("thread_name")) ||
                    tk_event_is_metadata(event, TK_STR("process_name"));
        }
        if (stays && kept++ != at)
            events[kept - 1] = *event;
    }
    batch->events.count = kept;
    stage->findings->end = end;
    return status;
}

tk_source *tk_slim(tk_source *input, const tk_keys *keys, tk_slim_findings *findings)
{
    static const tk_source_class class = {.pull = pull, .rewind = tk_rewind_input};
    slim *stage = tk_stage_new(&class, sizeof *stage, input);
    if (!stage)
        return NULL;
    stage->source.sorted = input->sorted && !tk_keys_have(keys, TK_KEY_ARG);
    stage->keys = keys;
    stage->findings = findings;
    *findings = (tk_slim_findings){.end = INT64_MIN};
    return &stage->source;
}
