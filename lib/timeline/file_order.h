/*
 * What only the order of the file shows, noted as events go into a sort, and the pairing in time
 * order that draws on it.
 *
 * The notes travel in the events. A begin has a serial number in `duration`, and so has the end
 * that the file pairs with it. Only a begin that is known to be passed over keeps its length. `tie`
 * counts the spans of a thread that were written in a row with one start. In a flow event
 * inside a begin, it tells which of its thread's ends at that time would be written next, from 1.
 */
#ifndef TK_TIMELINE_FILE_ORDER_H
#define TK_TIMELINE_FILE_ORDER_H

#include "model/batch.h"
#include "timeline/timeline.h"

/* Start with tk_file_order_init. */
typedef struct tk_file_order {
    tk_timeline timeline;
    tk_budget budget;
    uint32_t section;   /* the caller's; sections may be shifted against each other */
    bool follows_file;  /* also at different times, on threads whose begins and ends allow it */
    bool is_mixed;      /* some thread has both begins and complete events */
    bool needs_lengths; /* some thread's spans cannot be nested without */
    bool needs_pairing; /* time order may pair begins otherwise than the file does */
    bool needs_async_pairing;
    bool has_flows_before_ends; /* of their own time */
    bool has_carried_flows;
    bool has_shared_ids; /* see TK_MAY_SHARE_ID */
    bool has_flow_uses;  /* see TK_IS_FLOW_USE */
    struct tk_last_async {
        uint64_t id;
        int64_t time;
        int64_t serial; /* of a begin; 0 for an end */
    } last_async;
    int64_t async_begins;
    tk_word_map serials;
} tk_file_order;

/* Open begins may take `memory`; past that, `budget.exceeded` is set and nothing more is paired. */
void tk_file_order_init(tk_file_order *order, size_t memory);

/* Those that return a bool return false if there is no memory. */

bool tk_file_order_note(tk_file_order *order, const tk_batch *batch);

/* After the last batch: adds the tk_thread_hash of each thread that writes children first. */
bool tk_file_order_finish(tk_file_order *order, tk_word_map *children_first);

/* Where the file pairs otherwise than time order. Each is the number of a begin, or 0. */
typedef struct tk_dispute {
    uint64_t disputed; /* it has another length by the file */
    uint64_t own;      /* the file gives it this end, but another of the same time has closed it */
} tk_dispute;

/* Then takes begins and ends, async ones too, in time order. A slice has its begin's number. */
bool tk_file_order_pair(tk_file_order *order, const tk_event *event, tk_step *step,
                        tk_dispute *dispute);

/* After the last of them, gives further disputed begins and then 0. `*cursor` starts at 0. */
uint64_t tk_file_order_next_disputed(const tk_file_order *order, size_t *cursor);

void tk_file_order_free(tk_file_order *order);

#endif
