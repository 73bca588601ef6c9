/* Taking the notices of a whole chain of sources, each of which has its own copy of the options. */
#ifndef TK_OPS_VALIDATE_DIVERSION_H
#define TK_OPS_VALIDATE_DIVERSION_H

#include "model/source.h"

static inline void tk_divert_notices(tk_source *chain, tracekit_notice_handler handler,
                                     void *context)
{
    for (; chain; chain = chain->input)
        tracekit_options_set_notice_handler(&chain->options, handler, context);
}

#endif
