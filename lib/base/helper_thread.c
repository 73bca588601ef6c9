#include "base/helper_thread.h"

#include <signal.h>

#include "base/compiler.h"

/* musl gives a thread 128 KiB, too little for values that nest 1,000 deep. */
#define LEAST_STACK TK_MIB(2)

static bool start_thread(pthread_t *thread, void *(*run)(void *), void *context)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    size_t size = 0;
    if (pthread_attr_getstacksize(&attributes, &size) == 0 && size < LEAST_STACK)
        pthread_attr_setstacksize(&attributes, LEAST_STACK);
    bool started = pthread_create(thread, &attributes, run, context) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

bool tk_start_helper_thread(pthread_t *thread, void *(*run)(void *), void *context)
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = start_thread(thread, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}
