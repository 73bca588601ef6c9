#include "sort/runs.h"

#include <stdlib.h>

bool tk_runs_start(tk_runs *runs, size_t memory, size_t dictionary_memory, const char *temp_dir)
{
    runs->packer.signatures =
        (tk_signatures){.most_bytes = dictionary_memory / 2, .own_item_size = 1};
    runs->packer.value_room = dictionary_memory / 2;
    runs->spool = tk_spool_new(memory, temp_dir);
    return runs->spool != NULL;
}

static tracekit_status end_block(tk_runs *runs, tk_error *error)
{
    if (runs->block.failed)
        return tk_fail_memory(error);
    if (runs->block.size == 0)
        return TRACEKIT_OK;
    tk_buffer_terminate(&runs->block);
    runs->block.size += TK_PACKING_SLACK;
    tk_block_header header = {runs->block.size & UINT64_MAX >> 2, runs->packer.state.holds & 3};
    TK_TRY(tk_spool_append(runs->spool, &header, sizeof header, error));
    TK_TRY(tk_spool_append(runs->spool, runs->block.data, runs->block.size, error));
    tk_run *run = &TK_LAST(runs->list);
    run->end = tk_spool_size(runs->spool);
    run->largest_block = TK_MAX(run->largest_block, runs->block.size);
    runs->block.size = 0;

    runs->packer.state = (tk_packing_state){0};
    return TRACEKIT_OK;
}

tracekit_status tk_runs_end(tk_runs *runs, tk_error *error)
{
    runs->can_extend = false;
    return end_block(runs, error);
}

static tracekit_status add_in_order(tk_runs *runs, const tk_batch *batch, const tk_sort_key *keys,
                                    size_t count, tk_error *error)
{
    if (count == 0)
        return TRACEKIT_OK;
    if (!runs->can_extend || tk_key_precedes(keys, &runs->last) ||
        tk_key_is_timed(keys) != tk_key_is_timed(&runs->last)) {
        TK_TRY(end_block(runs, error));
        tk_run run = {
            .start = tk_spool_size(runs->spool), .first = *keys, .section = runs->section};
        if (!TK_PUSH(runs->list, run))
            return tk_fail_memory(error);
    }
    for (size_t packed = 0; packed < count;) {
        packed += tk_pack(&runs->packer, batch, keys + packed, count - packed, &runs->block);
        if (runs->block.size >= TK_BLOCK_SIZE)
            TK_TRY(end_block(runs, error));
    }
    runs->last = keys[count - 1];
    runs->last.position = 0;
    runs->can_extend = true;
    TK_LAST(runs->list).last_time = runs->last.time;
    return runs->block.failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

tracekit_status tk_runs_add(tk_runs *runs, const tk_batch *batch, tk_error *error)
{
    size_t count = batch->events.count;
    if (!TK_RESERVE(runs->keys, count + count / 2 + 1))
        return tk_fail_memory(error);
    tk_sort_key *keys = runs->keys.items;
    bool in_order = true;
    for (size_t index = 0; index < count; index++) {
        const tk_event *event = &batch->events.items[index];

        keys[index] =
            TK_UNLIKELY(runs->is_by_key)
                ? tk_explicit_key(batch->keys.items[index], index)
                : tk_key_of(event->phase, event->flags, event->time, event->duration, index);
        in_order &= index == 0 || tk_key_precedes(&keys[index - 1], &keys[index]);
    }
    if (!in_order)
        tk_sort_keys(keys, count, keys + count);
    size_t untimed = 0;
    while (untimed < count && !tk_key_is_timed(&keys[untimed]))
        untimed++;
    TK_TRY(add_in_order(runs, batch, keys, untimed, error));
    return add_in_order(runs, batch, keys + untimed, count - untimed, error);
}

void tk_runs_free(tk_runs *runs)
{
    tk_spool_free(runs->spool);
    free(runs->list.items);
    free(runs->keys.items);
    tk_packer_free(&runs->packer);
    tk_buffer_free(&runs->block);
}
