/*
 * Reading on after damage: taking back what may overlap its start, and finding the next records.
 *
 * A gap shows only at the first header that it has spoiled. The record before that header may end
 * inside the gap, and other bytes may have passed as odd but tolerable records since then.
 */
#include "formats/fxt/read/tables.h"

enum {
    MOST_SUSPECTS = 4 /* in a row; more are a producer's habit */
};

bool tk_fxt_is_tolerable(const tk_fxt_reading *reading, size_t size)
{
    tk_fxt_bytes record = {reading->bytes.data + reading->at, size, reading->is_swapped};
    return size && reading->author != TK_FXT_BY_ENCODER && tk_fxt_find_run(record, 1, size) == size;
}

void tk_fxt_add_suspect(tk_fxt_reading *reading, uint64_t tick_rate)
{
    tk_fxt_suspects *suspects = &reading->suspects;
    uint64_t offset = tk_fxt_offset(reading);
    if (offset == suspects->end && suspects->batch == reading->batch_number &&
        suspects->count++ < MOST_SUSPECTS)
        return;
    size_t events = reading->batch->events.count;
    bool follows_event = events && reading->group_offset == offset &&
                         TK_LAST(reading->batch->events).phase != TRACEKIT_PHASE_MEMBER;
    *suspects = (tk_fxt_suspects){.start = offset,
                                  .batch = reading->batch_number,
                                  .events_before = events - follows_event,
                                  .tick_rate = tick_rate};
}

static void take_back_suspects(tk_fxt_reading *reading)
{
    const tk_fxt_suspects *suspects = &reading->suspects;
    tk_batch *batch = reading->batch;
    /* A member that an odd record has closed must keep its last piece. */
    while (batch->events.count > suspects->events_before &&
           TK_LAST(batch->events).phase != TRACEKIT_PHASE_MEMBER)
        batch->events.count--;
    reading->provider->tick_rate = suspects->tick_rate;
    tk_fxt_undefine_since(reading, suspects->start);
}

/*
 * Skips whole words of zeros. Returns whether they look like padding: the word before them is not
 * zero, and a record or the end follows. They then cut no record.
 */
static bool skip_zeros(tk_fxt_reading *reading)
{
    bool follows_data =
        tk_fxt_offset(reading) >= 8 && tk_load64(reading->bytes.data + reading->at - 8);
    while (tk_fxt_fill(reading, 8) && !tk_load64(reading->bytes.data + reading->at))
        reading->at += 8;
    tk_fxt_fill(reading, TK_FXT_RUN_BYTES);
    size_t at = reading->at;
    return follows_data &&
           (reading->bytes.size - at < 8 || tk_fxt_count_records(tk_fxt_at_hand(reading), &at, 1));
}

/* Moves to the next run of records, or to the end of the input. */
static void find_records(tk_fxt_reading *reading)
{
    for (bool is_done = false; !is_done;) {
        bool has_more = tk_fxt_fill(reading, 2 * (size_t)TK_FXT_RUN_BYTES);
        size_t limit = reading->bytes.size - (has_more ? TK_FXT_RUN_BYTES : 0);
        reading->at = tk_fxt_find_run(tk_fxt_at_hand(reading), reading->at, limit);
        is_done = reading->at < limit || !has_more;
    }
}

void tk_fxt_skip_damage(tk_fxt_reading *reading, const tk_fault *fault)
{
    uint64_t start = tk_fxt_offset(reading);
    bool follows_suspects = reading->suspects.start != start;
    bool is_padding = fault == TK_FXT_FAULT(ZERO_SIZE) && skip_zeros(reading) &&
                      reading->author == TK_FXT_BY_OTHER;
    if (!is_padding || follows_suspects)
        take_back_suspects(reading);
    tk_fxt_diagnose(reading, fault, start);
    if (!is_padding) {
        reading->at += tk_fxt_offset(reading) == start;
        find_records(reading);
    }
    tk_fxt_cross_gap(reading, tk_fxt_offset(reading) - start);
}

void tk_fxt_skip_lost_start(tk_fxt_reading *reading)
{
    find_records(reading);
    tk_fxt_cross_gap(reading, 0);
}
