#include "frame/signals.h"

#include <signal.h>
#include <stddef.h>

#include "frame/progress.h"

/* Only the main thread takes signals. */
static void (*volatile pending_work)(const void *context);
static const void *volatile pending_context;

static void clean_up_and_die(int number)
{
    void (*tidy_up)(const void *) = pending_work;
    if (tidy_up)
        tidy_up(pending_context);
    cli_clear_progress();
    signal(number, SIG_DFL);
    raise(number);
}

void cli_catch_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    struct sigaction action = {.sa_handler = clean_up_and_die};
    sigfillset(&action.sa_mask);
    for (size_t index = 0; index < sizeof fatal / sizeof fatal[0]; index++) {
        struct sigaction before;
        if (sigaction(fatal[index], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[index], &action, NULL);
    }
    /* A file over its size limit is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

void cli_on_signal(void (*tidy_up)(const void *context), const void *context)
{
    pending_work = NULL;
    pending_context = context;
    pending_work = tidy_up;
}
