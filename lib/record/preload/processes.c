/* The start and exit of processes. */
#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tracekit/record.h>

#include "record/core/kernel.h"
#include "record/preload/preload.h"

static TK_THREAD_LOCAL int64_t fork_time;
static TK_THREAD_LOCAL pid_t announced_child;

/* A number of /proc/thread-self/status, `before_last` places before the last on its line; or 0. */
static int64_t read_status(const char *label, size_t before_last)
{
    char text[4096];
    tk_kernel_read_text("/proc/thread-self/status", text, sizeof text);
    char *at = strstr(text, label);
    int64_t last[2] = {0, 0};
    for (at = at ? at + strlen(label) : NULL; at && *at == '\t';) {
        last[1] = last[0];
        last[0] = strtoll(at, &at, 10);
    }
    return last[before_last];
}

static void tell_born(pid_t pid, int64_t time, tk_birth how)
{
    pid_t parent_tid = tk_known_tid ? tk_known_tid : tk_preload.pid;
    tk_fact fact = {.kind = TK_FACT_BORN, .time = time, .pid = pid};
    fact.birth = (tk_birth_fact){tk_preload.pid, parent_tid, how, tk_preload.pid_namespace, 0};
    /* A parent in another pid namespace has no pid here, and knows its child by another. */
    if (how != TK_BIRTH_SPAWN && getppid() == 0)
        fact.birth.outer_pid = (int32_t)read_status("\nNSpid:", 1);
    tk_tell(fact, TK_STR(""));
}

static void before_fork(void)
{
    fork_time = tk_preload_now();
}

static void after_fork(void)
{
    tk_forget_addresses();
    tk_functions_forget(false);
    if (!tk_preload.is_on)
        return;
    int saved_errno = errno;
    tell_born(getpid(), fork_time, TK_BIRTH_FORK);
    if (getppid() != tk_preload.pid)
        tk_preload.pid_namespace = tk_kernel_pid_namespace();
    tk_preload.pid = tk_known_tid = getpid();
    tk_samples_restart();
    errno = saved_errno;
}

/* vfork cannot be wrapped in C, so its child is seen only at its exec or exit. */
bool tk_announce_if_vforked(void)
{
    pid_t pid = getpid();
    if (pid != tk_preload.pid && pid != announced_child) {
        announced_child = pid;
        tell_born(pid, 0, TK_BIRTH_VFORK);
    }
    return pid != tk_preload.pid;
}

/* getrusage would count the memory of the parent that the process was copied from. */
static int64_t peak_memory(int64_t otherwise)
{
    int64_t kibibytes = read_status("\nVmHWM:", 0);
    return kibibytes ? kibibytes * 1024 : otherwise;
}

static void before_leaving(void)
{
    if (tk_announce_if_vforked())
        return;
    tk_samples_flush();
    tk_samples_check_thread();
    if (tk_preload.has_recorder && tracekit_record_status() != TRACEKIT_OK) {
        char message[256];
        tracekit_record_message(message, sizeof message);
        tk_tell_loss(message);
    }
}

static void tell_exit(int status, void *unused)
{
    (void)unused;
    if (!tk_preload.is_on)
        return;
    before_leaving();
    struct rusage own = {0};
    getrusage(RUSAGE_SELF, &own);
    tk_usage usage = tk_usage_of(&own);
    usage.peak_bytes = peak_memory(usage.peak_bytes);
    tk_tell((tk_fact){.kind = TK_FACT_EXITED, .death = {0, W_EXITCODE(status & 0xff, 0), usage}},
            TK_STR(""));
}

void tk_processes_start(void)
{
    pthread_atfork(before_fork, NULL, after_fork);
    on_exit(tell_exit, NULL);
}

TK_EXPORT void _exit(int status)
{
    tell_exit(status, NULL);
    TK_NEXT(_exit)(status);
    __builtin_unreachable();
}

TK_EXPORT void _Exit(int status)
{
    _exit(status);
}

static TK_NEVER_INLINE void tell_command(pid_t pid, int64_t time, const char *path,
                                         char *const argv[], char *const environment[])
{
    char room[TK_FACT_MAX_TEXT];
    tk_fact fact = {.kind = TK_FACT_EXEC, .time = time, .pid = pid};
    fact.exec.is_followed = tk_is_followed(environment);
    tk_tell(fact, tk_command_text(room, path, argv));
}

static void before_exec(const char *path, char *const argv[], char *const environment[])
{
    if (tk_preload_is_on()) {
        before_leaving();
        tell_command(0, 0, path, argv, environment);
    }
}

static int after_exec(int result)
{
    if (tk_preload.is_on)
        tk_tell((tk_fact){.kind = TK_FACT_EXEC_FAILED}, TK_STR(""));
    return result;
}

/* It lies in the caller's frame. */
#define PASSED_ON(environment)                                                                     \
    (__extension__({                                                                               \
        size_t size_ = tk_child_environment_size(environment);                                     \
        tk_child_environment(environment, __builtin_alloca(size_), size_);                         \
    }))

#define WRAP_EXEC(name, path, parameters, arguments)                                               \
    TK_EXPORT int name parameters                                                                  \
    {                                                                                              \
        envp = PASSED_ON(envp);                                                                    \
        before_exec(path, argv, envp);                                                             \
        return after_exec(TK_NEXT(name) arguments);                                                \
    }

