/* Counts a trace's stack samples, wherever it keeps them, and finds their times. */
#ifndef TK_ANALYSIS_INFO_SAMPLES_H
#define TK_ANALYSIS_INFO_SAMPLES_H

#include "model/samples.h"
#include "timeline/profiles.h"

/* It must not move. Errors are the source's. */
typedef struct tk_sample_count {
    uint64_t count;
    int64_t first; /* of those that are not events; above `last` if none has a time */
    int64_t last;
    tk_v8_profiles profiles;
    tk_sample_list list;
    tk_arena scratch;
} tk_sample_count;

void tk_sample_count_init(tk_sample_count *samples, tk_source *source);

/* Takes any event or piece of a member. */
void tk_sample_count_add(tk_sample_count *samples, const tk_event *event);

/* After the last of them. It frees all but the figures. */
void tk_sample_count_finish(tk_sample_count *samples);

#endif
