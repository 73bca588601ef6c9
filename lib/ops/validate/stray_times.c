#include "ops/validate/stray_times.h"

void tk_flag_strays(const tk_stray_check *check, tk_findings *findings)
{
    tk_strays strays = tk_find_strays(&check->clusters);
    for (size_t at = 0; at < TK_MOST_CLUSTERS; at++) {
        const tk_time_cluster *cluster = &check->clusters.items[at];
        for (uint64_t place = 0; strays.distances[at] && place < cluster->count; place++) {
            const tk_subject *event =
                &check->examples[at * TK_CLUSTER_EXAMPLES + place % TK_CLUSTER_EXAMPLES];
            if (tk_count_finding(findings, TK_RULE_STRAY_TIME, event->place.offset) &&
                place < TK_CLUSTER_EXAMPLES)
                tk_keep_finding(findings, TK_RULE_STRAY_TIME, event,
                                "the event lies %s %s the rest of the trace",
                                tk_distance_text(strays.distances[at]).text,
                                cluster->first < strays.first ? "before" : "after");
        }
    }
}
