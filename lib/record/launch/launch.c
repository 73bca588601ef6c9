#define _GNU_SOURCE
#include <tracekit/launch.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number_format.h"
#include "formats/writer.h"
#include "model/notice.h"
#include "record/core/clock.h"
#include "record/core/kernel.h"
#include "record/launch/assemble.h"
#include "record/launch/exec_environment.h"
#include "record/launch/preload_path.h"
#include "record/launch/settings.h"
#include "record/sampler/timers.h"

enum {
    DEFAULT_DEPTH = 1024,
    MAX_DEPTH = 4000,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNALLED = 128
};

typedef enum stage {
    STAGE_NEW,
    STAGE_RUNNING,
    STAGE_RECORDED,
    STAGE_WRITTEN
} stage;

struct tracekit_launch {
    tk_options options;
    tk_error error;
    stage stage;
    char *name;
    char *categories;
    char *preload;
    uint64_t ring;
    bool raw_commands;
    uint64_t settings[TK_SETTING_COUNT];
    tk_folder folder;
    tk_clock clock;
    atomic_int pid;
    int exit_status;
    int signal;
    uint64_t totals[TK_LAUNCH_TOTALS];
};

tracekit_launch *tracekit_launch_new(const char *name, const tracekit_options *options)
{
    tracekit_launch *launch = calloc(1, sizeof *launch);
    char *copy = strdup(name ? name : "");
    if (!launch || !copy) {
        free(launch);
        free(copy);
        return NULL;
    }
    launch->name = copy;
    launch->options = *tk_options_or_default(options);
    launch->settings[TK_SETTING_MAX_DEPTH] = DEFAULT_DEPTH;
    launch->exit_status = -1;
    return launch;
}

static tracekit_status expect(tracekit_launch *launch, stage wanted)
{
    static const char *const states[] = {"has not been started", "is still running",
                                         "has already been recorded", "has already been written"};
    TK_TRY(tracekit_launch_status(launch));
    if (launch->stage == wanted)
        return TRACEKIT_OK;
    return tk_fail(&launch->error, TRACEKIT_ERROR_USAGE, "the command %s", states[launch->stage]);
}

static void set_text(tracekit_launch *launch, char **text, const char *value)
{
    free(*text);
    *text = value ? strdup(value) : NULL;
    if (value && !*text)
        tk_fail_memory(&launch->error);
}

static void set_number(tracekit_launch *launch, int setting, int64_t value, int64_t least,
                       int64_t most, const char *what)
{
    if (expect(launch, STAGE_NEW) != TRACEKIT_OK)
        return;
    if (value < least || value > most)
        tk_fail(&launch->error, TRACEKIT_ERROR_USAGE, "%s must be from %" PRId64 " to %" PRId64,
                what, least, most);
    launch->settings[setting] = (uint64_t)value;
}

void tracekit_launch_set_categories(tracekit_launch *launch, const char *patterns)
{
    if (expect(launch, STAGE_NEW) == TRACEKIT_OK)
        set_text(launch, &launch->categories, patterns);
}

void tracekit_launch_set_preload(tracekit_launch *launch, const char *path)
{
    if (expect(launch, STAGE_NEW) == TRACEKIT_OK)
        set_text(launch, &launch->preload, path);
}

void tracekit_launch_set_raw_commands(tracekit_launch *launch, bool raw)
{
    if (launch)
        launch->raw_commands = raw;
}

void tracekit_launch_set_ring(tracekit_launch *launch, uint64_t bytes)
{
    if (expect(launch, STAGE_NEW) == TRACEKIT_OK)
        launch->ring = bytes;
}

void tracekit_launch_set_wrap(tracekit_launch *launch, unsigned groups)
{
    set_number(launch, TK_SETTING_WRAP, groups, 0,
               TRACEKIT_WRAP_IO | TRACEKIT_WRAP_LOCKS | TRACEKIT_WRAP_SLEEP, "the groups to wrap");
}

void tracekit_launch_set_sample_rate(tracekit_launch *launch, unsigned hertz)
{
    set_number(launch, TK_SETTING_SAMPLE_RATE, hertz, 0, TK_MAX_SAMPLE_RATE, "the sample rate");
}

void tracekit_launch_set_min_duration(tracekit_launch *launch, int64_t nanoseconds)
{
    set_number(launch, TK_SETTING_MIN_DURATION, nanoseconds, 0, INT64_MAX, "the minimum duration");
}

