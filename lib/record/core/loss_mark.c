#define _GNU_SOURCE
#include "record/core/loss_mark.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/number_format.h"
#include "record/core/paths.h"

/* Both system calls take a path and one number. */
static bool act_on_mark(long call, const char *folder, uint32_t pid_namespace, long number)
{
    char path[TK_PATH_SIZE + 2 * TK_NUMBER_MAX + sizeof TK_LOSS_MARK_SUFFIX];
    char *name = stpcpy(stpncpy(path, folder, strnlen(folder, TK_PATH_SIZE - 1)), "/");
    int saved_errno = errno;
    name = tk_put_uint(stpcpy(tk_put_int(name, getpid()), "-"), pid_namespace);
    memcpy(name, TK_LOSS_MARK_SUFFIX, sizeof TK_LOSS_MARK_SUFFIX);
    bool succeeded = syscall(call, AT_FDCWD, path, number, 0) == 0;
    errno = saved_errno;
    return succeeded;
}

bool tk_loss_mark_add(const char *folder, uint32_t pid_namespace)
{
    return act_on_mark(SYS_mknodat, folder, pid_namespace, S_IFREG | 0600);
}

void tk_loss_mark_remove(const char *folder, uint32_t pid_namespace)
{
    act_on_mark(SYS_unlinkat, folder, pid_namespace, 0);
}
