/*
 * A profile: where the samples fell, as a tree of spans, activities and functions.
 *
 *     tracekit_profile *profile = tracekit_profile_read(tracekit_read_path("in.fxt", NULL));
 *     if (tracekit_profile_write(profile, NULL, tracekit_to_stream, stdout) != TRACEKIT_OK)
 *         puts(tracekit_profile_message(profile));
 *     tracekit_profile_free(profile);
 *
 * Making a profile gives NULL only for lack of memory, and every call accepts that NULL. One thread
 * at a time may use a profile. <tracekit/sampler.h> makes one of the running program.
 */
#ifndef TRACEKIT_PROFILE_H
#define TRACEKIT_PROFILE_H

#include <stddef.h>
#include <stdint.h>

#include "event.h"
#include "layout.h"
#include "source.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_profile tracekit_profile;
typedef struct tracekit_profile_row tracekit_profile_row;

typedef enum tracekit_profile_part {
    TRACEKIT_PROFILE_FRAMES = 0,     /* each frame, then those under it, the heaviest first */
    TRACEKIT_PROFILE_ACTIVITIES = 1, /* the heaviest first */
    TRACEKIT_PROFILE_HITS = 2        /* likewise; the weight is the count */
} tracekit_profile_part;

/*
 * Reads the samples and hits of `tracekit record --sample`, Chrome's samples and V8's profiles.
 * Takes over the source, and has freed it on return. A trace with none of these is
 * TRACEKIT_ERROR_MISSING.
 */
TRACEKIT_API tracekit_profile *tracekit_profile_read(tracekit_source *source);

/*
 * Rewrites the names of the frames by a rule of tracekit_stats_fold, and joins those that become
 * equal under one parent.
 */
TRACEKIT_API void tracekit_profile_fold(tracekit_profile *profile, const char *rule);

/* The weight of all samples. One of tracekit's weighs as many sampling periods as it stands for. */
TRACEKIT_API double tracekit_profile_weight(const tracekit_profile *profile);

/* Rows last until their profile is folded or freed. An index past the end gives NULL. */
TRACEKIT_API size_t tracekit_profile_row_count(const tracekit_profile *profile,
                                               tracekit_profile_part part);
TRACEKIT_API const tracekit_profile_row *
tracekit_profile_row_at(const tracekit_profile *profile, tracekit_profile_part part, size_t index);

/* These accept NULL, as an empty row. The outermost frames have depth 0. */
TRACEKIT_API tracekit_string tracekit_profile_row_name(const tracekit_profile_row *row);
TRACEKIT_API size_t tracekit_profile_row_depth(const tracekit_profile_row *row);
TRACEKIT_API double tracekit_profile_row_total(const tracekit_profile_row *row);
TRACEKIT_API double tracekit_profile_row_self(const tracekit_profile_row *row);

/* In nanoseconds, of V8's samples alone, which last until the next. */
TRACEKIT_API int64_t tracekit_profile_row_total_time(const tracekit_profile_row *row);
TRACEKIT_API int64_t tracekit_profile_row_self_time(const tracekit_profile_row *row);

/* Writes text, JSON, folded stacks, Markdown or SVG. A top keeps the heaviest frames. */
TRACEKIT_API tracekit_status tracekit_profile_write(tracekit_profile *profile,
                                                    const tracekit_layout *layout,
                                                    tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_profile_status(const tracekit_profile *profile);
TRACEKIT_API const char *tracekit_profile_message(const tracekit_profile *profile);

TRACEKIT_API void tracekit_profile_free(tracekit_profile *profile);

#endif
