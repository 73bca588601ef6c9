/* Choosing the cuts, and the pieces that each event belongs in. */
#include "base/utf8.h"
#include "model/metadata.h"
#include "ops/cut/limit.h"
#include "ops/cut/series.h"
#include "ops/split/splitter.h"

/* Members and metadata of the whole trace are in every piece, up to so many bytes. */
#define MOST_REPEATED TK_KIB(256)

/* A thread or a process. */
typedef struct owner {
    tk_anchors anchors;
    tk_str name;
    uint32_t piece; /* plus 1, where it has its own */
} owner;

typedef struct planner {
    tk_splitter *splitter;
    tk_threads threads;
    tk_threads processes;
    tk_spans spans;
    tk_arrows arrows;
    tk_word_map series; /* the ordinal of each one's latest value, plus 1 */
    tk_scales scales;
    tk_buffer label;
    bool has_time;
    uint64_t repeated;     /* the bytes that are in every piece */
    uint64_t member_start; /* the ordinal of the first part of the member that is going by */
    uint64_t member_size;
} planner;

static bool lacks_memory(planner *plan)
{
    tk_fail_memory(&plan->splitter->base.error);
    return false;
}

uint32_t tk_last_piece(const tk_splitter *splitter, uint32_t first, int64_t end)
{
    const tk_piece *pieces = splitter->pieces.items;
    uint32_t high = tk_splits_in_time(splitter) ? (uint32_t)splitter->pieces.count - 1 : first;
    if (first == high || pieces[first + 1].start >= end)
        return first;
    while (first < high) {
        uint32_t middle = high - (high - first) / 2;
        if (pieces[middle].start < end)
            first = middle;
        else
            high = middle - 1;
    }
    return first;
}

static bool add_piece(planner *plan, tk_piece piece)
{
    tk_splitter *splitter = plan->splitter;
    if (splitter->pieces.count < TK_MOST_PIECES)
        return TK_PUSH(splitter->pieces, piece) || lacks_memory(plan);
    tk_fail(&splitter->base.error, TRACEKIT_ERROR_LIMIT,
            "%s: this would give over %d pieces; make them larger, or filter the trace first",
            splitter->base.name, TK_MOST_PIECES);
    return false;
}

static bool add_piece_for(planner *plan, owner *its, const tk_event *event)
{
    tk_buffer *label = &plan->label;
    label->size = 0;
    tk_add_id(label, tk_process_id(event));
    if (plan->splitter->mode == TK_SPLIT_BY_THREAD) {
        tk_buffer_add_byte(label, ':');
        tk_add_id(label, tk_thread_id(event));
    }
    if (its->name.size)
        tk_buffer_printf(label, " %.*s", TK_STR_ARGS(its->name));
    const char *terminated = tk_buffer_terminate(label);
    if (!terminated || label->failed)
        return lacks_memory(plan);
    const char *text = tk_arena_copy_text(&plan->splitter->labels, terminated);
    if (plan->splitter->labels.failed)
        return lacks_memory(plan);
    its->piece = (uint32_t)plan->splitter->pieces.count + 1;
    return add_piece(plan, (tk_piece){.label = text});
}

static owner *owner_of(planner *plan, const tk_event *event)
{
    return plan->splitter->mode == TK_SPLIT_BY_THREAD ? tk_thread_of(&plan->threads, event)
                                                      : tk_process_of(&plan->processes, event);
}

/* Starts a new piece for the event, if the latest has no room for it or is over by `time`. */
static bool cut_in_time(planner *plan, const tk_event *event, uint64_t ordinal, int64_t time)
{
    tk_splitter *splitter = plan->splitter;
    tk_piece *latest = &TK_LAST(splitter->pieces);
    bool has_time = event->flags & TK_HAS_TIME;
    if (has_time && !plan->has_time) {
        plan->has_time = true;
        latest->start = event->time;
    }
    if (splitter->mode == TK_SPLIT_TO_SIZE) {
        if (tk_scales_fit(&plan->scales, splitter, event, ordinal, has_time && time == event->time))
            return true;
        return add_piece(plan, (tk_piece){.start = time, .ordinal = ordinal}) &&
               tk_scales_fit(&plan->scales, splitter, event, ordinal, false);
    }
    uint64_t every = TK_MAX((uint64_t)splitter->every, 1);
    uint64_t elapsed = (uint64_t)time - (uint64_t)latest->start;
    if (!has_time || time < latest->start || elapsed < every)
        return true;
    int64_t start = time - (int64_t)(elapsed % every);
    return add_piece(plan, (tk_piece){.start = start});
}

