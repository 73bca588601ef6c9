#define _GNU_SOURCE
#include "record/core/thread_buffer.h"

#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>

#include "record/core/spans.h"

enum {
    /* The buffers of ended threads wait for new ones, so that a short thread costs no chunk. */
    MOST_PARKED = 4,
    SYSTEM_TITLE_SIZE = 16
};

TK_THREAD_LOCAL tk_thread_buffer *tk_own_buffer;

static tk_thread_buffer *parked;
static unsigned parked_count;
static pthread_key_t exit_key;
static bool has_exit_key;
static bool is_unloaded;

tk_thread_buffer *tk_thread_buffer_new(void)
{
    tk_thread_buffer *buffer = tk_map_wiped(sizeof *buffer);
    if (!buffer)
        tk_fail_memory(&tk_session.error);
    return buffer;
}

static void free_buffer(tk_thread_buffer *buffer)
{
    tk_thread_buffer_release_chunk(buffer);
    tk_unmap(buffer, sizeof *buffer);
}

/* Other threads inherit the main thread's name, which says nothing. A launch names that itself. */
static void take_system_title(tk_thread_buffer *buffer)
{
    char title[SYSTEM_TITLE_SIZE + 1] = "";
    bool is_main = buffer->tid == buffer->pid;
    if (is_main && tk_session.plan.is_imposed)
        return;
    if (prctl(PR_GET_NAME, title) == 0 &&
        strncmp(title, program_invocation_short_name, SYSTEM_TITLE_SIZE - 1) != 0)
        tk_copy_title(buffer->title, title);
    else if (is_main)
        tk_copy_title(buffer->title, program_invocation_short_name);
}

/* Makes the buffer the calling thread's. */
static void identify(tk_thread_buffer *buffer)
{
    buffer->pid = tk_session.pid;
    buffer->tid = tk_own_tid();
    buffer->thread_ref = 0;
    buffer->new_definition = TK_DEFINED;
    buffer->is_introduced = buffer->is_titled = buffer->is_for_notes;
    tk_thread_buffer_forget_strings(buffer);
    if (buffer->is_for_notes || !buffer->has_sink)
        return;
    if (tk_session.thread_indices < TK_FXT_MAX_THREAD_INDEX)
        buffer->thread_ref = (uint8_t)++tk_session.thread_indices;
    bool is_quick = buffer->thread_ref && !(buffer->begin_duties & TK_SPAN_OTHER_CLOCK);
    buffer->new_definition = is_quick ? TK_DEFINED_FOR_SHORT_PATH : TK_DEFINED;
    buffer->begin_header = tk_with_event_type(
        tk_fxt_event_header(TK_PLAIN_SPAN_WORDS, TK_FXT_BEGIN, 0, buffer->thread_ref, 0, 0),
        buffer->begin_type);
    if (!buffer->title[0] && !buffer->is_nested)
        take_system_title(buffer);
}

static void clear_spans(tk_thread_buffer *buffer)
{
    /* A task that was current in an earlier recording must not stay so for ever. */
    for (; buffer->depth > 0; buffer->depth--) {
        if (buffer->spans[buffer->depth].duties & TK_SPAN_RESTORES_TASK)
            tracekit_record_set_task(buffer->spans[buffer->depth].outer_task);
    }
    buffer->spans[0] = (tk_open_span){.duties = TK_SPAN_SILENT, .is_scope = true};
    buffer->scratch_used = 0;
}

void tk_thread_buffer_abandon(tk_thread_buffer *buffer)
{
    tk_locked locked;
    tk_lock(&locked);
    tk_thread_buffer_release_chunk(buffer);
    clear_spans(buffer);
    buffer->generation = 0;
    tk_unlock(&locked);
}

void tk_thread_buffer_catch_up(tk_thread_buffer *buffer)
{
    tk_thread_buffer_abandon(buffer);
    buffer->generation = tk_session.generation;
    buffer->has_sink = tk_session.phase == TK_SESSION_OPEN;
    buffer->begins = buffer->has_sink ? tk_session.sink->begins : TK_BEGINS_STAY;
    bool contested = buffer->begins == TK_BEGINS_CONTESTED;
    buffer->begin_type = contested ? TK_CONTESTED_BEGIN : TK_FXT_BEGIN;
    buffer->begin_duties = contested ? TK_SPAN_CONTESTED : 0;
    buffer->timer = tk_session_timer();
    if (buffer->timer.custom || !buffer->timer.clock.scale)
        buffer->begin_duties |= TK_SPAN_OTHER_CLOCK;
    for (int is_scope = 0; is_scope < 2; is_scope++)
        buffer->plain_states[is_scope] =
            (tk_open_span){.duties = buffer->begin_duties, .is_scope = is_scope}.state;
    buffer->next_chunk_words = TK_PAGE_WORDS;
    buffer->retry_time = 0;
    buffer->owed_ends = 0;
    identify(buffer);
}

