#define _GNU_SOURCE
#include "record/launch/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text_parts.h"
#include "record/launch/journal.h"

enum {
    PREFIX_SIZE = 48,
    NAME_ROOM = 128 /* for the name of the folder and of any file in it */
};

bool tk_join_path(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

/* The same for every way to spell the path of a file, which need not exist. */
static void make_prefix(char prefix[PREFIX_SIZE], const char *name)
{
    tk_str whole = tk_str_from(name);
    tk_str base = tk_base_name(whole);
    char parent[PATH_MAX];
    char resolved[PATH_MAX];
    (void)snprintf(parent, sizeof parent, "%.*s.", (int)(whole.size - base.size), name);
    const char *place = realpath(parent, resolved) ? resolved : parent;
    uint64_t hash = tk_hash_bytes(base.data, base.size, tk_hash_bytes(place, strlen(place), 0));
    (void)snprintf(prefix, PREFIX_SIZE, "tracekit-record-%016" PRIx64 "-", hash);
}

static bool lock_journal(tk_folder *folder, int flags)
{
    if (!tk_join_path(folder->journal, folder->path, TK_JOURNAL_NAME))
        return false;
    folder->lock = open(folder->journal, O_RDWR | O_CLOEXEC | flags, 0600);
    if (folder->lock >= 0 && flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(folder->lock);
        return false;
    }
    return folder->lock >= 0;
}

tracekit_status tk_folder_make(tk_folder *folder, const char *name, const tk_options *options,
                               tk_error *error)
{
    char prefix[PREFIX_SIZE];
    make_prefix(prefix, name);
    errno = ENAMETOOLONG;
    bool made =
        realpath(tk_temp_dir(options), folder->path) && strlen(folder->path) < PATH_MAX - NAME_ROOM;
    if (made) {
        (void)snprintf(folder->path + strlen(folder->path), NAME_ROOM, "/%sXXXXXX", prefix);
        made = mkdtemp(folder->path) != NULL;
    }
    if (made && lock_journal(folder, O_CREAT | O_EXCL))
        return TRACEKIT_OK;
    tk_fail_errno(error, "cannot make a folder for the recording in %s", tk_temp_dir(options));
    if (made)
        rmdir(folder->path);
    folder->path[0] = '\0';
    return error->status;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

bool tk_folder_adopt(tk_folder *folder, const char *name, const tk_options *options)
{
    char prefix[PREFIX_SIZE];
    make_prefix(prefix, name);
    DIR *listing = opendir(tk_temp_dir(options));
    if (!listing)
        return false;
    struct timespec latest = {0};
    for (const struct dirent *entry; (entry = readdir(listing));) {
        tk_folder found;
        struct stat status;
        if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0 &&
            tk_join_path(found.path, tk_temp_dir(options), entry->d_name) &&
            lstat(found.path, &status) == 0 && S_ISDIR(status.st_mode) &&
            status.st_uid == geteuid() && is_later(status.st_mtim, latest) &&
            lock_journal(&found, 0)) {
            tk_folder_leave(folder);
            *folder = found;
            latest = status.st_mtim;
        }
    }
    closedir(listing);
    return folder->path[0] != '\0';
}

static bool has_suffix(const struct dirent *entry, const char *suffix)
{
    const char *dot = strrchr(entry->d_name, '.');
    return dot && strcmp(dot, suffix) == 0;
}

tracekit_status tk_folder_visit(const tk_folder *folder, const char *suffix,
                                tracekit_status (*visit)(void *context, const char *path),
                                void *context, tk_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder->path, &entries, NULL, versionsort);
    if (count < 0)
        return tk_fail_errno(error, "cannot list %s", folder->path);
    tracekit_status status = TRACEKIT_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (status == TRACEKIT_OK && has_suffix(entries[i], suffix) &&
            tk_join_path(path, folder->path, entries[i]->d_name))
            status = visit(context, path);
        free(entries[i]);
    }
    free(entries);
    return status;
}

/* The new name keeps processes that are still running from adding files. */
void tk_folder_remove(tk_folder *folder)
{
    if (!folder->path[0])
        return;
    char doomed[PATH_MAX + 1];
    (void)snprintf(doomed, sizeof doomed, "%s~", folder->path);
    const char *path = rename(folder->path, doomed) == 0 ? doomed : folder->path;
    DIR *listing = opendir(path);
    if (listing) {
        for (const struct dirent *entry; (entry = readdir(listing));)
            unlinkat(dirfd(listing), entry->d_name, 0);
        closedir(listing);
    }
    rmdir(path);
    tk_folder_leave(folder);
}

void tk_folder_leave(tk_folder *folder)
{
    if (folder->path[0])
        close(folder->lock);
    folder->path[0] = '\0';
}
