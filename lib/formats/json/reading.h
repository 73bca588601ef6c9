/* The state that the parts of the JSON decoder share. */
#ifndef TK_FORMATS_JSON_READING_H
#define TK_FORMATS_JSON_READING_H

#include "formats/atrace/text_reader.h"
#include "formats/json/decoder.h"
#include "formats/json/window.h"
#include "model/decoder.h"
#include "model/samples.h"

/* How far to look ahead to tell what something is. */
enum {
    TK_LONGEST_PROBE = 1024 * 1024
};

typedef enum tk_json_state {
    TK_JSON_AT_TOP, /* outside any document, or between the events of JSON Lines */
    TK_JSON_IN_ARRAY,
    TK_JSON_IN_MEMBERS,
    TK_JSON_AFTER_MEMBERS_EVENT,
    TK_JSON_SKIPPING,
} tk_json_state;

/* What a step of the decoder comes to. */
typedef enum tk_json_step {
    TK_STEP_DONE,
    TK_STEP_MORE, /* it needs more text than is at hand; it can be taken again */
    TK_STEP_FAILED,
} tk_json_step;

/* Skipping from something unreadable to the next event. */
typedef struct tk_json_skip {
    tk_json_state resume;
    tk_place start;
    bool is_damage; /* part of an event or a member, and not other text */
    bool is_reported;
    bool from_cut;          /* the event ran to the end of the input */
    char previous;          /* the last byte that was not blank */
    size_t depth;           /* of the brackets in other text */
    uint64_t no_end_before; /* an offset up to which no bracket ends the events */
} tk_json_skip;

typedef struct tk_json_reading {
    tk_decoder decoder;
    const char *name;
    const tk_options *options;
    size_t max_event_size;
    tracekit_time_unit time_unit;
    tk_json_window window;
    bool needs_more;
    bool has_byte_order_mark; /* that is yet to be reported */

    /* Of the call in progress. */
    tk_batch *batch;
    tk_error *error;

    tk_json_state state;
    bool is_trace;
    const char *other_format; /* what the keys suggest that it is instead */
    uint64_t documents;
    bool in_lines;
    bool lacks_brackets; /* commas stand between the lines */
    bool in_envelope;
    uint64_t inner_envelopes; /* open objects that are the value of "traceEvents" */
    size_t preamble_braces;   /* open in the log before the trace */
    bool has_other_items;     /* before any event; without one, it is not an empty trace */
    bool starts_with_text;    /* and not with JSON */
    bool is_damaged;          /* so the structure may not be what it seems */
    bool is_cut;
    bool has_items; /* the array, or the run of lines */
    bool comma_seen;
    unsigned opened_in_a_row;
    tk_json_skip skip;

    tk_recovery event_recovery;
    tk_batch parsed; /* events that point into the window or the recovery */

    tk_recovery member_recovery;
    tk_buffer member_key;
    tk_place member_place;
    bool in_member;
    bool member_has_text;
    bool member_has_events;
    bool in_members_event;
    tk_json_state after_members_event;
    uint64_t member_faults_seen;
    tk_sample_mover samples;
    bool has_system_text;
    tk_systrace_reader *system; /* NULL until there is such text */
} tk_json_reading;

/* reading.c */
void tk_json_diagnose(tk_json_reading *reading, const tk_fault *fault, tk_place place);
void tk_json_diagnose_here(tk_json_reading *reading, tk_json_fault fault);
void tk_json_diagnose_recovered(tk_json_reading *reading, const tk_recovery *recovery,
                                uint64_t faults);
tk_json_step tk_json_fail_memory(tk_json_reading *reading);
tk_json_step tk_json_fail_depth(tk_json_reading *reading, size_t at);
tk_json_step tk_json_fail_size(tk_json_reading *reading);
tk_json_step tk_json_fail_format(tk_json_reading *reading);

/* Skips blanks; TK_STEP_DONE means that a token is next. */
tk_json_step tk_json_skip_blanks(tk_json_reading *reading);

/* objects.c */
typedef enum tk_json_object {
    TK_OBJECT_EVENT,
    TK_OBJECT_ENVELOPE,
    TK_OBJECT_OTHER
} tk_json_object;

/* Tells what the object that is next is, and takes nothing. */
tk_json_step tk_json_probe(tk_json_reading *reading, tk_json_object *kind);

/* Takes the object that is next among events or at the top. */
tk_json_step tk_json_take_object(tk_json_reading *reading);

/* Whether events separated like this can follow here. If so, reports any missing commas. */
bool tk_json_accept_separators(tk_json_reading *reading, bool commas, const tk_batch *events);

/* Puts the event that is next in `parsed`, and its end in `*end`. It takes nothing yet. */
tk_recovery_result tk_json_parse_next(tk_json_reading *reading, size_t *end);

/* resync.c */
void tk_json_start_skipping(tk_json_reading *reading, tk_json_skip skip);
tk_json_step tk_json_step_skipping(tk_json_reading *reading);

/* Starts skipping after damage that has been reported. */
void tk_json_skip_damage(tk_json_reading *reading);

/* Drops the rest of the text, and reports the hole that ends it. */
tracekit_status tk_json_cross_hole(tk_json_reading *reading);

/* members.c */
void tk_json_start_members(tk_json_reading *reading);
void tk_json_resume_members(tk_json_reading *reading);
tk_json_step tk_json_step_members(tk_json_reading *reading);
tk_json_step tk_json_step_after_members_event(tk_json_reading *reading);

/* Completes a member that the input leaves open. */
tk_json_step tk_json_close_member(tk_json_reading *reading);

/* Likewise, and goes back to the events. */
tk_json_step tk_json_leave_members(tk_json_reading *reading);

static inline void tk_json_start_array(tk_json_reading *reading)
{
    reading->state = TK_JSON_IN_ARRAY;
    reading->has_items = false;
    reading->comma_seen = false;
}

#endif
