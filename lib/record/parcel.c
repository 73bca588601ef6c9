#include "record/parcel.h"

#include "record/core/records.h"

static size_t size_for(size_t capacity)
{
    return sizeof(tk_parcel) + capacity * sizeof(uint64_t);
}

tk_parcel *tk_parcel_new(size_t capacity, uint64_t *const *cursor)
{
    tk_parcel *parcel = tk_map_memory(size_for(capacity));
    if (!parcel)
        return NULL;
    tk_prefault(parcel, size_for(capacity));
    *parcel = (tk_parcel){
        .capacity = capacity, .cursor = cursor, .taken = parcel->words, .is_queued = true};
    return parcel;
}

static void free_if_unused(tk_parcel *parcel)
{
    if (!parcel->cursor && !parcel->is_queued)
        tk_unmap(parcel, size_for(parcel->capacity));
}

void tk_parcel_leave_lane(tk_parcel *parcel, uint64_t *filled)
{
    parcel->cursor = NULL;
    parcel->filled = filled;
    free_if_unused(parcel);
}

void tk_parcel_leave_queue(tk_parcel *parcel)
{
    parcel->is_queued = false;
    free_if_unused(parcel);
}

static uint64_t *end_of(const tk_parcel *parcel)
{
    return parcel->cursor ? TK_ACQUIRE(*parcel->cursor) : parcel->filled;
}

static uint64_t *copy_record(uint64_t *to, const uint64_t *record, size_t words)
{
    memcpy(to, record, words * sizeof *to);
    return to + words;
}

/* Gives a complete event if the span has ended. Else a begin, whose end the lane will write. */
static uint64_t *take_begin(uint64_t *to, uint64_t *record, size_t words)
{
    uint64_t ended = __atomic_exchange_n(&record[words - 1], TK_BEGIN_TAKEN, __ATOMIC_RELAXED);
    uint64_t *end = copy_record(to, record, words - 1);
    *to = tk_with_event_type(*record, ended ? TK_FXT_COMPLETE : TK_FXT_BEGIN);
    *end = ended ? ended - 1 : 0;
    return end + 1;
}

static bool is_definition(uint64_t header)
{
    return tk_record_is(header, TK_FXT_THREAD) ||
           (tk_record_is(header, TK_FXT_STRING) && !tk_record_is_padding(header));
}

uint64_t *tk_parcel_take(tk_parcel *parcel, uint64_t *to, uint64_t *events)
{
    uint64_t *end = end_of(parcel);
    if (parcel->taken == end)
        return to;
    uint64_t *at = parcel->words;
    for (; at < parcel->taken; at += tk_record_words(*at)) {
        if (is_definition(*at))
            to = copy_record(to, at, tk_record_words(*at));
    }
    for (; at < end; at += tk_record_words(*at)) {
        bool is_event = tk_record_is(*at, TK_FXT_EVENT);
        *events += is_event;
        if (is_event && *at == tk_with_event_type(*at, TK_CONTESTED_BEGIN))
            to = take_begin(to, at, tk_record_words(*at));
        else if (!tk_record_is_padding(*at))
            to = copy_record(to, at, tk_record_words(*at));
    }
    parcel->taken = end;
    return to;
}

uint64_t tk_parcel_skip(tk_parcel *parcel)
{
    uint64_t events = 0;
    for (uint64_t *end = end_of(parcel); parcel->taken < end;) {
        events += tk_record_is(*parcel->taken, TK_FXT_EVENT);
        parcel->taken += tk_record_words(*parcel->taken);
    }
    return events;
}
