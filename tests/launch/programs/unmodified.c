/* A program that knows nothing of tracekit. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "burn.h"

static void expect_exit(pid_t child, int expected)
{
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == expected);
}

static void births(char **arguments)
{
    pid_t child = fork();
    if (child == 0)
        _exit(1);
    expect_exit(child, 1);
    child = fork();
    if (child == 0) {
        execl("/no/such/program", "missing", NULL);
        execlp("sh", "sh", "-c", "exit 2", NULL);
    }
    expect_exit(child, 2);
    child = vfork();
    if (child == 0) {
        execle("/bin/sh", "sh", "-c", "exit 3", NULL, environ);
        _exit(99);
    }
    expect_exit(child, 3);
    CHECK(posix_spawnp(&child, "sh", NULL, NULL, (char *[]){"sh", "-c", "exit 4", NULL}, environ) ==
          0);
    expect_exit(child, 4);
    CHECK(WEXITSTATUS(system("exit 5")) == 5);                    /* NOLINT(cert-env33-c) */
    CHECK(WTERMSIG(pclose(popen("kill -9 $$", "r"))) == SIGKILL); /* NOLINT(cert-env33-c) */
    (void)arguments;
}

static void resources(char **arguments)
{
    size_t size = 64 << 20;
    volatile char *memory = malloc(size);
    for (size_t i = 0; memory && i < size; i += 4096)
        memory[i] = 1;
    free((char *)memory);
    burn(50);
    (void)arguments;
}

static pthread_barrier_t named;

static void *await_name(void *unused)
{
    pthread_barrier_wait(&named);
    pthread_exit(unused);
}

static void *name_self(void *unused)
{
    prctl(PR_SET_NAME, "by-prctl");
    return unused;
}

static int standard_thread(void *unused)
{
    return unused ? 0 : 7;
}

static void *never_end(void *unused)
{
    pthread_barrier_wait(&named);
    pause();
    return unused;
}

static void threads(char **arguments)
{
    pthread_t thread;
    pthread_barrier_init(&named, NULL, 2);
    pthread_create(&thread, NULL, await_name, NULL);
    pthread_setname_np(thread, "by-creator");
    pthread_barrier_wait(&named);
    pthread_join(thread, NULL);
    pthread_create(&thread, NULL, name_self, NULL);
    pthread_join(thread, NULL);
    thrd_t standard;
    int result = 0;
    thrd_create(&standard, standard_thread, NULL);
    CHECK(thrd_join(standard, &result) == thrd_success && result == 7);
    pthread_create(&thread, NULL, never_end, NULL);
    pthread_barrier_wait(&named);
    (void)arguments;
}

static void files(char **arguments)
{
    char data[64] = "secret data";
    int fd = open("file", O_CREAT | O_RDWR, 0600);
    errno = EDOM;
    CHECK(write(fd, data, 11) == 11 && errno == EDOM);
    CHECK(pread(fd, data, sizeof data, 4) == 7 && close(fd) == 0);
    CHECK(open("absent", O_RDONLY) < 0 && errno == ENOENT);
    const char *volatile nowhere = (const char *)8;
    CHECK(open(nowhere, O_RDONLY) < 0 && errno == EFAULT);

    FILE *stream = fopen("file", "r");
    CHECK(fread(data, 1, 2, stream) == 2 && fread(data, 1, 3, stream) == 3 && fclose(stream) == 0);

    struct sockaddr_un address = {AF_UNIX, "socket"};
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    int client = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(bind(server, (struct sockaddr *)&address, sizeof address) == 0 && listen(server, 1) == 0);
    CHECK(connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    CHECK(send(client, data, 5, 0) == 5 && recv(accept(server, NULL, NULL), data, 9, 0) == 5);
    (void)arguments;
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static void *contend(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void waits(char **arguments)
{
    pthread_t thread;
    pthread_mutex_lock(&mutex);
    pthread_create(&thread, NULL, contend, NULL);
    /* glibc's lock word is 2 once a thread waits. */
    do
        usleep(20000);
    while (__atomic_load_n(&mutex.__data.__lock, __ATOMIC_RELAXED) != 2);
    pthread_cond_wait(&condition, &mutex);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
    (void)arguments;
}

/* As a daemon does; then it must get the lowest descriptor, and find only its own data there. */
static void clean_slate(char **arguments)
{
    usleep(1);
    for (int fd = 0; fd < 1024; fd++)
        close(fd);
    clearenv();
    CHECK(open("file", O_CREAT | O_WRONLY, 0600) == 0);
    for (int i = 0; i < 5000; i++)
        CHECK(write(0, "x", 1) == 1);
    CHECK(dup(0) == 1);
    (void)arguments;
}

static void *burn_in_thread(void *unused)
{
    printf("%ld\n", burn(100));
    return unused;
}

static void busy(char **arguments)
{
    pthread_t thread;
    pid_t child = fork();
    pthread_create(&thread, NULL, burn_in_thread, NULL);
    pthread_join(thread, NULL);
    if (child > 0)
        expect_exit(child, 0);
    (void)arguments;
}

static void on_own_signal(int number)
{
    _exit(number);
}

static void own_signal(char **arguments)
{
    (void)arguments;
    signal(SIGPROF, on_own_signal);
    burn(30);
}

/* As daemons do. */
static void reset_signals(char **arguments)
{
    for (int number = 1; number < 32; number++)
        signal(number, SIG_DFL);
    struct sigaction action;
    CHECK(sigaction(SIGPROF, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    sigset_t all;
    sigfillset(&all);
    if (arguments[0])
        sigprocmask(SIG_BLOCK, &all, NULL);
    burn(100);
}

static void no_descriptors(char **arguments)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
    (void)arguments;
}

/* Takes the user that the argument numbers, or else the working folder as its root. */
static void confine(char **arguments)
{
    CHECK((arguments[0] ? setuid((uid_t)strtol(arguments[0], NULL, 10)) : chroot(".")) == 0);
}

static void execute(char **arguments)
{
    execvp(arguments[0], arguments);
}

int main(int argc, char **argv)
{
    static const scenario list[] = {
        {"births", births},   {"resources", resources},   {"threads", threads},
        {"files", files},     {"waits", waits},           {"clean-slate", clean_slate},
        {"busy", busy},       {"own-signal", own_signal}, {"no-descriptors", no_descriptors},
        {"confine", confine}, {"execute", execute},       {"reset-signals", reset_signals},
        {NULL, NULL}};
    (void)argc;
    return run_scenario(list, argv);
}
