#include "analysis/stats/project.h"

#include "model/edit.h"
#include "model/phase.h"
#include "ops/filter/queries.h"

typedef struct project_stage {
    tk_source source;
    tk_needs needs;
    bool needs_args;
    tk_projection *projection;
    bool counts_omissions; /* else a filter before it does */
} project_stage;

static TK_NEVER_INLINE void count_omission(const project_stage *stage, const tk_event *event)
{
    if (stage->counts_omissions)
        tk_count_omission(&stage->projection->omissions, event, true);
}

/* Whether a path is this argument, or may lead into it. */
static bool is_needed(const tk_needs *needs, const tk_arg *arg)
{
    for (size_t at = 0; at < needs->path_count; at++) {
        tk_str path = needs->paths[at];
        if (tk_str_starts_with(path, arg->key) &&
            (path.size == arg->key.size || path.data[arg->key.size] == '.'))
            return true;
    }
    return needs->all_args;
}

TK_ALWAYS_INLINE void project_args(const project_stage *stage, tk_event *event)
{
    uint32_t kept = 0;
    if (TK_UNLIKELY(stage->needs_args)) {
        for (uint32_t at = 0; at < event->arg_count; at++) {
            if (is_needed(&stage->needs, &event->args[at]))
                event->args[kept++] = event->args[at];
        }
        if (kept && (event->phase == 'E' || tk_modern_phase(event->phase) == 'e'))
            stage->projection->ends_have_values = true;
    }
    event->arg_count = kept;
}

/* Leaves only the field of CPU time: see tk_cpu_reading and tk_cpu_time_of. */
TK_ALWAYS_INLINE void keep_time_field(tk_event *event, tk_str key)
{
    tk_arg *time = tk_find(event->fields, event->field_count, key);
    event->field_count = time && time->type == TRACEKIT_TYPE_TIME;
    if (time)
        event->fields = time;
}

TK_ALWAYS_INLINE void strip_category(const project_stage *stage, tk_event *event)
{
    if (!stage->needs.category) {
        event->category = (tk_str){0};
        event->flags &= (uint16_t)~TK_HAS_CATEGORY;
    }
}

/* Whether the event stays. */
TK_ALWAYS_INLINE bool project_event(const project_stage *stage, tk_event *event)
{
    switch (event->phase) {
    case 'X':
        if (TK_UNLIKELY(tk_has_invalid_length(event))) {
            count_omission(stage, event);
            return false;
        }
        keep_time_field(event, TK_STR("tdur"));
        if (event->field_count)
            event->fields->key = (tk_str){0}; /* which spares a sort comparing it */
        project_args(stage, event);
        strip_category(stage, event);
        return true;
    case 'B':
    case 'E':
        keep_time_field(event, TK_STR("tts"));
        project_args(stage, event);
        strip_category(stage, event);
        return true;
    case 'b':
    case 'e':
    case 'S':
    case 'F':
        project_args(stage, event);
        tk_strip_times(event);
        return true;
    default:
        if (TK_UNLIKELY(tk_may_be_omission(event)))
            count_omission(stage, event);
        return event->phase == 'C' && stage->needs.counters;
    }
}

static void take_final_facts(project_stage *stage)
{
    const tk_source *input = stage->source.input;
    tk_filter_trace_end(input, &stage->projection->end);
    stage->projection->cut = tracekit_source_was_cut(input);
    stage->projection->damaged = tracekit_source_was_damaged(input);
    stage->projection->matched_nothing = tk_filter_matched_nothing(input);
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    project_stage *stage = (project_stage *)source;
    tracekit_status status = tk_pull_input(source, batch);
    if (status == TRACEKIT_EOF)
        take_final_facts(stage);

    tk_event *events = batch->events.items;
    int64_t end = stage->projection->end;
    size_t kept = 0;
    for (size_t at = 0; at < batch->events.count; at++) {
        tk_event *event = &events[at];
        bool stays;
        if (TK_LIKELY(tk_event_is_timed(event))) {
            end = TK_MAX(end, tk_event_known_end(event));
            stays = project_event(stage, event);
        } else {
            count_omission(stage, event);
            if (event->phase == TRACEKIT_PHASE_MEMBER && stage->needs.ranks)
                TK_TRY(tk_ranks_read(stage->needs.ranks, event, &source->error));
            stays = tk_event_is_metadata(event, TK_STR("thread_name")) ||
                    tk_event_is_metadata(event, TK_STR("process_name"));
        }
        if (stays && kept++ != at)
            events[kept - 1] = *event;
    }
    batch->events.count = kept;
    stage->projection->end = end;
    return status;
}

static tracekit_status start_over(tk_source *source)
{
    project_stage *stage = (project_stage *)source;
    if (stage->counts_omissions)
        stage->projection->omissions = (tk_omissions){0};
    if (stage->needs.ranks)
        tk_ranks_free(stage->needs.ranks);
    return tk_rewind_input(source);
}

tk_source *tk_project(tk_source *input, const tk_needs *needs, tk_projection *projection)
{
    static const tk_source_class class = {.pull = pull, .rewind = start_over};
    project_stage *stage = tk_stage_new(&class, sizeof *stage, input);
    if (!stage)
        return NULL;
    stage->source.sorted = input->sorted;
    stage->needs = *needs;
    stage->needs_args = needs->path_count || needs->all_args;
    stage->projection = projection;
    *projection = (tk_projection){
        .end = INT64_MIN, .asks_for_async = tk_filter_asks_for_async(input), .ranks = needs->ranks};
    stage->counts_omissions = !tk_filter_count_omissions(input, &projection->omissions);
    return &stage->source;
}
