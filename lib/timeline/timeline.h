/*
 * The timeline: the one place that decides which events belong together.
 *
 * It takes events as a sort gives them, through tk_timeline_step in step.h, and tells each one's
 * thread, slice, parent, lane and flow. Callers keep their own data in its threads and slices.
 */
#ifndef TK_TIMELINE_TIMELINE_H
#define TK_TIMELINE_TIMELINE_H

#include "base/pool.h"
#include "base/word_map.h"
#include "model/scheduling.h"
#include "model/source.h"
#include "model/threads.h"
#include "timeline/flows.h"
#include "timeline/role.h"

/* What a caller asks for. */
enum {
    TK_PAIRS = 1 << 0,   /* of begins and ends */
    TK_NESTING = 1 << 1, /* parents and depths; needs pairs */
    TK_LANES = 1 << 2,   /* needs nesting */
    TK_ASYNC = 1 << 3,
    TK_FLOWS = 1 << 4,       /* with nesting, also the slices that they bind to */
    TK_NAMES = 1 << 5,       /* of threads and processes */
    TK_SPAN_LABELS = 1 << 6, /* a span's name and category, for as long as its slice lasts */
    TK_ASYNC_LABELS = 1 << 7,
    TK_CHECK_ORDER = 1 << 8, /* the events come in file order, until `needs_sort` */
    TK_TRUST_ORDER = 1 << 9  /* they are sorted, so an unmeasured begin pairs without its name */
};

/* What a step found odd. */
enum {
    TK_STRAY = 1 << 0,        /* an end closes nothing */
    TK_MISNAMED = 1 << 1,     /* no open span has the end's name; `other` is the innermost */
    TK_CROSSES = 1 << 2,      /* an end closes another span than the innermost, which is `other` */
    TK_NO_CATEGORY = 1 << 3,  /* an async end lacks that of its begin */
    TK_OVERLAPS = 1 << 4,     /* a span starts inside others and outlasts them; see `other` */
    TK_TOO_DEEP = 1 << 5,     /* for its parent's lane */
    TK_OUT_OF_LANES = 1 << 6, /* it is on the last, where it does not fit */
    TK_FOLLOWS_END = 1 << 7   /* a flow follows an end of its time, so viewers miss its slice */
};

enum {
    TK_MAX_LANES = 1024,   /* which bounds the search for a free one */
    TK_DEEPEST_SHOWN = 512 /* viewers drop deeper slices */
};

typedef struct tk_labels {
    tk_str name;
    tk_str category;
    size_t capacity;
    char bytes[];
} tk_labels;

/* A span, or an instant where flows are bound. It lasts while it is open or may be a parent. */
typedef struct tk_slice {
    struct tk_slice *above; /* these two link the open begins of a thread or an async track */
    struct tk_slice *below;
    struct tk_thread *thread;
    int64_t start;
    int64_t end;      /* TK_NEVER_ENDS until it is known */
    uint64_t ordinal; /* among the slices, from 1 */
    uint64_t name;    /* a hash; 0 for none */
    union {
        struct {
            struct tk_slice *parent; /* the innermost span that holds it whole */
            int64_t children_end;
        };
        struct { /* an async span, whose parent is `below` */
            uint64_t id;
            uint64_t track;
        };
    };
    tk_labels *labels;
    uint32_t depth; /* from 1 */
    uint16_t lane;
    uint16_t lane_depth;
    bool is_open; /* a begin without its end so far */
    bool is_async;
    bool is_measured;
    bool is_passed_over;
    bool is_nested;  /* it is on its thread's `nest` */
    uint64_t data[]; /* the caller's, and not zeroed */
} tk_slice;

/* TK_NEVER_ENDS while it has no end. */
static inline int64_t tk_slice_length(const tk_slice *slice)
{
    return slice->end == TK_NEVER_ENDS
               ? TK_NEVER_ENDS
               : TK_MIN(tk_subtract_clamped(slice->end, slice->start), TK_NEVER_ENDS - 1);
}

/* A flow end that binds to its thread's next slice. */
typedef struct tk_waiting_flow {
    struct tk_waiting_flow *next;
    tk_flow_point point;
} tk_waiting_flow;

typedef struct tk_process {
    tk_str name; /* the last that it was given */
    uint64_t data[];
} tk_process;

typedef struct tk_thread {
    tk_slice *begins; /* the innermost that is open and not passed over */
    tk_slice *nest;   /* the slice that started last; it and its parents may have ended */
    uint64_t newest_passed_over;
    int64_t last_start;
    int64_t last_end; /* the time of an end, unless a slice has started since */
    int64_t latest;   /* these two are for TK_CHECK_ORDER */
    bool is_past_spans;
    uint16_t lane_count;
    uint32_t number; /* from 1 */
    struct tk_lane *lanes;
    tk_waiting_flow *waiting;
    tk_process *process; /* these two come with TK_NAMES */
    tk_str name;
    uint64_t data[]; /* the caller's, and zeroed at first */
} tk_thread;

