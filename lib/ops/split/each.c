/*
 * A piece for each span of a name. Such spans may overlap, so they are dealt into layers in which
 * none do. Each layer is then split in time like any trace, and its gaps are thrown away.
 */
#include <stdlib.h>

#include "base/utf8.h"
#include "ops/cut/named_spans.h"
#include "ops/split/splitter.h"

enum {
    MOST_LAYERS = 256
};

typedef struct finder {
    tk_splitter *splitter;
    tk_span_search search;
    tk_pieces spans; /* by their tags, and so in the order of their starts */
    bool member_continues;
} finder;

/* A range that PyTorch repeats on a GPU's stream is not a second step. */
static uint32_t match(void *context, const tk_event *begin)
{
    finder *find = context;
    tk_splitter *splitter = find->splitter;
    tk_error *error = &splitter->base.error;
    if (!tk_pattern_matches(&splitter->pattern, begin->name, error) ||
        tk_gpu_kind_of(begin->category) == TK_GPU_RANGE)
        return 0;
    if (find->spans.count == TK_MOST_PIECES) {
        tk_fail(error, TRACEKIT_ERROR_LIMIT, "%s: over %d spans match; filter the trace first",
                splitter->base.name, TK_MOST_PIECES);
        return 0;
    }
    tk_str name = tk_utf8_prefix(begin->name, TK_LONGEST_LABEL_NAME);
    char *label = tk_arena_take(&splitter->labels, name.size + 1);
    if (!label || !TK_PUSH(find->spans, (tk_piece){.start = begin->time, .label = label})) {
        tk_fail_memory(error);
        return 0;
    }
    *tk_put_bytes(label, name.data, name.size) = '\0';
    return (uint32_t)find->spans.count;
}

static bool found(void *context, const tk_named_span *span)
{
    ((finder *)context)->spans.items[span->tag - 1].end = tk_named_span_reach(span);
    return true;
}

static bool goes_on(void *context)
{
    return ((finder *)context)->splitter->base.error.status == TRACEKIT_OK;
}

static bool search(void *context, tk_event *event, uint64_t ordinal)
{
    finder *find = context;
    tk_splitter *splitter = find->splitter;
    if (!splitter->samples.unpacked && !find->member_continues && tk_holds_samples(event))
        splitter->must_unpack = true;
    find->member_continues = event->flags & TK_MEMBER_CONTINUES;
    if (!tk_span_search_add(&find->search, event, ordinal))
        tk_fail_memory(&splitter->base.error);
    return !splitter->must_unpack && goes_on(find);
}

/* Untyped work may be any message between processes, which nobody expects to move. */
static void note_launch_times(finder *find)
{
    tk_splitter *splitter = find->splitter;
    tk_launches *launches = &find->search.launches;
    for (uint64_t number = 1; number <= launches->span_count && goes_on(find); number++) {
        tk_gpu_span work = tk_gpu_span_at(launches, number);
        tk_launch launch;
        if (work.kind == TK_GPU_UNTYPED || !tk_find_launch(launches, number, &launch))
            continue;
        *TK_PAGED_AT(&splitter->launch_times, int64_t, work.ordinal) = launch.time ^ INT64_MIN;
        tk_event ids;
        tk_timeline_ids(&find->search.timeline, work.stream, &ids.pid, &ids.tid);
        if (!tk_word_map_get(&splitter->streams, tk_thread_hash(&ids, 0), NULL))
            tk_fail_memory(&splitter->base.error);
    }
    tk_launches_notify(launches, &splitter->base);
}

/* Stops early, with `must_unpack`, at samples in bulk. */
static tracekit_status find_spans(tk_splitter *splitter, tk_pieces *spans)
{
    finder find = {.splitter = splitter, .search = {match, found, &find, .notes_launches = true}};
    splitter->must_unpack = false;
    tk_span_search_init(&find.search, &splitter->base.options, &splitter->budget);
    if (tk_split_visit(splitter, (tk_split_visitor){search, goes_on, &find}) == TRACEKIT_OK &&
        !splitter->must_unpack) {
        if (tk_span_search_finish(&find.search))
            note_launch_times(&find);
        else
            tk_fail_memory(&splitter->base.error);
    }
    tk_span_search_free(&find.search);
    free(spans->items);
    *spans = find.spans;
    return splitter->base.error.status;
}

/* Gives each span the first layer that is free at its start. */
static tracekit_status choose_layers(tk_splitter *splitter, tk_pieces *spans, uint32_t *count)
{
    int64_t ends[MOST_LAYERS];
    for (size_t index = 0; index < spans->count; index++) {
        tk_piece *span = &spans->items[index];
        while (span->layer < *count && ends[span->layer] > span->start)
            span->layer++;
        if (span->layer == MOST_LAYERS)
            return tk_fail(&splitter->base.error, TRACEKIT_ERROR_LIMIT,
                           "%s: over %d matching spans run at once, and each piece would repeat "
                           "the others; select a thread or a process",
                           splitter->base.name, MOST_LAYERS);
        *count = TK_MAX(*count, span->layer + 1);
        ends[span->layer] = span->end;
        span->number = (uint32_t)index;
    }
    return TRACEKIT_OK;
}

/* The first piece is always a gap, which takes the events without a time. */
static bool cut_at_layer(tk_pieces *pieces, const tk_pieces *spans, uint32_t layer)
{
    pieces->count = 0;
    if (!TK_PUSH(*pieces, (tk_piece){.start = INT64_MIN, .number = TK_GAP}))
        return false;
    for (size_t index = 0; index < spans->count; index++) {
        tk_piece span = spans->items[index];
        if (span.layer != layer)
            continue;
        pieces->count -= pieces->count > 1 && TK_LAST(*pieces).start == span.start;
        if (!TK_PUSH(*pieces, span) ||
            (span.end != TK_NEVER_ENDS &&
             !TK_PUSH(*pieces, (tk_piece){.start = span.end, .number = TK_GAP})))
            return false;
    }
    return true;
}

static tracekit_status split_at(tk_splitter *splitter, tk_pieces *spans)
{
    TK_TRY(find_spans(splitter, spans));
    if (splitter->must_unpack) {
        TK_TRY(tk_split_unpack(splitter));
        TK_TRY(find_spans(splitter, spans));
    }
    if (spans->count == 0)
        return tk_fail(&splitter->base.error, TRACEKIT_ERROR_MISSING,
                       "%s: no span's name matches '%.100s'; 'tracekit stats' lists the names, and "
                       "a selection must keep those spans",
                       splitter->base.name, splitter->pattern.text.data);
    uint32_t layers = 0;
    TK_TRY(choose_layers(splitter, spans, &layers));
    for (uint32_t layer = 0; layer < layers; layer++) {
        if (!cut_at_layer(&splitter->pieces, spans, layer))
            return tk_fail_memory(&splitter->base.error);
        TK_TRY(tk_split_plan(splitter));
        TK_TRY(tk_split_fill_buckets(splitter));
    }
    return TRACEKIT_OK;
}

tracekit_status tk_split_at_spans(tk_splitter *splitter)
{
    tk_pieces spans = {0};
    tracekit_status status = split_at(splitter, &spans);
    free(splitter->pieces.items);
    splitter->pieces = spans;
    splitter->flows_cut = 0; /* that count is also of arrows between gaps, and of each layer */
    return status;
}
