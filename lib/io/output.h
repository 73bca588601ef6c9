/* The bytes of an output on their way through compression to a file, memory or a callback. */
#ifndef TK_IO_OUTPUT_H
#define TK_IO_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include <tracekit/writer.h>

#include "base/buffer.h"
#include "base/error.h"

/* Where the bytes go. The first of path, write and data that is set counts; else the descriptor. */
typedef struct tk_destination {
    const char *path;
    tracekit_write_callback write;
    void *context;
    void **data; /* set with `size` by a successful close */
    size_t *size;
    int fd;
} tk_destination;

typedef struct tk_output_settings {
    tracekit_compression compression; /* not AUTO */
    int level;
    bool atomic;   /* a regular file appears only at the close */
    unsigned jobs; /* above 1, threads may compress and write, but never call a callback */
} tk_output_settings;

typedef struct tk_output tk_output;

/* `name` is borrowed, for messages. */
tracekit_status tk_output_open(const tk_destination *destination, const char *name,
                               tk_output_settings settings, tk_output **output, tk_error *error);

/* Takes the buffer's bytes and leaves it empty, maybe with other storage. */
tracekit_status tk_output_write(tk_output *output, tk_buffer *bytes, tk_error *error);

/*
 * As tk_output_write, and then marks a place at which a reader may want to start. In zstd that ends
 * a frame, and the close adds a seek table. A frame also ends by itself at 4 MiB.
 */
tracekit_status tk_output_end_part(tk_output *output, tk_buffer *bytes, tk_error *error);

/* Returns once a reader of the destination can decompress all that was written. */
tracekit_status tk_output_flush(tk_output *output, tk_error *error);

/* Makes a file that the output has opened no more readable than one with this mode and group. */
void tk_output_restrict(tk_output *output, mode_t mode, gid_t group);

/*
 * Tells the output of an input, and restricts it to that input's readers. Returns whether the close
 * may replace that input, and if so will sync first. What comes through a pipe may be any file.
 */
bool tk_output_add_input(tk_output *output, const struct stat *input);

tracekit_status tk_output_close(tk_output *output, tk_error *error);

/* Removes the temporary file of an atomic output, if it has a name. Async-signal-safe. */
void tk_output_remove_partial(const tk_output *output);

/* Without a successful close, an atomic output leaves nothing behind. Accepts NULL. */
void tk_output_free(tk_output *output);

#endif
