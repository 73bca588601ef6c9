/* Chrome's samples: the members "samples" and "stackFrames", and events of phase P. */
#ifndef TK_ANALYSIS_PROFILE_CHROME_SAMPLES_H
#define TK_ANALYSIS_PROFILE_CHROME_SAMPLES_H

#include "analysis/profile/profile.h"
#include "base/json_parts.h"
#include "model/event.h"

/* Errors are left in the profile. */
typedef struct tk_chrome_samples {
    tk_profile *profile;
    size_t max_item_size;
    tk_map frames; /* by id */
    tk_map names;
    tk_buffer text;
    tk_json_items items; /* of the member that is being read */
} tk_chrome_samples;

void tk_chrome_samples_init(tk_chrome_samples *samples, tk_profile *profile, size_t max_item_size);

void tk_chrome_samples_add_member(tk_chrome_samples *samples, const tk_event *piece);
void tk_chrome_samples_add_event(tk_chrome_samples *samples, const tk_event *event);

/* Adds the samples to the profile, now that all frames are known, and frees the rest. */
void tk_chrome_samples_finish(tk_chrome_samples *samples);

#endif
