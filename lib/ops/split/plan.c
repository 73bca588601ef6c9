/* Choosing the cuts, and the pieces that each event belongs in. */
#include <stdlib.h>

#include "base/utf8.h"
#include "model/metadata.h"
#include "ops/split/splitter.h"
#include "timeline/series.h"

/* Members and metadata of the whole trace are in every piece, up to so many bytes. */
#define MOST_REPEATED TK_KIB(256)

enum {
    FEATURES = TK_PAIRS | TK_NESTING | TK_ASYNC | TK_FLOWS | TK_NAMES
};

typedef struct planner {
    tk_splitter *splitter;
    tk_flow_points flows;
    tk_word_map series;  /* the ordinal of each one's latest value, plus 1 */
    tk_word_map objects; /* the ordinal of each one's creation */
    tk_size_estimator estimator;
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

static bool add_piece_for(planner *plan, tk_thread *thread, const tk_event *event)
{
    tk_buffer *label = &plan->label;
    label->size = 0;
    tk_add_id(label, tk_process_id(event));
    if (plan->splitter->mode == TK_SPLIT_BY_THREAD) {
        tk_buffer_add_byte(label, ':');
        tk_add_id(label, tk_thread_id(event));
    }
    tk_str name = plan->splitter->mode == TK_SPLIT_BY_THREAD ? thread->name : thread->process->name;
    if (name.size)
        tk_buffer_printf(label, " %.*s", TK_STR_ARGS(tk_utf8_prefix(name, TK_LONGEST_LABEL_NAME)));
    const char *terminated = tk_buffer_terminate(label);
    if (!terminated || label->failed)
        return lacks_memory(plan);
    const char *text = tk_arena_copy_text(&plan->splitter->labels, terminated);
    if (plan->splitter->labels.failed)
        return lacks_memory(plan);
    *tk_own_piece(plan->splitter, thread) = (uint32_t)plan->splitter->pieces.count + 1;
    return add_piece(plan, (tk_piece){.label = text});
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
        if (tk_size_estimator_fit(&plan->estimator, splitter, event, ordinal,
                                  has_time && time == event->time))
            return true;
        return add_piece(plan, (tk_piece){.start = time, .ordinal = ordinal}) &&
               tk_size_estimator_fit(&plan->estimator, splitter, event, ordinal, false);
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
    if (plan->splitter->mode == TK_SPLIT_EACH) {
        bool has_time = event->flags & TK_HAS_TIME;
        *piece = has_time ? tk_last_piece(plan->splitter, 0, tk_add_clamped(time, 1)) : 0;
        return true;
    }
    if (tk_splits_in_time(plan->splitter)) {
        bool found = cut_in_time(plan, event, ordinal, time);
        *piece = (uint32_t)plan->splitter->pieces.count - 1;
        return found;
    }
    tk_thread *thread = tk_timeline_thread(&plan->splitter->timeline, event, TK_NAMES);
    if (!thread)
        return lacks_memory(plan);
    if (!*tk_own_piece(plan->splitter, thread) && !add_piece_for(plan, thread, event))
        return false;
    *piece = *tk_own_piece(plan->splitter, thread) - 1;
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
static void place_end(planner *plan, const tk_placed_slice *span, const tk_event *end,
                      uint64_t ordinal)
{
    tk_splitter *splitter = plan->splitter;
    if (splitter->mode == TK_SPLIT_TO_SIZE)
        tk_size_estimator_fit(&plan->estimator, splitter, end, ordinal, false);
    if (!span->follows_launch)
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

/* A creation is carried as far as the last piece that tells of its object. */
static bool carry_creation(planner *plan, const tk_event *event, uint64_t ordinal, uint32_t piece)
{
    uint64_t key = tk_object_key(event);
    bool creates = event->phase == 'N';
    uint64_t *creation = creates ? tk_word_map_get(&plan->objects, key, NULL)
                                 : tk_word_map_find(&plan->objects, key);
    if (!creation)
        return !creates || lacks_memory(plan);
    if (creates)
        *creation = ordinal;
    extend(plan, *creation, piece);
    if (event->phase == 'D')
        tk_word_map_remove(&plan->objects, creation);
    return true;
}

/*
 * A flow event goes where its slice is. So one at the very end of its slice counts as a moment
 * earlier, and one that waits for the next slice starts no piece, but follows that later.
 */
static bool place_flow(planner *plan, const tk_step *step, const tk_event *flow, uint64_t ordinal)
{
    tk_slice *slice = step->slice;
    int64_t time = step->flow && step->flow->waits ? INT64_MIN : flow->time;
    if (slice && slice->end == time)
        time = tk_subtract_clamped(time, 1);
    uint32_t piece;
    if (!find_piece(plan, flow, ordinal, time, &piece))
        return false;
    const tk_placed_slice *placed = slice ? TK_DATA(tk_placed_slice, slice) : NULL;
    if (placed && (placed->follows_launch || placed->piece > piece))
        piece = placed->piece;
    else if (placed)
        piece = TK_MIN(piece, tk_last_piece(plan->splitter, placed->piece, slice->end));
    put_in(plan, ordinal, piece);
    return true;
}

/* Gives a piece to each thread that a context switch or a wakeup names. */
static bool place_scheduled(planner *plan, const tk_event *event)
{
    tk_scheduled scheduled[TK_MOST_SCHEDULED];
    size_t count = tk_splits_in_time(plan->splitter) ? 0 : tk_scheduled_threads(event, scheduled);
    for (size_t index = 0; index < count; index++) {
        tk_event ids;
        uint32_t piece;
        if (!tk_timeline_scheduled_ids(&plan->splitter->timeline, scheduled[index], &ids))
            return lacks_memory(plan);
        if (!find_piece(plan, &ids, 0, 0, &piece))
            return false;
    }
    return true;
}

static bool place_start(planner *plan, const tk_step *step, const tk_event *event, uint64_t ordinal)
{
    tk_splitter *splitter = plan->splitter;
    tk_placed_slice *slice = step->slice ? TK_DATA(tk_placed_slice, step->slice) : NULL;
    bool is_in_span = slice && step->role == TK_ROLE_ASYNC_STEP;
    uint32_t piece = is_in_span ? slice->piece : 0;
    int64_t launch =
        splitter->streams.count ? *TK_PAGED_AT(&splitter->launch_times, int64_t, ordinal) : 0;
    if ((!is_in_span || tk_splits_in_time(splitter)) &&
        !find_piece(plan, event, ordinal, launch ? launch ^ INT64_MIN : event->time, &piece))
        return false;
    put_in(plan, ordinal, piece);
    if (step->role == TK_ROLE_COMPLETE && !launch)
        tk_range_of(splitter, ordinal)->end = tk_span_end(event);
    if (is_in_span)
        extend(plan, slice->ordinal, piece);
    else if (slice)
        *slice = (tk_placed_slice){ordinal, piece, launch != 0};
    if (step->role == TK_ROLE_COUNTER && tk_splits_in_time(splitter))
        return carry_values(plan, event, ordinal, piece);
    if (tk_is_object(event->phase) && tk_splits_in_time(splitter))
        return carry_creation(plan, event, ordinal, piece);
    return step->role != TK_ROLE_INSTANT || place_scheduled(plan, event);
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
    plan->estimator.head += size;
    for (uint64_t ordinal = first; ordinal <= last; ordinal++)
        extend(plan, ordinal, TK_TO_LAST_PIECE);
}

static void place_member(planner *plan, const tk_event *part, uint64_t ordinal)
{
    if (tk_store_holds(&plan->splitter->members, part))
        return;
    if (plan->member_size == 0)
        plan->member_start = ordinal;
    plan->member_size += (uint64_t)tk_member_text(part).size + part->name.size + 4;
    if (part->flags & TK_MEMBER_CONTINUES)
        return;
    place_shared(plan, plan->member_start, ordinal, plan->member_size, part->name);
    plan->member_size = 0;
}

static void place_metadata(planner *plan, const tk_event *metadata, uint64_t ordinal)
{
    if (tk_describes_thread(metadata) || tk_describes_process(metadata))
        plan->estimator.head += rough_size(metadata);
    else
        place_shared(plan, ordinal, ordinal, rough_size(metadata), TK_STR(""));
}

static bool goes_on(void *context)
{
    return ((planner *)context)->splitter->base.error.status == TRACEKIT_OK;
}

static bool place(void *context, tk_event *event, uint64_t ordinal)
{
    planner *plan = context;
    if (!plan->splitter->samples.unpacked && !plan->member_size && tk_holds_samples(event)) {
        plan->splitter->must_unpack = true;
        return false;
    }
    tk_step step;
    if (!tk_timeline_step(&plan->splitter->timeline, event, &step, FEATURES))
        return lacks_memory(plan);
    if (step.role >= TK_ROLE_METADATA) {
        put_in(plan, ordinal, 0);
        (step.role == TK_ROLE_METADATA ? place_metadata : place_member)(plan, event, ordinal);
        return true;
    }
    if (step.slice && (step.role == TK_ROLE_END || step.role == TK_ROLE_ASYNC_END)) {
        place_end(plan, TK_DATA(tk_placed_slice, step.slice), event, ordinal);
        return true;
    }
    if (!(step.role == TK_ROLE_FLOW ? place_flow : place_start)(plan, &step, event, ordinal))
        return false;
    /* A flow end that has waited for this slice follows it into its piece. */
    for (const tk_waiting_flow *flow = step.arrived; flow; flow = flow->next)
        put_in(plan, tk_point_at(&plan->flows, flow->point.number)->ordinal,
               TK_DATA(tk_placed_slice, step.slice)->piece);
    if (step.flow || step.arrived)
        tk_note_flows(&plan->flows, event, &step, ordinal);
    return true;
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
    tk_slices open = {0};
    if (!tk_timeline_list_open(&splitter->timeline, &open))
        lacks_memory(plan);
    for (size_t index = 0; index < open.count; index++) {
        const tk_placed_slice *span = TK_DATA(tk_placed_slice, open.items[index]);
        if (!span->follows_launch)
            tk_range_of(splitter, span->ordinal)->end = open.items[index]->end;
    }
    free(open.items);
    size_t cursor = 0;
    for (const uint64_t *latest; (latest = tk_word_map_next(&plan->series, &cursor, NULL));)
        extend(plan, *latest - 1, TK_TO_LAST_PIECE);
    tk_join_flows(&plan->flows, (tk_flow_rules){point_stays, points_join, splitter},
                  &splitter->marks);
    splitter->flows_cut = plan->flows.cut;
    return tk_timeline_check_lengths(&splitter->timeline, &splitter->base, &splitter->base.error);
}

static tracekit_status try_plan(tk_splitter *splitter)
{
    splitter->must_unpack = false;
    tk_paged_array_free(&splitter->ranges);
    tk_marks_free(&splitter->marks);
    bool has_cuts = splitter->mode == TK_SPLIT_EACH;
    splitter->pieces.count = has_cuts ? splitter->pieces.count : 0;
    splitter->unrepeated = 0;
    planner plan = {.splitter = splitter,
                    .objects = TK_WORD_MAP_WITHIN(&splitter->budget, uint64_t),
                    .series = TK_WORD_MAP_WITHIN(&splitter->budget, uint64_t)};
    tk_paged_array_init(&plan.flows.points, &splitter->base.options, &splitter->base.error);
    if ((has_cuts || !tk_splits_in_time(splitter) || add_piece(&plan, (tk_piece){0})) &&
        tk_split_visit(splitter, (tk_split_visitor){place, goes_on, &plan}) == TRACEKIT_OK &&
        !splitter->must_unpack)
        conclude(&plan);
    tk_timeline_restart(&splitter->timeline);
    tk_paged_array_free(&plan.flows.points);
    tk_word_map_free(&plan.series);
    tk_word_map_free(&plan.objects);
    tk_size_estimator_free(&plan.estimator);
    tk_buffer_free(&plan.label);
    return splitter->base.error.status;
}

tracekit_status tk_split_plan(tk_splitter *splitter)
{
    TK_TRY(try_plan(splitter));
    if (!splitter->must_unpack)
        return TRACEKIT_OK;
    TK_TRY(tk_split_unpack(splitter));
    return try_plan(splitter);
}
