/* Whether a cut can make a second pass. */
#ifndef TK_OPS_CUT_LOOK_AHEAD_H
#define TK_OPS_CUT_LOOK_AHEAD_H

#include "model/source.h"

/*
 * Whether the stage's input can be read again. A stage may call itself live only because its reader
 * was not yet open when it was made.
 */
static inline bool tk_can_look_ahead(const tk_source *stage)
{
    const tk_source *source = stage->input;
    while (source->class->rewind && source->live && source->input)
        source = source->input;
    return source->class->rewind && !source->live;
}

#endif
