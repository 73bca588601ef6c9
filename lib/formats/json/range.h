/*
 * The fast path: parsing a run of strictly valid events, with no state outside the call.
 *
 * It stops after the last event that it is sure of, and leaves anything odd to the decoder.
 */
#ifndef TK_FORMATS_JSON_RANGE_H
#define TK_FORMATS_JSON_RANGE_H

#include <stdbool.h>
#include <stddef.h>

#include "model/decoder.h"

typedef enum tk_json_lead {
    TK_LEAD_SEPARATOR, /* the text follows an event; all events are separated as the first is */
    TK_LEAD_EVENT,     /* the text starts with an object: parse that one, whatever its keys */
    TK_LEAD_RECOVERED, /* likewise, from the recovery: an argument may be NaN or Infinity */
} tk_json_lead;

typedef struct tk_json_range {
    const char *text; /* TK_BUFFER_SLACK zeros must follow it; the events point into it */
    tk_json_lead lead;
    size_t max_event_size;
    tracekit_time_unit time_unit;
    tk_place place;     /* of the text; then of what was not parsed */
    size_t parsed;      /* result: the bytes up to the end of the last event */
    bool commas;        /* result: whether commas separated the events */
    bool too_many_args; /* result: it stopped at an event with more than TK_MOST_ARGS */
} tk_json_range;

typedef struct tk_json_tokenizer {
    /* Adds events and diagnostics to the batch. False if there is no memory. */
    bool (*parse)(tk_json_range *range, tk_batch *batch);
    /* Moves a place over `size` bytes. */
    void (*advance)(tk_place *place, const char *text, size_t size);
} tk_json_tokenizer;

extern const tk_json_tokenizer tk_json_portable_tokenizer;

/* The fastest that this processor can run. */
const tk_json_tokenizer *tk_json_best_tokenizer(void);

#ifdef __x86_64__
extern const tk_json_tokenizer tk_json_avx2_tokenizer;
#endif

#endif
