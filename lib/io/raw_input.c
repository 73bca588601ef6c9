#include "io/raw_input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/descriptor.h"

static tracekit_status accept_bytes(tk_raw_input *raw, tk_room *room, ptrdiff_t got,
                                    tk_error *error)
{
    if (got < 0)
        return tk_fail_errno(error, "cannot read %s", raw->name);
    if ((size_t)got > room->size - room->used)
        return tk_fail(error, TRACEKIT_ERROR_USAGE,
                       "the read callback of %s returned more bytes than it had room for",
                       raw->name);
    raw->layer.ended = got == 0;
    room->used += (size_t)got;
    raw->done += (uint64_t)got;
    return TRACEKIT_OK;
}

static tracekit_status from_descriptor(tk_layer *layer, tk_room *room, bool may_wait,
                                       tk_error *error)
{
    tk_raw_input *raw = (tk_raw_input *)layer;
    if (!may_wait && !raw->seekable && !tk_is_readable(raw->origin.fd))
        return TRACEKIT_OK;
    ptrdiff_t got = tk_read_some(raw->origin.fd, room->data + room->used, room->size - room->used);
    return accept_bytes(raw, room, got, error);
}

static tracekit_status from_callback(tk_layer *layer, tk_room *room, bool may_wait, tk_error *error)
{
    tk_raw_input *raw = (tk_raw_input *)layer;
    if (!may_wait)
        return TRACEKIT_OK;
    ptrdiff_t got;
    do {
        errno = EIO; /* for a callback that fails without saying why */
        got =
            raw->origin.read(raw->origin.context, room->data + room->used, room->size - room->used);
    } while (got < 0 && errno == EINTR);
    return accept_bytes(raw, room, got, error);
}

static tracekit_status from_memory(tk_layer *layer, tk_room *room, bool may_wait, tk_error *error)
{
    (void)may_wait;
    tk_raw_input *raw = (tk_raw_input *)layer;
    size_t at = (size_t)raw->done;
    size_t size = TK_MIN(raw->origin.size - at, room->size - room->used);
    memcpy(room->data + room->used, raw->origin.data + at, size);
    return accept_bytes(raw, room, (ptrdiff_t)size, error);
}

static tracekit_status use_descriptor(tk_raw_input *raw, tk_error *error)
{
    if (fstat(raw->origin.fd, &raw->file) != 0)
        return tk_fail_errno(error, "cannot read %s", raw->name);
    raw->layer.produce = from_descriptor;
    raw->start = S_ISREG(raw->file.st_mode) ? lseek(raw->origin.fd, 0, SEEK_CUR) : -1;
    raw->seekable = raw->start >= 0;
    if (raw->seekable && raw->file.st_size > raw->start)
        raw->total = (uint64_t)(raw->file.st_size - raw->start);
    return TRACEKIT_OK;
}

tracekit_status tk_raw_input_open(tk_raw_input *raw, const tk_origin *origin, const char *name,
                                  tk_error *error)
{
    raw->origin = *origin;
    raw->name = name;
    if (origin->path) {
        raw->origin.fd = tk_open_at(AT_FDCWD, origin->path, O_RDONLY, 0);
        if (raw->origin.fd < 0)
            return tk_fail_errno(error, "cannot open %s", name);
        raw->owns_fd = true;
    } else if (origin->read) {
        raw->layer.produce = from_callback;
        return TRACEKIT_OK;
    } else if (origin->data) {
        raw->layer.produce = from_memory;
        raw->seekable = true;
        raw->total = origin->size;
        return TRACEKIT_OK;
    }
    return use_descriptor(raw, error);
}

tracekit_status tk_raw_input_read_at(const tk_raw_input *raw, uint64_t offset, char *buffer,
                                     size_t size, tk_error *error)
{
    if (raw->layer.produce == from_memory)
        memcpy(buffer, raw->origin.data + offset, size);
    else if (!tk_read_all_at(raw->origin.fd, buffer, size, (uint64_t)raw->start + offset))
        return tk_fail_errno(error, "cannot read %s", raw->name);
    return TRACEKIT_OK;
}

tracekit_status tk_raw_input_rewind(tk_raw_input *raw, tk_error *error)
{
    if (!raw->seekable)
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "cannot read %s twice: it is not a file",
                       raw->name);
    if (raw->layer.produce == from_descriptor && lseek(raw->origin.fd, raw->start, SEEK_SET) < 0)
        return tk_fail_errno(error, "cannot rewind %s", raw->name);
    raw->done = 0;
    tk_layer_reset(&raw->layer);
    return TRACEKIT_OK;
}

void tk_raw_input_close(tk_raw_input *raw)
{
    if (raw->owns_fd)
        close(raw->origin.fd);
    tk_layer_reset(&raw->layer);
}
