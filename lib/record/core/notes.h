/* What describes the recording as a whole: names, metadata and losses. A ring never drops these. */
#ifndef TK_RECORD_CORE_NOTES_H
#define TK_RECORD_CORE_NOTES_H

#include <stdbool.h>

#include "record/core/request.h"
#include "record/core/sink.h"

/* Takes the lock. */
bool tk_notes_add(const tk_request *metadata);

/* These need the lock. The first two come just after the sink opens, and just before it closes. */
void tk_notes_begin(void);
void tk_notes_end(void);
void tk_notes_forget(void);

/* Where notes are being written, or NULL. */
const tk_chunk *tk_notes_chunk(void);

#endif