void tk_thread_buffer_retire(tk_thread_buffer *buffer)
{
    if (buffer->chunk.start && tk_thread_buffer_is_current(buffer) && tk_session.sink->trim)
        tk_session.sink->trim(&buffer->chunk, buffer->cursor);
    tk_thread_buffer_release_chunk(buffer);
}

static void park(tk_thread_buffer *buffer)
{
    if (parked_count == MOST_PARKED || buffer->busy || buffer->owed_ends ||
        !tk_thread_buffer_is_current(buffer)) {
        free_buffer(buffer);
        return;
    }
    buffer->title[0] = '\0';
    buffer->next = parked;
    parked = buffer;
    parked_count++;
}

static void end_thread(void *unused)
{
    (void)unused;
    tk_own_spans_end();
    tk_locked locked;
    tk_lock(&locked);
    for (tk_thread_buffer *buffer = tk_own_buffer, *next; buffer; buffer = next) {
        next = buffer->next;
        park(buffer);
    }
    tk_own_buffer = NULL;
    tk_unlock(&locked);
}

static tk_thread_buffer *unpark(void)
{
    tk_thread_buffer *buffer = parked;
    if (buffer) {
        parked = buffer->next;
        parked_count--;
        buffer->next = NULL;
    }
    return buffer;
}

static void watch_for_thread_end(tk_thread_buffer *buffer)
{
    if (!has_exit_key && !is_unloaded)
        has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
    if (has_exit_key)
        pthread_setspecific(exit_key, buffer);
}

/* The first of the thread's buffers that is not at work, which may be a new one. Needs the lock. */
static tk_thread_buffer *idle_or_new_buffer(void)
{
    tk_thread_buffer **link = &tk_own_buffer;
    while (*link && (*link)->busy)
        link = &(*link)->next;
    if (*link)
        return *link;
    tk_thread_buffer *buffer = parked ? unpark() : tk_thread_buffer_new();
    if (!buffer)
        return NULL;
    buffer->is_nested = link != &tk_own_buffer;
    clear_spans(buffer);
    if (tk_thread_buffer_is_current(buffer))
        identify(buffer);
    *link = buffer;
    watch_for_thread_end(buffer);
    if (tk_session.on_new_thread && !buffer->is_nested)
        tk_session.on_new_thread();
    return buffer;
}

static TK_NEVER_INLINE tk_thread_buffer *acquire_with_lock(bool opens)
{
    tk_locked locked;
    tk_lock(&locked);
    if (opens)
        tk_session_open();
    tk_thread_buffer *buffer = idle_or_new_buffer();
    if (buffer) {
        tk_thread_buffer_enter(buffer);
        if (!tk_thread_buffer_is_current(buffer) && tk_session.phase != TK_SESSION_PLANNED)
            tk_thread_buffer_catch_up(buffer);
    }
    tk_unlock(&locked);
    return buffer;
}

tk_thread_buffer *tk_thread_buffer_acquire(void)
{
    tk_thread_buffer *buffer = tk_idle_buffer();
    if (buffer) {
        tk_thread_buffer_enter(buffer);
        if (TK_LIKELY(tk_thread_buffer_is_current(buffer)))
            return buffer;
        tk_thread_buffer_leave(buffer);
    }
    return acquire_with_lock(true);
}

void tracekit_record_name_thread(const char *name)
{
    tk_thread_buffer *buffer = tk_inside ? NULL : acquire_with_lock(false);
    if (!buffer)
        return;
    tk_copy_title(buffer->title, name);
    buffer->is_titled = false;
    if (tk_thread_buffer_is_current(buffer) && buffer->has_sink)
        tk_thread_buffer_introduce(buffer);
    tk_thread_buffer_leave(buffer);
}

void tk_thread_buffers_retire(void)
{
    for (tk_thread_buffer *buffer = tk_own_buffer; buffer; buffer = buffer->next) {
        if (!buffer->busy)
            tk_thread_buffer_retire(buffer);
    }
    for (tk_thread_buffer *buffer = unpark(); buffer; buffer = unpark()) {
        tk_thread_buffer_retire(buffer);
        free_buffer(buffer);
    }
}

void tk_thread_buffers_forget(void)
{
    tk_own_buffer = parked = NULL;
    parked_count = 0;
}

void tk_thread_buffers_unload(void)
{
    if (has_exit_key)
        pthread_key_delete(exit_key);
    has_exit_key = false;
    is_unloaded = true;
}
