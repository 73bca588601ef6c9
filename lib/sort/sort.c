/*
 * The sort stage: it stores all of its input as runs, and then gives them merged.
 * An input that proves to be sorted passes through.
 */
#include "sort/sort.h"

#include <stdlib.h>

#include "model/notice.h"
#include "model/prefetcher.h"
#include "sort/flow_ids.h"
#include "sort/flow_uses.h"
#include "sort/lengths.h"
#include "sort/merger.h"
#include "sort/tied_flows.h"
#include "sort/ties.h"
#include "timeline/step.h"

/* Sixteenths of the memory budget. The last is for the lengths. */
enum {
    FOR_RUNS = 10,
    FOR_OPEN_RUNS = 3,
    FOR_DICTIONARY = 2
};

/* A pipe may give an event at a time, and each batch can start a run, so these are gathered. */
enum {
    FEW_EVENTS = 64,
    FEW_BYTES = 32 * 1024
};

typedef struct sort_stage {
    tk_source source;
    unsigned extras;
    tk_runs runs;
    tk_batch gathered;
    TK_ARRAY(int64_t) shifts; /* of each section but the open one */
    int64_t open_shift;
    uint64_t added;

    bool is_filled;
    bool passes_through;
    tk_merger merger;
    tk_file_order order;
    tk_lengths lengths;
    bool has_lengths;
    tk_ties ties;
    tk_word_map started_flows; /* see tk_order_tied_flows */
    tk_flows flows;
    tk_flow_uses flow_uses;
    bool applies_flow_uses;
    tk_paged_array yields; /* a bool for each span, by its number */
    bool has_yields;
    uint64_t spans;
    int64_t trace_end;
    tk_error yields_error;
    tk_prefetcher prefetcher;
    uint64_t given;
} sort_stage;

static size_t share_of(const sort_stage *sort, size_t sixteenths)
{
    return sort->source.options.memory / 16 * sixteenths;
}

static tracekit_status store(sort_stage *sort, const tk_batch *batch)
{
    tk_runs *runs = &sort->runs;
    if (!runs->spool &&
        !tk_runs_start(runs, share_of(sort, FOR_RUNS), share_of(sort, FOR_DICTIONARY),
                       tk_temp_dir(&sort->source.options)))
        return tk_fail_memory(&sort->source.error);
    runs->packer.keeps_places = sort->extras & TK_SORT_PLACES;
    runs->is_by_key = sort->extras & TK_SORT_BY_KEY;
    return tk_runs_add(runs, batch, &sort->source.error);
}

static tracekit_status store_gathered(sort_stage *sort)
{
    tracekit_status status = store(sort, &sort->gathered);
    tk_batch_clear(&sort->gathered);
    return status;
}

tracekit_status tk_sort_add(tk_source *source, const tk_batch *batch)
{
    sort_stage *sort = (sort_stage *)source;
    TK_TRY(source->error.status);
    /* The caller had room for an event, but none for its key. */
    if ((batch->keys.count || (sort->extras & TK_SORT_BY_KEY)) &&
        batch->keys.count < batch->events.count)
        return tk_fail_memory(&source->error);
    sort->added += batch->events.count;
    if (!(sort->extras & TK_SORT_BY_KEY) && !tk_file_order_note(&sort->order, batch))
        return tk_fail_memory(&source->error);
    if (batch->events.count >= FEW_EVENTS || batch->input.size + batch->arena.size >= FEW_BYTES) {
        TK_TRY(store_gathered(sort));
        return store(sort, batch);
    }
    for (size_t index = 0; index < batch->events.count; index++) {
        if (!tk_batch_add_copy(&sort->gathered, &batch->events.items[index]) ||
            (batch->keys.count && !TK_PUSH(sort->gathered.keys, batch->keys.items[index])))
            return tk_fail_memory(&source->error);
    }
    return tk_batch_is_full(&sort->gathered) ? store_gathered(sort) : TRACEKIT_OK;
}