/* clang-format off */
WRAP_EXEC(execve, path, (const char *path, char *const argv[], char *const envp[]),
          (path, argv, envp))
WRAP_EXEC(execvpe, file, (const char *file, char *const argv[], char *const envp[]),
          (file, argv, envp))
WRAP_EXEC(fexecve, "", (int fd, char *const argv[], char *const envp[]), (fd, argv, envp))
/* clang-format on */

TK_EXPORT int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

TK_EXPORT int execvp(const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
}

typedef int (*exec_function)(const char *, char *const[], char *const[]);

static int exec_list(exec_function exec, const char *path, const char *first, va_list rest,
                     bool has_environment)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    for (const char *word = first; word; word = va_arg(counted, char *))
        count++;
    va_end(counted);
    char **argv = __builtin_alloca(count * sizeof *argv);
    memcpy(argv, &first, sizeof first);
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    return exec(path, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define WRAP_EXEC_LIST(name, exec, has_environment)                                                \
    TK_EXPORT int name(const char *path, const char *arg, ...)                                     \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        int result = exec_list(exec, path, arg, rest, has_environment);                            \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WRAP_EXEC_LIST(execl, execve, false)
WRAP_EXEC_LIST(execle, execve, true)
WRAP_EXEC_LIST(execlp, execvpe, false)

#define WRAP_SPAWN(name)                                                                           \
    TK_EXPORT int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,    \
                       const posix_spawnattr_t *attributes, char *const argv[],                    \
                       char *const envp[])                                                         \
    {                                                                                              \
        pid_t child = 0;                                                                           \
        pid = pid ? pid : &child;                                                                  \
        int64_t time = tk_preload_is_on() ? tk_preload_now() : 0;                                  \
        envp = PASSED_ON(envp);                                                                    \
        int result = TK_NEXT(name)(pid, path, actions, attributes, argv, envp);                    \
        if (result == 0 && time) {                                                                 \
            tell_born(*pid, time, TK_BIRTH_SPAWN);                                                 \
            tell_command(*pid, time, path, argv, envp);                                            \
        }                                                                                          \
        return result;                                                                             \
    }

WRAP_SPAWN(posix_spawn)
WRAP_SPAWN(posix_spawnp)

static void tell_shell(tk_fact_kind kind, int64_t time, const void *key, int status, tk_birth how)
{
    if (tk_preload.is_on)
        tk_tell(
            (tk_fact){.kind = (uint16_t)kind, .time = time, .shell = {(uintptr_t)key, status, how}},
            TK_STR(""));
}

TK_EXPORT int system(const char *command)
{
    int status = -1;
    tell_shell(TK_FACT_SHELL_OPENED, 0, &status, 0, TK_BIRTH_SYSTEM);
    status = TK_NEXT(system)(command);
    tell_shell(TK_FACT_SHELL_CLOSED, 0, &status, command ? status : -1, TK_BIRTH_SYSTEM);
    return status;
}

TK_EXPORT FILE *popen(const char *command, const char *modes)
{
    int64_t time = tk_preload_now();
    FILE *stream = TK_NEXT(popen)(command, modes);
    if (stream)
        tell_shell(TK_FACT_SHELL_OPENED, time, stream, 0, TK_BIRTH_POPEN);
    return stream;
}

TK_EXPORT int pclose(FILE *stream)
{
    int status = TK_NEXT(pclose)(stream);
    tell_shell(TK_FACT_SHELL_CLOSED, 0, stream, status, TK_BIRTH_POPEN);
    return status;
}

static void tell_reaped(pid_t pid, int status, tk_usage usage)
{
    if (tk_preload.is_on && (WIFEXITED(status) || WIFSIGNALED(status)))
        tk_tell((tk_fact){.kind = TK_FACT_REAPED, .death = {pid, status, usage}}, TK_STR(""));
}

TK_EXPORT pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    int own_status = 0;
    struct rusage own_usage = {0};
    status = status ? status : &own_status;
    usage = usage ? usage : &own_usage;
    pid_t child = TK_NEXT(wait4)(pid, status, options, usage);
    if (child > 0)
        tell_reaped(child, *status, tk_usage_of(usage));
    return child;
}

TK_EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

TK_EXPORT pid_t waitpid(pid_t pid, int *status, int options)
{
    /* In musl, wait4 is not a point of cancellation. */
    return tk_preload.is_on ? wait4(pid, status, options, NULL)
                            : TK_NEXT(waitpid)(pid, status, options);
}

TK_EXPORT pid_t wait(int *status)
{
    return waitpid(-1, status, 0);
}

TK_EXPORT int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    int result = TK_NEXT(waitid)(type, id, info, options);
    if (result != 0 || !info || !info->si_pid || (options & WNOWAIT))
        return result;
    if (info->si_code == CLD_EXITED)
        tell_reaped(info->si_pid, W_EXITCODE(info->si_status, 0), (tk_usage){0});
    else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
        tell_reaped(info->si_pid, W_EXITCODE(0, info->si_status), (tk_usage){0});
    return result;
}
