#include "analysis/gpu/project.h"

#include "analysis/gpu/kineto.h"
#include "model/edit.h"
#include "ops/filter/queries.h"
#include "timeline/launches.h"

typedef struct project_stage {
    tk_source source;
    tk_gpu_projection *projection;
    bool counts_omissions; /* else a filter before it does */
} project_stage;

static void keep_needed_args(tk_event *span)
{
    uint32_t kept = 0;
    for (uint32_t at = 0; at < span->arg_count; at++) {
        tk_str key = span->args[at].key;
        if (TK_STR_IS(key, TK_CORRELATION_ARG) || TK_STR_IS(key, TK_DEVICE_ARG) ||
            TK_STR_IS(key, TK_COLLECTIVE_ARG) || TK_STR_IS(key, TK_GROUP_ARG) ||
            TK_STR_IS(key, TK_GROUP_RANKS_ARG))
            span->args[kept++] = span->args[at];
    }
    span->arg_count = kept;
}

/* Whether the event stays. */
static bool project_event(tk_gpu_projection *projection, tk_event *event)
{
    tk_role role = tk_role_of(event);
    if (role >= TK_ROLE_METADATA) {
        tk_wall_clock_read(&projection->clock, event);
        return role == TK_ROLE_MEMBER || TK_STR_IS(event->name, "process_name");
    }
    if (role == TK_ROLE_ALONE)
        return false;
    projection->end = TK_MAX(projection->end, tk_event_known_end(event));
    if (role > TK_ROLE_END && role != TK_ROLE_FLOW)
        return false;
    keep_needed_args(event);
    tk_strip_times(event);
    return true;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    project_stage *stage = (project_stage *)source;
    tk_gpu_projection *projection = stage->projection;
    tracekit_status status = tk_pull_input(source, batch);
    if (status == TRACEKIT_EOF)
        tk_filter_trace_end(source->input, &projection->end);
    tk_take_omissions(stage->counts_omissions ? &projection->omissions : NULL, batch);
    tk_event *events = batch->events.items;
    size_t kept = 0;
    for (size_t at = 0; at < batch->events.count; at++) {
        if (project_event(projection, &events[at]) && kept++ != at)
            events[kept - 1] = events[at];
    }
    batch->events.count = kept;
    return status;
}

tk_source *tk_gpu_project(tk_source *input, tk_gpu_projection *projection)
{
    static const tk_source_class class = {.pull = pull};
    tk_trust_seal(input);
    project_stage *stage = tk_stage_new(&class, sizeof *stage, input);
    if (!stage)
        return NULL;
    stage->source.sorted = input->sorted;
    stage->projection = projection;
    *projection = (tk_gpu_projection){.end = INT64_MIN};
    stage->counts_omissions = !tk_filter_count_omissions(input, &projection->omissions);
    return &stage->source;
}
