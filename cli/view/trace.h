/* The trace being viewed: one indexed file, which several requests read at once. */
#ifndef CLI_VIEW_TRACE_H
#define CLI_VIEW_TRACE_H

#include <pthread.h>
#include <stdbool.h>

#include <tracekit/options.h>

#include "frame/inputs.h"
#include "frame/values.h"

enum {
    VIEW_READERS = 5 /* the requests that may work at once; others wait */
};

typedef struct view_trace {
    /* What the command line gave, for the page's filter command. */
    cli_list inputs;
    cli_list reading_words;
    cli_list selection_words;
    const char *ui;

    tracekit_format format; /* of the input */
    cli_inputs files;       /* what the inputs name */
    bool has_pipe;          /* among those, which cannot be read again */

    /* A reader moves its descriptor's offset, so each has its own. -1 while it is lent. */
    int descriptors[VIEW_READERS];
    pthread_mutex_t lock;
    pthread_cond_t returned;
} view_trace;

/* Opens the inputs, and converts them unless they are one indexed file. Returns an exit status. */
int view_open_trace(view_trace *trace);

/* A descriptor at the file's start, or -1 if none comes free within a moment. */
int view_borrow_descriptor(view_trace *trace);
void view_return_descriptor(view_trace *trace, int fd);

/* Whether a writer says that viewers of its format will not show a part of the trace. */
bool view_tells_of_hiding(const tracekit_notice *notice);

/* Where temporary files go. */
const char *view_temp_dir(void);

/* Opens a new file `count` times and removes its name. False, with errno set, if that fails. */
bool view_open_temporary(int *descriptors, size_t count);

#endif
