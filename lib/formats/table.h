/* The table of formats. Other code asks a format's row, and never which format it has. */
#ifndef TK_FORMATS_TABLE_H
#define TK_FORMATS_TABLE_H

#include "io/input.h"
#include "model/encoder.h"
#include "model/index.h"
#include "model/viewer.h"

/* How well an input's first bytes fit a format. The first of the highest bids wins. */
typedef enum tk_bid {
    TK_BID_NO,
    TK_BID_POSSIBLE, /* loses to the magic number of a format that is not read */
    TK_BID_LIKELY,
    TK_BID_NEEDS_MORE, /* counts as TK_BID_NO where there are no more bytes */
    TK_BID_CERTAIN
} tk_bid;

enum {
    TK_MOST_BID_BYTES = 64 * 1024,
    TK_MOST_FAULTS = 128 /* of all formats together; a test checks it */
};

typedef struct tk_format {
    const char *name;        /* in --format and in reports */
    const char *title;       /* for people */
    const char *suffixes[3]; /* the first is given to new files */
    bool is_binary;
    bool is_build_log; /* its spans are named by the files that they made: see ops/merge/builds.h */

    /*
     * `start` is not empty, and `is_all` says that no more will be shown. NULL for a variant that
     * another row's decoder reads.
     */
    tk_bid (*bid)(tk_str start, bool is_all);
    /*
     * Whether bytes that no format has bid for are the rest of a trace whose start is lost. That is
     * known to be so `after_hole`, and otherwise needs better evidence. May be NULL.
     */
    bool (*is_remainder)(tk_str bytes, bool after_hole);
    /* The input, name and options are borrowed. */
    tracekit_status (*open_decoder)(tk_input *input, const char *name, const tk_options *options,
                                    tk_decoder **decoder, tk_error *error);
    /* Sets `*index` if the input has one, which says that it is sorted. May be NULL. */
    tracekit_status (*read_index)(tk_input *input, const char *name, const tk_options *options,
                                  tk_index **index, tk_error *error);

    /*
     * `sorted` promises events in the order of a sort, so that they can be laid out for display.
     * Returns NULL if there is no memory. A read-only format has `written_as` instead.
     */
    tk_encoder *(*new_encoder)(tracekit_format format, bool sorted, const tk_options *options);
    tracekit_format written_as;

    const tk_fault *faults; /* a list that several formats share is in one row only */
    size_t fault_count;
    const tk_fault *invalid_utf8; /* set if the decoder passes such strings on */
    const tk_viewer *viewer;
} tk_format;

/* Never NULL: TRACEKIT_FORMAT_AUTO and unknown values have a row without a name or traits. */
const tk_format *tk_format_row(tracekit_format format);

/* The common faults and then each format's, or NULL past the end. */
const tk_fault *tk_fault_at(size_t index);
size_t tk_fault_count(void);

/* Finds the highest bid for the input; or fails, and says what the input is instead. */
tracekit_status tk_sniff(tk_input *input, const char *name, tracekit_format *format,
                         tk_error *error);

#endif
