/* A file that takes its name only once it is whole. */
#ifndef TK_IO_ATOMIC_FILE_H
#define TK_IO_ATOMIC_FILE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "base/error.h"
#include "io/audience.h"

typedef struct tk_atomic_file {
    int fd;
    int folder;
    const char *name; /* for messages */
    char *target;     /* its final name in the folder */
    struct stat old;  /* of the file that it replaces; the mode is 0 if there is none */
    mode_t mode;      /* what it gets at the commit; until then it is private */
    bool must_sync;   /* it replaces the only copy of its data */
    char temporary[32];
    atomic_bool has_temporary_name;
} tk_atomic_file;

/*
 * Starts the file that will replace `path`, or what that links to. Leaves `*file` NULL for a
 * device, a pipe or an open descriptor such as /dev/stdout, which can only be written in place.
 */
tracekit_status tk_atomic_file_open(const char *path, const char *name, tk_atomic_file **file,
                                    tk_error *error);

/* A target that is a mount point, as in a container, is overwritten. */
tracekit_status tk_atomic_file_commit(tk_atomic_file *file, tk_audience audience, tk_error *error);

/* These accept NULL. The first is async-signal-safe. */
void tk_atomic_file_remove_partial(const tk_atomic_file *file);
void tk_atomic_file_free(tk_atomic_file *file);

/* Whether the path leads to an open descriptor, as /dev/stdout does. */
bool tk_names_a_descriptor(const char *path);

#endif
