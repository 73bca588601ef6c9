/* Built with -finstrument-functions. */
#include <sys/wait.h>

#include "sandbox.h"

static void step(void)
{
}

/* Enough calls to need further chunks, and enough time for samples. */
static void decode(char **arguments)
{
    step();
    allow_only_write_and_exit(arguments[0]);
    for (volatile int i = 0; i < 500000; i++)
        step();
    CHECK(write(STDOUT_FILENO, "ok\n", 3) == 3);
}

static void strict(char **arguments)
{
    (void)arguments;
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    step();
    syscall(SYS_exit, write(STDOUT_FILENO, "ok\n", 3) != 3);
}

/* The filter passes to a fork, and to the programs that are started in each way. */
static void inherit(char **arguments)
{
    struct sock_filter filter[] = {LOAD_CALL, IF_CALL(SYS_writev, SECCOMP_RET_KILL_PROCESS),
                                   BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    char *copy[1024] = {0};
    for (size_t i = 0; environ[i] && i < 1023; i++)
        copy[i] = strdup(environ[i]);
    CHECK(install_filter(arguments[0], filter, sizeof filter) == 0);
    int status = -1;
    if (fork() == 0)
        exit(0);
    CHECK(wait(&status) > 0 && status == 0);
    CHECK(system("true") == 0); /* NOLINT(cert-env33-c) */
    execle("/bin/echo", "echo", "ok", NULL, copy);
}

static void refused(char **arguments)
{
    struct sock_filter filter[] = {LOAD_CALL};
    CHECK(install_filter(arguments[0], filter, sizeof filter) < 0);
    step();
}

int main(int argc, char **argv)
{
    static const scenario list[] = {{"decode", decode},
                                    {"strict", strict},
                                    {"inherit", inherit},
                                    {"refused", refused},
                                    {NULL, NULL}};
    (void)argc;
    return run_scenario(list, argv);
}
