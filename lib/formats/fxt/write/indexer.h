/*
 * Building the index as sorted events go by.
 *
 * A window is read from the sections that its times lie in. A crossing is an event that such a
 * window needs from another section: the other half of a span, a point of a flow with the slice
 * that it binds to, a counter's last value. Spans that are one event need none, as their ends show.
 */
#ifndef TK_FORMATS_FXT_WRITE_INDEXER_H
#define TK_FORMATS_FXT_WRITE_INDEXER_H

#include "formats/display/layout.h"
#include "formats/fxt/index.h"
#include "io/output.h"
#include "model/omissions.h"
#include "model/paged_array.h"
#include "model/v8_profile.h"
#include "timeline/activity.h"

/* The indexer's data in a slice. */
typedef struct tk_indexed_slice {
    uint64_t begin;  /* addresses */
    uint64_t end;    /* 0 until an event has ended it */
    uint32_t anchor; /* its number among the slices that flows bind to, or 0 */
} tk_indexed_slice;

typedef struct tk_indexer {
    tk_layout *layout;
    TK_ARRAY(tk_fxt_section) sections;
    tk_fxt_section open;
    uint64_t address; /* of the next event */
    uint64_t members; /* pieces, which are not events */
    int64_t trace_end;
    bool is_disordered; /* the events were not sorted after all */
    bool has_counters;
    bool has_crossed_async;
    uint32_t intricacies; /* not 0 if any event is not simple: see tk_index */
    tk_activity activity;

    /* A failure here costs the windows, and not the trace. */
    tk_error error;
    tk_budget budget;
    tk_paged_array crossings;
    uint64_t crossing_count;
    tk_paged_array points;
    tk_paged_array anchors;
    uint32_t point_count;
    uint32_t anchor_count;
    bool has_carried_flows;
    /*
     * Flows of these keys are read all or none. The layout may have forgotten the one that a lone
     * point belongs to; and a slice that is read for another reason brings the point that it
     * carries.
     */
    tk_word_map shared_keys;
    tk_word_map series; /* the address of each counter's last value */
} tk_indexer;

void tk_indexer_start(tk_indexer *indexer, tk_layout *layout, const tk_options *options);

/* For a file that is to have no index. */
void tk_indexer_stop(tk_indexer *indexer);

/* The slow paths of tk_index_step. */
void tk_index_halves(tk_indexer *indexer, const tk_slice *closed);
void tk_index_flows(tk_indexer *indexer, const tk_event *event, const tk_step *step);
void tk_index_counter(tk_indexer *indexer, const tk_event *counter);
void tk_index_for_all(tk_indexer *indexer, const tk_event *event);

TK_ALWAYS_INLINE void tk_index_time(tk_indexer *indexer, int64_t time)
{
    indexer->is_disordered |= time < indexer->open.last_time;
    indexer->open.last_time = time;
}

TK_ALWAYS_INLINE void tk_index_step(tk_indexer *indexer, const tk_event *event, tk_role role,
                                    const tk_step *step)
{
    tk_index_time(indexer, event->time);
    indexer->intricacies |= event->field_count | (role > TK_ROLE_END && role != TK_ROLE_COUNTER) |
                            (role == TK_ROLE_END && !step->slice);
    tk_activity_add(&indexer->activity, event, role, step->thread, event->time);
    if (role == TK_ROLE_COMPLETE ||
        (role == TK_ROLE_BEGIN && TK_UNLIKELY(tk_is_whole_span(event)))) {
        indexer->open.latest_end = TK_MAX(indexer->open.latest_end, tk_span_end(event));
        indexer->trace_end = TK_MAX(indexer->trace_end, tk_event_known_end(event));
    }
    tk_indexed_slice *slice = step->slice ? TK_DATA(tk_indexed_slice, step->slice) : NULL;
    bool ends = role == TK_ROLE_END || role == TK_ROLE_ASYNC_END;
    if (slice && ends) {
        slice->end = indexer->address;
        indexer->has_crossed_async |= role == TK_ROLE_ASYNC_END && (step->oddities & TK_CROSSES);
        if (TK_UNLIKELY(slice->anchor || tk_section_of(slice->begin ^ slice->end)))
            tk_index_halves(indexer, step->slice);
    } else if (slice && role <= TK_ROLE_ASYNC_BEGIN) {
        *slice =
            (tk_indexed_slice){indexer->address, role == TK_ROLE_INSTANT ? indexer->address : 0, 0};
    }
    if (!ends && (step->flow || step->arrived))
        tk_index_flows(indexer, event, step);
    if (role == TK_ROLE_COUNTER)
        tk_index_counter(indexer, event);
    else if (TK_UNLIKELY(role == TK_ROLE_COMPLETE
                             ? !(event->flags & TK_HAS_DURATION) || event->duration < 0
                             : role == TK_ROLE_INSTANT &&
                                   (tk_may_be_omission(event) || tk_v8_kind_of(event))))
        tk_index_for_all(indexer, event);
    indexer->address++;
}

/* For an event that takes no step. These two return false if there is no memory. */
bool tk_index_aside(tk_indexer *indexer, const tk_event *event);

/* Starts a section with this event, or an empty file with NULL. */
bool tk_indexer_open_section(tk_indexer *indexer, const tk_event *first);

/* After the last event. The caller has set the `bytes` of all sections. */
tracekit_status tk_write_index(tk_indexer *indexer, tk_output *output, tk_buffer *out,
                               tk_error *error);

void tk_indexer_free(tk_indexer *indexer);

/* For write_index.c. */

/* An event that is needed by each window which is read from any of these sections. */
typedef struct tk_crossing {
    uint64_t address;
    uint32_t first;
    uint32_t last;
} tk_crossing;

/* Closes the last section, and adds the crossings that only the end of the trace shows. */
void tk_indexer_finish(tk_indexer *indexer);

#endif
