/* Joining sorted sources that share no thread, without storing or copying what they point to. */
#ifndef TK_SORT_INTERLEAVE_H
#define TK_SORT_INTERLEAVE_H

#include "model/source.h"

enum {
    TK_MOST_INTERLEAVED = 8 /* besides the first; each holds its batches and a thread */
};

/*
 * The events of `input` and of the others in one order. At a tie the earlier source comes first.
 * It takes over all of them, as tk_stage_new does.
 */
tk_source *tk_interleave(tk_source *input, tk_source **others, size_t count);

#endif
