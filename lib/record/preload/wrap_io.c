/* --wrap io: files and sockets. Only paths, addresses and sizes are recorded, never the data. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/number_format.h"
#include "record/preload/call.h"

/* Asks the kernel each time, as libc closes and reuses descriptors without our wrappers. */
static void add_descriptor(tk_call *call, int fd)
{
    int saved_errno = errno;
    char link[32 + TK_NUMBER_MAX];
    *tk_put_int(stpcpy(link, "/proc/thread-self/fd/"), fd) = '\0';
    ssize_t size = readlink(link, call->text, sizeof call->text);
    tk_call_add(call, TRACEKIT_INT("fd", fd));
    if (size > 0)
        tk_call_add(call, TRACEKIT_TEXT("path", call->text, (size_t)size));
    errno = saved_errno;
}

static void add_stream(tk_call *call, FILE *stream)
{
    int saved_errno = errno;
    add_descriptor(call, fileno(stream));
    errno = saved_errno;
}

/* A bad pointer must give EFAULT and not a crash, so the kernel gets to look at it first. */
static void add_path(tk_call *call, const char *path)
{
    int saved_errno = errno;
    if (readlink(path, call->text, 1) >= 0 || errno != EFAULT)
        tk_call_add(call, TRACEKIT_TEXT("path", path, strnlen(path, PATH_MAX)));
    errno = saved_errno;
}

static int failure(long result)
{
    return result < 0 ? errno : 0;
}

static int outcome(tk_call *call, const char *key, long result)
{
    if (result >= 0)
        tk_call_add(call, TRACEKIT_INT(key, result));
    return failure(result);
}

static char *put_endpoint(char *at, int family, const void *host, in_port_t port)
{
    at = stpcpy(at, family == AF_INET6 ? "[" : "");
    at += inet_ntop(family, host, at, INET6_ADDRSTRLEN) ? strlen(at) : 0;
    return tk_put_uint(stpcpy(at, family == AF_INET6 ? "]:" : ":"), ntohs(port));
}

/* After the call, which has then shown that the pointer is valid. */
static int add_address(tk_call *call, const struct sockaddr *given, socklen_t size, int result)
{
    int error = failure(result);
    union {
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
    } address = {0};
    if (error == EFAULT || error == EBADF || error == EINVAL || !given || size > sizeof address)
        return error;
    memcpy(&address, given, size);
    char *text = call->text + sizeof call->text / 2;
    char *end = text;
    if (address.v4.sin_family == AF_INET) {
        end = put_endpoint(text, AF_INET, &address.v4.sin_addr, address.v4.sin_port);
    } else if (address.v4.sin_family == AF_INET6) {
        end = put_endpoint(text, AF_INET6, &address.v6.sin6_addr, address.v6.sin6_port);
    } else if (address.v4.sin_family == AF_UNIX) {
        if (!address.local.sun_path[0])
            address.local.sun_path[0] = '@';
        end = stpncpy(text, address.local.sun_path, sizeof address.local.sun_path);
    }
    if (end > text)
        tk_call_add(call, TRACEKIT_TEXT("address", text, (size_t)(end - text)));
    return error;
}

#define WRAP_IO(...) TK_WRAP(TRACEKIT_WRAP_IO, __VA_ARGS__)
#define WRAP_TRANSFER(name, parameters, arguments)                                                 \
    WRAP_IO(ssize_t, name, parameters, arguments, add_descriptor(call, fd),                        \
            outcome(call, "bytes", result))
#define WRAP_VECTORS(name, with_flags, offset)                                                     \
    WRAP_TRANSFER(name, (int fd, const struct iovec *parts, int count, offset at),                 \
                  (fd, parts, count, at))                                                          \
    WRAP_TRANSFER(with_flags,                                                                      \
                  (int fd, const struct iovec *parts, int count, offset at, int flags),            \
                  (fd, parts, count, at, flags))
#define WRAP_ON_DESCRIPTOR(name, parameters, arguments)                                            \
    WRAP_IO(int, name, parameters, arguments, add_descriptor(call, fd), failure(result))
#define WRAP_ON_PATH(name, parameters, arguments)                                                  \
    WRAP_IO(int, name, parameters, arguments, add_path(call, path), failure(result))
#define WRAP_OPEN(name, parameters, arguments)                                                     \
    WRAP_IO(int, name, parameters, arguments, add_path(call, path), outcome(call, "fd", result))
#define WRAP_WAIT(name, parameters, arguments)                                                     \
    WRAP_IO(int, name, parameters, arguments, 0, outcome(call, "ready", result))

/* The mode of open is there only with some flags, so these four cannot be passed on as they are. */
#define WRAP_OPEN_WITH_MODE(name, parameters, arguments)                                           \
    TK_DEFINE_RECORDED(TRACEKIT_WRAP_IO, int, name, (TK_UNPACK parameters, mode_t mode),           \
                       (TK_UNPACK arguments, mode), add_path(call, path),                          \
                       outcome(call, "fd", result))                                                \
    TK_EXPORT int name(TK_UNPACK parameters, ...)                                                  \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;                      \
        mode_t mode = creates ? va_arg(rest, mode_t) : 0;                                          \
        va_end(rest);                                                                              \
        __typeof__(&name) next = TK_NEXT(name);                                                    \
        return tk_wraps(TRACEKIT_WRAP_IO) ? record_##name(next, TK_UNPACK arguments, mode)         \
                                          : next(TK_UNPACK arguments, mode);                       \
    }

