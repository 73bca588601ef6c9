#include "formats/json/chunks.h"

#include <stdlib.h>

#include "base/helper_thread.h"
#include "base/json_text.h"

enum {
    CHUNK_SIZE = 128 * 1024,
    LONGEST_CARRY = CHUNK_SIZE / 2,
    MOST_WORKERS = 3, /* beyond this, the one thread that takes the events is the limit */
    SLOTS_A_WORKER = 5,
    MOST_SLOTS = SLOTS_A_WORKER * MOST_WORKERS,
    CHUNKS_BEFORE_THREADS = 2,
};

typedef enum slot_state {
    SLOT_READ,
    SLOT_PARSING,
    SLOT_PARSED
} slot_state;

typedef struct slot {
    tk_batch batch;
    tk_json_range range;
    slot_state state;
    bool out_of_memory;
} slot;

struct tk_json_chunks {
    const tk_json_tokenizer *tokenizer;
    size_t max_event_size;
    tracekit_time_unit time_unit;
    size_t wanted_workers;
    bool reading_is_slow;

    /* These belong to the thread that has set `reading`. */
    tk_input *input;
    tk_buffer carry; /* what followed the last chunk's end */
    tk_place place;  /* of the carry */
    tk_error error;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t workers[MOST_WORKERS];
    size_t worker_count;
    slot slots[MOST_SLOTS];
    size_t slot_count;
    uint64_t taken; /* chunk N is in slot N % slot_count from when it is read until it is taken */
    uint64_t read;
    bool reading;
    bool stopping;
    tracekit_status read_status;
};

/* Whether what follows a closing brace looks like the way from one event to the next. */
static bool looks_like_gap(const char *at, const char *end, bool input_paused)
{
    while (at < end && tk_json_is_space(*at))
        at++;
    at += at < end && *at == ',';
    while (at < end && tk_json_is_space(*at))
        at++;
    return at < end ? *at == '{' : input_paused;
}

static size_t guess_end(const tk_buffer *bytes, bool input_paused)
{
    const char *end = bytes->data + bytes->size;
    for (size_t size = bytes->size; size > 0 && bytes->size - size < LONGEST_CARRY; size--) {
        if (bytes->data[size - 1] == '}' && looks_like_gap(bytes->data + size, end, input_paused))
            return size;
    }
    return bytes->size;
}

static tracekit_status read_chunk(tk_json_chunks *chunks, slot *chunk)
{
    tk_batch_clear(&chunk->batch);
    tk_buffer *bytes = &chunk->batch.input;
    if (!tk_buffer_room(bytes, chunks->carry.size + CHUNK_SIZE))
        return tk_fail_memory(&chunks->error);
    tk_buffer_add_str(bytes, tk_buffer_str(&chunks->carry));
    size_t got;
    TK_TRY(
        tk_input_read(chunks->input, bytes->data + bytes->size, CHUNK_SIZE, &got, &chunks->error));
    bytes->size += got;
    if (bytes->size == 0 && !tk_input_resume(chunks->input))
        return TRACEKIT_EOF;

    size_t size = got ? guess_end(bytes, got < CHUNK_SIZE) : bytes->size;
    chunks->carry.size = 0;
    tk_buffer_add(&chunks->carry, bytes->data + size, bytes->size - size);
    bytes->size = size;
    chunk->range = (tk_json_range){.text = tk_buffer_terminate(bytes),
                                   .lead = TK_LEAD_SEPARATOR,
                                   .max_event_size = chunks->max_event_size,
                                   .time_unit = chunks->time_unit,
                                   .place = chunks->place};
    chunks->tokenizer->advance(&chunks->place, bytes->data, size);
    return chunks->carry.failed ? tk_fail_memory(&chunks->error) : TRACEKIT_OK;
}

/* The functions from here on are called, and return, with the lock held. */

static bool can_read(const tk_json_chunks *chunks)
{
    return !chunks->reading && chunks->read_status == TRACEKIT_OK &&
           chunks->read - chunks->taken < chunks->slot_count;
}

static void read_next(tk_json_chunks *chunks)
{
    slot *chunk = &chunks->slots[chunks->read % chunks->slot_count];
    chunks->reading = true;
    pthread_mutex_unlock(&chunks->lock);
    tracekit_status status = read_chunk(chunks, chunk);
    pthread_mutex_lock(&chunks->lock);
    chunks->reading = false;
    chunks->read_status = status;
    chunk->state = SLOT_READ;
    chunks->read += status == TRACEKIT_OK;
    pthread_cond_broadcast(&chunks->changed);
}

