/* The flame graph of stats that keep stacks, and the parts of it that a diff also uses. */
#ifndef TK_ANALYSIS_STATS_WRITE_FLAME_H
#define TK_ANALYSIS_STATS_WRITE_FLAME_H

#include "analysis/stats/stats.h"
#include "report/flame.h"

void tk_stats_write_flame(const tk_stats *stats, tk_page *page);

void tk_flame_add_stats(tk_flame *flame, size_t side, const tk_stats *stats);

/* The async spans that the stacks lack, and a sentence on them, after a space, if there are any. */
uint64_t tk_count_unstacked_async(const tk_stats *stats);
void tk_add_unstacked_async(tk_buffer *words, uint64_t count);

#endif
