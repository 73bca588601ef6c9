/* The relay's output: a program's sink, or a writer on a file or stream. */
#ifndef TK_RECORD_RELAY_OUTPUT_H
#define TK_RECORD_RELAY_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <tracekit/record.h>
#include <tracekit/writer.h>

#include "base/buffer.h"
#include "model/options.h"
#include "record/core/trace_file.h"

/* The first of sink, stream and file that is set counts. */
typedef struct tk_relay_output {
    tracekit_record_sink sink;
    void *context;
    FILE *stream;
    tk_trace_file file;
    tk_options options;

    /* The next two are shared with the threads that wait for the relay. */
    uint64_t heartbeat;
    bool is_abandoned; /* the program may have freed its sink or closed its stream */

    tracekit_writer *writer;
    uint64_t delivered; /* events of the latest trace that the sink has taken */
    tk_error error;
} tk_relay_output;

/* Each gives false once the output has failed. */

/* Passes on the events of an FXT trace. */
bool tk_relay_output_write(tk_relay_output *output, tk_str trace);
bool tk_relay_output_flush(tk_relay_output *output);

/* Completes the output and releases all that the output holds. */
bool tk_relay_output_close(tk_relay_output *output);

#endif