/* Streams get a span only where the call has to go to the kernel. */
static bool must_fill(const FILE *stream, size_t size)
{
    return size > (size_t)(stream->_IO_read_end - stream->_IO_read_ptr);
}

static bool must_flush(FILE *stream, size_t size)
{
    return size > 0 && __fpending(stream) + size > __fbufsize(stream);
}

static int add_pending(tk_call *call, FILE *stream)
{
    add_stream(call, stream);
    return outcome(call, "bytes", (long)__fpending(stream));
}

static int stream_outcome(tk_call *call, FILE *stream, size_t bytes)
{
    tk_call_add(call, TRACEKIT_UINT("bytes", bytes));
    return ferror_unlocked(stream) ? errno : 0;
}

#define WRAP_STREAM(wanted, name, parameters, arguments)                                           \
    TK_WRAP_IF(wanted(stream, size *count), TRACEKIT_WRAP_IO, size_t, name, parameters, arguments, \
               add_stream(call, stream), stream_outcome(call, stream, result *size))
#define WRAP_STREAM_OPEN(name)                                                                     \
    WRAP_IO(FILE *, name, (const char *path, const char *mode), (path, mode),                      \
            add_path(call, path), outcome(call, "fd", result ? fileno(result) : -1))

#define WRAP_FLUSH(name)                                                                           \
    TK_WRAP_IF(stream &&__fpending(stream), TRACEKIT_WRAP_IO, int, name, (FILE * stream),          \
               (stream), add_pending(call, stream), failure(result))

/* An optimized build makes macros of them. */
#undef fread_unlocked
#undef fwrite_unlocked

/* clang-format off */
WRAP_OPEN_WITH_MODE(open, (const char *path, int flags), (path, flags))
WRAP_OPEN_WITH_MODE(open64, (const char *path, int flags), (path, flags))
WRAP_OPEN_WITH_MODE(openat, (int at, const char *path, int flags), (at, path, flags))
WRAP_OPEN_WITH_MODE(openat64, (int at, const char *path, int flags), (at, path, flags))
WRAP_OPEN(__open_2, (const char *path, int flags), (path, flags))
WRAP_OPEN(__open64_2, (const char *path, int flags), (path, flags))
WRAP_OPEN(__openat_2, (int at, const char *path, int flags), (at, path, flags))
WRAP_OPEN(__openat64_2, (int at, const char *path, int flags), (at, path, flags))
WRAP_OPEN(creat, (const char *path, mode_t mode), (path, mode))
WRAP_OPEN(creat64, (const char *path, mode_t mode), (path, mode))
WRAP_ON_PATH(unlink, (const char *path), (path))
WRAP_ON_PATH(unlinkat, (int at, const char *path, int flags), (at, path, flags))
WRAP_ON_PATH(rename, (const char *path, const char *to), (path, to))
WRAP_ON_PATH(renameat, (int at, const char *path, int to_at, const char *to), (at, path, to_at, to))
WRAP_ON_PATH(renameat2, (int at, const char *path, int to_at, const char *to, unsigned flags),
             (at, path, to_at, to, flags))
WRAP_ON_PATH(remove, (const char *path), (path))
WRAP_ON_DESCRIPTOR(close, (int fd), (fd))
WRAP_ON_DESCRIPTOR(fsync, (int fd), (fd))
WRAP_ON_DESCRIPTOR(fdatasync, (int fd), (fd))

WRAP_TRANSFER(read, (int fd, void *data, size_t size), (fd, data, size))
WRAP_TRANSFER(__read_chk, (int fd, void *data, size_t size, size_t room), (fd, data, size, room))
WRAP_TRANSFER(pread, (int fd, void *data, size_t size, off_t at), (fd, data, size, at))
WRAP_TRANSFER(pread64, (int fd, void *data, size_t size, off64_t at), (fd, data, size, at))
WRAP_TRANSFER(__pread_chk, (int fd, void *data, size_t size, off_t at, size_t room),
              (fd, data, size, at, room))
WRAP_TRANSFER(__pread64_chk, (int fd, void *data, size_t size, off64_t at, size_t room),
              (fd, data, size, at, room))
