#include "record/core/paths.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text_parts.h"

typedef struct builder {
    char *text;
    size_t size;
} builder;

static void add_bytes(builder *path, const char *bytes, size_t size)
{
    if (path->size + size < TK_PATH_SIZE)
        memcpy(path->text + path->size, bytes, size);
    path->size += size;
}

static void add_text(builder *path, const char *text)
{
    add_bytes(path, text, strlen(text));
}

static bool finish(const builder *path)
{
    bool fits = path->size < TK_PATH_SIZE;
    path->text[fits ? path->size : 0] = '\0';
    if (!fits)
        errno = ENAMETOOLONG;
    return fits;
}

bool tk_pattern_in_folder(char *pattern, const char *folder, const char *name)
{
    builder path = {pattern, 0};
    for (const char *at = folder; *at; at++)
        add_bytes(&path, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
    if (strcmp(folder, "/") != 0)
        add_text(&path, "/");
    add_text(&path, name);
    return finish(&path);
}

bool tk_pattern_make_absolute(char *pattern, const char *given)
{
    static char folder[TK_PATH_SIZE];
    if (given[0] != '/' && getcwd(folder, sizeof folder))
        return tk_pattern_in_folder(pattern, folder, given);
    builder path = {pattern, 0};
    add_text(&path, given);
    return finish(&path);
}

bool tk_pattern_has(const char *pattern, char letter)
{
    for (const char *at = strchr(pattern, '%'); at && at[1]; at = strchr(at + 2, '%')) {
        if (at[1] == letter)
            return true;
    }
    return false;
}

static void add_field(builder *path, char letter)
{
    char text[32] = "%";
    if (letter == 'p') {
        (void)snprintf(text, sizeof text, "%ld", (long)getpid());
    } else if (letter == 't') {
        time_t now = time(NULL);
        struct tm parts = {0};
        gmtime_r(&now, &parts);
        (void)strftime(text, sizeof text, "%Y%m%dT%H%M%SZ", &parts);
    }
    add_text(path, text);
}

bool tk_pattern_expand(char *path, const char *pattern)
{
    builder expanded = {path, 0};
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '%' && at[1] && strchr("pt%", at[1]))
            add_field(&expanded, *++at);
        else
            add_bytes(&expanded, at, 1);
    }
    return finish(&expanded);
}

/* The last dot before `end` that does not start the name, else `end`. */
static const char *dot_before(const char *name, const char *end)
{
    for (const char *at = end; at > name + 1;) {
        if (*--at == '.')
            return at;
    }
    return end;
}

bool tk_path_tag(char *tagged, const char *path, const char *tag)
{
    const char *name = tk_base_name(tk_str_from(path)).data;
    const char *ending = dot_before(name, name + strlen(name));
    if (strcmp(ending, ".gz") == 0 || strcmp(ending, ".zst") == 0)
        ending = dot_before(name, ending);
    builder result = {tagged, 0};
    add_bytes(&result, path, (size_t)(ending - path));
    add_text(&result, tag);
    add_text(&result, ending);
    return finish(&result);
}

void tk_path_make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

bool tk_paths_lead_to_one_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
