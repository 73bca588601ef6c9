#include "frame/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <tracekit/text.h>

#include "frame/progress.h"
#include "frame/settings.h"
#include "frame/terminal.h"

#define RED "\x1b[1;31m"
#define YELLOW "\x1b[1;33m"
#define PLAIN "\x1b[0m"

static const cli_command *subject;

__attribute__((format(printf, 3, 0))) static void say(const char *color, const char *label,
                                                      const char *format, va_list values)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, values);
    cli_clear_progress();
    fflush(stdout);
    fputs("tracekit: ", stderr);
    if (label && cli_wants_color(stderr))
        fprintf(stderr, "%s%s:" PLAIN " ", color, label);
    else if (label)
        fprintf(stderr, "%s: ", label);
    char escaped[4 * sizeof text];
    tracekit_escape(text, strlen(text), escaped, sizeof escaped);
    fprintf(stderr, "%s\n", escaped);
}

void cli_note(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!cli_settings.quiet)
        say(NULL, NULL, format, values);
    va_end(values);
}

void cli_warn(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!cli_settings.quiet)
        say(YELLOW, "warning", format, values);
    va_end(values);
}

int cli_error(int exit_status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(RED, "error", format, values);
    va_end(values);
    return exit_status;
}

int cli_usage_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(RED, "error", format, values);
    va_end(values);
    fprintf(stderr, "Try 'tracekit %s%s--help'.\n", subject ? subject->name : "",
            subject ? " " : "");
    return CLI_TROUBLE;
}

int cli_report(tracekit_status status, const char *message)
{
    cli_clear_progress();
    if (status == TRACEKIT_OK || status == TRACEKIT_EOF)
        return CLI_DONE;
    bool is_about_trace = status == TRACEKIT_ERROR_NOT_A_TRACE ||
                          status == TRACEKIT_ERROR_DAMAGED || status == TRACEKIT_ERROR_LIMIT ||
                          status == TRACEKIT_ERROR_MISSING;
    return cli_error(is_about_trace ? CLI_FAILED : CLI_TROUBLE, "%s",
                     message && *message ? message : tracekit_status_text(status));
}

void cli_messages_are_about(const cli_command *command)
{
    subject = command;
}
