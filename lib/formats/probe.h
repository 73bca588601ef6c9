/* What a file that was found in a folder is, rather than named. */
#ifndef TK_FORMATS_PROBE_H
#define TK_FORMATS_PROBE_H

#include <tracekit/probe.h>

#include "model/source.h"

/* Whether it is the hidden log that a build keeps. */
bool tk_is_own_log_of_build(const tk_source *reader);

/* For a reader that has failed as no trace before its first event: whether it once was one. */
bool tk_is_lost_trace(const tk_source *reader);

#endif
