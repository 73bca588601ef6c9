/* Built with _FORTIFY_SOURCE, where sizes that are not constant select the _chk calls. */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argv;
    struct pollfd waited[4] = {{.fd = -1}};
    char bytes[64];
    int fd = open("/dev/zero", O_RDONLY);
    poll(waited, argc, 1);
    ppoll(waited, argc, &(struct timespec){0}, NULL);
    return pread(fd, bytes, argc * 8, 0) < 0;
}
