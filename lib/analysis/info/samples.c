#include "analysis/info/samples.h"

#include "model/recorded.h"

static tracekit_status count_item(void *context, tk_str index, tk_str item)
{
    (void)index;
    tk_sample_count *samples = context;
    tk_arena_clear(&samples->scratch);
    tk_event sample = tk_sample_event(item, &samples->scratch);
    samples->count++;
    if (sample.flags & TK_HAS_TIME) {
        samples->first = TK_MIN(samples->first, sample.time);
        samples->last = TK_MAX(samples->last, sample.time);
    }
    return samples->scratch.failed ? tk_fail_memory(samples->profiles.error) : TRACEKIT_OK;
}

void tk_sample_count_init(tk_sample_count *samples, tk_source *source)
{
    *samples = (tk_sample_count){
        .first = INT64_MAX,
        .last = INT64_MIN,
        .list.items = {.visit = count_item, .context = samples, .error = &source->error}};
    tk_v8_profiles_init(&samples->profiles, source, &source->error);
}

void tk_sample_count_add(tk_sample_count *samples, const tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_MEMBER)
        tk_sample_list_add(&samples->list, event, samples->profiles.options->max_event_size);
    else if (tk_v8_kind_of(event))
        tk_v8_profiles_add(&samples->profiles, event);
    else
        samples->count +=
            tk_is_stack_sample(event) || TK_STR_IS(event->category, TK_SAMPLE_CATEGORY);
}

void tk_sample_count_finish(tk_sample_count *samples)
{
    tk_v8_profiles *profiles = &samples->profiles;
    tk_v8_profiles_finish(profiles);
    samples->count += profiles->sample_count;
    samples->first = TK_MIN(samples->first, profiles->first_time);
    samples->last = TK_MAX(samples->last, profiles->last_time);
    tk_v8_profiles_free(profiles);
    tk_buffer_free(&samples->list.items.item);
    tk_arena_free(&samples->scratch);
}