tracekit_status tk_sort_next_section(tk_source *source)
{
    sort_stage *sort = (sort_stage *)source;
    TK_TRY(source->error.status);
    TK_TRY(store_gathered(sort));
    TK_TRY(tk_runs_end(&sort->runs, &source->error));
    if (!TK_PUSH(sort->shifts, sort->open_shift))
        return tk_fail_memory(&source->error);
    sort->open_shift = 0;
    sort->runs.section++;
    sort->order.section++;
    return TRACEKIT_OK;
}

void tk_sort_shift_section(tk_source *source, size_t section, int64_t shift)
{
    sort_stage *sort = (sort_stage *)source;
    if (section < sort->shifts.count)
        sort->shifts.items[section] = shift;
    else if (section == sort->shifts.count)
        sort->open_shift = shift;
}

static tracekit_status start_giving(sort_stage *sort)
{
    tk_prefetcher_stop(&sort->prefetcher);
    sort->given = 0;
    sort->spans = 0;
    tk_lengths_rewind(&sort->lengths);
    tk_word_map_free(&sort->started_flows);
    tk_flows_free(&sort->flows);
    tk_flow_uses_rewind(&sort->flow_uses);
    return tk_merger_start(&sort->merger, &sort->runs, 0, sort->runs.list.count,
                           &sort->source.error);
}

/* A span that never ends does not outlast one that ends with the trace. */
static tracekit_status apply_yields(sort_stage *sort, tk_batch *batch, tk_error *error)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_role role = tk_role_of(event);
        if ((role == TK_ROLE_BEGIN || role == TK_ROLE_COMPLETE) &&
            *TK_PAGED_AT(&sort->yields, bool, ++sort->spans) &&
            tk_event_end(event) < sort->trace_end)
            event->flags |= TK_YIELDS;
    }
    return tk_fail_like(error, &sort->yields_error);
}

static tracekit_status produce(void *context, tk_batch *batch, tk_error *error)
{
    sort_stage *sort = context;
    bool orders_ties =
        sort->has_lengths || sort->ties.children_first.count || sort->ties.places_flows;
    bool orders_flows = sort->order.has_carried_flows || sort->ties.places_flows;
    TK_TRY(tk_merger_fill(&sort->merger, batch,
                          orders_ties || orders_flows ? TK_MOST_TIED_SPANS : 0, error));
    if (sort->has_lengths)
        TK_TRY(tk_lengths_apply(&sort->lengths, batch, &sort->ties, error));
    if ((orders_ties && !tk_order_ties(&sort->ties, batch)) ||
        (orders_flows && !tk_order_tied_flows(&sort->started_flows, batch)) ||
        (sort->order.has_shared_ids && !tk_separate_flow_ids(&sort->flows, batch)))
        return tk_fail_memory(error);
    if (sort->applies_flow_uses)
        TK_TRY(tk_flow_uses_apply(&sort->flow_uses, batch, error));
    return sort->has_yields ? apply_yields(sort, batch, error) : TRACEKIT_OK;
}

static bool find_yields_in(sort_stage *sort, const tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        tk_step step;
        if (!tk_timeline_step(&sort->order.timeline, event, &step, TK_PAIRS | TK_NESTING))
            return false;
        if (tk_event_is_timed(event))
            sort->trace_end = TK_MAX(sort->trace_end, tk_event_known_end(event));
        if ((step.oddities & TK_OVERLAPS) &&
            tk_slice_length(step.other) < tk_slice_length(step.slice))
            *TK_PAGED_AT(&sort->yields, bool, step.other->ordinal) = true;
    }
    return true;
}

/* Whether a span will be overlapped shows only later, so this takes a pass of its own. */
static tracekit_status find_yields(sort_stage *sort, tk_batch *batch)
{
    tk_error *error = &sort->source.error;
    tk_timeline_restart(&sort->order.timeline);
    sort->trace_end = INT64_MIN;
    TK_TRY(start_giving(sort));
    while (produce(sort, batch, error) == TRACEKIT_OK) {
        if (!find_yields_in(sort, batch) && !sort->order.budget.exceeded)
            tk_fail_memory(error);
        tk_batch_clear(batch);
        if (error->status || sort->order.budget.exceeded)
            break;
    }
    sort->has_yields = true;
    return tk_fail_like(error, &sort->yields_error);
}

