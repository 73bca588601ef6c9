/*
 * Which launch each piece of GPU work belongs to: the call with its "correlation", or else the
 * start of the flow that leads to it.
 *
 * Where clocks disagree, work starts before its launch. So a pass only notes both, and the answers
 * come after it.
 */
#ifndef TK_TIMELINE_LAUNCHES_H
#define TK_TIMELINE_LAUNCHES_H

#include "model/paged_array.h"
#include "model/rank.h"
#include "timeline/timeline.h"

/* What the timeline must be asked for. Without TK_FLOWS only correlations count. */
enum {
    TK_LAUNCH_FEATURES = TK_PAIRS | TK_NESTING | TK_FLOWS | TK_NAMES
};

#define TK_CORRELATION_ARG "correlation"

/* What a span is to a GPU, by the categories of PyTorch's profiler. */
typedef enum tk_gpu_kind {
    TK_GPU_NONE,
    TK_GPU_KERNEL,
    TK_GPU_COPY,
    TK_GPU_FILL,
    TK_GPU_UNTYPED, /* work without a category, known only by a flow from another process */
    TK_GPU_RANGE,   /* an annotation repeated on a stream, which goes with its first work */
    TK_GPU_WAIT
} tk_gpu_kind;

tk_gpu_kind tk_gpu_kind_of(tk_str category);

static inline bool tk_is_gpu_work(tk_gpu_kind kind)
{
    return kind >= TK_GPU_KERNEL && kind <= TK_GPU_UNTYPED;
}

/* The start of the data of each slice. */
typedef struct tk_launch_slice {
    uint64_t ordinal;
    uint64_t work; /* the number of its tk_gpu_span, or 0 */
    uint32_t tag;  /* the caller's, who sets it before tk_launches_note */
    bool has_category;
} tk_launch_slice;

/* A call, or a point of a flow. */
typedef struct tk_launch {
    int64_t time;
    const tk_process *process;
    uint64_t before; /* the call before it with its correlation, or the point that it comes from */
    uint32_t tag;    /* of its slice */
    bool is_on_gpu;
} tk_launch;

/* Work or a range. They are numbered from 1, in the order of their starts but for untyped work. */
typedef struct tk_gpu_span {
    uint64_t ordinal;
    int64_t start;
    int64_t end;
    const tk_thread *stream;
    uint64_t correlation;
    uint64_t point; /* the end of a flow that binds to it */
    uint32_t tag;
    tk_gpu_kind kind;
    bool has_correlation;
} tk_gpu_span;

/* It points into the timeline, which must outlast it. */
typedef struct tk_launches {
    tk_paged_array spans;
    uint64_t span_count;
    tk_paged_array calls;
    uint64_t call_count;
    tk_paged_array points;
    tk_paged_array latest; /* the latest call of each correlation, in blocks */
    tk_word_map blocks;
    tk_ranks ranks;
    uint64_t guessed; /* answers for which several processes had the correlation */
} tk_launches;

/* All is borrowed, and failures go to the budget's error. */
void tk_launches_init(tk_launches *launches, const tk_options *options, tk_budget *budget);
void tk_launches_free(tk_launches *launches);

/* Takes each event after its step, members too. False if there is no memory. */
bool tk_launches_note(tk_launches *launches, const tk_event *event, const tk_step *step,
                      uint64_t ordinal);

static inline tk_gpu_span tk_gpu_span_at(tk_launches *launches, uint64_t number)
{
    return *TK_PAGED_AT(&launches->spans, tk_gpu_span, number);
}

/* After the pass: the launch of the span with that number. False if it has none, or on failure. */
bool tk_find_launch(tk_launches *launches, uint64_t number, tk_launch *launch);

/* Warns if any answer was guessed. */
void tk_launches_notify(const tk_launches *launches, const tk_source *source);

#endif
