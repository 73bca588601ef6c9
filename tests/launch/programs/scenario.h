/* Each test program runs the scenario that its first argument names. */
#ifndef TESTS_LAUNCH_SCENARIO_H
#define TESTS_LAUNCH_SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define UNTRACED __attribute__((no_instrument_function, unused))

#define CHECK(condition) check(condition, #condition)

typedef struct scenario {
    const char *name;
    void (*run)(char **arguments);
} scenario;

UNTRACED static void check(int holds, const char *condition)
{
    if (!holds) {
        perror(condition);
        abort();
    }
}

/* The list ends with a NULL name. */
UNTRACED static int run_scenario(const scenario *list, char **argv)
{
    while (list->name && (!argv[1] || strcmp(list->name, argv[1]) != 0))
        list++;
    CHECK(list->name != NULL);
    list->run(argv + 2);
    return 0;
}

UNTRACED static long microseconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/*
 * Uses CPU time, nearly all of it in this function. To ask for CPU time is a system call, at which
 * a busy machine puts the thread aside, so that it misses the tick that would sample it. So the
 * time is followed by the wall clock, which needs none, without the gaps in which others ran.
 */
UNTRACED __attribute__((noinline)) static void burn(long milliseconds)
{
    const long longest_step = 500;
    long left = milliseconds * 1000;
    for (long end = microseconds_of(CLOCK_THREAD_CPUTIME_ID) + left; left > 0;
         left = end - microseconds_of(CLOCK_THREAD_CPUTIME_ID)) {
        for (long last = microseconds_of(CLOCK_MONOTONIC); left > 0;) {
            for (volatile int i = 0; i < 20000; i++) {
            }
            long now = microseconds_of(CLOCK_MONOTONIC);
            left -= now - last < longest_step ? now - last : longest_step;
            last = now;
        }
    }
}

#endif
