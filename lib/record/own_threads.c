#include "record/own_threads.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "record/core/kernel.h"

static atomic_long own_count;

void tk_own_thread_begin(void)
{
    own_count++;
}

void tk_own_thread_end(void)
{
    own_count--;
}

/* The main thread stays, as a zombie. */
bool tk_only_own_threads_remain(void)
{
    char status[4096];
    tk_kernel_read_text("/proc/self/status", status, sizeof status);
    const char *threads = strstr(status, "\nThreads:");
    return threads && strstr(status, "\nState:\tZ") &&
           strtol(threads + strlen("\nThreads:"), NULL, 10) <= 1 + own_count;
}

void tk_own_thread_join(pthread_t thread)
{
    if (!pthread_equal(thread, pthread_self()))
        pthread_join(thread, NULL);
}

static void forget(void)
{
    own_count = 0;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget);
}
