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
static bool act_on_mark(long call, const char *folder, long number)
{
    char path[TK_PATH_SIZE + TK_NUMBER_MAX + sizeof TK_LOSS_MARK_SUFFIX];
    char *name = stpcpy(stpncpy(path, folder, strnlen(folder, TK_PATH_SIZE - 1)), "/");
    memcpy(tk_put_int(name, getpid()), TK_LOSS_MARK_SUFFIX, sizeof TK_LOSS_MARK_SUFFIX);
    int saved_errno = errno;
    bool succeeded = syscall(call, AT_FDCWD, path, number, 0) == 0;
    errno = saved_errno;
    return succeeded;
}

bool tk_loss_mark_add(const char *folder)
{
    return act_on_mark(SYS_mknodat, folder, S_IFREG | 0600);
}

void tk_loss_mark_remove(const char *folder)
{
    act_on_mark(SYS_unlinkat, folder, 0);
}
