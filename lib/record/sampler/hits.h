/* The named hit counters of the running program. All of this is async-signal-safe. */
#ifndef TK_RECORD_SAMPLER_HITS_H
#define TK_RECORD_SAMPLER_HITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void tk_hits_add(const char *name, uint64_t count);

/* The counters in the order of their first hits. False past the last. */
bool tk_hits_get(size_t index, const char **name, uint64_t *count);

/* Makes tk_hits_get count from now. */
void tk_hits_reset(void);

/* Reports the hits since the last call, whatever the resets. `report` may be NULL. */
void tk_hits_take(void (*report)(const char *name, uint64_t count));

#endif
