#include <stdlib.h>

#include "analysis/profile/chrome_samples.h"
#include "analysis/profile/profile.h"
#include "model/recorded.h"
#include "model/threads.h"
#include "sort/sort.h"

typedef struct open_span {
    int64_t end;
    size_t name_at;
    tk_frame *frame; /* looked up at the first sample within it */
} open_span;

typedef struct thread {
    TK_ARRAY(open_span) spans;
    tk_buffer names;
} thread;

typedef struct reading {
    tk_profile *profile;
    const char *file;
    tk_threads threads;
    size_t open_bytes;
    tk_chrome_samples chrome;
} reading;

/* The event's thread, without the spans that have ended by now; or NULL. */
static thread *advance(reading *in, const tk_event *event)
{
    thread *on = tk_thread_of(&in->threads, event);
    if (!on) {
        tk_fail_memory(&in->profile->error);
        return NULL;
    }
    while (on->spans.count && TK_LAST(on->spans).end <= event->time) {
        in->open_bytes -= sizeof(open_span) + on->names.size - TK_LAST(on->spans).name_at;
        on->names.size = TK_LAST(on->spans).name_at;
        on->spans.count--;
    }
    return on;
}

static void open_a_span(reading *in, const tk_event *event)
{
    thread *on = advance(in, event);
    if (!on)
        return;
    open_span span = {.end = tk_event_end(event), .name_at = on->names.size};
    if (on->spans.count)
        span.end = TK_MIN(span.end, TK_LAST(on->spans).end);
    tk_buffer_add_str(&on->names, event->name);
    if (on->names.failed || !TK_PUSH(on->spans, span))
        tk_fail_memory(&in->profile->error);
    in->open_bytes += sizeof span + event->name.size;
    if (in->open_bytes + tk_threads_count(&in->threads) * TK_KIB(1) > TK_MIB(TK_PROFILE_MAX_MIB))
        tk_fail(&in->profile->error, TRACEKIT_ERROR_LIMIT,
                "%s: the threads and their open spans take over %d MiB; filter the trace first",
                in->file, TK_PROFILE_MAX_MIB);
}

static tk_frame *frame_of_spans(tk_profile *profile, thread *on)
{
    open_span *spans = on->spans.items;
    size_t at = on->spans.count;
    while (at > 0 && !spans[at - 1].frame)
        at--;
    tk_frame *frame = at ? spans[at - 1].frame : tk_profile_root(profile);
    for (; at < on->spans.count; at++) {
        size_t end = at + 1 < on->spans.count ? spans[at + 1].name_at : on->names.size;
        tk_str name = tk_str_of(on->names.data + spans[at].name_at, end - spans[at].name_at);
        frame = spans[at].frame = tk_profile_enter(profile, frame, name);
    }
    return frame;
}

static double amount(const tk_arg *arg)
{
    double value = 1;
    return arg && tk_arg_number(arg, &value) ? value : 1;
}

static void add_sample(reading *in, const tk_event *event)
{
    thread *on = advance(in, event);
    if (on)
        tk_profile_add_sample(in->profile, frame_of_spans(in->profile, on),
                              tk_arg_string_or_empty(TK_ARG(event, "activity")), event->name,
                              amount(TK_ARG(event, "weight")));
}

static void add_event(reading *in, const tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_COMPLETE || event->phase == TRACEKIT_PHASE_BEGIN) {
        if (tk_event_is_timed(event))
            open_a_span(in, event);
    } else if (event->phase == TRACEKIT_PHASE_MEMBER) {
        tk_chrome_samples_add_member(&in->chrome, event);
    } else if (event->phase == 'P') {
        tk_chrome_samples_add_event(&in->chrome, event);
    } else if (TK_STR_IS(event->category, TK_SAMPLE_CATEGORY)) {
        add_sample(in, event);
    } else if (TK_STR_IS(event->category, TK_HITS_CATEGORY)) {
        tk_profile_add_hits(in->profile, event->name, amount(TK_ARG(event, "count")));
    }
}

static void read_source(tk_profile *profile, tk_source *source)
{
    reading in = {.profile = profile, .file = source->name, .threads = TK_THREADS_OF(thread)};
    tk_chrome_samples_init(&in.chrome, profile, source->options.max_event_size);
    tk_batch batch = {0};
    while (!profile->error.status && tk_pull(source, &batch) == TRACEKIT_OK) {
        for (size_t i = 0; i < batch.events.count && !profile->error.status; i++)
            add_event(&in, &batch.events.items[i]);
    }
    tk_fail_like(&profile->error, &source->error);
    tk_chrome_samples_finish(&in.chrome);
    for (size_t i = 0; i < tk_threads_count(&in.threads); i++) {
        thread *each = tk_threads_at(&in.threads, i);
        free(each->spans.items);
        tk_buffer_free(&each->names);
    }
    tk_threads_free(&in.threads);
    tk_batch_free(&batch);
}

tracekit_profile *tracekit_profile_read(tracekit_source *source)
{
    source = tk_sort_with(source, TK_SORT_MEASURE);
    tk_profile *profile = source ? tk_profile_new() : NULL;
    if (profile) {
        read_source(profile, source);
        tk_profile_finish(profile);
        if (!tracekit_profile_row_count(profile, TRACEKIT_PROFILE_FRAMES) &&
            !tracekit_profile_row_count(profile, TRACEKIT_PROFILE_HITS))
            tk_fail(&profile->error, TRACEKIT_ERROR_MISSING,
                    "%s: the trace has no samples; tracekit record --sample 1000 takes them",
                    source->name);
    }
    tracekit_source_free(source);
    return profile;
}