/* Finds the piece in which an event starts, which may be a new one. */
static bool find_piece(planner *plan, const tk_event *event, uint64_t ordinal, int64_t time,
                       uint32_t *piece)
{
    if (tk_splits_in_time(plan->splitter)) {
        bool found = cut_in_time(plan, event, ordinal, time);
        *piece = (uint32_t)plan->splitter->pieces.count - 1;
        return found;
    }
    owner *its = owner_of(plan, event);
    if (!its)
        return lacks_memory(plan);
    if (!its->piece && !add_piece_for(plan, its, event))
        return false;
    *piece = its->piece - 1;
    return true;
}

static void put_in(planner *plan, uint64_t ordinal, uint32_t piece)
{
    *tk_range_of(plan->splitter, ordinal) = (tk_piece_range){piece, piece, INT64_MIN};
}

static void extend(planner *plan, uint64_t ordinal, uint32_t last)
{
    tk_piece_range *range = tk_range_of(plan->splitter, ordinal);
    range->last = TK_MAX(range->last, last);
}

/* An end is wherever its begin is, and so never starts a piece. */
static void place_end(planner *plan, const tk_span *span, const tk_event *end, uint64_t ordinal)
{
    tk_splitter *splitter = plan->splitter;
    if (splitter->mode == TK_SPLIT_TO_SIZE)
        tk_scales_fit(&plan->scales, splitter, end, ordinal, false);
    tk_range_of(splitter, span->ordinal)->end = end->time;
    tk_piece_range range = *tk_range_of(splitter, span->ordinal);
    *tk_range_of(splitter, ordinal) = range;
}

/* Each value is carried as far as the piece with the next, which needs it at its start. */
static bool carry_values(planner *plan, const tk_event *counter, uint64_t ordinal, uint32_t piece)
{
    uint64_t counter_key = tk_counter_key(counter);
    for (uint32_t index = 0; index < counter->arg_count; index++) {
        uint64_t key = tk_series_key(counter_key, &counter->args[index]);
        uint64_t *latest = tk_word_map_get(&plan->series, key, NULL);
        if (!latest)
            return lacks_memory(plan);
        if (*latest)
            extend(plan, *latest - 1, piece);
        *latest = ordinal + 1;
    }
    return true;
}

/*
 * A flow event goes where its slice is. So one at the very end of its slice counts as a moment
 * earlier, and one that waits for the next slice starts no piece, but follows that later.
 */
static bool place_flow(planner *plan, tk_anchors *anchors, const tk_event *flow, uint64_t ordinal)
{
    bool waits = tk_arrows_add_flow(&plan->arrows, &plan->spans, anchors, flow, ordinal)->waits;
    const tk_span *span = waits ? NULL : tk_spans_around(&plan->spans, &anchors->nest, flow->time);
    int64_t time = waits ? INT64_MIN : flow->time;
    if (span && span->end == time)
        time = tk_subtract_clamped(time, 1);
    uint32_t piece;
    if (!find_piece(plan, flow, ordinal, time, &piece))
        return false;
    put_in(plan, ordinal, span ? tk_last_piece(plan->splitter, span->piece, span->end) : piece);
    return true;
}

