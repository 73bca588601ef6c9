#define _GNU_SOURCE
#include "record/symbols/mapping.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/number_parse.h"
#include "record/core/kernel.h"

uint64_t tk_file_version(const struct stat *file)
{
    uint64_t time = tk_hash_pair((uint64_t)file->st_mtim.tv_sec, (uint64_t)file->st_mtim.tv_nsec);
    return tk_hash_pair(time, (uint64_t)file->st_size);
}

static uint64_t hex_at(const char *at)
{
    uint64_t value = 0;
    for (; tk_hex_digit(*at) >= 0; at++)
        value = value << 4 | (uint64_t)tk_hex_digit(*at);
    return value;
}

static const char *skip_columns(const char *at, int count)
{
    while (count--) {
        at += strcspn(at, " ");
        at += strspn(at, " ");
    }
    return at;
}

/* The line is "START-END MODE OFFSET DEVICE INODE PATH", and only the path is left of it. */
static bool take_line(char *line, uint64_t address, tk_mapping *mapping)
{
    const char *dash = strchr(line, '-');
    *mapping = (tk_mapping){.start = hex_at(line), .end = dash ? hex_at(dash + 1) : 0};
    if (!tk_mapping_holds(mapping, address))
        return false;
    mapping->offset = hex_at(skip_columns(line, 2));
    const char *path = skip_columns(line, 5);
    memmove(line, path, strlen(path) + 1);
    struct stat file;
    if (line[0] == '/' && stat(line, &file) == 0)
        mapping->version = tk_file_version(&file);
    return true;
}

static bool search(int fd, uint64_t address, tk_mapping *mapping, char *line)
{
    char block[1024];
    size_t length = 0;
    for (long got; (got = syscall(SYS_read, fd, block, sizeof block)) > 0;) {
        for (long i = 0; i < got; i++) {
            if (block[i] == '\n') {
                line[length] = '\0';
                length = 0;
                if (take_line(line, address, mapping))
                    return true;
            } else if (length < TK_MAPPING_MAX_PATH - 1) {
                line[length++] = block[i];
            }
        }
    }
    return false;
}

bool tk_mapping_find(uint64_t address, tk_mapping *mapping, char path[TK_MAPPING_MAX_PATH])
{
    int fd = tk_kernel_open("/proc/thread-self/maps", O_RDONLY);
    if (fd < 0)
        return false;
    bool found = search(fd, address, mapping, path);
    tk_kernel_close(fd);
    return found;
}
