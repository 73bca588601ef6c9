/*
 * Showing stack samples as perf samples. Their frames may come after them, so both wait in spools,
 * and the packets go at the end of the file. Notes keep the samples themselves.
 */
#ifndef TK_FORMATS_PERFETTO_WRITE_SAMPLES_H
#define TK_FORMATS_PERFETTO_WRITE_SAMPLES_H

#include "formats/perfetto/write/tracks.h"
#include "io/output.h"
#include "io/spool.h"

/* Start with tk_pb_samples_start. It must not move. */
typedef struct tk_pb_samples {
    const tk_options *options;
    tk_pb_tracks *tracks;
    tk_spool *taken;
    tk_spool *frames; /* the texts of the members "stackFrames" and "samples" */
    tk_spool *items;
    tk_spool **member; /* one of the two, while its pieces come; else NULL */
    bool in_member;
    tk_arena ids;
    tk_error error;
} tk_pb_samples;

void tk_pb_samples_start(tk_pb_samples *samples, tk_pb_tracks *tracks, const tk_options *options);

/* Takes any event or piece of a member, and keeps what it needs. Check `error` afterwards. */
void tk_pb_take_samples(tk_pb_samples *samples, const tk_event *event);

/* After the last event. `file` takes the bytes as they come, unless it is NULL. */
void tk_pb_write_samples(tk_pb_samples *samples, tk_output *file);

void tk_pb_samples_free(tk_pb_samples *samples);

#endif
