/* Telling an input's format by its first bytes. */
#ifndef TK_FORMATS_SNIFF_H
#define TK_FORMATS_SNIFF_H

#include <tracekit/options.h>

#include "io/input.h"

/* Gives FXT or JSON, whatever its form; or fails, and says what the input is instead. */
tracekit_status tk_sniff(tk_input *input, const char *name, tracekit_format *format,
                         tk_error *error);

#endif
