/* Further passes for a trace so disordered that too many runs would be open at once. */
#include <stdlib.h>

#include "sort/merger.h"

enum {
    FEWEST_TO_JOIN = 4,
    CURSOR_COST = 256
};

static size_t cost_while_open(const tk_runs *runs, const tk_run *run)
{
    bool in_memory = tk_spool_view(runs->spool, run->end - 1, 1) != NULL;
    return CURSOR_COST + (in_memory ? 0 : run->largest_block);
}

static tracekit_status find_peak(const tk_runs *runs, size_t *peak, tk_error *error)
{
    enum {
        OPENS,
        CLOSES
    };
    size_t count = 2 * runs->list.count;
    tk_sort_key *moments = malloc((count + count / 2) * sizeof *moments);
    if (!moments)
        return tk_fail_memory(error);
    for (size_t index = 0; index < runs->list.count; index++) {
        const tk_run *run = &runs->list.items[index];
        int64_t start = tk_add_clamped(run->first.time, run->shift);
        /* Untimed runs of one rank are read one after another. */
        int64_t end = tk_add_clamped(run->last_time, run->shift);
        bool alone = run->first.rank == TK_RANK_UNTIMED;
        moments[2 * index] = (tk_sort_key){start, alone ? CLOSES : OPENS, 2 * index};
        moments[2 * index + 1] = (tk_sort_key){end, CLOSES, 2 * index + 1};
    }
    tk_sort_keys(moments, count, moments + count);
    size_t cost = 0;
    *peak = 0;
    for (size_t index = 0; index < count; index++) {
        size_t position = moments[index].position;
        size_t change = cost_while_open(runs, &runs->list.items[position / 2]);
        cost = position % 2 ? cost - change : cost + change;
        *peak = TK_MAX(*peak, cost);
    }
    free(moments);
    return TRACEKIT_OK;
}

static tracekit_status join(tk_runs *runs, size_t first, size_t end, tk_error *error)
{
    tk_merger merger = {.keeps_serials = true};
    tk_batch batch = {0};
    tracekit_status status = tk_merger_start(&merger, runs, first, end, error);
    while (status == TRACEKIT_OK) {
        tk_batch_clear(&batch);
        status = tk_merger_fill(&merger, &batch, 0, error);
        if (status == TRACEKIT_OK)
            status = tk_runs_add(runs, &batch, error);
    }
    tk_batch_free(&batch);
    tk_merger_free(&merger);
    return status == TRACEKIT_EOF ? tk_runs_end(runs, error) : status;
}

/* Only neighbours are joined, which keeps equal events in input order. */
static tracekit_status join_groups(tk_runs *runs, size_t memory, tk_error *error)
{
    size_t count = runs->list.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (size_t cost = 0; end < count && (cost < memory || end - first < FEWEST_TO_JOIN); end++)
            cost += cost_while_open(runs, &runs->list.items[end]);
        TK_TRY(join(runs, first, end, error));
    }
    runs->list.count -= count;
    memmove(runs->list.items, runs->list.items + count, runs->list.count * sizeof(tk_run));
    return TRACEKIT_OK;
}

tracekit_status tk_reduce_runs(tk_runs *runs, size_t memory, tk_error *error)
{
    while (runs->list.count > FEWEST_TO_JOIN) {
        size_t peak = 0;
        TK_TRY(find_peak(runs, &peak, error));
        if (peak <= memory)
            break;
        TK_TRY(join_groups(runs, memory, error));
    }
    return TRACEKIT_OK;
}
