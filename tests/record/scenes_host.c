/* Scenes in which the recorder could harm the program that it records. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "subject.h"

static char trace_path[4096];
static pthread_barrier_t barrier;

/* As a shell's > does, and then maybe as cp does. */
static void spoil_trace(void)
{
    static char garbage[1 << 20];
    memset(garbage, 0xff, sizeof garbage);
    CHECK(truncate(trace_path, number(1)) == 0);
    int fd = open(trace_path, O_WRONLY);
    CHECK(write(fd, garbage, (size_t)number(2)) == number(2) && close(fd) == 0);
}

static void record_around_the_cut(long thread)
{
    sigset_t all;
    sigfillset(&all);
    if (thread == 0)
        pthread_sigmask(SIG_BLOCK, &all, NULL);
    TRACEKIT_SCOPE("test", "outer", TRACEKIT_INT("thread", thread));
    add_spans(1000);
    TRACEKIT_SCOPE("test", "inner");
    if (pthread_barrier_wait(&barrier) != 0)
        spoil_trace();
    pthread_barrier_wait(&barrier);
    TRACEKIT_BEGIN("test", "after");
    TRACEKIT_END("test");
    tracekit_record_name_process("renamed");
    add_spans(number(3));
}

/* cut OUTPUT SIZE GARBAGE SPANS: cuts the live file to SIZE, and overwrites its start. */
static void cut(void)
{
    start();
    tracekit_record_name_process("named");
    tracekit_record_path(trace_path, sizeof trace_path);
    pthread_barrier_init(&barrier, NULL, 3);
    run_threads(record_around_the_cut, 3);
    tracekit_record_save("saved.fxt");
    tracekit_record_stop();
    print_status();
}

static void on_bus_error(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    _exit(signal_number == SIGBUS && info->si_code == BUS_ADRERR ? 7 : 8);
}

/* own-fault OUTPUT handled|fatal|sent: a SIGBUS that is the program's own. */
static void own_fault(void)
{
    struct sigaction action = {.sa_handler = SIG_DFL};
    if (strcmp(word(1), "handled") == 0)
        action = (struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
    start();
    add_spans(1);
    volatile char *page = mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
    if (strcmp(word(1), "sent") == 0)
        kill(getpid(), SIGBUS);
    else
        *page = 1;
}

/* vanish OUTPUT exec|exit|return: leaves before the first flush. */
static void vanish(void)
{
    start();
    add_spans(1);
    if (strcmp(word(1), "exec") == 0)
        execlp("true", "true", NULL);
    if (strcmp(word(1), "exit") == 0)
        _exit(0);
}

/* Dies when the ring has dropped the starts of a flow and an async span. */
static void outlive_starts(void)
{
    start();
    TRACEKIT_SCOPE("test", "outer");
    if (number(1)) {
        TRACEKIT_FLOW_BEGIN("test", "flow", 1);
        TRACEKIT_ASYNC_BEGIN("test", "job", 2);
    }
    add_spans(number(1));
    TRACEKIT_FLOW_END("test", "flow", 1);
    TRACEKIT_ASYNC_END("test", "job", 2);
    (void)raise(SIGKILL);
}

const scene host_scenes[] = {{"cut", cut},
                             {"own-fault", own_fault},
                             {"vanish", vanish},
                             {"outlive-starts", outlive_starts},
                             {NULL, NULL}};
