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

#endif
