#include "record/launch/preload_path.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text_parts.h"
#include "record/launch/settings.h"
#include "record/symbols/mapping.h"

/* Looks near the file that holds this code. */
static tracekit_status find_preload(char path[PATH_MAX], tk_error *error)
{
    if (TK_PRELOAD_OBSTACLE[0])
        return tk_fail(
            error, TRACEKIT_ERROR_IO,
            "cannot record a command: that needs a 64-bit system with glibc, and this "
            "tracekit is built %s; programs can still record themselves with libtracekit",
            TK_PRELOAD_OBSTACLE);
    /* From the build tree, from an installed libtracekit.so, and from a program, also of a .deb. */
    static const char *const places[] = {".", "tracekit", TK_INSTALL_LIBDIR_FROM_BINDIR "/tracekit",
                                         "../" TK_MULTIARCH_LIBDIR "/tracekit"};
    tk_mapping mapping;
    char self[TK_MAPPING_MAX_PATH];
    if (!tk_mapping_find((uintptr_t)find_preload, &mapping, self))
        return tk_fail_errno(error, "recording needs /proc, which cannot be read");
    self[strlen(self) - tk_base_name(tk_str_from(self)).size] = '\0';
    for (size_t i = 0; i < TK_COUNT(places); i++) {
        char candidate[PATH_MAX];
        (void)snprintf(candidate, sizeof candidate, "%s%s/" TK_PRELOAD_NAME, self, places[i]);
        if (realpath(candidate, path))
            return TRACEKIT_OK;
    }
    return tk_fail(error, TRACEKIT_ERROR_IO,
                   "cannot find " TK_PRELOAD_NAME "; the installation is incomplete");
}

/* LD_PRELOAD cannot quote a space or a colon, so such a path is reached through a link. */
tracekit_status tk_locate_preload(char path[PATH_MAX], const char *given, const tk_folder *folder,
                                  tk_error *error)
{
    if (given && !realpath(given, path))
        return tk_fail_errno(error, "cannot preload %s", given);
    if (!given)
        TK_TRY(find_preload(path, error));
    if (!strpbrk(path, " :"))
        return TRACEKIT_OK;
    char link[PATH_MAX];
    if (!tk_join_path(link, folder->path, TK_PRELOAD_NAME) || strpbrk(link, " :") ||
        symlink(path, link) != 0)
        return tk_fail(error, TRACEKIT_ERROR_IO,
                       "cannot preload %s: its path has a space or a colon", path);
    memcpy(path, link, PATH_MAX);
    return TRACEKIT_OK;
}
