#include "record/relay.h"

#include "base/helper_thread.h"
#include "record/core/kernel.h"
#include "record/core/records.h"
#include "record/core/session.h"
#include "record/own_threads.h"
#include "record/relay_chunk.h"

enum {
    MOST_BACKLOG_WORDS = 2 * 1024 * 1024,
    MOST_CHUNK_WORDS = 32 * 1024 * 1024,
    BATCH_SIZE = 256 * 1024,
    /* How long a thread waits for room before it drops events. */
    LONGEST_DELAY = TK_SECOND,
    /* After so many seconds without progress, a flush or a stop gives up. */
    LONGEST_SILENCE = 5
};

typedef struct relay {
    pthread_t thread;
    tk_relay_chunk *first;
    tk_relay_chunk **last_link;
    size_t backlog;    /* words of full chunks */
    bool is_dropping;  /* threads do not wait, until half of the backlog is gone */
    uint32_t work;     /* wakes the relay */
    uint32_t progress; /* wakes those who wait for it */
    uint64_t flushes_asked;
    uint64_t flushes_done; /* UINT64_MAX once the output is closed */
    bool is_closing;
    uint64_t unconfirmed; /* events taken that may not have reached the output */
    uint64_t preamble[1 + TK_CLOCK_WORDS];
    size_t preamble_words;
    tk_buffer batch;
    tk_relay_output output;
} relay;

static relay *current;
static uint64_t relay_count;

/* The relay's thread. It holds the lock except while it waits or uses the output. */

static void count_as_lost(relay *self, uint64_t events)
{
    if (self == current)
        __atomic_add_fetch(&tk_session.lost, events, __ATOMIC_RELAXED);
}

/* After a failure, the events that the output has not taken are lost. */
static void confirm_output(relay *self, bool succeeded)
{
    if (!succeeded) {
        count_as_lost(self, self->unconfirmed - TK_MIN(self->unconfirmed, self->output.delivered));
        if (self == current)
            tk_fail_like(&tk_session.error, &self->output.error);
    }
    self->unconfirmed = 0;
}

/* Only the first preamble declares the wall clock. */
static void drop_wall_clock(relay *self)
{
    self->preamble[1] = tk_fxt_header(TK_FXT_INITIALIZATION, 2);
    self->preamble_words = 3;
}

static void pass_on_batch(relay *self, tk_locked *locked)
{
    if (self->batch.size == 0)
        return;
    tk_unlock(locked);
    bool succeeded = tk_relay_output_write(&self->output, tk_buffer_str(&self->batch));
    tk_lock(locked);
    if (!succeeded || self->output.sink)
        confirm_output(self, succeeded);
    self->batch.size = 0;
    drop_wall_clock(self);
}

static void add_to_batch(relay *self, tk_relay_chunk *chunk)
{
    size_t most = (self->preamble_words + chunk->capacity) * sizeof(uint64_t);
    uint64_t *start = self->output.error.status ? NULL : (void *)tk_buffer_room(&self->batch, most);
    if (!start) {
        tk_fail_memory(&self->output.error);
        self->unconfirmed += tk_relay_chunk_skip(chunk);
        self->output.delivered = 0;
        confirm_output(self, false);
        return;
    }
    size_t preamble_words = self->batch.size ? 0 : self->preamble_words;
    memcpy(start, self->preamble, preamble_words * sizeof *start);
    uint64_t *end = tk_relay_chunk_take(chunk, start + preamble_words, &self->unconfirmed);
    if (end > start + preamble_words)
        tk_buffer_commit(&self->batch, (const char *)end);
}

static void remove_chunk(relay *self, tk_relay_chunk **link)
{
    tk_relay_chunk *chunk = *link;
    *link = chunk->next;
    if (!*link)
        self->last_link = link;
    if (!chunk->cursor)
        self->backlog -= TK_MIN(self->backlog, chunk->capacity);
    self->is_dropping = self->is_dropping && self->backlog > MOST_BACKLOG_WORDS / 2;
    tk_relay_chunk_leave_queue(chunk);
}

