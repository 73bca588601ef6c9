/*
 * An empty file PID-NAMESPACE.lost in a launch's folder says that the process could not record
 * everything. Making it takes no descriptor and no room. Both calls are async-signal-safe, and keep
 * errno.
 */
#ifndef TK_RECORD_CORE_LOSS_MARK_H
#define TK_RECORD_CORE_LOSS_MARK_H

#include <stdbool.h>
#include <stdint.h>

#define TK_LOSS_MARK_SUFFIX ".lost"

/* Returns whether this call made the mark. */
bool tk_loss_mark_add(const char *folder, uint32_t pid_namespace);
void tk_loss_mark_remove(const char *folder, uint32_t pid_namespace);

#endif
