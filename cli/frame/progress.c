#include "frame/progress.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "frame/terminal.h"

#define ERASE_LINE "\r\x1b[K"

enum {
    FIRST_DELAY_MS = 400, /* quick work shows nothing */
    INTERVAL_MS = 100,
    BAR_WIDTH = 24
};

static volatile sig_atomic_t is_shown;
static int64_t next_ms;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void draw(tracekit_work work, uint64_t done, uint64_t total)
{
    bool reading = work == TRACEKIT_WORK_READING;
    const char *verb = reading ? "reading" : "finishing";
    const char *unit = reading ? "MiB" : "million events";
    double scale = reading ? 1 << 20 : 1e6;
    char line[160];
    if (total == 0 || done > total) {
        snprintf(line, sizeof line, "%s  %.1f %s", verb, (double)done / scale, unit);
    } else {
        double share = (double)done / (double)total;
        snprintf(line, sizeof line, "%s [%-*.*s] %3d%%  %.1f of %.1f %s", verb, BAR_WIDTH,
                 (int)(share * BAR_WIDTH), "########################", (int)(share * 100),
                 (double)done / scale, (double)total / scale, unit);
    }
    is_shown = true;
    fprintf(stderr, "\r%.*s\x1b[K", (int)cli_terminal_width(stderr) - 1, line);
    fflush(stderr);
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static bool on_progress(void *context, tracekit_work work, uint64_t done, uint64_t total)
{
    (void)context;
    int64_t now = now_ms();
    if (now >= next_ms) {
        next_ms = now + INTERVAL_MS;
        if (!is_in_background())
            draw(work, done, total);
    }
    return true;
}

void cli_offer_progress(tracekit_options *options)
{
    /* The other end of a pipe, such as a pager, may be using the terminal. */
    struct stat output;
    bool feeds_pipe = fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode);
    if (feeds_pipe || !cli_is_smart_terminal(stderr))
        return;
    next_ms = now_ms() + FIRST_DELAY_MS;
    tracekit_options_set_progress_handler(options, on_progress, NULL);
}

void cli_clear_progress(void)
{
    if (is_shown)
        is_shown = write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1) < 0;
}

void cli_stop_progress(void)
{
    cli_clear_progress();
    next_ms = INT64_MAX;
}
