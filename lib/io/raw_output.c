#include "io/raw_output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "io/descriptor.h"

tracekit_status tk_raw_output_open(tk_raw_output *raw, const tk_destination *destination,
                                   const char *name, bool atomic, tk_error *error)
{
    raw->name = name;
    if (!destination->path) {
        raw->destination = *destination;
        return TRACEKIT_OK;
    }
    if (atomic)
        TK_TRY(tk_atomic_file_open(destination->path, name, &raw->atomic, error));
    if (raw->atomic) {
        raw->destination.fd = raw->atomic->fd;
        return TRACEKIT_OK;
    }
    /* Opening /dev/stdout anew must not undo a shell's ">>". */
    int start = tk_names_a_descriptor(destination->path) ? O_APPEND : O_TRUNC;
    raw->destination.fd = tk_open_at(AT_FDCWD, destination->path, O_WRONLY | O_CREAT | start, 0666);
    raw->owns_fd = raw->destination.fd >= 0;
    raw->grows_in_place = raw->owns_fd && start == O_TRUNC;
    return raw->owns_fd ? TRACEKIT_OK : tk_fail_errno(error, "cannot create %s", name);
}

tracekit_status tk_raw_output_write(tk_raw_output *raw, const char *data, size_t size,
                                    tk_error *error)
{
    const tk_destination *to = &raw->destination;
    if (size == 0)
        return TRACEKIT_OK;
    if (!to->write && to->data) {
        tk_buffer_add(&raw->memory, data, size);
        return raw->memory.failed ? tk_fail_memory(error) : TRACEKIT_OK;
    }
    errno = EIO; /* for a callback that fails without saying why */
    if (to->write ? to->write(to->context, data, size) : tk_write_all(to->fd, data, size))
        return TRACEKIT_OK;
    return tk_fail_errno(error, "cannot write %s", raw->name);
}

void tk_raw_output_restrict(tk_raw_output *raw, mode_t mode, gid_t group)
{
    struct stat file;
    tk_audience_narrow(&raw->audience, mode, group);
    if (raw->grows_in_place && raw->audience.reach != TK_EVERYONE &&
        fstat(raw->destination.fd, &file) == 0 && S_ISREG(file.st_mode))
        tk_audience_apply(raw->audience, raw->destination.fd, file.st_mode, false);
}

tracekit_status tk_raw_output_close(tk_raw_output *raw, tk_error *error)
{
    const tk_destination *to = &raw->destination;
    if (raw->atomic)
        return tk_atomic_file_commit(raw->atomic, raw->audience, error);
    if (raw->owns_fd) {
        raw->owns_fd = raw->grows_in_place = false;
        if (close(to->fd) != 0)
            return tk_fail_errno(error, "cannot write %s", raw->name);
    } else if (!to->write && to->data) {
        if (!tk_buffer_terminate(&raw->memory))
            return tk_fail_memory(error);
        *to->data = raw->memory.data;
        *to->size = raw->memory.size;
        raw->memory = (tk_buffer){0};
    }
    return TRACEKIT_OK;
}

void tk_raw_output_free(tk_raw_output *raw)
{
    /* A signal handler may look at it meanwhile. */
    tk_atomic_file *atomic = raw->atomic;
    tk_atomic_file_remove_partial(atomic);
    raw->atomic = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    tk_atomic_file_free(atomic);
    if (raw->owns_fd)
        close(raw->destination.fd);
    tk_buffer_free(&raw->memory);
}
