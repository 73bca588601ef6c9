#define _GNU_SOURCE /* O_PATH */

#include "io/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/hash.h"
#include "io/descriptor.h"
#include "io/overwrite.h"

/* Naming a folder needs no right to list it. */
#ifdef O_PATH
#define FOLDER_FLAGS (O_PATH | O_DIRECTORY)
#else
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY)
#endif

enum {
    MOST_LINKS = 40,
    MOST_NAMES_TRIED = 100,
    PERMISSIONS = S_IRWXU | S_IRWXG | S_IRWXO,
    PRIVATE_MODE = S_IRUSR | S_IWUSR,
    NEW_FILE_MODE = 0666
};

/* Moves `folder` and `target` to `path`, which is relative to the folder so far. */
static bool move_to(tk_atomic_file *file, const char *path)
{
    char *copy = strdup(path);
    if (!copy)
        return false;
    free(file->target);
    file->target = copy;
    const char *slash = strrchr(path, '/');
    const char *leaf = slash ? slash + 1 : path;
    copy[leaf - path] = '\0';
    int folder = tk_open_at(file->folder, slash ? copy : ".", FOLDER_FLAGS, 0);
    if (folder < 0)
        return false;
    if (file->folder >= 0)
        close(file->folder);
    file->folder = folder;
    memcpy(copy, leaf, strlen(leaf) + 1);
    errno = slash ? EISDIR : ENOENT;
    return leaf[0] != '\0';
}

static bool is_among_descriptors(const struct stat *entry)
{
    struct stat descriptors;
    struct stat devices;
    return stat("/dev/fd", &descriptors) == 0 && stat("/dev", &devices) == 0 &&
           descriptors.st_dev != devices.st_dev && entry->st_dev == descriptors.st_dev;
}

/* Linux's rule for open(2): a stranger's link in a folder such as /tmp may be a trap. */
static bool may_follow(int folder, const struct stat *link)
{
    struct stat parent;
    if (fstatat(folder, ".", &parent, 0) != 0)
        return false;
    bool is_shared = parent.st_mode & S_ISVTX && parent.st_mode & S_IWOTH;
    errno = EACCES;
    return !is_shared || link->st_uid == geteuid() || link->st_uid == parent.st_uid;
}

/* Follows links, dangling ones too, and describes their end: with mode 0 if nothing is there. */
static bool find_target(tk_atomic_file *file, const char *path, struct stat *found)
{
    char link[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++, path = link) {
        if (!move_to(file, path))
            return false;
        if (fstatat(file->folder, file->target, found, AT_SYMLINK_NOFOLLOW) != 0) {
            found->st_mode = 0;
            return errno == ENOENT;
        }
        if (!S_ISLNK(found->st_mode) || is_among_descriptors(found))
            return true;
        if (!may_follow(file->folder, found))
            return false;
        ssize_t size = readlinkat(file->folder, file->target, link, sizeof link - 1);
        if (size < 0)
            return false;
        link[size] = '\0';
    }
    errno = ELOOP;
    return false;
}

bool tk_names_a_descriptor(const char *path)
{
    tk_atomic_file file = {.folder = AT_FDCWD};
    struct stat found;
    bool is_descriptor = find_target(&file, path, &found) && S_ISLNK(found.st_mode);
    free(file.target);
    if (file.folder >= 0)
        close(file.folder);
    return is_descriptor;
}

typedef struct descriptor_path {
    char text[32];
} descriptor_path;

