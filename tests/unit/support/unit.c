#include "support/unit.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[4096];

void unit_check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part)) {
        print_error("\"%s\" lacks \"%s\"\n", text ? text : "(null)", part);
        _fail(file, line);
    }
}

uint64_t unit_random(uint64_t *seed)
{
    *seed += 0x9e3779b97f4a7c15U;
    return tk_hash_pair(*seed, *seed >> 29 | *seed << 35);
}

size_t unit_random_below(uint64_t *seed, size_t limit)
{
    return limit ? (size_t)(unit_random(seed) % limit) : 0;
}

tracekit_source *unit_read_text(const char *text)
{
    return tracekit_read_memory(text, strlen(text), "text", NULL);
}

bool unit_append(void *buffer, const void *data, size_t size)
{
    tk_buffer_add(buffer, data, size);
    return true;
}

bool unit_refuse(void *context, const void *data, size_t size)
{
    (void)context, (void)data, (void)size;
    errno = ENOSPC;
    return false;
}

int unit_enter_folder(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/tracekit-unit-XXXXXX", parent && *parent ? parent : "/tmp");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *entry, int kind, struct FTW *walk)
{
    (void)entry, (void)kind, (void)walk;
    return remove(path);
}

int unit_leave_folder(void **state)
{
    (void)state;
    return chdir("/") == 0 ? nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : -1;
}

size_t unit_count_files(void)
{
    size_t count = 0;
    DIR *entries = opendir(".");
    while (entries && readdir(entries))
        count++;
    if (entries)
        closedir(entries);
    assert_true(count >= 2);
    return count - 2;
}

void unit_write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(size ? fwrite(data, 1, size, file) : 0, size);
    assert_int_equal(fclose(file), 0);
}

tk_buffer unit_read_file(const char *path)
{
    tk_buffer content = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char block[1 << 16];
    for (size_t got; (got = fread(block, 1, sizeof block, file)) > 0;)
        tk_buffer_add(&content, block, got);
    fclose(file);
    assert_non_null(tk_buffer_terminate(&content));
    return content;
}
