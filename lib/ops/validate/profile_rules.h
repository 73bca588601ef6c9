/* The rules for V8's profiles within a trace. */
#ifndef TK_OPS_VALIDATE_PROFILE_RULES_H
#define TK_OPS_VALIDATE_PROFILE_RULES_H

#include "ops/validate/findings.h"
#include "timeline/profiles.h"

/* The rule for one of a record's faults. */
tk_rule tk_profile_rule(unsigned fault);

/* After the last event. The timeline is the table of ids. Errors are those of the profiles. */
tracekit_status tk_check_profiles(tk_v8_profiles *profiles, tk_timeline *timeline,
                                  tk_findings *findings);

#endif
