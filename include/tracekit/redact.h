/*
 * Replacing private text in a trace by stand-ins, such as "<path-7>".
 *
 *     tracekit_source *source = tracekit_redact(tracekit_read_path("in.json", NULL),
 *                                               TRACEKIT_REDACT_PATHS | TRACEKIT_REDACT_URLS);
 *     tracekit_redact_matches(source, "alice|bob");
 *
 * Equal text gets the same stand-in, and other text another. Binary data cannot be searched, so it
 * is dropped, with a notice. Call the settings before the first read; their errors are the
 * source's.
 */
#ifndef TRACEKIT_REDACT_H
#define TRACEKIT_REDACT_H

#include <stddef.h>

#include "source.h"
#include "status.h"

enum {
    TRACEKIT_REDACT_PATHS = 1,
    TRACEKIT_REDACT_URLS = 2
};

/* Takes over `input`, and keeps its order. `kinds` is any of those flags, or 0. */
TRACEKIT_API tracekit_source *tracekit_redact(tracekit_source *input, unsigned kinds);

/* Also replaces each match of a POSIX extended regular expression. It may be called again. */
TRACEKIT_API void tracekit_redact_matches(tracekit_source *redaction, const char *regex);

/*
 * Makes stand-ins from a secret of at least 16 bytes, so that they agree in all traces that are
 * redacted with it. Default: they are numbered in the order of appearance.
 */
TRACEKIT_API void tracekit_redact_set_key(tracekit_source *redaction, const void *key, size_t size);

#endif
