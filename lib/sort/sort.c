/*
 * The sort stage: it stores all of its input as runs, and then gives them merged.
 * An input that proves to be sorted passes through.
 */
#include "sort/sort.h"

#include <stdlib.h>

#include "model/prefetcher.h"
#include "sort/lengths.h"
#include "sort/merger.h"
#include "sort/ties.h"

/* Sixteenths of the memory budget. */
enum {
    FOR_RUNS = 10,
    FOR_OPEN_RUNS = 3,
    FOR_DICTIONARY = 2,
    FOR_LENGTHS = 1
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
    tk_lengths *lengths;
    tk_ties ties;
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
    return tk_runs_add(runs, batch->events.items, batch->events.count, &sort->source.error);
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
    sort->added += batch->events.count;
    if (batch->events.count >= FEW_EVENTS || batch->input.size + batch->arena.size >= FEW_BYTES) {
        TK_TRY(store_gathered(sort));
        return store(sort, batch);
    }
    for (size_t index = 0; index < batch->events.count; index++) {
        if (!tk_batch_add_copy(&sort->gathered, &batch->events.items[index]))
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
    if (sort->lengths)
        tk_lengths_rewind(sort->lengths);
    return tk_merger_start(&sort->merger, &sort->runs, 0, sort->runs.list.count,
                           &sort->source.error);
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
    TK_TRY(tk_reduce_runs(runs, share_of(sort, FOR_OPEN_RUNS), &source->error));
    if (runs->mixes_spans || (sort->extras & TK_SORT_MEASURE))
        TK_TRY(tk_lengths_measure(runs, share_of(sort, FOR_LENGTHS), tk_temp_dir(&source->options),
                                  &sort->lengths, &source->error));
    return start_giving(sort);
}

static tracekit_status produce(void *context, tk_batch *batch, tk_error *error)
{
    sort_stage *sort = context;
    bool mixes_spans = sort->runs.mixes_spans;
    TK_TRY(tk_merger_fill(&sort->merger, batch, mixes_spans ? TK_MOST_TIED_SPANS : 0, error));
    if (sort->lengths)
        TK_TRY(tk_lengths_apply(sort->lengths, batch, error));
    return !mixes_spans || tk_order_ties(&sort->ties, batch) ? TRACEKIT_OK : tk_fail_memory(error);
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    sort_stage *sort = (sort_stage *)source;
    if (!sort->is_filled && !(sort->extras & TK_SORT_MEASURE) && tk_trust_seal(source->input))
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
    tk_lengths_free(sort->lengths);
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
    sort->extras = extras;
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
