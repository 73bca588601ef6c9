/* The rule stray-time. */
#ifndef TK_OPS_VALIDATE_STRAY_TIMES_H
#define TK_OPS_VALIDATE_STRAY_TIMES_H

#include "model/time_clusters.h"
#include "ops/validate/findings.h"

/* All zeros has seen no event. */
typedef struct tk_stray_check {
    tk_time_clusters clusters;
    tk_subject examples[TK_MOST_CLUSTERS * TK_CLUSTER_EXAMPLES];
} tk_stray_check;

TK_ALWAYS_INLINE void tk_stray_check_add(tk_stray_check *check, const tk_event *event,
                                         const struct tk_thread *thread)
{
    int example = tk_time_clusters_add(&check->clusters, event);
    if (TK_UNLIKELY(example >= 0))
        tk_remember(&check->examples[example], event, thread);
}

/* Counts all strays, and keeps findings for the examples among them. */
void tk_flag_strays(const tk_stray_check *check, tk_findings *findings);

#endif
