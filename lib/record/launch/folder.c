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
#include "model/notice.h"
#include "record/launch/journal.h"

#define FOLDER_PREFIX "tracekit-record-"
#define OUTPUT_LINK "output" /* tells what the recording was for */

enum {
    PREFIX_SIZE = 48,
    NAME_ROOM = 128 /* for the name of the folder and of any file in it */
};

bool tk_join_path(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

/* The same for every way to spell the path of a file, which need not exist. */
static void resolve(char whole[PATH_MAX], const char *name)
{
    tk_str base = tk_base_name(tk_str_from(name));
    char parent[PATH_MAX];
    char resolved[PATH_MAX];
    (void)snprintf(parent, sizeof parent, "%.*s.", (int)(base.data - name), name);
    if (!realpath(parent, resolved) || !tk_join_path(whole, resolved, base.data))
        (void)snprintf(whole, PATH_MAX, "%s", name);
}

static void make_prefix(char prefix[PREFIX_SIZE], const char *whole)
{
    (void)snprintf(prefix, PREFIX_SIZE, FOLDER_PREFIX "%016" PRIx64 "-",
                   tk_hash_bytes(whole, strlen(whole), 0));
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
    char whole[PATH_MAX];
    char prefix[PREFIX_SIZE];
    resolve(whole, name);
    make_prefix(prefix, whole);
    errno = ENAMETOOLONG;
    bool made =
        realpath(tk_temp_dir(options), folder->path) && strlen(folder->path) < PATH_MAX - NAME_ROOM;
    if (made) {
        (void)snprintf(folder->path + strlen(folder->path), NAME_ROOM, "/%sXXXXXX", prefix);
        made = mkdtemp(folder->path) != NULL;
    }
    if (made && lock_journal(folder, O_CREAT | O_EXCL)) {
        char link[PATH_MAX];
        /* Without the link it can still be recovered. */
        (void)!(tk_join_path(link, folder->path, OUTPUT_LINK) && symlink(whole, link));
        return TRACEKIT_OK;
    }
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

/* Locks `found->path` if it is a folder of this user's with that prefix, whose launch is gone. */
static bool lock_abandoned(tk_folder *found, const char *prefix, struct stat *status)
{
    return tk_str_starts_with(tk_base_name(tk_str_from(found->path)), tk_str_from(prefix)) &&
           lstat(found->path, status) == 0 && S_ISDIR(status->st_mode) &&
           status->st_uid == geteuid() && lock_journal(found, 0);
}

static bool next_abandoned(DIR *listing, const tk_options *options, const char *prefix,
                           tk_folder *found, struct stat *status)
{
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (tk_join_path(found->path, tk_temp_dir(options), entry->d_name) &&
            lock_abandoned(found, prefix, status))
            return true;
    }
    return false;
}

bool tk_folder_adopt(tk_folder *folder, const char *name, const tk_options *options)
{
    tk_folder found;
    struct stat status;
    if (realpath(name, found.path) && lock_abandoned(&found, FOLDER_PREFIX, &status)) {
        *folder = found;
        return true;
    }
    char prefix[PREFIX_SIZE];
    resolve(found.path, name);
    make_prefix(prefix, found.path);
    DIR *listing = opendir(tk_temp_dir(options));
    for (struct timespec latest = {0}; next_abandoned(listing, options, prefix, &found, &status);) {
        bool is_latest = is_later(status.st_mtim, latest);
        tk_folder_leave(is_latest ? folder : &found);
        if (is_latest) {
            *folder = found;
            latest = status.st_mtim;
        }
    }
    if (listing)
        closedir(listing);
    return folder->path[0] != '\0';
}

void tk_folder_tell_abandoned(const tk_options *options)
{
    tk_folder found;
    struct stat status;
    DIR *listing = opendir(tk_temp_dir(options));
    while (next_abandoned(listing, options, FOLDER_PREFIX, &found, &status)) {
        char link[PATH_MAX];
        char output[PATH_MAX] = "";
        bool is_named = tk_join_path(link, found.path, OUTPUT_LINK) &&
                        readlink(link, output, sizeof output - 1) > 0;
        tk_notify(options, TRACEKIT_NOTICE_WARNING, "record-abandoned", is_named ? output : NULL,
                  "a recording was never written; tracekit record --recover -o FILE %s writes it",
                  found.path);
        tk_folder_leave(&found);
    }
    if (listing)
        closedir(listing);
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
    char renamed[PATH_MAX + 1];
    (void)snprintf(renamed, sizeof renamed, "%s~", folder->path);
    const char *path = rename(folder->path, renamed) == 0 ? renamed : folder->path;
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
