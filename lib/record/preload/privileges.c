/*
 * A process that changes its user, root or mounts may never reach the folder again. So it leaves
 * its mark before the change, and takes it back if it still can.
 */
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/mount.h>
#include <unistd.h>

#include "record/core/loss_mark.h"
#include "record/preload/preload.h"

tk_change tk_before_change(void)
{
    if (!tk_preload.is_on)
        return (tk_change){0};
    uint32_t pid_namespace = tk_pid_namespace_of(getpid());
    return (tk_change){tk_loss_mark_add(tk_preload.folder, pid_namespace), pid_namespace};
}

void tk_after_change(tk_change change)
{
    if (change.has_marked)
        tk_loss_mark_remove(tk_preload.folder, change.pid_namespace);
}

#define WRAP_CHANGE(name, parameters, arguments)                                                   \
    TK_EXPORT int name parameters                                                                  \
    {                                                                                              \
        tk_change change = tk_before_change();                                                     \
        int result = TK_NEXT(name) arguments;                                                      \
        tk_after_change(change);                                                                   \
        return result;                                                                             \
    }

WRAP_CHANGE(setuid, (uid_t uid), (uid))
WRAP_CHANGE(seteuid, (uid_t uid), (uid))
WRAP_CHANGE(setreuid, (uid_t ruid, uid_t euid), (ruid, euid))
WRAP_CHANGE(setresuid, (uid_t ruid, uid_t euid, uid_t suid), (ruid, euid, suid))
WRAP_CHANGE(setfsuid, (uid_t uid), (uid))
WRAP_CHANGE(chroot, (const char *path), (path))
WRAP_CHANGE(setns, (int fd, int type), (fd, type))
WRAP_CHANGE(mount,
            (const char *source, const char *target, const char *type, unsigned long flags,
             const void *data),
            (source, target, type, flags, data))
WRAP_CHANGE(umount2, (const char *target, int flags), (target, flags))
