/* A run of bytes that grows in memory up to a budget, and beyond it in an unlinked file. */
#ifndef TK_IO_SPOOL_H
#define TK_IO_SPOOL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Any one thread at a time may change a spool; several may read one that no longer changes. */
typedef struct tk_spool tk_spool;

/* Memory is taken as it is needed, and the file is made only when it is. NULL if no memory. */
tk_spool *tk_spool_new(size_t memory, const char *temp_dir);

uint64_t tk_spool_size(const tk_spool *spool);

/* Small appends are cheap, also past the budget. */
tracekit_status tk_spool_append(tk_spool *spool, const void *data, size_t size, tk_error *error);

/* These work on bytes that were appended. */
tracekit_status tk_spool_read(const tk_spool *spool, uint64_t offset, void *data, size_t size,
                              tk_error *error);
tracekit_status tk_spool_overwrite(tk_spool *spool, uint64_t offset, const void *data, size_t size,
                                   tk_error *error);

/* Moves all to the file and frees the memory, if that holds only a small part by now. */
tracekit_status tk_spool_evict(tk_spool *spool, tk_error *error);

/* The bytes in place, until they are evicted or freed. NULL unless in memory in one piece. */
const char *tk_spool_view(const tk_spool *spool, uint64_t offset, size_t size);

/* Accepts NULL. */
void tk_spool_free(tk_spool *spool);

#endif
