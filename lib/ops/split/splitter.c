#include "ops/split/splitter.h"

#include <stdlib.h>

#include "base/time_text.h"
#include "model/notice.h"
#include "sort/sort.h"
#include "timeline/step.h"

static bool visit_batch(tk_split_visitor visitor, tk_batch *batch, uint64_t *ordinal)
{
    bool goes_on = true;
    for (size_t index = 0; goes_on && index < batch->events.count; index++)
        goes_on = visitor.event(visitor.context, &batch->events.items[index], (*ordinal)++);
    return visitor.batch_end(visitor.context) && goes_on;
}

tracekit_status tk_split_visit(tk_splitter *splitter, tk_split_visitor visitor)
{
    TK_TRY(splitter->base.error.status);
    TK_TRY(tk_rewind_input(&splitter->base));
    tk_batch batch = {0};
    uint64_t ordinal = 0;
    while (tk_pull_input(&splitter->base, &batch) == TRACEKIT_OK) {
        if (!visit_batch(visitor, &batch, &ordinal))
            break;
    }
    tk_batch_free(&batch);
    return splitter->base.error.status;
}

static bool note_thread(void *context, tk_event *event, uint64_t ordinal)
{
    (void)ordinal;
    tk_splitter *splitter = context;
    if (event->phase != TRACEKIT_PHASE_MEMBER &&
        !tk_timeline_thread(&splitter->timeline, event, TK_NAMES))
        tk_fail_memory(&splitter->base.error);
    return !splitter->base.error.status;
}

static bool goes_on(void *context)
{
    (void)context;
    return true;
}

/* Few traces need it, and the others keep the short way that a sealed file takes. */
tracekit_status tk_split_unpack(tk_splitter *splitter)
{
    tk_source *base = &splitter->base;
    TK_TRY(tk_split_visit(splitter, (tk_split_visitor){note_thread, goes_on, splitter}));
    TK_TRY(tk_rewind_input(base));
    /* What the plan gave threads and processes is void. */
    for (size_t index = 0; index < tk_timeline_thread_count(&splitter->timeline); index++)
        *tk_own_piece(splitter, tk_timeline_thread_at(&splitter->timeline, index)) = 0;
    base->input =
        tk_sort_with(tk_unpack_samples(base->input, &splitter->samples, &splitter->timeline, true),
                     TK_SORT_QUIET);
    if (base->input)
        return TRACEKIT_OK;
    base->name = "trace"; /* the input's has gone with it */
    return tk_fail_memory(&base->error);
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    tk_source *buckets = ((tk_splitter *)source)->buckets;
    tracekit_status status = tk_pull(buckets, batch);
    tk_fail_like(&source->error, &buckets->error);
    return status;
}

static tracekit_status rewind_buckets(tk_source *source)
{
    tk_splitter *splitter = (tk_splitter *)source;
    tk_batch_clear(&splitter->held);
    splitter->held_at = 0;
    splitter->dealt = 0;
    tracekit_source_rewind(splitter->buckets);
    return tk_fail_like(&source->error, &splitter->buckets->error);
}

static void release(tk_source *source)
{
    tk_splitter *splitter = (tk_splitter *)source;
    free(splitter->pieces.items);
    free(splitter->tried.items);
    tk_pattern_free(&splitter->pattern);
    tk_paged_array_free(&splitter->launch_times);
    tk_word_map_free(&splitter->streams);
    tk_arena_free(&splitter->labels);
    tk_member_store_free(&splitter->members);
    tk_sample_store_free(&splitter->samples);
    tk_paged_array_free(&splitter->ranges);
    tk_marks_free(&splitter->marks);
    tk_timeline_free(&splitter->timeline);
    tk_batch_free(&splitter->held);
    tracekit_source_free(splitter->buckets);
}

/* Unless the values are `valid`, `complaint` becomes its error. */
static tk_splitter *new_splitter(tk_source *input, tk_split_mode mode, bool valid,
                                 const char *complaint)
{
    static const tk_source_class class = {
        .pull = pull, .rewind = rewind_buckets, .release = release};
    if (input) {
        input->options.keep_order = false;
        input->options.memory /= 2; /* for each of the two sorts */
    }
    tk_splitter *splitter = tk_stage_new(&class, sizeof *splitter, tk_sort_with(input, 0));
    if (!splitter)
        return NULL;
    tk_source *base = &splitter->base;
    splitter->mode = mode;
    splitter->members = TK_MEMBER_STORE_INIT;
    tk_paged_array_init(&splitter->ranges, &base->options, &base->error);
    tk_paged_array_init(&splitter->launch_times, &base->options, &base->error);
    tk_marks_init(&splitter->marks, base);
    tk_sample_store_init(&splitter->samples, base);
    splitter->budget = tk_table_budget(&base->options, &base->error, base->name);
    splitter->streams = TK_WORD_MAP_WITHIN(&splitter->budget, bool);
    tk_data_sizes sizes = {sizeof(tk_placed_slice), sizeof(uint32_t), sizeof(uint32_t)};
    tk_timeline_init(&splitter->timeline, sizes, &splitter->budget);
    splitter->timeline.flows.most_ended = TK_MOST_ENDED_FLOWS;
    if (!valid)
        tk_fail(&base->error, TRACEKIT_ERROR_USAGE, "%s", complaint);
    return splitter;
}

