/* Sandboxing with seccomp, as decoders and privilege-separated children do. */
#ifndef TESTS_LAUNCH_SANDBOX_H
#define TESTS_LAUNCH_SANDBOX_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "scenario.h"

#define LOAD_CALL BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0)
#define IF_CALL(number, action) BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 1), BPF_STMT(BPF_RET, action)

/* `way` is "prctl", or else it goes as libseccomp does. */
UNTRACED static long install_filter(const char *way, struct sock_filter *filter, size_t size)
{
    struct sock_fprog program = {size / sizeof *filter, filter};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    if (strcmp(way, "prctl") == 0)
        return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program);
}

UNTRACED static void allow_only_write_and_exit(const char *way)
{
    struct sock_filter filter[] = {LOAD_CALL, IF_CALL(SYS_write, SECCOMP_RET_ALLOW),
                                   IF_CALL(SYS_exit_group, SECCOMP_RET_ALLOW),
                                   BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
    CHECK(install_filter(way, filter, sizeof filter) == 0);
}

#endif
