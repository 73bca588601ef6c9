#include "selection/files.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool cli_is_same_file(const char *operand, const char *path)
{
    struct stat input;
    struct stat output;
    if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return false;
    int found =
        cli_is_standard_stream(operand) ? fstat(STDIN_FILENO, &input) : stat(operand, &input);
    return found == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino;
}
