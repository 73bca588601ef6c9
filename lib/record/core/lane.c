#define _GNU_SOURCE
#include "record/core/lane.h"

#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>

#include "record/core/spans.h"

enum {
    /* The lanes of ended threads wait for new ones, so that a short thread costs no chunk. */
    MOST_PARKED = 4,
    SYSTEM_TITLE_SIZE = 16
};

TK_THREAD_LOCAL tk_lane *tk_own_lane;

static tk_lane *parked;
static unsigned parked_count;
static pthread_key_t exit_key;
static bool has_exit_key;
static bool is_unloaded;

tk_lane *tk_lane_new(void)
{
    tk_lane *lane = tk_map_wiped(sizeof *lane);
    if (!lane)
        tk_fail_memory(&tk_session.error);
    return lane;
}

static void free_lane(tk_lane *lane)
{
    tk_lane_release_chunk(lane);
    tk_unmap(lane, sizeof *lane);
}

/* A thread inherits the name of its process, which says nothing. */
static void take_system_title(tk_lane *lane)
{
    char title[SYSTEM_TITLE_SIZE + 1] = "";
    if (lane->tid == lane->pid || prctl(PR_GET_NAME, title) != 0)
        return;
    if (strncmp(title, program_invocation_short_name, SYSTEM_TITLE_SIZE - 1) != 0)
        tk_copy_title(lane->title, title);
}

/* Makes the lane the calling thread's. */
static void identify(tk_lane *lane)
{
    lane->pid = tk_session.pid;
    lane->tid = tk_own_tid();
    lane->thread_ref = 0;
    lane->new_definition = TK_DEFINED;
    lane->is_introduced = lane->is_titled = lane->is_for_notes;
    tk_lane_forget_strings(lane);
    if (lane->is_for_notes || !lane->has_sink)
        return;
    if (tk_session.thread_indices < TK_FXT_MAX_THREAD_INDEX)
        lane->thread_ref = (uint8_t)++tk_session.thread_indices;
    bool is_quick = lane->thread_ref && !(lane->begin_duties & TK_SPAN_OTHER_CLOCK);
    lane->new_definition = is_quick ? TK_DEFINED_FOR_SHORT_PATH : TK_DEFINED;
    lane->begin_header = tk_with_event_type(
        tk_fxt_event_header(TK_PLAIN_SPAN_WORDS, TK_FXT_BEGIN, 0, lane->thread_ref, 0, 0),
        lane->begin_type);
    if (!lane->title[0] && !lane->is_nested)
        take_system_title(lane);
}

static void clear_spans(tk_lane *lane)
{
    /* A task that was current in an earlier recording must not stay so for ever. */
    for (; lane->depth > 0; lane->depth--) {
        if (lane->spans[lane->depth].duties & TK_SPAN_RESTORES_TASK)
            tracekit_record_set_task(lane->spans[lane->depth].outer_task);
    }
    lane->spans[0] = (tk_span){.duties = TK_SPAN_SILENT, .is_scope = true};
    lane->scratch_used = 0;
}

void tk_lane_abandon(tk_lane *lane)
{
    tk_locked locked;
    tk_lock(&locked);
    tk_lane_release_chunk(lane);
    clear_spans(lane);
    lane->generation = 0;
    tk_unlock(&locked);
}

void tk_lane_catch_up(tk_lane *lane)
{
    tk_lane_abandon(lane);
    lane->generation = tk_session.generation;
    lane->has_sink = tk_session.phase == TK_SESSION_OPEN;
    lane->begins = lane->has_sink ? tk_session.sink->begins : TK_BEGINS_STAY;
    bool contested = lane->begins == TK_BEGINS_CONTESTED;
    lane->begin_type = contested ? TK_CONTESTED_BEGIN : TK_FXT_BEGIN;
    lane->begin_duties = contested ? TK_SPAN_CONTESTED : 0;
    lane->timer = tk_session_timer();
    if (lane->timer.custom || !lane->timer.clock.scale)
        lane->begin_duties |= TK_SPAN_OTHER_CLOCK;
    lane->next_chunk_words = TK_PAGE_WORDS;
    lane->retry_time = 0;
    lane->owed_ends = 0;
    identify(lane);
}

