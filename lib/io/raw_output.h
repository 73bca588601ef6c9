/* The last step of an output: bytes as they are stored. */
#ifndef TK_IO_RAW_OUTPUT_H
#define TK_IO_RAW_OUTPUT_H

#include "io/atomic_file.h"
#include "io/output.h"

typedef struct tk_raw_output {
    tk_destination destination; /* a path has become a descriptor */
    const char *name;
    tk_atomic_file *atomic;
    bool owns_fd;
    bool grows_in_place; /* it has opened a file by its name, and not atomically */
    tk_audience audience;
    tk_buffer memory;
} tk_raw_output;

/* `raw` must be all zeros, and be freed also after a failure. */
tracekit_status tk_raw_output_open(tk_raw_output *raw, const tk_destination *destination,
                                   const char *name, bool atomic, tk_error *error);
tracekit_status tk_raw_output_write(tk_raw_output *raw, const char *data, size_t size,
                                    tk_error *error);
void tk_raw_output_restrict(tk_raw_output *raw, mode_t mode, gid_t group);
tracekit_status tk_raw_output_close(tk_raw_output *raw, tk_error *error);
void tk_raw_output_free(tk_raw_output *raw);

#endif
