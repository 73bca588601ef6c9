/* The lowest layer of an input: its bytes as they are stored. */
#ifndef TK_IO_RAW_INPUT_H
#define TK_IO_RAW_INPUT_H

#include <stdatomic.h>
#include <sys/types.h>

#include "io/input.h"
#include "io/layer.h"

typedef struct tk_raw_input {
    tk_layer layer;
    tk_origin origin;
    const char *name;
    struct stat file; /* all zeros for memory or a callback */
    bool owns_fd;
    bool seekable;
    off_t start; /* where the descriptor stood at first */
    uint64_t total;
    _Atomic uint64_t done;
} tk_raw_input;

/* `raw` must be all zeros, and be closed also after a failure. */
tracekit_status tk_raw_input_open(tk_raw_input *raw, const tk_origin *origin, const char *name,
                                  tk_error *error);
tracekit_status tk_raw_input_read_at(const tk_raw_input *raw, uint64_t offset, char *buffer,
                                     size_t size, tk_error *error);
tracekit_status tk_raw_input_rewind(tk_raw_input *raw, tk_error *error);
void tk_raw_input_close(tk_raw_input *raw);

#endif
