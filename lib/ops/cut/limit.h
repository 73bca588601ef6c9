/* The limit on what a filter or a splitter remembers. */
#ifndef TK_OPS_CUT_LIMIT_H
#define TK_OPS_CUT_LIMIT_H

#include "model/source.h"

/*
 * Refuses to follow more threads, open spans, flows and counters at once than the memory budget
 * allows, so that no input makes their tables grow without end.
 */
static inline tracekit_status tk_check_followed(tk_source *source, size_t count)
{
    size_t most = TK_MAX(source->options.memory, TK_MIB(64)) / 32;
    if (count <= most)
        return source->error.status;
    return tk_fail(&source->error, TRACEKIT_ERROR_LIMIT,
                   "%s: over %zu threads, open spans, open flows and counters would have to be "
                   "followed at once; a larger memory budget (--memory) allows more",
                   source->name, most);
}

#endif