static descriptor_path path_of(int fd)
{
    descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

static bool link_as(const tk_atomic_file *file, const char *name)
{
    descriptor_path path = path_of(file->fd);
    return linkat(AT_FDCWD, path.text, file->folder, name, AT_SYMLINK_FOLLOW) == 0;
}

/* Links the open file to a free name, or, if none is open, makes one with `mode` there. */
static bool take_temporary_name(tk_atomic_file *file, mode_t mode)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t salt = tk_hash_pair((uint64_t)now.tv_nsec, (uint64_t)getpid() << 32 ^ (uintptr_t)file);
    for (uint64_t tried = 0; tried < MOST_NAMES_TRIED; tried++) {
        snprintf(file->temporary, sizeof file->temporary, ".tracekit-%016" PRIx64, salt + tried);
        file->has_temporary_name = true; /* first, so that no signal can miss the file */
        if (file->fd < 0) {
            file->fd = tk_open_at(file->folder, file->temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
            if (file->fd >= 0)
                return true;
        } else if (link_as(file, file->temporary)) {
            return true;
        }
        file->has_temporary_name = false;
        if (errno != EEXIST)
            break;
    }
    return false;
}

/* Prefers a file without a name, which leaves nothing behind even after SIGKILL. */
static bool create(tk_atomic_file *file, mode_t mode)
{
    file->fd = tk_open_unnamed(file->folder, ".", mode);
    if (file->fd >= 0 && access(path_of(file->fd).text, F_OK) != 0) {
        close(file->fd);
        file->fd = -1;
    }
    return file->fd >= 0 || take_temporary_name(file, mode);
}

/* The umask and the folder's default ACL have their say in the mode of a new file. */
static bool create_new(tk_atomic_file *file)
{
    struct stat made;
    if (!create(file, NEW_FILE_MODE) || fstat(file->fd, &made) != 0)
        return false;
    file->mode = made.st_mode & PERMISSIONS;
    fchmod(file->fd, PRIVATE_MODE);
    return true;
}

/* Only as far as this user and this file system allow. */
static void inherit_access(tk_atomic_file *file)
{
    const struct stat *old = &file->old;
    file->mode = old->st_mode & PERMISSIONS;
    if (fchown(file->fd, old->st_uid, old->st_gid) != 0 &&
        fchown(file->fd, (uid_t)-1, old->st_gid) != 0)
        file->mode &= ~(mode_t)S_IRWXG | (file->mode & S_IRWXO)
                                             << 3; /* another group gains nothing */
}

static tracekit_status start(tk_atomic_file *file, const char *path, tk_error *error)
{
    if (!find_target(file, path, &file->old))
        return tk_fail_errno(error, "cannot create %s", file->name);
    if (file->old.st_mode == 0)
        return create_new(file) ? TRACEKIT_OK
                                : tk_fail_errno(error, "cannot create %s", file->name);
    if (!S_ISREG(file->old.st_mode))
        return TRACEKIT_OK;
    if (faccessat(file->folder, file->target, W_OK, AT_EACCESS) != 0)
        return tk_fail_errno(error, "cannot replace %s", file->name);
    if (!create(file, PRIVATE_MODE))
        return tk_fail_errno(error, "cannot replace %s with a new file in its folder", file->name);
    inherit_access(file);
    return TRACEKIT_OK;
}

tracekit_status tk_atomic_file_open(const char *path, const char *name, tk_atomic_file **file,
                                    tk_error *error)
{
    tk_atomic_file *opened = malloc(sizeof *opened);
    *file = NULL;
    if (!opened)
        return tk_fail_memory(error);
    *opened = (tk_atomic_file){.fd = -1, .folder = AT_FDCWD, .name = name};
    tracekit_status status = start(opened, path, error);
    if (opened->fd >= 0)
        *file = opened;
    else
        tk_atomic_file_free(opened);
    return status;
}

static bool give_final_name(tk_atomic_file *file)
{
    if (!file->has_temporary_name) {
        if (link_as(file, file->target))
            return true;
        if (errno != EEXIST || !take_temporary_name(file, 0))
            return false;
    }
    /* A network file system may report a failed write only now. */
    int fd = file->fd;
    file->fd = -1;
    if (close(fd) != 0 || renameat(file->folder, file->temporary, file->folder, file->target) != 0)
        return false;
    file->has_temporary_name = false;
    return true;
}

static tracekit_status overwrite(tk_atomic_file *file, int target, tk_audience audience,
                                 tk_error *error)
{
    bool touched = false;
    file->fd = tk_open_at(file->folder, file->temporary, O_RDONLY | O_NOFOLLOW, 0);
    if (file->fd >= 0 && audience.reach != TK_EVERYONE)
        tk_audience_apply(audience, target, file->old.st_mode, false);
    if (file->fd >= 0 && tk_overwrite(target, file->fd, &touched))
        return TRACEKIT_OK;
    if (!touched)
        return tk_fail_errno(error, "cannot write %s", file->name);
    file->has_temporary_name = false;
    return tk_fail_errno(error, "cannot finish %s (all of it is in %s, in its folder)", file->name,
                         file->temporary);
}

/* Signals wait meanwhile, as a handler would remove the only whole copy. */
static tracekit_status overwrite_target(tk_atomic_file *file, tk_audience audience, tk_error *error)
{
    int target = tk_open_at(file->folder, file->target, O_WRONLY | O_NOFOLLOW, 0);
    if (target < 0)
        return tk_fail_errno(error, "cannot write %s", file->name);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    tracekit_status status = overwrite(file, target, audience, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(target);
    return status;
}

tracekit_status tk_atomic_file_commit(tk_atomic_file *file, tk_audience audience, tk_error *error)
{
    tk_audience_apply(audience, file->fd, file->mode, file->old.st_mode == 0);
    /* EINVAL is a file system that cannot sync. */
    if (file->must_sync && fsync(file->fd) != 0 && errno != EINVAL)
        return tk_fail_errno(error, "cannot write %s", file->name);
    if (give_final_name(file))
        return TRACEKIT_OK;
    return errno == EBUSY && file->fd < 0 ? overwrite_target(file, audience, error)
                                          : tk_fail_errno(error, "cannot write %s", file->name);
}

void tk_atomic_file_remove_partial(const tk_atomic_file *file)
{
    if (file && file->has_temporary_name)
        unlinkat(file->folder, file->temporary, 0);
}

void tk_atomic_file_free(tk_atomic_file *file)
{
    if (!file)
        return;
    tk_atomic_file_remove_partial(file);
    if (file->fd >= 0)
        close(file->fd);
    if (file->folder >= 0)
        close(file->folder);
    free(file->target);
    free(file);
}
