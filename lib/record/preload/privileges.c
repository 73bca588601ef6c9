/*
 * A process that changes its user or root may never reach the folder again. So it leaves its mark
 * before the change, and takes it back if it still can.
 */
#include <unistd.h>

#include "record/core/loss_mark.h"
#include "record/preload/preload.h"

#define WRAP_CHANGE(name, parameters, arguments)                                                   \
    TK_EXPORT int name parameters                                                                  \
    {                                                                                              \
        bool has_marked = tk_preload.is_on && tk_loss_mark_add(tk_preload.folder);                 \
        int result = TK_NEXT(name) arguments;                                                      \
        if (has_marked)                                                                            \
            tk_loss_mark_remove(tk_preload.folder);                                                \
        return result;                                                                             \
    }

WRAP_CHANGE(setuid, (uid_t uid), (uid))
WRAP_CHANGE(seteuid, (uid_t uid), (uid))
WRAP_CHANGE(setreuid, (uid_t ruid, uid_t euid), (ruid, euid))
WRAP_CHANGE(setresuid, (uid_t ruid, uid_t euid, uid_t suid), (ruid, euid, suid))
WRAP_CHANGE(chroot, (const char *path), (path))