void tk_lane_retire(tk_lane *lane)
{
    if (lane->chunk.start && tk_lane_is_current(lane) && tk_session.sink->trim)
        tk_session.sink->trim(&lane->chunk, lane->cursor);
    tk_lane_release_chunk(lane);
}

static void park(tk_lane *lane)
{
    if (parked_count == MOST_PARKED || lane->busy || lane->owed_ends || !tk_lane_is_current(lane)) {
        free_lane(lane);
        return;
    }
    lane->title[0] = '\0';
    lane->next = parked;
    parked = lane;
    parked_count++;
}

static void end_thread(void *unused)
{
    (void)unused;
    tk_own_spans_end();
    tk_locked locked;
    tk_lock(&locked);
    for (tk_lane *lane = tk_own_lane, *next; lane; lane = next) {
        next = lane->next;
        park(lane);
    }
    tk_own_lane = NULL;
    tk_unlock(&locked);
}

static tk_lane *unpark(void)
{
    tk_lane *lane = parked;
    if (lane) {
        parked = lane->next;
        parked_count--;
        lane->next = NULL;
    }
    return lane;
}

static void watch_for_thread_end(tk_lane *lane)
{
    if (!has_exit_key && !is_unloaded)
        has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
    if (has_exit_key)
        pthread_setspecific(exit_key, lane);
}

/* The first of the thread's lanes that is not at work, which may be a new one. Needs the lock. */
static tk_lane *idle_or_new_lane(void)
{
    tk_lane **link = &tk_own_lane;
    while (*link && (*link)->busy)
        link = &(*link)->next;
    if (*link)
        return *link;
    tk_lane *lane = parked ? unpark() : tk_lane_new();
    if (!lane)
        return NULL;
    lane->is_nested = link != &tk_own_lane;
    clear_spans(lane);
    if (tk_lane_is_current(lane))
        identify(lane);
    *link = lane;
    watch_for_thread_end(lane);
    return lane;
}

static TK_NEVER_INLINE tk_lane *acquire_with_lock(bool opens)
{
    tk_locked locked;
    tk_lock(&locked);
    if (opens)
        tk_session_open();
    tk_lane *lane = idle_or_new_lane();
    if (lane) {
        tk_lane_enter(lane);
        if (!tk_lane_is_current(lane) && tk_session.phase != TK_SESSION_PLANNED)
            tk_lane_catch_up(lane);
    }
    tk_unlock(&locked);
    return lane;
}

tk_lane *tk_lane_acquire(void)
{
    tk_lane *lane = tk_idle_lane();
    if (lane) {
        tk_lane_enter(lane);
        if (TK_LIKELY(tk_lane_is_current(lane)))
            return lane;
        tk_lane_leave(lane);
    }
    return acquire_with_lock(true);
}

void tracekit_record_name_thread(const char *name)
{
    tk_lane *lane = tk_inside ? NULL : acquire_with_lock(false);
    if (!lane)
        return;
    tk_copy_title(lane->title, name);
    lane->is_titled = false;
    if (tk_lane_is_current(lane) && lane->has_sink)
        tk_lane_introduce(lane);
    tk_lane_leave(lane);
}

void tk_lanes_retire(void)
{
    for (tk_lane *lane = tk_own_lane; lane; lane = lane->next) {
        if (!lane->busy)
            tk_lane_retire(lane);
    }
    for (tk_lane *lane = unpark(); lane; lane = unpark()) {
        tk_lane_retire(lane);
        free_lane(lane);
    }
}

void tk_lanes_forget(void)
{
    tk_own_lane = parked = NULL;
    parked_count = 0;
}

void tk_lanes_unload(void)
{
    if (has_exit_key)
        pthread_key_delete(exit_key);
    has_exit_key = false;
    is_unloaded = true;
}
