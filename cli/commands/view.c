#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "frame/cli.h"
#include "selection/selection.h"
#include "view/server.h"

#ifdef __APPLE__
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

extern char **environ; /* NOLINT(readability-redundant-declaration): not everywhere */

static int port;
static bool no_browser;
static view_trace trace = {.ui = "https://ui.perfetto.dev/",
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .returned = PTHREAD_COND_INITIALIZER};

static const char *take_port(const cli_option *option, const char *text)
{
    (void)option;
    return cli_parse_count(text, &port) || port > UINT16_MAX ? "give a number up to 65535" : NULL;
}

static const char *take_ui(const cli_option *option, const char *text)
{
    size_t scheme = strncmp(text, "https://", 8) == 0 ? 8 : strncmp(text, "http://", 7) ? 0 : 7;
    return scheme && text[scheme] ? cli_take_text(option, text)
                                  : "give an address that starts with https:// or http://";
}

static bool is_in(const cli_group *group, const cli_option *option)
{
    const cli_option *member = group->options;
    while (member->name && member != option)
        member++;
    return member->name;
}

/* Keeps the options that the page's filter command has to repeat. */
static const char *note_option(const cli_option *option, const char *text)
{
    bool reads = is_in(&cli_reading_group, option);
    if (!reads && !is_in(&cli_selection_group, option) && !is_in(&cli_trimming_group, option))
        return NULL;
    size_t size = strlen(option->name) + (text ? strlen(text) : 0) + sizeof "--=";
    char *word = malloc(size);
    if (!word)
        return "out of memory";
    (void)snprintf(word, size, "--%s%s%s", option->name, text ? "=" : "", text ? text : "");
    cli_option list = {.target = reads ? &trace.reading_words : &trace.selection_words};
    return cli_take_list(&list, word);
}

/* In a group of its own, so that Ctrl-C leaves it running. Returns its pid, or -1. */
static pid_t start_browser(char *program, char *address)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t streams;
    if (posix_spawnattr_init(&attributes) != 0)
        return -1;
    pid_t pid = -1;
    if (posix_spawn_file_actions_init(&streams) == 0) {
        sigset_t none;
        sigemptyset(&none);
        int failure =
            posix_spawnattr_setsigmask(&attributes, &none) ||
            posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && !failure; fd++)
            failure = posix_spawn_file_actions_addopen(&streams, fd, "/dev/null", O_RDWR, 0);
        if (failure || posix_spawnp(&pid, program, &streams, &attributes,
                                    (char *[]){program, address, NULL}, environ))
            pid = -1;
        posix_spawn_file_actions_destroy(&streams);
    }
    posix_spawnattr_destroy(&attributes);
    return pid;
}

static void give_up_browser(view_server *server, const char *program)
{
    server->has_ticket = false;
    cli_warn("%s could not open a browser; open the address yourself", program);
}

/* Opens the browser, and returns when one of the signals asks to stop. */
static void attend(view_server *server, const sigset_t *signals)
{
    static char opener[] = OPENER;
    char *program = getenv("BROWSER");
    program = program && *program ? program : opener;
    char address[64 + VIEW_SECRET_LENGTH];
    (void)snprintf(address, sizeof address, "http://127.0.0.1:%d/%s/", server->port,
                   server->ticket);
    server->has_ticket = !no_browser;
    pid_t browser = no_browser ? 0 : start_browser(program, address);
    if (browser < 0)
        give_up_browser(server, program);
    for (int number, status; sigwait(signals, &number) == 0 && number == SIGCHLD;) {
        if (browser > 0 && waitpid(browser, &status, WNOHANG) == browser && status != 0 &&
            server->has_ticket)
            give_up_browser(server, program);
    }
}

static int serve(view_server *server)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigset_t blocked = signals;
    sigaddset(&blocked, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    int status = view_serve(server, &trace);
    if (status != CLI_DONE)
        return status;
    cli_stop_progress();
    cli_sum_up_notices();
    printf("http://127.0.0.1:%d/%s/\n", server->port, server->token);
    if (fflush(stdout) == 0) {
        cli_note("serving at that address until Ctrl-C");
        attend(server, &signals);
    }
    /* A second Ctrl-C does not wait for work to end. */
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    view_stop(server);
    return CLI_DONE;
}

static int run(int count, char **operands)
{
    static view_server server;
    trace.inputs = (cli_list){(const char **)(void *)operands, (size_t)count};
    int status = view_listen(&server, port);
    if (status == CLI_DONE)
        status = view_open_trace(&trace);
    return status == CLI_DONE ? serve(&server) : status;
}

static const cli_option page_options[] = {
    {.name = "no-browser",
     .help = "only print the page's address",
     .take = cli_take_flag,
     .target = &no_browser},
    {.name = "port",
     .value = "N",
     .help = "listen on this port of 127.0.0.1 (default: a free one)",
     .take = take_port},
    {.name = "ui",
     .value = "URL",
     .help = "open pieces in the Perfetto UI at URL (default: https://ui.perfetto.dev)",
     .take = take_ui,
     .target = (void *)&trace.ui},
    {0},
};

static const cli_group page_group = {"Page", page_options};

const cli_command cli_view_command = {
    .name = "view",
    .topic = CLI_TOPIC_INSPECT,
    .summary = "look at a trace of any size, and open any part of it in Perfetto",
    .usage = "IN...",
    .description =
        "Shows an overview in the browser: each process's and thread's activity over time, the "
        "top spans and a flame graph of any window, and what validate finds. Choose a piece "
        "there, and open it in Perfetto or download it. Several inputs are merged.\n"
        "It prints the page's address, listens on 127.0.0.1 only, and runs until Ctrl-C. The "
        "trace is not uploaded.",
    .examples = "tracekit view huge.json.gz\n"
                "# All the ranks of a job, without their Python frames:\n"
                "tracekit view ranks/ --exclude-category python_function\n"
                "# On a machine that you reached by ssh -L 8123:127.0.0.1:8123 HOST:\n"
                "tracekit view job.fxt --no-browser --port 8123\n",
    .groups = {&page_group, &cli_selection_group, &cli_trimming_group, &cli_reading_group,
               &cli_sorting_group},
    .note_option = note_option,
    .least_operands = 1,
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
