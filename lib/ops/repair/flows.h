/*
 * Makes every flow draw its arrows, and drops those that have none. Both passes take the same
 * sorted events, whose slices are in their final places.
 */
#ifndef TK_OPS_REPAIR_FLOWS_H
#define TK_OPS_REPAIR_FLOWS_H

#include "base/word_map.h"
#include "model/threads.h"
#include "ops/repair/changes.h"

typedef struct tk_flow_fixer {
    tk_changes *changes;
    const tk_word_map *lane_origins;
    const tk_viewer *viewer; /* of the output */
    /* What the first pass learns, by the number of each flow event. */
    TK_ARRAY(uint8_t) followed; /* a bit: a step or an end of its flow comes next */
    tk_word_map
        next_slices; /* for an end without "bp": the lane of its slice, or 0 if it has none */
    /* The state of a pass. */
    uint64_t count;
    tk_word_map flows;
    tk_word_map threads;
    size_t bytes;
} tk_flow_fixer;

void tk_flow_fixer_init(tk_flow_fixer *fixer, tk_changes *changes, const tk_word_map *lane_origins);

/* The first pass. False, here and below, if there is no memory. */
bool tk_flow_fixer_survey(tk_flow_fixer *fixer, const tk_event *event);
bool tk_flow_fixer_end_survey(tk_flow_fixer *fixer);

/* The second pass adds to `out` what becomes of each event; that may point into the event. */
bool tk_flow_fixer_add(tk_flow_fixer *fixer, tk_event *event, tk_batch *out);

/* Lets the second pass start again. */
void tk_flow_fixer_restart(tk_flow_fixer *fixer);

size_t tk_flow_fixer_bytes(const tk_flow_fixer *fixer);
void tk_flow_fixer_free(tk_flow_fixer *fixer);

#endif
