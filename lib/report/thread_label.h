/* Where a span ran: a thread or process of one input, as reports name it. */
#ifndef TK_REPORT_THREAD_LABEL_H
#define TK_REPORT_THREAD_LABEL_H

#include "base/buffer.h"
#include "model/event.h"
#include "model/rank.h"

typedef struct tk_thread_label {
    tk_id id;
    tk_str name;                           /* empty if the trace gives none */
    const struct tk_thread_label *process; /* NULL in a process */
    const char *file;
    tk_rank rank;   /* of a process, where a report needs it */
    bool shares_id; /* a process of an earlier input has the same */
} tk_thread_label;

/* "PID", or "PID:TID" for a thread, as filters take it. */
void tk_add_label_id(tk_buffer *text, const tk_thread_label *label);

/* "NAME (ID)", or the id where there is no name; then "in FILE" where that is ambiguous. */
void tk_add_label(tk_buffer *text, const tk_thread_label *label);

/* What may stay the same from run to run: the name, else the pid or tid alone. */
void tk_add_label_name(tk_buffer *text, const tk_thread_label *label);

/* What one of the three adds, in printable form. */
void tk_add_printable_label(tk_buffer *text, const tk_thread_label *label,
                            void (*add)(tk_buffer *text, const tk_thread_label *label));

#endif
