/* Who may read a file. An output is for those who may read every input. */
#ifndef TK_IO_AUDIENCE_H
#define TK_IO_AUDIENCE_H

#include <stdbool.h>
#include <sys/types.h>

/* All zeros is everyone. */
typedef struct tk_audience {
    enum {
        TK_EVERYONE,
        TK_ONE_GROUP,
        TK_OWNER_ONLY
    } reach;
    gid_t group;
} tk_audience;

/* Leaves out those who may not read a file with this mode and group. */
void tk_audience_narrow(tk_audience *audience, mode_t mode, gid_t group);

/*
 * Gives the file `mode`, less the rights of anyone outside the audience, as far as this user and
 * this file system allow. With `may_regroup` it first tries to give the file the audience's group.
 */
void tk_audience_apply(tk_audience audience, int fd, mode_t mode, bool may_regroup);

#endif
