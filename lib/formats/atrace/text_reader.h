/* Turning the member "systemTraceEvents" into an event for each line. */
#ifndef TK_FORMATS_ATRACE_TEXT_READER_H
#define TK_FORMATS_ATRACE_TEXT_READER_H

#include "model/batch.h"
#include "model/options.h"

typedef struct tk_systrace_reader tk_systrace_reader;

/* `others` is what tells of the lines that are not marks. All is borrowed. NULL if no memory. */
tk_systrace_reader *tk_systrace_reader_new(const tk_options *options, const char *name,
                                           const tk_fault *others);

/* Replaces the member's pieces in the batch, unless the first shows that it is not ftrace text. */
tracekit_status tk_systrace_read(tk_systrace_reader *reader, tk_batch *batch, tk_error *error);

/* Accepts NULL. */
void tk_systrace_reader_free(tk_systrace_reader *reader);

#endif