void tracekit_launch_set_max_depth(tracekit_launch *launch, unsigned depth)
{
    set_number(launch, TK_SETTING_MAX_DEPTH, depth, 1, MAX_DEPTH, "the maximum depth");
}

static void describe_settings(const tracekit_launch *launch, tk_exec_environment *environment)
{
    char clock[TK_CLOCK_TEXT_SIZE];
    tk_clock_to_text(&launch->clock, clock);
    char ring[TK_NUMBER_MAX] = "";
    if (launch->ring)
        *tk_put_uint(ring, launch->ring) = '\0';
    char settings[TK_SETTING_COUNT * TK_NUMBER_MAX];
    char *at = settings;
    for (size_t i = 0; i < TK_SETTING_COUNT; i++) {
        at = tk_put_uint(at, launch->settings[i]);
        *at++ = i + 1 < TK_SETTING_COUNT ? ',' : '\0';
    }
    tk_exec_environment_set(environment, TK_FOLDER_VARIABLE, launch->folder.path);
    tk_exec_environment_set(environment, TK_CLOCK_VARIABLE, clock);
    tk_exec_environment_set(environment, TK_RING_VARIABLE, ring);
    tk_exec_environment_set(environment, TK_SETTINGS_VARIABLE, settings);
    if (launch->categories)
        tk_exec_environment_set(environment, TK_CATEGORIES_VARIABLE, launch->categories);
}

static bool tell(const tracekit_launch *launch, tk_fact fact, tk_str text)
{
    fact.time = tk_clock_now(&launch->clock);
    return tk_journal_append(launch->folder.journal, fact, text);
}

/* Runs in the child. It journals its own start, in case the launcher is killed first. */
static _Noreturn void exec_command(const tracekit_launch *launch, char *const argv[],
                                   char **environment, int report)
{
    char room[TK_FACT_MAX_TEXT];
    pid_t pid = getpid();
    tell(launch, (tk_fact){.kind = TK_FACT_BORN, .pid = pid}, TK_STR(""));
    tell(launch, (tk_fact){.kind = TK_FACT_EXEC, .pid = pid, .exec.is_followed = true},
         tk_command_text(room, argv[0], argv));
    execvpe(argv[0], argv, environment);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND);
}

static tracekit_status refuse_command(tracekit_launch *launch, const char *command, int cause)
{
    while (waitpid(atomic_load(&launch->pid), NULL, 0) < 0 && errno == EINTR) {
    }
    atomic_store(&launch->pid, 0);
    launch->exit_status = cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    if (cause == ENOENT && !strchr(command, '/'))
        return tk_fail(&launch->error, TRACEKIT_ERROR_IO, "%s: command not found", command);
    errno = cause;
    return tk_fail_errno(&launch->error, "cannot run %s", command);
}

/* Unlike posix_spawnp, this runs a script without "#!" and leaves every signal as it was. */
static tracekit_status spawn(tracekit_launch *launch, char *const argv[], char **environment)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return tk_fail_errno(&launch->error, "cannot run %s", argv[0]);
    pid_t pid = fork();
    if (pid == 0)
        exec_command(launch, argv, environment, report[1]);
    if (pid < 0)
        tk_fail_errno(&launch->error, "cannot run %s", argv[0]);
    else
        atomic_store(&launch->pid, pid);
    close(report[1]);
    int cause = 0;
    while (read(report[0], &cause, sizeof cause) < 0 && errno == EINTR) {
    }
    close(report[0]);
    return cause ? refuse_command(launch, argv[0], cause) : launch->error.status;
}

static tracekit_status start_in_folder(tracekit_launch *launch, char *const argv[])
{
    char preload[PATH_MAX];
    TK_TRY(tk_locate_preload(preload, launch->preload, &launch->folder, &launch->error));
    launch->clock = tk_clock_measure();
    tk_fact clock = {.kind = TK_FACT_CLOCK, .wall_base = launch->clock.wall_base};
    clock.pid_namespace = tk_kernel_pid_namespace();
    if (!tell(launch, clock, TK_STR("")))
        return tk_fail_errno(&launch->error, "cannot write %s", launch->folder.journal);

    tk_exec_environment environment = {0};
    describe_settings(launch, &environment);
    tk_exec_environment_add(&environment, "LD_PRELOAD", preload);
    tk_exec_environment_add(&environment, TK_ASAN_VARIABLE, TK_ASAN_OPTION);
    char **variables = tk_exec_environment_list(&environment);
    tracekit_status status =
        variables ? spawn(launch, argv, variables) : tk_fail_memory(&launch->error);
    tk_exec_environment_free(&environment);
    return status;
}