static void warn_of_pairing(const sort_stage *sort)
{
    const tk_source *source = &sort->source;
    if (sort->order.budget.exceeded && sort->order.needs_lengths && !sort->has_lengths)
        tk_notify(&source->options, TRACEKIT_NOTICE_WARNING, "too-many-open-spans", source->name,
                  "too many spans are open at once to measure them, so viewers may nest some "
                  "wrongly; raise --memory");
    if (sort->lengths.disputed && !(sort->extras & TK_SORT_QUIET))
        tk_notify(&source->options, TRACEKIT_NOTICE_WARNING, "span-ambiguous-order", source->name,
                  "the order of the file pairs %llu begin%s with another end than time order "
                  "does; time order was used, and 'tracekit repair' follows the file",
                  (unsigned long long)sort->lengths.disputed,
                  sort->lengths.disputed == 1 ? "" : "s");
}

static tracekit_status decide_flow_uses(sort_stage *sort, tk_batch *batch)
{
    tk_error *error = &sort->source.error;
    TK_TRY(start_giving(sort));
    for (; produce(sort, batch, error) == TRACEKIT_OK; tk_batch_clear(batch))
        tk_flow_uses_note(&sort->flow_uses, batch);
    TK_TRY(error->status);
    sort->applies_flow_uses = true;
    TK_TRY(tk_flow_uses_decide(&sort->flow_uses, error));
    unsigned long long removed = sort->flow_uses.second_starts;
    if (removed && !(sort->extras & TK_SORT_QUIET))
        tk_notify(&sort->source.options, TRACEKIT_NOTICE_WARNING, "flow-second-start",
                  sort->source.name,
                  "left out %llu flow start%s whose id had been started before, as Perfetto does",
                  removed, removed == 1 ? "" : "s");
    return TRACEKIT_OK;
}

/* The passes that find what no single event tells. */
static tracekit_status look_ahead(sort_stage *sort, tk_batch *batch)
{
    tk_source *source = &sort->source;
    tk_file_order *order = &sort->order;
    if (!tk_file_order_finish(order, &sort->ties.children_first))
        return tk_fail_memory(&source->error);
    /* A caller that depends on the lengths gets the whole budget for tables, or an error. */
    if (sort->extras & TK_SORT_MEASURE)
        order->budget = tk_table_budget(&source->options, &source->error, source->name);
    order->needs_lengths |= (sort->extras & TK_SORT_MEASURE) != 0;
    sort->ties.is_mixed = order->is_mixed;
    sort->ties.places_flows = order->has_flows_before_ends;
    order->follows_file = sort->extras & TK_SORT_FOLLOW_FILE;
    order->needs_async_pairing |= order->follows_file;
    if (order->needs_lengths || order->needs_pairing || order->needs_async_pairing) {
        sort->has_lengths = tk_lengths_measure(&sort->lengths, &sort->runs, order, &source->options,
                                               &source->error) == TRACEKIT_OK;
        TK_TRY(source->error.status);
        warn_of_pairing(sort);
    }
    if (order->has_flow_uses && !(sort->extras & TK_SORT_SKIP_FLOWS))
        TK_TRY(decide_flow_uses(sort, batch));
    if (sort->extras & TK_SORT_LANES)
        TK_TRY(find_yields(sort, batch));
    tk_file_order_free(order);
    return TRACEKIT_OK;
}

