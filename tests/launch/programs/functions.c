/* Built with -finstrument-functions. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

int library_call(int value);

static void leaf(void)
{
}

static int descend(int levels)
{
    return levels > 1 ? descend(levels - 1) + 1 : 1;
}

static void slow(void)
{
    usleep(200000);
}

static void nested(char **arguments)
{
    CHECK(library_call(descend(3)) == 4);
    leaf();
    if (arguments[0])
        slow();
}

static void plugins(char **paths)
{
    for (; *paths; paths++) {
        void *plugin = dlopen(*paths, RTLD_NOW);
        CHECK(plugin != NULL);
        int (*call)(int) = (int (*)(int))dlsym(plugin, "library_call");
        CHECK(call(1) == 2);
        dlclose(plugin);
    }
}

static jmp_buf escape;

__attribute__((noinline)) static void jump(void)
{
    longjmp(escape, 1);
}

__attribute__((noinline)) static void attempt(void)
{
    jump();
}

__attribute__((noinline)) static void roomy(void)
{
    volatile char room[200] = {0};
    CHECK(room[199] == 0);
}

static void jumps(char **arguments)
{
    for (volatile int i = 0; i < 3; i++) {
        if (setjmp(escape) == 0)
            attempt();
    }
    roomy();
    (void)arguments;
}

static void *worker(void *unused)
{
    leaf();
    return unused;
}

static void family(char **arguments)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0)
        descend(1);
    else
        wait(NULL);
    (void)arguments;
}

static void *repeat(void *unused)
{
    for (int i = 0; i < 4000; i++) {
        descend(2);
        if (i % 1000 == 0)
            usleep(1);
    }
    return unused;
}

static void crowd(char **arguments)
{
    pthread_t thread;
    pthread_create(&thread, NULL, repeat, NULL);
    repeat(arguments);
    pthread_join(thread, NULL);
}

static void killed(char **arguments)
{
    leaf();
    raise(SIGKILL);
    (void)arguments;
}

static void on_alarm(int number)
{
    descend(number / SIGALRM);
}

static void interrupted(char **arguments)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (long i = strtol(arguments[0], NULL, 10); i > 0; i--)
        leaf();
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

int main(int argc, char **argv)
{
    static const scenario list[] = {
        {"nested", nested},           {"plugins", plugins}, {"jumps", jumps},
        {"family", family},           {"crowd", crowd},     {"killed", killed},
        {"interrupted", interrupted}, {NULL, NULL}};
    (void)argc;
    return run_scenario(list, argv);
}