static bool parse_oldest(tk_json_chunks *chunks)
{
    for (uint64_t number = chunks->taken; number < chunks->read; number++) {
        slot *chunk = &chunks->slots[number % chunks->slot_count];
        if (chunk->state != SLOT_READ)
            continue;
        chunk->state = SLOT_PARSING;
        pthread_mutex_unlock(&chunks->lock);
        chunk->out_of_memory = !chunks->tokenizer->parse(&chunk->range, &chunk->batch);
        pthread_mutex_lock(&chunks->lock);
        chunk->state = SLOT_PARSED;
        pthread_cond_broadcast(&chunks->changed);
        return true;
    }
    return false;
}

/* A thread parses the chunk that is in its cache first, unless decompression is the limit. */
static void work_or_wait(tk_json_chunks *chunks, bool read_first)
{
    if (!(read_first && can_read(chunks)) && parse_oldest(chunks))
        return;
    if (can_read(chunks))
        read_next(chunks);
    else
        pthread_cond_wait(&chunks->changed, &chunks->lock);
}

static void *work(void *argument)
{
    tk_json_chunks *chunks = argument;
    pthread_mutex_lock(&chunks->lock);
    while (!chunks->stopping)
        work_or_wait(chunks, chunks->reading_is_slow);
    pthread_mutex_unlock(&chunks->lock);
    return NULL;
}

static void start_workers(tk_json_chunks *chunks)
{
    chunks->slot_count = SLOTS_A_WORKER * chunks->wanted_workers;
    while (chunks->worker_count < chunks->wanted_workers &&
           tk_start_helper_thread(&chunks->workers[chunks->worker_count], work, chunks))
        chunks->worker_count++;
}

static tracekit_status take_next(tk_json_chunks *chunks, tk_batch *batch, tk_json_range *range,
                                 tk_error *error)
{
    if (chunks->taken == CHUNKS_BEFORE_THREADS && chunks->slot_count == 1 && chunks->wanted_workers)
        start_workers(chunks);
    slot *chunk = &chunks->slots[chunks->taken % chunks->slot_count];
    while (chunks->taken == chunks->read ||
           (range ? chunk->state != SLOT_PARSED : chunk->state == SLOT_PARSING)) {
        if (chunks->taken == chunks->read && chunks->read_status == TRACEKIT_EOF)
            return TRACEKIT_EOF;
        if (chunks->taken == chunks->read && chunks->read_status != TRACEKIT_OK)
            return tk_fail_like(error, &chunks->error);
        work_or_wait(chunks, false);
    }
    tk_batch_swap(batch, &chunk->batch);
    if (range)
        *range = chunk->range;
    chunks->taken++;
    if (chunks->read - chunks->taken <= chunks->slot_count / 2)
        pthread_cond_broadcast(&chunks->changed);
    return range && chunk->out_of_memory ? tk_fail_memory(error) : TRACEKIT_OK;
}

tracekit_status tk_json_chunks_next(tk_json_chunks *chunks, tk_batch *batch, tk_json_range *range,
                                    tk_error *error)
{
    pthread_mutex_lock(&chunks->lock);
    tracekit_status status = take_next(chunks, batch, range, error);
    pthread_mutex_unlock(&chunks->lock);
    return status;
}

tk_json_chunks *tk_json_chunks_new(tk_input *input, const tk_json_tokenizer *tokenizer,
                                   const tk_options *options, tk_place start)
{
    tk_json_chunks *chunks = calloc(1, sizeof *chunks);
    if (!chunks)
        return NULL;
    chunks->tokenizer = tokenizer;
    chunks->max_event_size = options->max_event_size;
    chunks->time_unit = options->time_unit;
    /* A worker that waits for a pipe could not be stopped, and a callback expects its caller. */
    if (tk_input_is_seekable(input))
        chunks->wanted_workers = TK_MIN(options->jobs - 1, (unsigned)MOST_WORKERS);
    chunks->reading_is_slow = tk_input_compression(input) != TRACEKIT_COMPRESSION_NONE;
    chunks->input = input;
    chunks->place = start;
    chunks->slot_count = 1;
    pthread_mutex_init(&chunks->lock, NULL);
    pthread_cond_init(&chunks->changed, NULL);
    return chunks;
}

void tk_json_chunks_free(tk_json_chunks *chunks)
{
    if (!chunks)
        return;
    pthread_mutex_lock(&chunks->lock);
    chunks->stopping = true;
    pthread_cond_broadcast(&chunks->changed);
    pthread_mutex_unlock(&chunks->lock);
    for (size_t index = 0; index < chunks->worker_count; index++)
        pthread_join(chunks->workers[index], NULL);
    for (size_t index = 0; index < chunks->slot_count; index++)
        tk_batch_free(&chunks->slots[index].batch);
    tk_buffer_free(&chunks->carry);
    pthread_cond_destroy(&chunks->changed);
    pthread_mutex_destroy(&chunks->lock);
    free(chunks);
}
