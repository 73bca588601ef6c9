/* Where the preloaded library is. */
#ifndef TK_RECORD_LAUNCH_PRELOAD_PATH_H
#define TK_RECORD_LAUNCH_PRELOAD_PATH_H

#include "record/launch/folder.h"

/* A path that LD_PRELOAD can hold, which may lead through the folder. `given` may be NULL. */
tracekit_status tk_locate_preload(char path[PATH_MAX], const char *given, const tk_folder *folder,
                                  tk_error *error);

#endif
