#include "record/relay_chunk.h"

#include "record/core/records.h"

static size_t size_for(size_t capacity)
{
    return sizeof(tk_relay_chunk) + capacity * sizeof(uint64_t);
}

tk_relay_chunk *tk_relay_chunk_new(size_t capacity, uint64_t *const *cursor)
{
    tk_relay_chunk *chunk = tk_map_memory(size_for(capacity));
    if (!chunk)
        return NULL;
    tk_prefault(chunk, size_for(capacity));
    *chunk = (tk_relay_chunk){
        .capacity = capacity, .cursor = cursor, .taken = chunk->words, .is_queued = true};
    return chunk;
}

static void free_if_unused(tk_relay_chunk *chunk)
{
    if (!chunk->cursor && !chunk->is_queued)
        tk_unmap(chunk, size_for(chunk->capacity));
}

void tk_relay_chunk_leave_buffer(tk_relay_chunk *chunk, uint64_t *filled)
{
    chunk->cursor = NULL;
    chunk->filled = filled;
    free_if_unused(chunk);
}

void tk_relay_chunk_leave_queue(tk_relay_chunk *chunk)
{
    chunk->is_queued = false;
    free_if_unused(chunk);
}

static uint64_t *end_of(const tk_relay_chunk *chunk)
{
    return chunk->cursor ? TK_ACQUIRE(*chunk->cursor) : chunk->filled;
}

static uint64_t *copy_record(uint64_t *to, const uint64_t *record, size_t words)
{
    memcpy(to, record, words * sizeof *to);
    return to + words;
}

/* Gives a complete event if the span has ended. Else a begin, whose end the buffer will write. */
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

uint64_t *tk_relay_chunk_take(tk_relay_chunk *chunk, uint64_t *to, uint64_t *events)
{
    uint64_t *end = end_of(chunk);
    if (chunk->taken == end)
        return to;
    uint64_t *at = chunk->words;
    for (; at < chunk->taken; at += tk_record_words(*at)) {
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
    chunk->taken = end;
    return to;
}

uint64_t tk_relay_chunk_skip(tk_relay_chunk *chunk)
{
    uint64_t events = 0;
    for (uint64_t *end = end_of(chunk); chunk->taken < end;) {
        events += tk_record_is(*chunk->taken, TK_FXT_EVENT);
        chunk->taken += tk_record_words(*chunk->taken);
    }
    return events;
}
