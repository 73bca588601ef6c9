/* Using CPU time so that a sampler must see all of it. */
#ifndef TESTS_LAUNCH_BURN_H
#define TESTS_LAUNCH_BURN_H

#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "scenario.h"

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

static _Thread_local volatile sig_atomic_t has_burnt;

static void end_burning(int number)
{
    (void)number;
    has_burnt = 1;
}

static long used_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/*
 * Uses at least so much CPU time, and returns how many microseconds it was. The kernel looks at CPU
 * timers only at ticks that find the thread running, and on a busy machine a thread can miss many
 * in a row. So this ends by such a timer too, at a tick that also gives it all the samples due.
 */
__attribute__((noinline)) static long burn(long milliseconds)
{
    long start = used_microseconds();
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGRTMIN);
    CHECK(sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = end_burning}, NULL) == 0);
    CHECK(pthread_sigmask(SIG_UNBLOCK, &ending, NULL) == 0);

    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMIN};
    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    struct itimerspec times = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000000}};
    timer_t timer;
    has_burnt = 0;
    CHECK(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &times, NULL) == 0);
    while (!has_burnt) {
    }
    timer_delete(timer);
    return used_microseconds() - start;
}

#endif