static inline void *tk_untyped(const void *data)
{
    return (void *)(uintptr_t)data;
}

/* The caller's data in a slice, a thread or a process. */
#define TK_DATA(type, owner) ((type *)tk_untyped((owner)->data))

/* How much of it there is in each. */
typedef struct tk_data_sizes {
    size_t slice;
    size_t thread;
    size_t process;
} tk_data_sizes;

typedef struct tk_timeline {
    tk_threads threads;
    tk_threads processes;
    tk_arena names;
    tk_word_map by_tid; /* of the first `by_tid_count` threads, once a context switch asks */
    size_t by_tid_count;
    tk_pool slices;
    uint64_t slice_count;
    tk_arena arena;    /* labels and lanes */
    tk_word_map async; /* the innermost open span of each track */
    tk_word_map index; /* of open begins, only while ends need searching: see pairs.c */
    tk_pool index_nodes;
    bool is_indexed;
    tk_flows flows;
    tk_pool waiting;
    tk_waiting_flow *arrived;
    int64_t latest_link;
    /* The answers may be wrong: the order is not a sort's, or begins lack lengths that matter. */
    bool needs_sort;
} tk_timeline;

/* What the timeline tells of one event. Slices in it can be read until the next step. */
typedef struct tk_step {
    tk_role role;
    unsigned oddities;
    tk_thread *thread; /* NULL for a member */
    /*
     * What the event opens or closes, what a flow event binds to, or the span that an async step
     * lies in. NULL if there is none, or the caller has not asked for it.
     */
    tk_slice *slice;
    tk_slice *other;
    const tk_flow_point *flow;      /* the event's own, or the one that it carries; or NULL */
    const tk_waiting_flow *arrived; /* the flow ends that have waited for this slice */
    tk_flow_point point;            /* what `flow` points to */
    tk_async_link link;             /* of an async event */
} tk_step;

/* The budget is borrowed, and may be NULL. */
void tk_timeline_init(tk_timeline *timeline, tk_data_sizes sizes, tk_budget *budget);

/* For a caller that restarts when the budget runs out, and so must be able to keep its threads. */
static inline void tk_timeline_exempt_threads(tk_timeline *timeline)
{
    timeline->threads.map.arena.budget = timeline->names.budget = NULL;
}

/* Forgets all slices and flows, for another pass. Threads stay, with their names and data. */
void tk_timeline_restart(tk_timeline *timeline);

void tk_timeline_free(tk_timeline *timeline);

static inline size_t tk_timeline_thread_count(const tk_timeline *timeline)
{
    return tk_threads_count(&timeline->threads);
}

static inline tk_thread *tk_timeline_thread_at(const tk_timeline *timeline, size_t index)
{
    return tk_threads_at(&timeline->threads, index);
}

static inline void tk_timeline_ids(const tk_timeline *timeline, const tk_thread *thread, tk_id *pid,
                                   tk_id *tid)
{
    tk_threads_ids(&timeline->threads, thread->number - 1, pid, tid);
}

/* After the last event: sets `needs_sort` if a begin that never ended was taken for a child. */
void tk_timeline_finish(tk_timeline *timeline);

/* Fails if a sorted trace `needs_sort` all the same, as the sort had no room to measure it. */
tracekit_status tk_timeline_check_lengths(const tk_timeline *timeline, const tk_source *source,
                                          tk_error *error);

/* Adds the name of a further lane of the thread, such as "main (lane 1)". */
void tk_add_lane_name(tk_buffer *text, const tk_timeline *timeline, const tk_thread *thread,
                      unsigned lane);

/* Those that return a pointer or a bool give NULL or false if there is no memory. */

/* Takes the name that a metadata event may give; TK_NAMES does this at each step. */
bool tk_timeline_take_name(tk_timeline *timeline, tk_thread *thread, const tk_event *metadata);

/* Sets the pid and tid of `ids` to those of a scheduled thread, whose pid the record may lack. */
bool tk_timeline_scheduled_ids(tk_timeline *timeline, tk_scheduled scheduled, tk_event *ids);

typedef TK_ARRAY(tk_slice *) tk_slices;

/* Lists the begins that are open, async ones too, in their order. The caller frees `items`. */
bool tk_timeline_list_open(const tk_timeline *timeline, tk_slices *open);

#endif
