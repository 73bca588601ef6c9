/* What figures must leave out: spans that cannot be placed, and events that a producer lost. */
#ifndef TK_MODEL_OMISSIONS_H
#define TK_MODEL_OMISSIONS_H

#include "model/batch.h"
#include "model/phase.h"
#include "model/recorded.h"

typedef struct tk_omissions {
    uint64_t without_time;   /* spans and counter samples */
    uint64_t without_length; /* complete events whose "dur" is negative or not a time */
    uint64_t lost_events;    /* as far as the producer counted them */
    bool overflowed;         /* it says that it lost events, with or without a count */
    bool ring_wrapped;
    bool has_unreadable_time; /* some of `without_time` have a "ts" */
} tk_omissions;

/* Where a "ts" cannot be read, its unit is the likely cause. */
#define TK_TIME_UNIT_HINT "if the JSON counts nanoseconds, read it with --time-unit ns"

/* Whether an event without a time has a "ts" all the same. */
static inline bool tk_has_unreadable_time(const tk_event *event)
{
    const tk_arg *time = TK_FIELD(event, "ts");
    return !(event->flags & TK_HAS_TIME) && time && time->type != TRACEKIT_TYPE_NULL;
}

/* A complete event with no "dur" at all is valid: it never ended. */
TK_ALWAYS_INLINE bool tk_has_invalid_length(const tk_event *complete)
{
    if (TK_LIKELY(complete->flags & TK_HAS_DURATION))
        return complete->duration < 0;
    const tk_arg *length = TK_FIELD(complete, "dur");
    return length && length->type != TRACEKIT_TYPE_NULL;
}

/* Metadata by which a producer says that its buffer was full. */
bool tk_marks_overflow(const tk_event *metadata);

/* Metadata by which a flight recorder says that it has dropped its oldest events. */
static inline bool tk_marks_ring_wrap(const tk_event *event)
{
    return tk_event_is_metadata(event, TK_STR("fxt_blob")) &&
           tk_arg_is_string(TK_ARG(event, "name"), TK_STR(TK_RING_WRAPPED_NAME));
}

/* A quick test: false for most events, which tk_count_omission would pass over. */
TK_ALWAYS_INLINE bool tk_may_be_omission(const tk_event *event)
{
    if (TK_UNLIKELY(!(event->flags & TK_HAS_TIME)))
        return true;
    if (event->phase == 'X')
        return tk_has_invalid_length(event);
    return event->phase == 'M' || (event->phase == 'i' && TK_STR_IS(event->name, TK_LOSS_NAME));
}

/* A loss counts even where it is not `is_selected`, since the lost events might have been. */
void tk_count_omission(tk_omissions *omissions, const tk_event *event, bool is_selected);

/* Counts them, unless `omissions` is NULL, and removes the spans that have no valid length. */
void tk_take_omissions(tk_omissions *omissions, tk_batch *batch);

void tk_add_omissions(tk_omissions *sum, const tk_omissions *more);

static inline bool tk_omits_spans(const tk_omissions *omissions)
{
    return omissions->without_time || omissions->without_length;
}

static inline bool tk_tells_of_loss(const tk_omissions *omissions)
{
    return omissions->overflowed || omissions->ring_wrapped;
}

#endif
