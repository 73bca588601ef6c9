/* The journal read back. */
#ifndef TK_RECORD_LAUNCH_FACTS_H
#define TK_RECORD_LAUNCH_FACTS_H

#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"
#include "record/launch/journal.h"

typedef struct tk_entry {
    tk_fact fact;
    tk_str text;
} tk_entry;

/* All zeros is an empty list. */
typedef struct tk_facts {
    tk_buffer bytes;
    TK_ARRAY(tk_entry) entries; /* by time, then as they were written */
    bool torn;                  /* some fact was cut short, by a full disk, and is left out */
} tk_facts;

tracekit_status tk_facts_read(tk_facts *facts, const char *path, tk_error *error);
void tk_facts_free(tk_facts *facts);

#endif
