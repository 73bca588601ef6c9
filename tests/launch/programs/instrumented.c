/* A program that uses libtracekit. */
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tracekit/sampler.h>

#include "burn.h"
#include "sandbox.h"

static void *name_only(void *unused)
{
    tracekit_record_name_thread("silent");
    return unused;
}

/* Records, and records again in a fork and in the program that the fork becomes. */
static void generations(char **arguments)
{
    tracekit_record_start("own.fxt");
    TRACEKIT_SCOPE("app", arguments[0] ? "exec" : "parent");
    TRACEKIT_INSTANT("debug", "detail");
    if (arguments[0]) {
        pthread_t thread;
        tracekit_record_name_process("renamed");
        pthread_create(&thread, NULL, name_only, NULL);
        pthread_join(thread, NULL);
    } else if (fork() == 0) {
        TRACEKIT_INSTANT("app", "fork");
        execl("/proc/self/exe", "instrumented", "generations", "again", NULL);
    }
    wait(NULL);
}

static void count(char **arguments)
{
    for (long i = 0, end = strtol(arguments[0], NULL, 10); i < end; i++)
        TRACEKIT_INSTANT("app", "tick", TRACEKIT_INT("n", i));
}

/* Has no descriptor free at its first event, but has again by its exit. */
static void cramped(char **arguments)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}) == 0);
    count(arguments);
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

/* Two programs pass a byte to and fro. The second is started anew, to find its own clock. */
static void rally(char **arguments)
{
    int serves = !arguments[1];
    int in = STDIN_FILENO;
    int out = STDOUT_FILENO;
    if (serves) {
        int there[2];
        int back[2];
        CHECK(pipe(there) == 0 && pipe(back) == 0);
        if (fork() == 0) {
            dup2(there[0], in);
            dup2(back[1], out);
            execl("/proc/self/exe", "instrumented", "rally", arguments[0], "return", NULL);
        }
        in = back[0];
        out = there[1];
    }
    char ball = 0;
    for (long i = 0, rounds = strtol(arguments[0], NULL, 10); i < rounds; i++) {
        CHECK(serves || read(in, &ball, 1) == 1);
        TRACEKIT_INSTANT("app", "stroke", TRACEKIT_INT("n", 2 * i + !serves));
        CHECK(write(out, &ball, 1) == 1);
        CHECK(!serves || read(in, &ball, 1) == 1);
    }
    wait(NULL);
}

static long recurse(int levels)
{
    TRACEKIT_SCOPE("app", "seventy");
    return levels ? recurse(levels - 1) : burn(70);
}

/* Prints the microseconds that each part really took. */
static void *split_time(void *unused)
{
    long seventy = 0;
    long thirty = 0;
    for (int i = 0; i < 5; i++) {
        seventy += recurse(i);
        TRACEKIT_SCOPE("app", "thirty");
        TRACEKIT_ACTIVITY("allocating");
        thirty += burn(30);
        TRACEKIT_HIT("rounds");
    }
    printf("%ld %ld\n", seventy, thirty);
    TRACEKIT_SCOPE("app", "asleep");
    usleep(50000);
    return unused;
}

static void shares(char **arguments)
{
    split_time(arguments);
}

static void self_sampled(char **arguments)
{
    pthread_t thread;
    CHECK(tracekit_sampler_start(1000) == TRACEKIT_OK);
    pthread_create(&thread, NULL, split_time, arguments);
    pthread_join(thread, NULL);
    tracekit_sampler_stop();
    CHECK(tracekit_sampler_print(stdout) == TRACEKIT_OK);
}

static void *burn_deaf(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    burn(60000);
    return unused;
}

/* The signal for a busy thread that blocks it must not reach another. */
static void blocked_signals(char **arguments)
{
    pthread_t thread;
    CHECK(tracekit_sampler_start(1000) == TRACEKIT_OK);
    pthread_create(&thread, NULL, burn_deaf, arguments);
    CHECK(usleep(300000) == 0);
}

static void *burn_unseen(void *unused)
{
    burn(200);
    return unused;
}

/* The thread records nothing, so the sampler has to find it. Then the sampler's own is the last. */
static void spanless(char **arguments)
{
    pthread_t thread;
    CHECK(tracekit_sampler_start(1000) == TRACEKIT_OK);
    pthread_create(&thread, NULL, burn_unseen, arguments);
    pthread_join(thread, NULL);
    CHECK(tracekit_sampler_print(stdout) == TRACEKIT_OK);
    pthread_exit(NULL);
}

static void sandboxed(char **arguments)
{
    TRACEKIT_SCOPE("app", "open");
    count(arguments);
    allow_only_write_and_exit("prctl");
    count(arguments);
    tracekit_record_stop();
}

static void *run_task(void *task)
{
    TRACEKIT_SCOPE("app", "job", TRACEKIT_RUN(task));
    TRACEKIT_LABEL("app", TRACEKIT_FORMAT("item %d", 7));
    return NULL;
}

/* Prints the least and the most that the task can have waited, by the system's clock. */
static void queue(char **arguments)
{
    tracekit_task task;
    struct timespec times[4];
    {
        TRACEKIT_SCOPE("app", "click", TRACEKIT_SOURCE());
        clock_gettime(CLOCK_MONOTONIC, &times[0]);
        TRACEKIT_DISPATCH(&task, "app", "post");
        clock_gettime(CLOCK_MONOTONIC, &times[1]);
    }
    usleep(50000);
    pthread_t thread;
    clock_gettime(CLOCK_MONOTONIC, &times[2]);
    pthread_create(&thread, NULL, run_task, &task);
    pthread_join(thread, NULL);
    clock_gettime(CLOCK_MONOTONIC, &times[3]);
    for (int from = 1; from >= 0; from--)
        printf("%ld\n", (times[3 - from].tv_sec - times[from].tv_sec) * 1000000000 +
                            times[3 - from].tv_nsec - times[from].tv_nsec);
    (void)arguments;
}

int main(int argc, char **argv)
{
    static const scenario list[] = {{"generations", generations},
                                    {"count", count},
                                    {"rally", rally},
                                    {"shares", shares},
                                    {"self-sampled", self_sampled},
                                    {"queue", queue},
                                    {"cramped", cramped},
                                    {"blocked-signals", blocked_signals},
                                    {"spanless", spanless},
                                    {"sandboxed", sandboxed},
                                    {NULL, NULL}};
    (void)argc;
    return run_scenario(list, argv);
}
