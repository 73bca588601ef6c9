/* What an output holds, but the viewers of its format do not show. */
#ifndef TK_FORMATS_HIDDEN_H
#define TK_FORMATS_HIDDEN_H

#include "model/batch.h"
#include "model/options.h"

/* All zeros is nothing. */
typedef struct tk_hidden {
    bool samples;
    bool ftrace_text;
    bool system_packets;
} tk_hidden;

/* The options name the format. */
void tk_look_for_hidden(tk_hidden *hidden, const tk_batch *batch, const tk_options *options);
void tk_warn_of_hidden(tk_hidden hidden, const tk_options *options);

#endif