WRAP_TRANSFER(readv, (int fd, const struct iovec *parts, int count), (fd, parts, count))
WRAP_TRANSFER(write, (int fd, const void *data, size_t size), (fd, data, size))
WRAP_TRANSFER(pwrite, (int fd, const void *data, size_t size, off_t at), (fd, data, size, at))
WRAP_TRANSFER(pwrite64, (int fd, const void *data, size_t size, off64_t at), (fd, data, size, at))
WRAP_TRANSFER(writev, (int fd, const struct iovec *parts, int count), (fd, parts, count))
WRAP_VECTORS(preadv, preadv2, off_t)
WRAP_VECTORS(preadv64, preadv64v2, off64_t)
WRAP_VECTORS(pwritev, pwritev2, off_t)
WRAP_VECTORS(pwritev64, pwritev64v2, off64_t)
WRAP_TRANSFER(splice, (int fd, off64_t *at, int to, off64_t *to_at, size_t size, unsigned flags),
              (fd, at, to, to_at, size, flags))
WRAP_TRANSFER(sendfile, (int fd, int from, off_t *at, size_t size), (fd, from, at, size))
WRAP_TRANSFER(sendfile64, (int fd, int from, off64_t *at, size_t size), (fd, from, at, size))
WRAP_TRANSFER(copy_file_range,
              (int fd, off64_t *at, int to, off64_t *to_at, size_t size, unsigned flags),
              (fd, at, to, to_at, size, flags))

WRAP_TRANSFER(recv, (int fd, void *data, size_t size, int flags), (fd, data, size, flags))
WRAP_TRANSFER(__recv_chk, (int fd, void *data, size_t size, size_t room, int flags),
              (fd, data, size, room, flags))
WRAP_TRANSFER(recvfrom,
              (int fd, void *data, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *length),
              (fd, data, size, flags, from, length))
WRAP_TRANSFER(__recvfrom_chk,
              (int fd, void *data, size_t size, size_t room, int flags, struct sockaddr *from,
               socklen_t *length),
              (fd, data, size, room, flags, from, length))
WRAP_TRANSFER(recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags))
WRAP_TRANSFER(send, (int fd, const void *data, size_t size, int flags), (fd, data, size, flags))
WRAP_TRANSFER(sendto,
              (int fd, const void *data, size_t size, int flags, __CONST_SOCKADDR_ARG to,
               socklen_t length),
              (fd, data, size, flags, to, length))
WRAP_TRANSFER(sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags))
WRAP_IO(int, connect, (int fd, __CONST_SOCKADDR_ARG to, socklen_t length), (fd, to, length),
        add_descriptor(call, fd), add_address(call, to.__sockaddr__, length, result))
WRAP_ON_DESCRIPTOR(accept, (int fd, __SOCKADDR_ARG from, socklen_t *length), (fd, from, length))
WRAP_ON_DESCRIPTOR(accept4, (int fd, __SOCKADDR_ARG from, socklen_t *length, int flags),
                   (fd, from, length, flags))

WRAP_WAIT(poll, (struct pollfd *fds, nfds_t count, int limit), (fds, count, limit))
WRAP_WAIT(ppoll,
          (struct pollfd *fds, nfds_t count, const struct timespec *limit, const sigset_t *mask),
          (fds, count, limit, mask))
WRAP_WAIT(__poll_chk, (struct pollfd *fds, nfds_t count, int limit, size_t room),
          (fds, count, limit, room))
WRAP_WAIT(__ppoll_chk,
          (struct pollfd *fds, nfds_t count, const struct timespec *limit, const sigset_t *mask,
           size_t room),
          (fds, count, limit, mask, room))
WRAP_WAIT(select, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *limit),
          (count, in, out, odd, limit))
WRAP_WAIT(pselect,
          (int count, fd_set *in, fd_set *out, fd_set *odd, const struct timespec *limit,
           const sigset_t *mask),
          (count, in, out, odd, limit, mask))
WRAP_WAIT(epoll_wait, (int fd, struct epoll_event *events, int count, int limit),
          (fd, events, count, limit))
WRAP_WAIT(epoll_pwait,
          (int fd, struct epoll_event *events, int count, int limit, const sigset_t *mask),
          (fd, events, count, limit, mask))

WRAP_STREAM_OPEN(fopen)
WRAP_STREAM_OPEN(fopen64)
WRAP_STREAM(must_fill, fread, (void *data, size_t size, size_t count, FILE *stream),
            (data, size, count, stream))
WRAP_STREAM(must_fill, __fread_chk, (void *data, size_t room, size_t size, size_t count, FILE *stream),
            (data, room, size, count, stream))
WRAP_STREAM(must_flush, fwrite, (const void *data, size_t size, size_t count, FILE *stream),
            (data, size, count, stream))
WRAP_STREAM(must_fill, fread_unlocked, (void *data, size_t size, size_t count, FILE *stream),
            (data, size, count, stream))
WRAP_STREAM(must_fill, __fread_unlocked_chk,
            (void *data, size_t room, size_t size, size_t count, FILE *stream),
            (data, room, size, count, stream))
WRAP_STREAM(must_flush, fwrite_unlocked, (const void *data, size_t size, size_t count, FILE *stream),
            (data, size, count, stream))
WRAP_FLUSH(fflush)
WRAP_FLUSH(fflush_unlocked)
WRAP_IO(int, fclose, (FILE *stream), (stream), add_pending(call, stream), failure(result))
/* clang-format on */
