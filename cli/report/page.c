#include "report/page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "frame/cli.h"

enum {
    NOT_GIVEN = -1
};

static tracekit_layout_format format;
static int top = NOT_GIVEN;
static int width = NOT_GIVEN;

static const cli_option options[] = {
    {.name = "top",
     .value = "N",
     .help = "show the first N rows of each table; 0 shows all",
     .take = cli_take_count,
     .target = &top},
    {.name = "width",
     .value = "N",
     .help = "fit text to N columns, not to the terminal; 0 cuts nothing",
     .take = cli_take_count,
     .target = &width},
    {0},
};

const cli_group cli_page_group = {"Report", options};

const char *cli_take_layout_format(const cli_option *option, const char *text)
{
    (void)option;
    format = (tracekit_layout_format)cli_find_choice("text|json|csv|folded|markdown", text);
    return NULL;
}

tracekit_layout_format cli_layout_format(void)
{
    return format;
}

static bool locale_is_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t at = 0; at < sizeof variables / sizeof *variables; at++) {
        const char *value = getenv(variables[at]);
        if (!value || !*value)
            continue;
        const char *charset = strchr(value, '.') ? strchr(value, '.') + 1 : value;
        return strncasecmp(charset, "UTF-8", 5) == 0 || strncasecmp(charset, "utf8", 4) == 0;
    }
    return false;
}

tracekit_layout *cli_new_layout(size_t usual_rows)
{
    unsigned columns = cli_terminal_width(stdout);
    bool for_people = format == TRACEKIT_LAYOUT_TEXT || format == TRACEKIT_LAYOUT_MARKDOWN;
    tracekit_layout *layout = tracekit_layout_new();
    tracekit_layout_set_format(layout, format);
    tracekit_layout_set_top(layout, top != NOT_GIVEN ? (size_t)top : for_people ? usual_rows : 0);
    tracekit_layout_set_width(layout, width != NOT_GIVEN ? (size_t)width : columns);
    tracekit_layout_set_bars(layout, columns != 0);
    tracekit_layout_set_color(layout, cli_wants_color(stdout));
    tracekit_layout_set_unicode(layout, columns != 0 && locale_is_utf8());
    return layout;
}

bool cli_write_report(void *context, const void *data, size_t size)
{
    (void)context;
    cli_stop_progress();
    if (fwrite(data, 1, size, stdout) == size)
        return true;
    int cause = errno;
    clearerr(stdout); /* the library reports it, so the frame need not */
    errno = cause;
    return false;
}
