/* An operation's events have no bytes in any file, so they are measured as they are written. */
#ifndef TK_ANALYSIS_INFO_WRITTEN_H
#define TK_ANALYSIS_INFO_WRITTEN_H

#include "io/spool.h"
#include "model/source.h"

/* All zeros at first. Free the spool after the reader. */
typedef struct tk_written {
    tk_spool *spool;
    uint64_t offset;
    tk_error *error;
} tk_written;

/*
 * Writes the source in its input's format, frees it, and returns a reader of the result. NULL after
 * an error.
 */
tk_source *tk_write_and_reread(tk_written *written, tk_source *source, tk_error *error);

#endif
