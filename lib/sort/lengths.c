#include "sort/lengths.h"

#include <stdlib.h>

#include "sort/merger.h"

/* One for each begin and one for each end, by their numbers from 1 in key order. */
#define MOST_HALVES (UINT64_MAX >> 16)

typedef struct half {
    int64_t length;
    uint64_t partner : 48;
    uint64_t flags : 16; /* for a begin */
} half;

static half *begin_at(tk_lengths *lengths, uint64_t number)
{
    return TK_PAGED_AT(&lengths->begins, half, number);
}

static bool is_begin(const tk_lengths *lengths, tk_role role)
{
    return role == TK_ROLE_BEGIN || (role == TK_ROLE_ASYNC_BEGIN && lengths->has_async);
}

static bool is_end(const tk_lengths *lengths, tk_role role)
{
    return role == TK_ROLE_END || (role == TK_ROLE_ASYNC_END && lengths->has_async);
}

static void mark_disputed(tk_lengths *lengths, uint64_t number)
{
    half *begin = begin_at(lengths, number);
    lengths->disputed += !(begin->flags & TK_DISPUTED);
    begin->flags |= TK_DISPUTED;
}

static void link_halves(tk_lengths *lengths, uint64_t begin_number, uint64_t end_number)
{
    half *begin = begin_at(lengths, begin_number);
    begin->partner = end_number & MOST_HALVES;
    *TK_PAGED_AT(&lengths->ends, half, end_number) =
        (half){begin->length, begin_number & MOST_HALVES, 0};
}

static bool measure_batch(tk_lengths *lengths, tk_file_order *order, tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_role role = tk_role_of(event);
        bool ends = is_end(lengths, role);
        if (!ends && !is_begin(lengths, role))
            continue;
        tk_step step;
        tk_dispute dispute;
        if (!tk_file_order_pair(order, event, &step, &dispute))
            return false;
        if (TK_UNLIKELY(dispute.disputed))
            mark_disputed(lengths, dispute.disputed);
        lengths->end_count += ends;
        if (!ends || !step.slice)
            continue;
        uint64_t begin = step.slice->ordinal;
        /* An end at the last time that there is would look like none. */
        begin_at(lengths, begin)->length =
            event->time == step.slice->start ? 0 : tk_slice_length(step.slice);
        /* Two ends of one time change places, so that each keeps its arguments with its span. */
        if (TK_UNLIKELY(dispute.own)) {
            link_halves(lengths, begin, begin_at(lengths, dispute.own)->partner);
            begin = dispute.own;
        }
        link_halves(lengths, begin, lengths->end_count);
    }
    return true;
}

static bool measure_unfinished(tk_lengths *lengths, const tk_file_order *order)
{
    tk_slices open = {0};
    bool succeeded = tk_timeline_list_open(&order->timeline, &open);
    for (size_t index = 0; index < open.count; index++) {
        half *begin = begin_at(lengths, open.items[index]->ordinal);
        begin->length = tk_slice_length(open.items[index]);
        begin->flags |= open.items[index]->is_passed_over ? TK_PASSED_OVER : 0;
    }
    free(open.items);
    size_t cursor = 0;
    for (uint64_t number; (number = tk_file_order_next_disputed(order, &cursor));)
        mark_disputed(lengths, number);
    return succeeded;
}

tracekit_status tk_lengths_measure(tk_lengths *lengths, const tk_runs *runs, tk_file_order *order,
                                   const tk_options *options, tk_error *error)
{
    tk_paged_array_init(&lengths->begins, options, &lengths->error);
    tk_paged_array_init(&lengths->ends, options, &lengths->error);
    lengths->has_async = order->needs_async_pairing;
    tk_merger merger = {.wants = TK_HOLDS_PAIRS | (lengths->has_async ? TK_HOLDS_ASYNC : 0),
                        .keeps_serials = true};
    tk_batch batch = {0};
    bool succeeded = tk_merger_start(&merger, runs, 0, runs->list.count, error) == TRACEKIT_OK;
    while (succeeded && tk_merger_fill(&merger, &batch, 0, error) == TRACEKIT_OK) {
        succeeded = measure_batch(lengths, order, &batch);
        tk_batch_clear(&batch);
    }
    tk_batch_free(&batch);
    tk_merger_free(&merger);
    succeeded = succeeded && measure_unfinished(lengths, order);
    order->needs_lengths |= order->timeline.needs_sort || lengths->disputed;
    lengths->measures = order->needs_lengths;
    TK_TRY(tk_fail_like(error, &lengths->error));
    if (succeeded)
        return TRACEKIT_OK;
    return order->budget.exceeded ? TRACEKIT_EOF : tk_fail_memory(error);
}

tracekit_status tk_lengths_apply(tk_lengths *lengths, tk_batch *batch, tk_ties *ties,
                                 tk_error *error)
{
    ties->pairs.count = 0;
    if (!TK_RESERVE(ties->pairs, batch->events.count))
        return tk_fail_memory(error);
    ties->pairs.count = batch->events.count;
    ties->has_async = lengths->has_async;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_role role = tk_role_of(event);
        const half *own = is_begin(lengths, role) ? begin_at(lengths, ++lengths->begin_count)
                          : is_end(lengths, role)
                              ? TK_PAGED_AT(&lengths->ends, half, ++lengths->end_count)
                              : NULL;
        if (!own)
            continue;
        ties->pairs.items[index] = (tk_pair){own->length, own->partner};
        if (role == TK_ROLE_BEGIN && lengths->measures) {
            event->duration = own->length;
            event->flags |= (uint16_t)(TK_MEASURED | own->flags);
        }
    }
    return tk_fail_like(error, &lengths->error);
}

void tk_lengths_free(tk_lengths *lengths)
{
    tk_paged_array_free(&lengths->begins);
    tk_paged_array_free(&lengths->ends);
}
