/* Uses what the preloaded library wraps, in ways that any libc has. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static void *wait_for_ever(void *unused)
{
    wait(NULL);
    return unused;
}

int main(void)
{
    signal(SIGPROF, SIG_IGN);
    pid_t child = fork();
    if (child == 0)
        _exit(pause());
    pthread_t thread;
    void *result = NULL;
    CHECK(pthread_create(&thread, NULL, wait_for_ever, NULL) == 0);
    usleep(1000);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED && kill(child, SIGKILL) == 0);
    CHECK(system("echo hello") == 0); /* NOLINT(cert-env33-c) */
    return 3;
}
