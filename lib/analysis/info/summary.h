/* Counts a trace's events and bytes in one pass, in any order and in bounded memory. */
#ifndef TK_ANALYSIS_INFO_SUMMARY_H
#define TK_ANALYSIS_INFO_SUMMARY_H

#include "analysis/info/density.h"
#include "analysis/info/producer.h"
#include "analysis/info/samples.h"
#include "model/omissions.h"
#include "model/source.h"
#include "model/threads.h"
#include "model/time_clusters.h"
#include "model/wall_clock.h"
#include "report/thread_label.h"
#include "timeline/timeline.h"

typedef enum tk_event_kind {
    TK_KIND_COMPLETE,
    TK_KIND_BEGIN_OR_END,
    TK_KIND_ASYNC,
    TK_KIND_INSTANT,
    TK_KIND_COUNTER,
    TK_KIND_FLOW,
    TK_KIND_METADATA,
    TK_KIND_OTHER,
    TK_KIND_COUNT
} tk_event_kind;

enum {
    /* Spans shorter than 1 us, than 10 us, and so on up to 1 s; then all longer ones. */
    TK_LENGTH_CLASSES = 8,
    TK_SHORTEST_CLASS = 1000
};

/* Tallies by a text. Once the table is full, further texts share `rest`. */
typedef struct tk_word_tallies {
    tk_map map;
    tk_tally rest;
} tk_word_tallies;

typedef struct tk_thread_tally {
    tk_tally tally;
    tk_thread_label label;
    struct tk_thread_tally *process;
    tk_thread *on_timeline; /* once it has a begin or an end */
} tk_thread_tally;

/* Likewise by thread or process. */
typedef struct tk_thread_tallies {
    tk_threads table;
    tk_thread_tally rest;
} tk_thread_tallies;

/*
 * Metadata is in `all` and `kinds` only. An end counts under its begin's name and category, and
 * both under the span's length.
 */
typedef struct tk_summary {
    tk_tally all;
    tk_tally kinds[TK_KIND_COUNT];
    tk_tally lengths[TK_LENGTH_CLASSES];
    uint64_t arg_bytes; /* an estimate */
    tk_word_tallies names;
    tk_word_tallies categories; /* by the whole list */
    tk_word_tallies members;
    tk_thread_tallies threads;
    tk_thread_tallies processes;
    tk_density density;
    tk_time_clusters clusters;
    tk_omissions omissions;

    int64_t start; /* after `end` without a timed event */
    int64_t end;
    int64_t previous_time;
    uint64_t out_of_order; /* events that are earlier than the one before them */
    tk_wall_clock clock;
    tk_producer_guess producer;
    tk_sample_count samples;

    tk_arena arena; /* of thread and process names */
    tk_timeline timeline;
    tk_budget budget; /* once it is exceeded, ends count by themselves */
    tk_source *sort;  /* for begins and ends, with their bytes as keys; NULL to try file order */
    tk_batch halves;  /* on their way to it */
    bool is_binary;
    bool member_continues;
    bool failed;
} tk_summary;

/* Reads the source to its end. The summary must be freed, whatever the result. */
tracekit_status tk_summary_read(tk_summary *summary, tk_source *source, tk_error *error);

/* Gives only the number of events, their times and their density. False if there is no memory. */
bool tk_summary_of_index(tk_summary *summary, const tk_index *index);

/* The text's tally, or NULL if there is no memory. */
tk_tally *tk_word_tally(tk_word_tallies *tallies, tk_str text);

void tk_summary_free(tk_summary *summary);

#endif
