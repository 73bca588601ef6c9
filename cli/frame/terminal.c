#include "frame/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "frame/values.h"

enum {
    USUAL_WIDTH = 80
};

bool cli_is_smart_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

bool cli_wants_color(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return cli_is_smart_terminal(stream) && !(refusal && *refusal);
}

unsigned cli_terminal_width(FILE *stream)
{
    if (!isatty(fileno(stream)))
        return 0;
    const char *stated = getenv("COLUMNS");
    int columns;
    if (stated && !cli_parse_count(stated, &columns) && columns > 0)
        return (unsigned)columns;
    struct winsize window;
    if (ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        return window.ws_col;
    return USUAL_WIDTH;
}