/* Chunks that come meanwhile wait for the next round, so that a flush ends. */
static void empty_chunks(relay *self, tk_locked *locked)
{
    tk_relay_chunk *const *end = self->last_link;
    bool is_last = !self->first;
    for (tk_relay_chunk **link = &self->first; !is_last;) {
        tk_relay_chunk *chunk = *link;
        is_last = &chunk->next == end;
        add_to_batch(self, chunk);
        if (chunk->cursor)
            link = &chunk->next;
        else
            remove_chunk(self, link);
        if (self->batch.size >= BATCH_SIZE || is_last) {
            tk_wake(&self->progress);
            pass_on_batch(self, locked);
        }
    }
}

static void flush_output(relay *self, tk_locked *locked)
{
    if (self->unconfirmed == 0 && self->flushes_done == self->flushes_asked)
        return;
    tk_unlock(locked);
    bool succeeded = tk_relay_output_flush(&self->output);
    tk_lock(locked);
    confirm_output(self, succeeded);
}

static void relay_until_closed(relay *self, tk_locked *locked)
{
    int64_t flushed_at = tk_system_time(CLOCK_MONOTONIC);
    int64_t checked_at = flushed_at;
    while (!self->is_closing) {
        uint64_t asked = self->flushes_asked;
        int64_t now = tk_system_time(CLOCK_MONOTONIC);
        int64_t left = tk_session.flush_interval - (now - flushed_at);
        if (left <= 0 || asked != self->flushes_done) {
            flushed_at = now;
            empty_chunks(self, locked);
            flush_output(self, locked);
            self->flushes_done = asked;
            tk_wake(&self->progress);
        } else if (self->backlog > 0) {
            empty_chunks(self, locked);
        } else if (now - checked_at < TK_SECOND) {
            tk_wait(&self->work, TK_MIN(left, (int64_t)TK_SECOND));
        } else {
            checked_at = now;
            self->is_closing = tk_only_own_threads_remain();
        }
    }
}

/* A stop may come from a signal handler, so the relay is not in malloc's memory. */
static void free_relay(relay *self)
{
    tk_unmap(self, sizeof *self);
}

static void *run_relay(void *context)
{
    relay *self = context;
    tk_inside++;
    tk_own_thread_begin();
    tk_locked locked;
    tk_lock(&locked);
    relay_until_closed(self, &locked);
    empty_chunks(self, &locked);
    while (self->first)
        remove_chunk(self, &self->first);
    tk_unlock(&locked);
    tk_buffer_free(&self->batch);
    bool succeeded = tk_relay_output_close(&self->output);
    tk_lock(&locked);
    confirm_output(self, succeeded);
    self->flushes_done = UINT64_MAX;
    tk_wake(&self->progress);
    bool is_abandoned = self != current;
    tk_unlock(&locked);
    if (is_abandoned)
        free_relay(self);
    tk_own_thread_end();
    return NULL;
}

/* The program's threads. A wait releases the lock, after which the recording may be over. */

static void release(const tk_chunk *chunk, uint64_t *cursor)
{
    tk_relay_chunk *owner = chunk->owner;
    if (owner->is_queued && current && chunk->place == (uintptr_t)current) {
        current->backlog += owner->capacity;
        tk_wake(&current->work);
    }
    tk_relay_chunk_leave_buffer(owner, cursor);
}

static bool wait_for_room(void)
{
    uint32_t generation = tk_session.generation;
    int64_t until = tk_system_time(CLOCK_MONOTONIC) + LONGEST_DELAY;
    while (current->backlog >= MOST_BACKLOG_WORDS && !current->is_dropping) {
        int64_t left = until - tk_system_time(CLOCK_MONOTONIC);
        if (left > 0)
            tk_wait(&current->progress, left);
        else
            current->is_dropping = true;
        if (tk_session.generation != generation)
            return false;
    }
    if (current->is_dropping)
        tk_fail(&tk_session.error, TRACEKIT_ERROR_LIMIT,
                "events were lost: the output is too slow");
    return !current->is_dropping;
}

