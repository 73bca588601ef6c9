/* The folder that the processes of a launch write to. */
#ifndef TK_RECORD_LAUNCH_FOLDER_H
#define TK_RECORD_LAUNCH_FOLDER_H

#include <limits.h>
#include <stdbool.h>

#include "model/options.h"

/* An empty path means none. A lock on the journal tells that its launch is still alive. */
typedef struct tk_folder {
    char path[PATH_MAX];
    char journal[PATH_MAX];
    int lock;
} tk_folder;

/* The folder's name has a hash of `name`, which is taken for a path. */
tracekit_status tk_folder_make(tk_folder *folder, const char *name, const tk_options *options,
                               tk_error *error);

/*
 * Takes over this user's latest folder for that name whose launch is gone, if there is one. The
 * name may also be the path of such a folder.
 */
bool tk_folder_adopt(tk_folder *folder, const char *name, const tk_options *options);

/* Gives a notice for each such folder, of whatever name. */
void tk_folder_tell_abandoned(const tk_options *options);

/* False if the path is too long. */
bool tk_join_path(char path[PATH_MAX], const char *folder, const char *name);

/* Calls `visit` for each file with that suffix, in the order of their names, until it fails. */
tracekit_status tk_folder_visit(const tk_folder *folder, const char *suffix,
                                tracekit_status (*visit)(void *context, const char *path),
                                void *context, tk_error *error);

/* Both leave `folder` empty, and accept one that is. */
void tk_folder_remove(tk_folder *folder);
void tk_folder_leave(tk_folder *folder);

#endif
