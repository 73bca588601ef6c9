#include "record/core/session.h"

#include <stdio.h>
#include <unistd.h>

#include "record/core/bus_error.h"
#include "record/core/embed.h"
#include "record/core/ids.h"
#include "record/core/kernel.h"
#include "record/core/notes.h"
#include "record/core/spans.h"

enum {
    /* The trace's count of lost events is exact up to here, and then follows in such steps. */
    LOSS_STEP = 1024,
    WALL_CLOCK_TRIES = 4
};

tk_session_state tk_session = {.generation = 1, .flush_interval = 100 * (int64_t)TK_MILLISECOND};

/* `own_clock` never changes once `has_clock` is set, so both are read without the lock. */
static tk_clock own_clock;
static bool has_clock;
static bool clock_is_shared;
static tracekit_record_clock custom_clock;
static uint64_t custom_rate;

static bool is_waking;
static uint32_t closed; /* wakes those who wait for another thread's close */

tk_timer tk_session_timer(void)
{
    tk_timer timer = {.custom = TK_LOAD(custom_clock)};
    if (TK_ACQUIRE(has_clock))
        timer.clock = own_clock;
    return timer;
}

int64_t tk_session_now(void)
{
    tk_timer timer = tk_session_timer();
    return tk_timer_now(&timer);
}

void tk_session_share_clock(const tk_clock *clock)
{
    if (has_clock)
        return;
    own_clock = *clock;
    clock_is_shared = true;
    TK_PUBLISH(has_clock, true);
}

/* The thread may be put aside between two readings, so the closest pair of several counts. */
static void read_wall_clock(tk_plan *plan)
{
    int64_t shortest = INT64_MAX;
    for (int i = 0; i < WALL_CLOCK_TRIES; i++) {
        int64_t before = tk_system_time(CLOCK_REALTIME);
        int64_t time = tk_session_now();
        int64_t length = tk_system_time(CLOCK_REALTIME) - before;
        if (length < shortest) {
            shortest = length;
            plan->base_time = time;
            plan->base_wall_time = before + length / 2;
        }
    }
}

static void plan_clock(tk_plan *plan)
{
    if (!has_clock && !custom_clock) {
        own_clock = tk_clock_measure();
        TK_PUBLISH(has_clock, true);
    }
    plan->ticks_per_second = custom_clock ? custom_rate : TK_SECOND;
    read_wall_clock(plan);
    if (clock_is_shared && !custom_clock)
        plan->base_wall_time = own_clock.wall_base + plan->base_time;
}

static void enter_phase(tk_phase_of_session phase)
{
    tk_session.phase = phase;
    TK_STORE(tk_session.generation, tk_session.generation % UINT32_MAX + 1);
    tk_gates_update();
}

static void clear_results(void)
{
    tk_session.error = tk_session.refusal = (tk_error){0};
    tk_session.path[0] = '\0';
    tk_session.thread_indices = 0;
    tk_session.is_broken = false;
    tk_session.first_loss_time = 0;
    TK_STORE(tk_session.lost, 0);
}

void tk_session_plan(void)
{
    clear_results();
    plan_clock(&tk_session.plan);
    enter_phase(TK_SESSION_PLANNED);
}

void tk_session_complain(const tk_error *error)
{
    static char line[sizeof "tracekit: \n" + sizeof error->message];
    int size = snprintf(line, sizeof line, "tracekit: %s\n", error->message);
    tk_kernel_write_error(line, (size_t)size);
}

static void report_failure(void)
{
    if (tk_session.error.status && tk_session.plan.is_from_environment)
        tk_session_complain(&tk_session.error);
}

void tk_session_break(void)
{
    if (tk_session.is_broken)
        return;
    tk_session.is_broken = true;
    tk_fail(&tk_session.error, TRACEKIT_ERROR_IO,
            "the recording ended: %s was truncated, or its disk is full", tk_session.path);
    if (tk_session.plan.is_imposed)
        tk_folder_note_loss();
}

void tk_session_open(void)
{
    if (tk_session.phase != TK_SESSION_PLANNED)
        return;
    tk_session.pid = getpid();
    tk_session.sink = tk_session.plan.open(&tk_session.error);
    enter_phase(tk_session.sink ? TK_SESSION_OPEN : TK_SESSION_IDLE);
    if (tk_session.sink) {
        tk_session.load_wall_time = 0;
        tk_notes_begin();
    } else {
        report_failure();
    }
}

void tk_session_close(void)
{
    while (tk_session.phase == TK_SESSION_CLOSING)
        tk_wait(&closed, TK_SECOND);
    if (tk_session.phase == TK_SESSION_OPEN) {
        tk_notes_end();
        tk_thread_buffers_retire();
        enter_phase(TK_SESSION_CLOSING);
        tk_session.sink->close();
        tk_session.sink = NULL;
        tk_wake(&closed);
        report_failure();
    } else if (tk_session.phase != TK_SESSION_PLANNED) {
        return;
    }
    tk_session.paused = false;
    enter_phase(TK_SESSION_IDLE);
}

