#include "io/audience.h"

#include <sys/stat.h>
#include <unistd.h>

void tk_audience_narrow(tk_audience *audience, mode_t mode, gid_t group)
{
    if (mode & S_IRGRP && mode & S_IROTH)
        return;
    bool same_group = audience->reach == TK_EVERYONE ||
                      (audience->reach == TK_ONE_GROUP && audience->group == group);
    *audience = (tk_audience){mode & S_IRGRP && same_group ? TK_ONE_GROUP : TK_OWNER_ONLY, group};
}

static bool give_group(int fd, gid_t group, bool may_regroup)
{
    struct stat file;
    return (fstat(fd, &file) == 0 && file.st_gid == group) ||
           (may_regroup && fchown(fd, (uid_t)-1, group) == 0);
}

void tk_audience_apply(tk_audience audience, int fd, mode_t mode, bool may_regroup)
{
    mode_t allowed = S_IRWXU;
    if (audience.reach == TK_EVERYONE)
        allowed |= S_IRWXG | S_IRWXO;
    else if (audience.reach == TK_ONE_GROUP && give_group(fd, audience.group, may_regroup))
        allowed |= S_IRWXG;
    fchmod(fd, mode & allowed);
}
