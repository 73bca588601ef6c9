#include "ops/validate/profile_rules.h"

#include "ops/validate/id_table.h"

tk_rule tk_profile_rule(unsigned fault)
{
    if (fault == TK_V8_MISSING_NODE)
        return TK_RULE_PROFILE_MISSING_NODE;
    return fault == TK_V8_UNEVEN ? TK_RULE_PROFILE_SAMPLE_COUNT : TK_RULE_PROFILE_NO_START;
}

tracekit_status tk_check_profiles(tk_v8_profiles *profiles, tk_timeline *timeline,
                                  tk_findings *findings)
{
    TK_TRY(tk_v8_profiles_finish(profiles));
    for (size_t index = 0; index < profiles->records.count; index++) {
        const tk_event *event = &profiles->records.items[index].event;
        for (unsigned faults = profiles->records.items[index].faults; faults;
             faults &= faults - 1) {
            const tk_thread *thread = tk_id_table_note(timeline, event);
            unsigned fault = faults & -faults;
            if (!thread)
                return tk_fail_memory(profiles->error);
            if (fault == TK_V8_EARLY)
                TK_FLAG_EVENT(findings, tk_profile_rule(fault), event, thread,
                              "this chunk comes before its \"Profile\", so Perfetto drops it");
            else
                tk_flag_event(findings, tk_profile_rule(fault), event, thread);
        }
    }
    return TRACEKIT_OK;
}
