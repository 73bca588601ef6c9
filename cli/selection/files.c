#include "selection/files.h"

#include <stdio.h>
#include <sys/stat.h>

#include "frame/traces.h"

const char *cli_file_size(const char *path)
{
    static char text[32];
    struct stat file;
    if (cli_is_standard_stream(path) || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return "";
    double size = (double)file.st_size;
    const char *unit = "BKMGT";
    for (; size >= 1024 && unit[1]; unit++)
        size /= 1024;
    snprintf(text, sizeof text, " (%.*f%c)", *unit != 'B', size, *unit);
    return text;
}
