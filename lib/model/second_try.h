/* For a pass that hopes to need no sort, and must start over if it does. */
#ifndef TK_MODEL_SECOND_TRY_H
#define TK_MODEL_SECOND_TRY_H

#include "model/source.h"

/* Whether the source is a reader of a file or of memory that has given nothing yet. It opens it. */
static inline bool tk_is_unread_file(tk_source *source)
{
    return source && !source->input && source->class->rewind && !source->ended &&
           source->cursor.events.count == 0 &&
           tracekit_source_format(source) != TRACEKIT_FORMAT_AUTO && !source->live;
}

#endif
