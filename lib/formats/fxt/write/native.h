/* Writing an event that came from one of FXT's own records as that record again. */
#ifndef TK_FORMATS_FXT_WRITE_NATIVE_H
#define TK_FORMATS_FXT_WRITE_NATIVE_H

#include "formats/fxt/write/notes.h"

/* False, with nothing written, unless reading the record would give exactly this event. */
bool tk_write_native(tk_notes *notes, const tk_event *event);

#endif
