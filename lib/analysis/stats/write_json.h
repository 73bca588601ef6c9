/* The parts of the stats' JSON that a diff also uses. See report/json.h for ownership. */
#ifndef TK_ANALYSIS_STATS_WRITE_JSON_H
#define TK_ANALYSIS_STATS_WRITE_JSON_H

#include "analysis/stats/stats.h"
#include "report/json.h"

json_t *tk_json_keys(const tk_keys *keys);
json_t *tk_json_stats_summary(const tk_stats *stats);
json_t *tk_json_stacks(const tk_stats *stats);
json_t *tk_json_group_key(const tk_keys *keys, const tk_group *group);
json_t *tk_json_series_key(const tk_series *series);

/* These give null for NULL. */
json_t *tk_json_group_figures(const tk_group *group);
json_t *tk_json_series_figures(const tk_series *series);

#endif
