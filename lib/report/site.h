/* Where a span ran: a thread or process of one input, as reports name it. */
#ifndef TK_REPORT_SITE_H
#define TK_REPORT_SITE_H

#include "base/buffer.h"
#include "model/event.h"

typedef struct tk_site {
    tk_id id;
    tk_str name;                   /* empty if the trace gives none */
    const struct tk_site *process; /* NULL in a process */
    const char *file;
} tk_site;

/* "PID", or "PID:TID" for a thread, as filters take it. */
void tk_add_site_id(tk_buffer *text, const tk_site *site);

/* "NAME (ID)", or the id where there is no name. */
void tk_add_site(tk_buffer *text, const tk_site *site);

/* What may stay the same from run to run: the name, else the pid or tid alone. */
void tk_add_site_name(tk_buffer *text, const tk_site *site);

/* What one of the three adds, in printable form. */
void tk_add_printable_site(tk_buffer *text, const tk_site *site,
                           void (*add)(tk_buffer *text, const tk_site *site));

#endif