static tracekit_status fill(sort_stage *sort, tk_batch *batch)
{
    tk_source *source = &sort->source;
    tk_runs *runs = &sort->runs;
    sort->is_filled = true;
    tracekit_status status = TRACEKIT_EOF;
    while (source->input && (status = tk_pull_input(source, batch)) == TRACEKIT_OK)
        TK_TRY(tk_sort_add(source, batch));
    tk_batch_clear(batch);
    if (status != TRACEKIT_EOF)
        return status;

    TK_TRY(tk_sort_next_section(source));
    tk_batch_free(&sort->gathered);
    for (size_t index = 0; index < runs->list.count; index++) {
        tk_run *run = &runs->list.items[index];
        run->shift = tk_key_is_timed(&run->first) ? sort->shifts.items[run->section] : 0;
    }
    /* The stages that follow need memory too, and need more for a larger trace. */
    TK_TRY(tk_spool_evict(runs->spool, &source->error));
    TK_TRY(tk_reduce_runs(runs, share_of(sort, FOR_OPEN_RUNS), &source->error));
    TK_TRY(look_ahead(sort, batch));
    return start_giving(sort);
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    sort_stage *sort = (sort_stage *)source;
    if (!sort->is_filled && !(sort->extras & (TK_SORT_MEASURE | TK_SORT_LANES)) &&
        tk_trust_seal(source->input))
        sort->is_filled = sort->passes_through = true;
    if (sort->passes_through)
        return tk_pull_input(source, batch);
    if (!sort->is_filled)
        TK_TRY(fill(sort, batch));
    TK_TRY(tk_prefetcher_next(&sort->prefetcher, batch, &source->error));
    sort->given += batch->events.count;
    return tk_report_progress(&source->options, TRACEKIT_WORK_SORTING, sort->given, sort->added,
                              &source->error);
}

static tracekit_status rewind_sort(tk_source *source)
{
    sort_stage *sort = (sort_stage *)source;
    if (sort->passes_through)
        return tk_rewind_input(source);
    return sort->is_filled ? start_giving(sort) : TRACEKIT_OK;
}

static void release(tk_source *source)
{
    sort_stage *sort = (sort_stage *)source;
    tk_prefetcher_stop(&sort->prefetcher);
    tk_ties_free(&sort->ties);
    tk_word_map_free(&sort->started_flows);
    tk_lengths_free(&sort->lengths);
    tk_file_order_free(&sort->order);
    tk_flows_free(&sort->flows);
    tk_flow_uses_free(&sort->flow_uses);
    tk_paged_array_free(&sort->yields);
    tk_merger_free(&sort->merger);
    tk_runs_free(&sort->runs);
    tk_batch_free(&sort->gathered);
    free(sort->shifts.items);
}

static const tk_source_class sort_class = {.pull = pull, .rewind = rewind_sort, .release = release};

static tk_source *prepare(sort_stage *sort, unsigned extras)
{
    if (!sort)
        return NULL;
    sort->source.sorted = true;
    sort->source.live = false;
    /* Plain output does not record a lane's thread, so its choice of lanes is final. */
    sort->extras =
        extras | (sort->source.options.plain && !(extras & TK_SORT_BY_KEY) ? TK_SORT_LANES : 0);
    tk_file_order_init(&sort->order, TK_MAX(sort->source.options.memory, TK_LEAST_TABLE_MEMORY));
    sort->ties = TK_TIES_INIT;
    sort->started_flows = TK_WORD_SET;
    tk_flow_ids_init(&sort->flows);
    tk_flow_uses_init(&sort->flow_uses, &sort->source.options);
    tk_paged_array_init(&sort->yields, &sort->source.options, &sort->yields_error);
    sort->prefetcher = (tk_prefetcher){
        .produce = produce, .context = sort, .threaded = sort->source.options.jobs > 1};
    return &sort->source;
}

tk_source *tk_sort_new(const tk_options *options, unsigned extras)
{
    return prepare(tk_source_new(&sort_class, sizeof(sort_stage), options), extras);
}

tk_source *tk_sort_with(tk_source *input, unsigned extras)
{
    sort_stage *sort = (sort_stage *)input;
    if (input && input->class == &sort_class && !sort->is_filled) {
        sort->extras |= extras;
        return input;
    }
    return prepare(tk_stage_new(&sort_class, sizeof(sort_stage), input), extras);
}

tracekit_source *tracekit_sort(tracekit_source *input)
{
    return input && input->sorted ? input : tk_sort_with(input, 0);
}
