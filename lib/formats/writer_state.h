/* What the writer and its drafts share. */
#ifndef TK_FORMATS_WRITER_STATE_H
#define TK_FORMATS_WRITER_STATE_H

#include "formats/hidden.h"
#include "formats/writer.h"
#include "io/output.h"
#include "model/encoder.h"
#include "model/source.h"

/* The draft is always the last event of the writer's pending batch. */
struct tracekit_draft {
    tracekit_writer *writer;
    uint32_t arg_room; /* so that adding arguments does not copy the list each time */
};

struct tracekit_writer {
    tk_options options;
    tk_error error;
    tk_output *output;
    tk_encoder *encoder; /* made at the first event, when it is known whether they come sorted */
    tk_buffer bytes;
    tk_source *sort;
    bool comes_sorted;
    bool has_events;
    bool joins_ties; /* see sort/tied_pairs.h */
    tk_hidden hidden;
    bool is_closed;

    tk_batch pending;
    tracekit_draft draft;
    int64_t pid;
    int64_t tid;
    char name[];
};

static inline bool tk_writer_sorts(const tracekit_writer *writer)
{
    return !writer->options.keep_order && !writer->comes_sorted;
}

/* Whether the writer can take an event; if so, `pending` has room for it. */
bool tk_writer_make_room(tracekit_writer *writer);

#endif