static bool take(const tk_chunk_order *order, tk_chunk *chunk)
{
    if (!order->for_notes && !wait_for_room())
        return false;
    tk_relay_chunk *owner = tk_relay_chunk_new(order->wanted_words, order->cursor);
    if (!owner) {
        tk_fail_memory(&tk_session.error);
        return false;
    }
    *current->last_link = owner;
    current->last_link = &owner->next;
    *chunk = (tk_chunk){owner->words, owner->words + owner->capacity, release, owner,
                        (uintptr_t)current};
    return true;
}

/* False if the output has stalled. */
static bool wait_for_flush(uint64_t number)
{
    relay *self = current;
    uint64_t serial = relay_count;
    tk_wake(&self->work);
    uint64_t heartbeat = TK_LOAD(self->output.heartbeat);
    int64_t heard_at = tk_system_time(CLOCK_MONOTONIC);
    while (current && relay_count == serial && self->flushes_done < number) {
        int64_t now = tk_system_time(CLOCK_MONOTONIC);
        if (heartbeat != TK_LOAD(self->output.heartbeat)) {
            heartbeat = TK_LOAD(self->output.heartbeat);
            heard_at = now;
        } else if (now - heard_at >= LONGEST_SILENCE * (int64_t)TK_SECOND) {
            tk_fail(&tk_session.error, TRACEKIT_ERROR_IO,
                    "the output has taken nothing for %d seconds", LONGEST_SILENCE);
            return false;
        }
        tk_wait(&self->progress, TK_SECOND / 4);
    }
    return true;
}

static void flush(void)
{
    wait_for_flush(++current->flushes_asked);
}

static void close_relay(void)
{
    relay *self = current;
    self->is_closing = true;
    if (wait_for_flush(UINT64_MAX)) {
        tk_own_thread_join(self->thread);
        free_relay(self);
    } else {
        TK_STORE(self->output.is_abandoned, true);
        count_as_lost(self, self->unconfirmed);
        for (tk_relay_chunk *chunk = self->first; chunk; chunk = chunk->next)
            count_as_lost(self, tk_relay_chunk_skip(chunk));
        pthread_detach(self->thread);
    }
    current = NULL;
}

static void forget(void)
{
    if (current && !current->output.sink && !current->output.stream)
        tk_trace_file_let_go(&current->output.file);
    current = NULL;
}

/*
 * Makes a file a trace at once, should the program exec or die before the first flush. Near a limit
 * on its size that is left to the relay's thread, which SIGXFSZ cannot kill.
 */
static void begin_file(relay *self)
{
    if (!self->output.file.is_regular ||
        !tk_kernel_allows_size(self->output.file.size + BATCH_SIZE))
        return;
    tk_str preamble = tk_str_of((char *)self->preamble, self->preamble_words * sizeof(uint64_t));
    if (tk_relay_output_write(&self->output, preamble))
        tk_relay_output_flush(&self->output);
    drop_wall_clock(self);
}

const tk_sink *tk_relay_open(const tk_relay_output *output, tk_error *error)
{
    static const tk_sink sink = {.begins = TK_BEGINS_CONTESTED,
                                 .most_words = MOST_CHUNK_WORDS,
                                 .take = take,
                                 .flush = flush,
                                 .close = close_relay,
                                 .forget = forget};
    relay *self = tk_map_inherited(sizeof *self);
    if (!self) {
        tk_fail_memory(error);
        return NULL;
    }
    self->output = *output;
    self->last_link = &self->first;
    self->preamble[0] = TK_FXT_MAGIC;
    self->preamble_words = (size_t)(tk_put_clock(self->preamble + 1) - self->preamble);
    if (tk_session.plan.appends)
        drop_wall_clock(self);
    begin_file(self);
    if (!tk_start_helper_thread(&self->thread, run_relay, self)) {
        tracekit_writer_free(self->output.writer);
        tk_fail(error, TRACEKIT_ERROR_MEMORY, "cannot start the thread that writes the trace");
        free_relay(self);
        return NULL;
    }
    current = self;
    relay_count++;
    return &sink;
}
