/* The samples of V8's profiles: the events "Profile", "ProfileChunk" and "CpuProfile". */
#ifndef TK_ANALYSIS_PROFILE_V8_SAMPLES_H
#define TK_ANALYSIS_PROFILE_V8_SAMPLES_H

#include "analysis/profile/profile.h"
#include "timeline/profiles.h"

/* After the last event. It warns of what it cannot place; errors are left in the profile. */
void tk_add_v8_samples(tk_profile *profile, tk_v8_profiles *profiles, tk_source *source);

#endif
