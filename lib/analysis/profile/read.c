#include <stdlib.h>

#include "analysis/profile/chrome_samples.h"
#include "analysis/profile/profile.h"
#include "analysis/profile/v8_samples.h"
#include "model/recorded.h"
#include "model/threads.h"
#include "ops/filter/queries.h"
#include "report/omissions.h"
#include "sort/sort.h"
#include "timeline/step.h"

enum {
    FEATURES = TK_PAIRS | TK_NESTING | TK_SPAN_LABELS
};

typedef struct reading {
    tk_profile *profile;
    tk_timeline timeline; /* a slice's data is its frame, from the first sample within it */
    tk_slices path;
    tk_chrome_samples chrome;
    tk_v8_profiles v8;
} reading;

/* The frame of the spans that hold a sample, which one that ends at its time does not. */
static tk_frame *frame_of_spans(reading *in, tk_thread *thread, int64_t time)
{
    tk_slice *span = tk_timeline_around(&in->timeline, thread, tk_add_clamped(time, 1));
    for (in->path.count = 0; span && !*TK_DATA(tk_frame *, span); span = span->parent) {
        if (!TK_PUSH(in->path, span))
            tk_fail_memory(&in->profile->error);
    }
    tk_frame *frame = span ? *TK_DATA(tk_frame *, span) : tk_profile_root(in->profile);
    while (in->path.count) {
        span = in->path.items[--in->path.count];
        frame = *TK_DATA(tk_frame *, span) =
            tk_profile_enter(in->profile, frame, span->labels->name);
    }
    return frame;
}

static double amount(const tk_arg *arg)
{
    double value = 1;
    return arg && tk_arg_number(arg, &value) ? value : 1;
}

static void add_event(reading *in, const tk_event *event)
{
    tk_step step;
    if (!tk_timeline_step(&in->timeline, event, &step, FEATURES)) {
        tk_fail_memory(&in->profile->error);
    } else if (step.role == TK_ROLE_COMPLETE || step.role == TK_ROLE_BEGIN) {
        *TK_DATA(tk_frame *, step.slice) = NULL;
    } else if (event->phase == TRACEKIT_PHASE_MEMBER) {
        tk_chrome_samples_add_member(&in->chrome, event);
    } else if (tk_v8_kind_of(event)) {
        tk_v8_profiles_add(&in->v8, event);
    } else if (event->phase == 'P') {
        tk_chrome_samples_add_event(&in->chrome, event);
    } else if (TK_STR_IS(event->category, TK_SAMPLE_CATEGORY)) {
        tk_profile_add_sample(in->profile, frame_of_spans(in, step.thread, event->time),
                              tk_arg_string_or_empty(TK_ARG(event, "activity")), event->name,
                              amount(TK_ARG(event, "weight")));
    } else if (TK_STR_IS(event->category, TK_HITS_CATEGORY)) {
        tk_profile_add_hits(in->profile, event->name, amount(TK_ARG(event, "count")));
    }
}

/* `source` is `given` once it is sorted. */
static void read_source(tk_profile *profile, tk_source *given, tk_source *source, bool is_counted)
{
    tk_budget budget = tk_table_budget(&source->options, &profile->error, source->name);
    reading in = {.profile = profile};
    tk_timeline_init(&in.timeline, (tk_data_sizes){.slice = sizeof(tk_frame *)}, &budget);
    tk_chrome_samples_init(&in.chrome, profile, source->options.max_event_size);
    tk_v8_profiles_init(&in.v8, source, &profile->error);
    tk_batch batch = {0};
    while (!profile->error.status && tk_pull(source, &batch) == TRACEKIT_OK) {
        tk_take_omissions(is_counted ? NULL : &profile->omissions, &batch);
        for (size_t i = 0; i < batch.events.count && !profile->error.status; i++)
            add_event(&in, &batch.events.items[i]);
    }
    tk_fail_like(&profile->error, &source->error);
    tk_notify_omissions(&profile->omissions, source, &profile->error);
    tk_chrome_samples_finish(&in.chrome);
    profile->is_timed = profile->parts[TRACEKIT_PROFILE_FRAMES].frames.entries.count == 0;
    tk_add_v8_samples(profile, &in.v8, given);
    tk_fail_like(&profile->error, &given->error);
    tk_v8_profiles_free(&in.v8);
    tk_timeline_free(&in.timeline);
    free(in.path.items);
    tk_batch_free(&batch);
}

tracekit_profile *tracekit_profile_read(tracekit_source *source)
{
    for (tk_source *stage = source; stage; stage = stage->input)
        stage->options.prefers_samples = true;
    tk_profile *profile = source ? tk_profile_new() : NULL;
    tk_source *given = source;
    bool is_counted = profile && tk_filter_count_omissions(source, &profile->omissions);
    if (profile && !(source = tk_sort_with(source, TK_SORT_MEASURE))) {
        tk_fail_memory(&profile->error);
    } else if (profile) {
        read_source(profile, given, source, is_counted);
        tk_profile_finish(profile);
        profile->is_timed &= tk_profile_root(profile)->total_time > 0;
        profile->cut = tracekit_source_was_cut(source);
        profile->damaged = tracekit_source_was_damaged(source);
        if (!(profile->file = strdup(source->name)))
            tk_fail_memory(&profile->error);
        if (!tracekit_profile_row_count(profile, TRACEKIT_PROFILE_FRAMES) &&
            !tracekit_profile_row_count(profile, TRACEKIT_PROFILE_HITS))
            tk_fail(&profile->error, TRACEKIT_ERROR_MISSING,
                    "%s: the trace has no samples; tracekit record --sample 1000 takes them",
                    source->name);
    }
    tracekit_source_free(source);
    return profile;
}
