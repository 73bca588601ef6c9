/* The trace being viewed: one indexed file, which several requests read at once. */
#ifndef CLI_VIEW_TRACE_H
#define CLI_VIEW_TRACE_H

#include <pthread.h>
#include <stdbool.h>

#include <tracekit/options.h>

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
    const char *original;   /* the one file that was converted, which validate reads; or NULL */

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

/* Where temporary files go. */
const char *view_temp_dir(void);

/* Opens a new file `count` times and removes its name. False, with errno set, if that fails. */
bool view_open_temporary(int *descriptors, size_t count);

#endif