tracekit_status tracekit_launch_start(tracekit_launch *launch, char *const argv[])
{
    TK_TRY(expect(launch, STAGE_NEW));
    if (!argv || !argv[0])
        return tk_fail(&launch->error, TRACEKIT_ERROR_USAGE, "there is no command to run");
    if (tk_folder_adopt(&launch->folder, launch->name, &launch->options))
        tk_notify(&launch->options, TRACEKIT_NOTICE_WARNING, "record-abandoned", launch->name,
                  "an earlier recording was never written, and stays in %s until "
                  "tracekit record --recover writes it",
                  launch->folder.path);
    tk_folder_leave(&launch->folder);

    TK_TRY(tk_folder_make(&launch->folder, launch->name, &launch->options, &launch->error));
    if (start_in_folder(launch, argv) == TRACEKIT_OK)
        launch->stage = STAGE_RUNNING;
    else
        tk_folder_remove(&launch->folder);
    return launch->error.status;
}

int tracekit_launch_pid(const tracekit_launch *launch)
{
    return launch ? atomic_load(&launch->pid) : 0;
}

/* The pid is withdrawn while the child is a zombie, so that no signal reaches its next owner. */
tracekit_status tracekit_launch_wait(tracekit_launch *launch)
{
    TK_TRY(expect(launch, STAGE_RUNNING));
    pid_t pid = atomic_load(&launch->pid);
    siginfo_t unused;
    while (waitid(P_PID, (id_t)pid, &unused, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
    }
    atomic_store(&launch->pid, 0);
    int status = 0;
    struct rusage usage;
    if (wait4(pid, &status, WNOHANG, &usage) != pid)
        return tk_fail_errno(&launch->error, "cannot wait for the command");
    tell(launch, (tk_fact){.kind = TK_FACT_REAPED, .death = {pid, status, tk_usage_of(&usage)}},
         TK_STR(""));
    launch->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    launch->exit_status = launch->signal ? STATUS_SIGNALLED + launch->signal : WEXITSTATUS(status);
    launch->stage = STAGE_RECORDED;
    return TRACEKIT_OK;
}

int tracekit_launch_exit_status(const tracekit_launch *launch)
{
    return launch ? launch->exit_status : -1;
}

int tracekit_launch_signal(const tracekit_launch *launch)
{
    return launch ? launch->signal : 0;
}

tracekit_status tracekit_launch_recover(tracekit_launch *launch)
{
    TK_TRY(expect(launch, STAGE_NEW));
    if (!tk_folder_adopt(&launch->folder, launch->name, &launch->options)) {
        tk_folder_tell_abandoned(&launch->options);
        return tk_fail(&launch->error, TRACEKIT_ERROR_MISSING,
                       "%s holds no interrupted recording for %s", tk_temp_dir(&launch->options),
                       launch->name);
    }
    launch->stage = STAGE_RECORDED;
    return TRACEKIT_OK;
}

tracekit_status tracekit_launch_write(tracekit_launch *launch, tracekit_writer *writer)
{
    TK_TRY(expect(launch, STAGE_RECORDED));
    if (!writer)
        return tk_fail_memory(&launch->error);
    tk_writer_keep_private(writer);
    TK_TRY(tk_assemble(&launch->folder, writer, &launch->options, launch->raw_commands,
                       launch->totals, &launch->error));
    if (tracekit_writer_close(writer) != TRACEKIT_OK)
        return tk_fail_like(&launch->error, tk_writer_error(writer));
    tk_folder_remove(&launch->folder);
    launch->stage = STAGE_WRITTEN;
    return TRACEKIT_OK;
}

uint64_t tracekit_launch_total(const tracekit_launch *launch, tracekit_total total)
{
    return launch && (unsigned)total < TK_LAUNCH_TOTALS ? launch->totals[total] : 0;
}

tracekit_status tracekit_launch_status(const tracekit_launch *launch)
{
    return launch ? launch->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_launch_message(const tracekit_launch *launch)
{
    return launch ? launch->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_launch_free(tracekit_launch *launch)
{
    if (!launch)
        return;
    tk_folder_leave(&launch->folder);
    free(launch->name);
    free(launch->categories);
    free(launch->preload);
    free(launch);
}
