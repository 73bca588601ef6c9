#include "record/signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static const int relayed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

enum {
    RELAYED_COUNT = sizeof relayed / sizeof relayed[0]
};

static tracekit_launch *_Atomic running;
static volatile sig_atomic_t early_signal;

/* The terminal signals the whole group, except that a hangup goes only to the session's leader. */
static bool command_got_signal(int number, const siginfo_t *info, pid_t command)
{
    if (info->si_code == SI_USER || info->si_code == SI_QUEUE)
        return info->si_pid == command;
    return (number != SIGHUP || getsid(0) != getpid()) && getpgid(command) == getpgrp();
}

static void relay(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    pid_t command = tracekit_launch_pid(running);
    if (!command)
        early_signal = number;
    else if (!command_got_signal(number, info, command))
        kill(command, number);
    errno = saved_errno;
}

/* The command inherits an ignored signal, and gets the default for one that is caught here. */
tracekit_status cli_run_relaying_signals(tracekit_launch *launch, char **command)
{
    struct sigaction action = {.sa_sigaction = relay, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before[RELAYED_COUNT];
    running = launch;
    for (int i = 0; i < RELAYED_COUNT; i++) {
        sigaction(relayed[i], NULL, &before[i]);
        if (before[i].sa_handler != SIG_IGN)
            sigaction(relayed[i], &action, NULL);
    }
    signal(SIGCHLD, SIG_DFL);

    if (tracekit_launch_start(launch, command) == TRACEKIT_OK && early_signal)
        kill(tracekit_launch_pid(launch), early_signal);
    tracekit_status status = tracekit_launch_wait(launch);

    for (int i = 0; i < RELAYED_COUNT; i++)
        sigaction(relayed[i], &before[i], NULL);
    running = NULL;
    return status;
}

void cli_die_like_command(int number)
{
    /* A core of ours would replace the command's. */
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}
