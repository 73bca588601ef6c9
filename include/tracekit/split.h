/*
 * Cutting a trace into pieces, each of which is valid and opens by itself.
 *
 *     tracekit_splitter *splitter = tracekit_split_every(source, 1000000000);
 *     for (size_t index = 0; index < tracekit_splitter_count(splitter); index++) {
 *         tracekit_source *piece = tracekit_splitter_next(splitter);
 *         ...
 *         tracekit_source_free(piece);
 *     }
 *     if (tracekit_splitter_status(splitter) != TRACEKIT_OK)
 *         puts(tracekit_splitter_message(splitter));
 *     tracekit_splitter_free(splitter);
 *
 * A splitter takes over its input, even when it fails, and always sorts it. Making one does no I/O,
 * and gives NULL only for lack of memory; every call accepts that NULL. One thread at a time may
 * use a splitter and its pieces.
 */
#ifndef TRACEKIT_SPLIT_H
#define TRACEKIT_SPLIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "filter.h"
#include "options.h"
#include "source.h"
#include "status.h"

typedef struct tracekit_splitter tracekit_splitter;

/* A piece for each `duration` nanoseconds, from the first timed event, in which an event starts. */
TRACEKIT_API tracekit_splitter *tracekit_split_every(tracekit_source *input, int64_t duration);

/*
 * Consecutive pieces of at most `bytes` each, when they are written in `format` with the input's
 * options, before compression. TRACEKIT_FORMAT_AUTO is the input's format.
 */
TRACEKIT_API tracekit_splitter *tracekit_split_to_size(tracekit_source *input, uint64_t bytes,
                                                       tracekit_format format);

/* A piece for each TRACEKIT_PROPERTY_PROCESS or TRACEKIT_PROPERTY_THREAD that has events. */
TRACEKIT_API tracekit_splitter *tracekit_split_by(tracekit_source *input,
                                                  tracekit_property property);

/*
 * A piece for each span whose name matches, with what happens during it; GPU work goes by the time
 * of its launch. Without such a span it is TRACEKIT_ERROR_MISSING. The pattern is copied.
 */
TRACEKIT_API tracekit_splitter *tracekit_split_each(tracekit_source *input, const char *pattern,
                                                    tracekit_syntax syntax);

/*
 * Cuts spans to the time of each piece that they reach into. Default: false, which gives each such
 * piece the whole span. It must be set before any of the calls below.
 */
TRACEKIT_API void tracekit_splitter_set_clip(tracekit_splitter *splitter, bool clip);

/* The number of pieces: at least 1, or 0 after an error. The first call reads the whole input. */
TRACEKIT_API size_t tracekit_splitter_count(tracekit_splitter *splitter);

/*
 * What a piece holds: its start, as in "1.5ms", its ids and name, as in "7:8 worker", or its span's
 * name. It lasts until the next call, and is "" past the last piece. It quotes the trace: escape it
 * as needed.
 */
TRACEKIT_API const char *tracekit_splitter_label(tracekit_splitter *splitter, size_t index);

/*
 * The next piece, or NULL after the last or an error. The caller frees it before the splitter; it
 * can be read until the next piece is asked for.
 */
TRACEKIT_API tracekit_source *tracekit_splitter_next(tracekit_splitter *splitter);

/* TRACEKIT_OK and "", or the first error. The message may quote the trace. */
TRACEKIT_API tracekit_status tracekit_splitter_status(const tracekit_splitter *splitter);
TRACEKIT_API const char *tracekit_splitter_message(const tracekit_splitter *splitter);

TRACEKIT_API void tracekit_splitter_free(tracekit_splitter *splitter);

#endif
