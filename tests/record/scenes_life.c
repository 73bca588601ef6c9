/* Scenes about threads, signals, children and death. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "subject.h"

enum {
    WORKERS = 3
};

/* For each worker, in the file "progress": its tid, and the rounds that it has ended. */
static _Atomic uint64_t *progress;
static atomic_bool is_over;
static atomic_long handled;

static void work_until_death(long worker)
{
    static const char filler[6000] = "wider than a page";
    TRACEKIT_SCOPE("test", "worker");
    progress[2 * worker] = (uint64_t)gettid();
    for (uint64_t round = 0;; round++) {
        {
            TRACEKIT_SCOPE("test", "round", TRACEKIT_UINT("number", round));
            add_spans(3);
            if (round % 256 == 255)
                TRACEKIT_INSTANT("test", "wide", TRACEKIT_TEXT("text", filler, sizeof filler));
        }
        progress[2 * worker + 1] = round + 1;
        if (round % 64 == 63)
            sleep_for(number(3));
    }
}

static void die_later(void)
{
    for (long worker = 0; worker < WORKERS; worker++) {
        while (!progress[2 * worker])
            sleep_for(100);
    }
    CHECK(write(STDOUT_FILENO, "\n", 1) == 1);
    sleep_for(number(2));
    if (strcmp(word(1), "exit") == 0)
        _exit(0);
    if (strcmp(word(1), "crash") == 0) {
        (void)signal(SIGSEGV, SIG_DFL);
        (void)raise(SIGSEGV);
    }
}

static void work_or_die(long thread)
{
    if (thread < WORKERS)
        work_until_death(thread);
    die_later();
}

/* Words: the output, how to die, the microseconds until then, and those between bursts. */
static void doomed(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm(60);
    int fd = open("progress", O_RDWR | O_CREAT | O_TRUNC, 0666);
    size_t size = sizeof *progress * 2 * WORKERS;
    CHECK(fd >= 0 && ftruncate(fd, (off_t)size) == 0);
    progress = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(progress != MAP_FAILED);
    start();
    run_threads(work_or_die, WORKERS + 1);
}

static void live_briefly(long thread)
{
    tracekit_record_name_thread(TRACEKIT_FORMAT("brief %ld", thread));
    add_spans(2);
    TRACEKIT_BEGIN("test", "open at the exit");
}

static void threads(void)
{
    start();
    for (long done = 0; done < number(1); done += 10)
        run_threads(live_briefly, 10);
    stop();
}

static void record_until_over(void)
{
    while (!is_over) {
        TRACEKIT_SCOPE("test", "busy");
        TRACEKIT_BEGIN("other", "inner", TRACEKIT_STRING("key", "value"));
        add_spans(20);
        TRACEKIT_END("other");
        TRACEKIT_OBJECT_SCOPE("test", "object", tracekit_record_new_id());
        sleep_for(20);
    }
}

static void wait_for_success(pid_t child)
{
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    CHECK(status == 0);
}

static void meddle(void)
{
    for (long round = 0; round < number(1); round++) {
        start();
        sleep_for(1000);
        CHECK(tracekit_record_flush() == TRACEKIT_OK);
        tracekit_record_pause();
        tracekit_record_set_categories(round % 2 ? "-other" : NULL);
        tracekit_record_resume();
        if (strncmp(word(0), "ring:", 5) == 0)
            CHECK(tracekit_record_save("saved-%p.json") == TRACEKIT_OK);
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        wait_for_success(child);
        stop();
    }
    is_over = true;
}

static void record_or_meddle(long thread)
{
    if (thread == 0)
        meddle();
    while (thread == 1 && !is_over) {
        run_threads(live_briefly, 2);
        tracekit_record_flush();
    }
    record_until_over();
}

static void turmoil(void)
{
    run_threads(record_or_meddle, 4);
}

static void on_alarm(int unused)
{
    (void)unused;
    TRACEKIT_SCOPE("signal", "handler", TRACEKIT_INT("number", handled++));
    TRACEKIT_INSTANT("signal", "instant", TRACEKIT_JSON("nested", "[1]"));
}

static void signals(void)
{
    start();
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL) == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    long count = 0;
    for (; handled < number(1); count += 10) {
        errno = EDOM;
        add_spans(10);
        CHECK(errno == EDOM);
    }
    (void)signal(SIGALRM, SIG_IGN);
    stop();
    printf("%ld %ld\n", count, handled);
}

static void be_child(void)
{
    if (strcmp(word(1), "exec") == 0)
        execl("/proc/self/exe", "subject", "spans", word(0), "5", NULL);
    add_spans(5);
    stop();
    _exit(0);
}

static void bear_child(void)
{
    pid_t child = strcmp(word(1), "bare") == 0 ? _Fork() : fork();
    if (child == 0)
        be_child();
    wait_for_success(child);
}

/* Words: the output, and "fork", "bare" or "exec". */
static void family(void)
{
    start();
    TRACEKIT_SCOPE("test", "parent");
    add_spans(10);
    bear_child();
    add_spans(10);
}

static void late_child(void)
{
    start();
    add_spans(20);
    stop();
    bear_child();
}

static void *outlive_main(void *unused)
{
    sleep_for(1000);
    add_spans(3);
    return unused;
}

static void main_leaves(void)
{
    start();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, outlive_main, NULL) == 0);
    pthread_detach(thread);
    pthread_exit(NULL);
}

static void flush_and_die(void)
{
    start();
    TRACEKIT_SCOPE("test", "open");
    add_spans(number(1));
    if (strcmp(word(2), "flush") == 0)
        CHECK(tracekit_record_flush() == TRACEKIT_OK);
    else
        CHECK(read(STDIN_FILENO, &(char){0}, 1) == 0);
    (void)raise(SIGKILL);
}

const scene life_scenes[] = {{"doomed", doomed},
                             {"threads", threads},
                             {"turmoil", turmoil},
                             {"signals", signals},
                             {"family", family},
                             {"late-child", late_child},
                             {"main-leaves", main_leaves},
                             {"flush-and-die", flush_and_die},
                             {NULL, NULL}};
