/* Joining the events that came from "systemTraceEvents" into that text again. */
#ifndef TK_FORMATS_ATRACE_TEXT_WRITER_H
#define TK_FORMATS_ATRACE_TEXT_WRITER_H

#include "base/word_map.h"
#include "io/output.h"
#include "model/source.h"
#include "model/system_trace.h"

/* All zeros at first. */
typedef struct tk_systrace_writer {
    tk_source *sort; /* of the lines, by their numbers; NULL until there is one */
    tk_batch lines;
    tk_buffer line;
    tk_word_map tasks; /* as a reader will know them from the lines written so far */
    bool lacks_newline;
} tk_systrace_writer;

static inline bool tk_is_from_system_text(const tk_event *event)
{
    return TK_FIELD(event, TK_LINE_FIELD);
}

/*
 * Keeps the line of such an event, with the time and ids that the event has now. It is not
 * `*taken` if no line can say what has become of it.
 */
tracekit_status tk_systrace_take(tk_systrace_writer *writer, const tk_event *event,
                                 const tk_options *options, bool *taken, tk_error *error);

/* Adds the JSON string to `out`, and moves that to `output` as it goes, unless this is NULL. */
tracekit_status tk_systrace_write(tk_systrace_writer *writer, tk_buffer *out, tk_output *output,
                                  tk_error *error);

void tk_systrace_writer_free(tk_systrace_writer *writer);

#endif