static bool place_start(planner *plan, tk_anchors *anchors, const tk_event *event, uint64_t ordinal)
{
    tk_splitter *splitter = plan->splitter;
    tk_role role = tk_role_of(event);
    tk_span *span = role == TK_ROLE_ASYNC_STEP ? tk_spans_around_step(&plan->spans, event) : NULL;
    uint32_t piece = span ? span->piece : 0;
    if ((!span || tk_splits_in_time(splitter)) &&
        !find_piece(plan, event, ordinal, event->time, &piece))
        return false;
    put_in(plan, ordinal, piece);
    if (role == TK_ROLE_COMPLETE)
        tk_range_of(splitter, ordinal)->end = tk_event_end(event);
    tk_arrows_add_slice(&plan->arrows, anchors, event, ordinal);
    if (span)
        extend(plan, span->ordinal, piece);
    if (role == TK_ROLE_COUNTER && tk_splits_in_time(splitter))
        return carry_values(plan, event, ordinal, piece);
    if (role == TK_ROLE_COMPLETE || role == TK_ROLE_BEGIN || role == TK_ROLE_ASYNC_BEGIN) {
        span = tk_spans_open(&plan->spans, &anchors->nest, event, ordinal);
        if (!span)
            return lacks_memory(plan);
        span->piece = piece;
    }
    return true;
}

static uint64_t rough_size(const tk_event *event)
{
    uint64_t size = 48 + (uint64_t)event->name.size + event->category.size;
    for (uint32_t index = 0; index < event->arg_count; index++) {
        const tk_arg *arg = &event->args[index];
        size += 8 + arg->key.size + (tk_type_has_text(arg->type) ? (uint64_t)arg->text.size : 8);
    }
    return size;
}

/* Events name their stacks by keys of "stackFrames", so no piece is whole without it. */
static void place_shared(planner *plan, uint64_t first, uint64_t last, uint64_t size, tk_str name)
{
    tk_splitter *splitter = plan->splitter;
    bool is_sized = splitter->mode == TK_SPLIT_TO_SIZE;
    uint64_t most = is_sized ? TK_MIN(MOST_REPEATED, splitter->max_size / 4) : MOST_REPEATED;
    bool is_needed = TK_STR_IS(name, "stackFrames");
    if (!is_needed && plan->repeated + size > most) {
        splitter->unrepeated++;
        if (is_sized)
            splitter->pieces.items[0].bytes += size;
        return;
    }
    plan->repeated += is_needed ? 0 : size;
    plan->scales.head += size;
    for (uint64_t ordinal = first; ordinal <= last; ordinal++)
        extend(plan, ordinal, TK_TO_LAST_PIECE);
}

static void place_member(planner *plan, const tk_event *part, uint64_t ordinal)
{
    if (plan->member_size == 0)
        plan->member_start = ordinal;
    plan->member_size += (uint64_t)tk_member_text(part).size + part->name.size + 4;
    if (part->flags & TK_MEMBER_CONTINUES)
        return;
    place_shared(plan, plan->member_start, ordinal, plan->member_size, part->name);
    plan->member_size = 0;
}

static bool place_metadata(planner *plan, const tk_event *metadata, uint64_t ordinal)
{
    tk_splitter *splitter = plan->splitter;
    if (tk_describes_thread(metadata) || tk_describes_process(metadata))
        plan->scales.head += rough_size(metadata);
    else
        place_shared(plan, ordinal, ordinal, rough_size(metadata), TK_STR(""));
    bool by_thread = splitter->mode == TK_SPLIT_BY_THREAD;
    if (tk_splits_in_time(splitter) ||
        !tk_str_equal(metadata->name, by_thread ? TK_STR("thread_name") : TK_STR("process_name")))
        return true;
    owner *its = owner_of(plan, metadata);
    if (!its)
        return lacks_memory(plan);
    tk_str name = tk_given_name(metadata);
    if (its->name.size == 0)
        its->name = tk_arena_copy(&splitter->labels, tk_utf8_prefix(name, 256));
    return !splitter->labels.failed || lacks_memory(plan);
}

static bool check_tables(void *context)
{
    planner *plan = context;
    size_t followed = tk_threads_count(&plan->threads) + tk_threads_count(&plan->processes) +
                      plan->spans.pool.count + plan->series.count;
    return tk_check_followed(&plan->splitter->base, followed) == TRACEKIT_OK;
}

