/* The process's one recording. All of this needs the lock, except where it says otherwise. */
#ifndef TK_RECORD_CORE_SESSION_H
#define TK_RECORD_CORE_SESSION_H

#include <stdbool.h>
#include <stdint.h>

#include <tracekit/record.h>

#include "base/error.h"
#include "record/core/clock.h"
#include "record/core/sink.h"
#include "record/core/system.h"

typedef enum tk_phase_of_session {
    TK_SESSION_IDLE,
    TK_SESSION_PLANNED, /* the sink opens at the first event */
    TK_SESSION_OPEN,
    TK_SESSION_CLOSING /* the sink waits for its output, without the lock */
} tk_phase_of_session;

/* How to record. A forked child follows its parent's plan. */
typedef struct tk_plan {
    const tk_sink *(*open)(tk_error *error);
    char pattern[TK_PATH_SIZE]; /* of the file's name, or "" */
    uint64_t ring_size;
    bool is_for_children;     /* each can have an output of its own */
    bool is_inherited;        /* so the parent may be using the same name */
    bool is_from_environment; /* so no one may be checking for errors */
    bool appends;             /* to a complete trace of that name */
    bool is_imposed;          /* by a launcher, so the program cannot start or stop */
    uint64_t ticks_per_second;
    int64_t base_time;
    int64_t base_wall_time; /* the Unix time at `base_time` */
} tk_plan;

typedef struct tk_session_state {
    /* Changes with the sink, and is never 0. Thread buffers poll it without the lock. */
    uint32_t generation;
    bool awake; /* the environment has been read; may be read without the lock */
    bool paused;
    bool is_child;  /* of a fork */
    bool is_broken; /* its mapped file is lost, so all further events are */
    tk_phase_of_session phase;
    const tk_sink *sink; /* while open or closing */
    tk_plan plan;
    int64_t pid;
    int64_t load_wall_time;      /* when the program began; 0 once it has opened a trace */
    void (*on_new_thread)(void); /* while it is set, spans are tracked without a recording too */
    unsigned thread_indices;
    int64_t flush_interval;
    uint64_t lost;
    int64_t first_loss_time;
    char path[TK_PATH_SIZE];
    tk_error error;   /* of the recording */
    tk_error refusal; /* of the latest call that failed and left the recording alone */
} tk_session_state;

extern tk_session_state tk_session;

/* A clock as a buffer carries it. */
typedef struct tk_timer {
    tk_clock clock;
    tracekit_record_clock custom;
} tk_timer;

TK_ALWAYS_INLINE int64_t tk_timer_now(const tk_timer *timer)
{
    return TK_UNLIKELY(timer->custom) ? timer->custom() : tk_clock_now(&timer->clock);
}

tk_timer tk_session_timer(void);

/* Takes the clock of a launcher, if the process has not yet measured its own. */
void tk_session_share_clock(const tk_clock *clock);

static inline bool tk_session_is_listening(void)
{
    return tk_session.phase == TK_SESSION_PLANNED || tk_session.phase == TK_SESSION_OPEN ||
           tk_session.on_new_thread;
}

/* Plans a recording by `tk_session.plan`, whose clock it fills in. The session must be idle. */
void tk_session_plan(void);

/* Opens the sink of a planned recording. If that fails, the session is idle again. */
void tk_session_open(void);
void tk_session_close(void);

/* Ends a recording whose mapped file has been truncated, or has no room for a page. */
void tk_session_break(void);

/* Says on standard error why a setting of the environment failed. */
void tk_session_complain(const tk_error *error);

/* Clears `tk_session.refusal` and returns it. */
tk_error *tk_session_new_refusal(void);

/* folder.c: tells the launch that this process could not record everything. */
void tk_folder_note_loss(void);

/* These three need no lock. */

int64_t tk_session_now(void);

/* Follows the environment, the first time. */
void tk_session_wake(void);

/* Counts a lost event. `reason` is NULL where the session's error already says why. */
void tk_session_lose(const char *reason);

#endif