void tk_session_after_fork(void)
{
    tk_session.is_child = tk_session.plan.is_inherited = true;
    is_waking = tk_session.awake;
    bool was_on = tk_session.phase == TK_SESSION_PLANNED || tk_session.phase == TK_SESSION_OPEN;
    if (tk_session.sink)
        tk_session.sink->forget();
    tk_session.sink = NULL;
    tk_session.pid = tk_own_pid();
    tk_thread_buffers_forget();
    tk_notes_forget();
    tk_ids_forget();
    clear_results();
    enter_phase(was_on && tk_session.plan.is_for_children ? TK_SESSION_PLANNED : TK_SESSION_IDLE);
}

void tk_session_wake(void)
{
    if (TK_LIKELY(TK_ACQUIRE(tk_session.awake)))
        return;
    tk_locked locked;
    tk_lock(&locked);
    /* What the hook calls may record, and so come back here. */
    if (!is_waking) {
        is_waking = true;
        tk_record_follow_environment();
        TK_PUBLISH(tk_session.awake, true);
        tk_gates_update();
    }
    tk_unlock(&locked);
}

tk_error *tk_session_new_refusal(void)
{
    tk_session.refusal = (tk_error){0};
    return &tk_session.refusal;
}

void tk_session_lose(const char *reason)
{
    uint64_t count = __atomic_add_fetch(&tk_session.lost, 1, __ATOMIC_RELAXED);
    if (count > LOSS_STEP && count % LOSS_STEP != 0)
        return;
    tk_locked locked;
    tk_lock(&locked);
    if (reason)
        tk_fail(&tk_session.error, TRACEKIT_ERROR_LIMIT, "events were lost: %s", reason);
    if (!tk_session.first_loss_time)
        tk_session.first_loss_time = tk_session_now();
    if (tk_session.phase == TK_SESSION_OPEN && tk_session.sink->front)
        tk_front_note_loss(tk_session.sink->front, TK_LOAD(tk_session.lost));
    tk_unlock(&locked);
}

void tk_record_set_sandboxed(bool is_sandboxed)
{
    static bool was_on;
    tk_locked locked;
    tk_lock(&locked);
    if (is_sandboxed) {
        was_on = tk_session.phase != TK_SESSION_IDLE;
        tk_session_close();
        tk_bus_errors_release();
    }
    TK_STORE(tk_is_sandboxed, is_sandboxed);
    if (!is_sandboxed && was_on)
        tk_session_plan();
    tk_unlock(&locked);
}

void tk_record_hold_spans(void (*on_new_thread)(void))
{
    tk_locked locked;
    tk_lock(&locked);
    tk_session_wake();
    bool changes = tk_session.on_new_thread != on_new_thread;
    tk_session.on_new_thread = on_new_thread;
    if (tk_session.phase == TK_SESSION_IDLE && changes)
        enter_phase(TK_SESSION_IDLE);
    tk_unlock(&locked);
}

int64_t tracekit_record_now(void)
{
    tk_session_wake();
    return tk_session_now();
}

tracekit_status tracekit_record_set_clock(tracekit_record_clock clock, uint64_t ticks_per_second)
{
    tk_locked locked;
    tk_lock(&locked);
    tracekit_status status = TRACEKIT_OK;
    if (tk_session.phase != TK_SESSION_IDLE) {
        status = tk_fail(tk_session_new_refusal(), TRACEKIT_ERROR_USAGE,
                         "the clock cannot change during a recording");
    } else if (clock && ticks_per_second == 0) {
        status = tk_fail(tk_session_new_refusal(), TRACEKIT_ERROR_USAGE,
                         "a clock needs at least one tick a second");
    } else {
        TK_STORE(custom_clock, clock);
        custom_rate = ticks_per_second;
    }
    tk_unlock(&locked);
    return status;
}

__attribute__((constructor(101))) static void note_load_time(void)
{
    tk_session.load_wall_time = tk_system_time(CLOCK_REALTIME);
}

/* The priority puts this after the program's own destructors, which may record. */
__attribute__((destructor(101))) static void close_at_exit(void)
{
    if (tk_inside || (!TK_ACQUIRE(tk_session.awake) && !tk_own_buffer))
        return;
    tk_locked locked;
    tk_lock(&locked);
    /* A child of vfork that calls exit shares its parent's recording. */
    bool is_borrowed = tk_session.phase == TK_SESSION_OPEN && tk_session.pid != getpid();
    tk_unlock(&locked);
    if (is_borrowed)
        return;
    tk_own_spans_end();
    tk_lock(&locked);
    tk_session_close();
    tk_thread_buffers_unload();
    tk_bus_errors_release();
    tk_unlock(&locked);
}