static bool place(void *context, tk_event *event, uint64_t ordinal)
{
    planner *plan = context;
    tk_role role = tk_role_of(event);
    if (role >= TK_ROLE_METADATA)
        put_in(plan, ordinal, 0);
    if (role == TK_ROLE_METADATA)
        return place_metadata(plan, event, ordinal);
    if (role == TK_ROLE_MEMBER) {
        place_member(plan, event, ordinal);
        return true;
    }
    owner *thread = tk_thread_of(&plan->threads, event);
    if (!thread)
        return lacks_memory(plan);
    if (role == TK_ROLE_FLOW)
        return place_flow(plan, &thread->anchors, event, ordinal);
    bool ends = role == TK_ROLE_END || role == TK_ROLE_ASYNC_END;
    const tk_span *span = ends ? tk_spans_close(&plan->spans, &thread->anchors.nest, event) : NULL;
    if (!span)
        return place_start(plan, &thread->anchors, event, ordinal);
    place_end(plan, span, event, ordinal);
    return true;
}

/* A flow end that waited for its slice follows it into a later piece. */
static void follow_slices(planner *plan)
{
    for (uint64_t index = 0; index < plan->arrows.count; index++) {
        const tk_point *point = TK_LEDGER_AT(&plan->arrows.points, tk_point, index);
        if (point->waits || point->slice == TK_NO_SLICE || point->slice <= point->ordinal)
            continue;
        put_in(plan, point->ordinal, tk_range_of(plan->splitter, point->slice)->first);
    }
}

static bool point_stays(void *context, const tk_point *point)
{
    (void)context;
    (void)point;
    return true;
}

static bool points_join(void *context, const tk_point *from, const tk_point *to)
{
    uint32_t piece = tk_range_of(context, from->ordinal)->first;
    return piece == tk_range_of(context, to->ordinal)->first;
}

static tracekit_status conclude(planner *plan)
{
    tk_splitter *splitter = plan->splitter;
    if (splitter->pieces.count == 0)
        add_piece(plan, (tk_piece){.label = ""});
    size_t cursor = 0;
    for (const tk_span *span; (span = tk_spans_next_unended(&plan->spans, &cursor));)
        tk_range_of(splitter, span->ordinal)->end = TK_NEVER_ENDS;
    cursor = 0;
    for (const uint64_t *latest; (latest = tk_word_map_next(&plan->series, &cursor, NULL));)
        extend(plan, *latest - 1, TK_TO_LAST_PIECE);
    follow_slices(plan);
    tk_arrow_rules rules = {point_stays, points_join, splitter};
    TK_TRY(tk_arrows_join(&plan->arrows, rules, &splitter->marks, &splitter->base));
    splitter->arrows_cut = plan->arrows.cut;
    return TRACEKIT_OK;
}

tracekit_status tk_split_plan(tk_splitter *splitter)
{
    tk_ledger_free(&splitter->ranges);
    tk_marks_free(&splitter->marks);
    splitter->pieces.count = 0;
    splitter->unrepeated = 0;
    planner plan = {.splitter = splitter,
                    .threads = TK_THREADS_OF(owner),
                    .processes = TK_THREADS_OF(owner),
                    .spans = TK_NO_SPANS,
                    .series = TK_WORD_MAP_OF(uint64_t)};
    tk_ledger_init(&plan.arrows.points, &splitter->base.options, &splitter->base.error);
    if ((!tk_splits_in_time(splitter) || add_piece(&plan, (tk_piece){0})) &&
        tk_split_visit(splitter, (tk_split_visitor){place, check_tables, &plan}) == TRACEKIT_OK)
        conclude(&plan);
    tk_threads_free(&plan.threads);
    tk_threads_free(&plan.processes);
    tk_spans_free(&plan.spans);
    tk_ledger_free(&plan.arrows.points);
    tk_word_map_free(&plan.series);
    tk_scales_free(&plan.scales);
    tk_buffer_free(&plan.label);
    return splitter->base.error.status;
}
