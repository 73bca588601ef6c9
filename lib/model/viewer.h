/* What the viewers of a format, Perfetto above all, cannot draw or draw in their own way. */
#ifndef TK_MODEL_VIEWER_H
#define TK_MODEL_VIEWER_H

#include <stdbool.h>

/* Each row of the table of formats has one. */
typedef struct tk_viewer {
    /* Spans */
    bool keeps_tie_order;      /* file order decides at equal times */
    bool reorders_ties;        /* at equal times, ends and complete events go first */
    bool matches_ends_by_name; /* and by category; otherwise an end closes the innermost begin */

    /* Flows and async spans */
    bool ignores_async_scope;
    bool reads_ids_as_text;      /* so spelling counts; a number must be a signed 64-bit integer */
    bool needs_bool_flow_flags;  /* "flow_in" and "flow_out" */
    bool needs_numeric_flow_ids; /* an integer or hexadecimal, in "id" */
    bool flow_end_frees_id;      /* so a start cannot lead to several ends */
    bool binds_flows_to_async;   /* "bind_id" is drawn on async events */
    bool binds_flows_to_instants;
    bool infers_flow_direction; /* from the order in which slices name an id */

    /* Single events */
    bool plots_numeric_strings; /* as the values of a counter */
    bool ignores_numeric_counter_ids;
    bool checks_instant_scope;  /* drops an instant with an unknown scope, or without its ids */
    bool checks_metadata_types; /* of names and sort indices */
    bool rounds_times;          /* to a double that counts microseconds */
    bool fuses_tid_zero;        /* with the thread whose tid is the pid */
    bool names_by_string_ids;   /* a pid or tid that is a string overrides the given name */
    bool reads_system_trace;    /* shows "systemTraceEvents", which must be a string */

    /* Samples, and the parts of a system trace */
    bool shows_system_packets; /* ftrace events and the other packets that pass through */
    bool shows_v8_profiles;
    bool shows_stack_samples; /* events of phase P, and the member "samples" */
} tk_viewer;

/* A viewer with every trait that either has. */
static inline tk_viewer tk_viewer_union(tk_viewer a, tk_viewer b)
{
    for (unsigned at = 0; at < sizeof a; at++)
        ((unsigned char *)&a)[at] |= ((const unsigned char *)&b)[at];
    return a;
}

#endif