tracekit_splitter *tracekit_split_every(tracekit_source *input, int64_t duration)
{
    tk_splitter *splitter =
        new_splitter(input, TK_SPLIT_EVERY, duration > 0, "a piece's duration must be above 0");
    if (splitter)
        splitter->every = duration;
    return splitter;
}

tracekit_splitter *tracekit_split_to_size(tracekit_source *input, uint64_t bytes,
                                          tracekit_format format)
{
    bool is_known = tracekit_format_for_writing(format) == format;
    tk_splitter *splitter =
        new_splitter(input, TK_SPLIT_TO_SIZE, bytes > 0 && is_known,
                     is_known ? "a piece's size must be above 0" : "unknown format");
    if (splitter) {
        splitter->max_size = bytes;
        splitter->format = format;
    }
    return splitter;
}

tracekit_splitter *tracekit_split_by(tracekit_source *input, tracekit_property property)
{
    bool by_thread = property == TRACEKIT_PROPERTY_THREAD;
    return new_splitter(input, by_thread ? TK_SPLIT_BY_THREAD : TK_SPLIT_BY_PROCESS,
                        by_thread || property == TRACEKIT_PROPERTY_PROCESS,
                        "a trace can be split by process or by thread only");
}

tracekit_splitter *tracekit_split_each(tracekit_source *input, const char *pattern,
                                       tracekit_syntax syntax)
{
    tk_splitter *splitter =
        new_splitter(input, TK_SPLIT_EACH, pattern && (unsigned)syntax <= TRACEKIT_SYNTAX_REGEX,
                     pattern ? "unknown pattern syntax" : "a pattern is NULL");
    if (!pattern || tracekit_splitter_status(splitter) != TRACEKIT_OK)
        return splitter;
    pattern = tk_arena_copy_text(&splitter->labels, pattern);
    if (splitter->labels.failed)
        tk_fail_memory(&splitter->base.error);
    else
        tk_pattern_compile(&splitter->pattern, pattern, syntax, &splitter->base.error);
    return splitter;
}

void tracekit_splitter_set_clip(tracekit_splitter *splitter, bool clip)
{
    if (splitter && splitter->prepared)
        tk_fail(&splitter->base.error, TRACEKIT_ERROR_USAGE,
                "clipping must be set before the pieces are asked for");
    else if (splitter)
        splitter->clip = clip;
}

static void report(const tk_splitter *splitter)
{
    const tk_source *base = &splitter->base;
    if (splitter->flows_cut)
        tk_notify(&base->options, TRACEKIT_NOTICE_INFO, "split-cut-arrows", base->name,
                  "left out %llu flow arrow%s between pieces",
                  (unsigned long long)splitter->flows_cut, splitter->flows_cut == 1 ? "" : "s");
    if (splitter->unrepeated && splitter->pieces.count > 1)
        tk_notify(&base->options, TRACEKIT_NOTICE_INFO, "split-large-members", base->name,
                  "top-level members or metadata too large to repeat are in the first piece "
                  "only: %llu",
                  (unsigned long long)splitter->unrepeated);
}

static tracekit_status prepare(tk_splitter *splitter)
{
    TK_TRY(tk_member_store_load(&splitter->members, &splitter->base));
    if (splitter->mode == TK_SPLIT_TO_SIZE) {
        TK_TRY(tk_split_within_size(splitter));
    } else if (splitter->mode == TK_SPLIT_EACH) {
        TK_TRY(tk_split_at_spans(splitter));
    } else {
        TK_TRY(tk_split_plan(splitter));
        TK_TRY(tk_split_fill_buckets(splitter));
    }
    report(splitter);
    return TRACEKIT_OK;
}

size_t tracekit_splitter_count(tracekit_splitter *splitter)
{
    if (tracekit_splitter_status(splitter) != TRACEKIT_OK)
        return 0;
    bool is_prepared = splitter->prepared;
    splitter->prepared = true;
    return is_prepared || prepare(splitter) == TRACEKIT_OK ? splitter->pieces.count : 0;
}

const char *tracekit_splitter_label(tracekit_splitter *splitter, size_t index)
{
    if (index >= tracekit_splitter_count(splitter))
        return "";
    const tk_piece *piece = &splitter->pieces.items[index];
    if (piece->label)
        return piece->label;
    splitter->label = tk_duration_text(piece->start);
    return splitter->label.text;
}

tracekit_source *tracekit_splitter_next(tracekit_splitter *splitter)
{
    size_t count = tracekit_splitter_count(splitter);
    return count && splitter->dealt < count ? tk_split_deal(splitter) : NULL;
}

tracekit_status tracekit_splitter_status(const tracekit_splitter *splitter)
{
    return tracekit_source_status(splitter ? &splitter->base : NULL);
}

const char *tracekit_splitter_message(const tracekit_splitter *splitter)
{
    return tracekit_source_message(splitter ? &splitter->base : NULL);
}

void tracekit_splitter_free(tracekit_splitter *splitter)
{
    if (splitter)
        tracekit_source_free(&splitter->base);
}
