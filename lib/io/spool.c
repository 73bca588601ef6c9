#include "io/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/huge_pages.h"
#include "io/descriptor.h"

/* Segments never move. They double from the first size up to that of a huge page. */
enum {
    FIRST_SEGMENT_LOG = 16,
    SMALL_SEGMENTS = TK_HUGE_PAGE_LOG - FIRST_SEGMENT_LOG + 1
};

#define TAIL_SIZE TK_KIB(256)

/* A spool of this many times its memory gains little from it. */
enum {
    OUTGROWN = 4
};

/*
 * The bytes lie in the segments up to `memory`, then in the file, then in the tail. The file starts
 * with a hole, for the segments to move to.
 */
struct tk_spool {
    uint64_t size;
    size_t memory;
    TK_ARRAY(char *) segments;
    int fd;
    uint64_t tail_start;
    tk_buffer tail;
    char temp_dir[];
};

/* Bytes that follow each other in memory, or in the file if `data` is NULL. */
typedef struct piece {
    char *data;
    size_t size;
} piece;

static size_t segment_start(size_t index)
{
    if (index >= SMALL_SEGMENTS)
        return (index - SMALL_SEGMENTS + 1) << TK_HUGE_PAGE_LOG;
    return index == 0 ? 0 : (size_t)1 << (FIRST_SEGMENT_LOG + index - 1);
}

static size_t segment_end(const tk_spool *spool, size_t index)
{
    return TK_MIN(segment_start(index + 1), spool->memory);
}

static size_t segment_at(size_t offset)
{
    if (offset >= TK_HUGE_PAGE)
        return (offset >> TK_HUGE_PAGE_LOG) + SMALL_SEGMENTS - 1;
    size_t index = 0;
    while (offset >> (FIRST_SEGMENT_LOG + index))
        index++;
    return index;
}

static piece in_segment(const tk_spool *spool, size_t offset, size_t size)
{
    size_t index = segment_at(offset);
    return (piece){spool->segments.items[index] + (offset - segment_start(index)),
                   TK_MIN(size, segment_end(spool, index) - offset)};
}

/* The piece that starts at `offset`, of at most `size` bytes. */
static piece piece_at(const tk_spool *spool, uint64_t offset, size_t size)
{
    if (offset < spool->memory)
        return in_segment(spool, (size_t)offset, size);
    if (offset < spool->tail_start)
        return (piece){NULL, (size_t)TK_MIN(size, spool->tail_start - offset)};
    return (piece){spool->tail.data + (offset - spool->tail_start), size};
}

tk_spool *tk_spool_new(size_t memory, const char *temp_dir)
{
    size_t name_size = strlen(temp_dir) + 1;
    tk_spool *spool = calloc(1, sizeof *spool + name_size);
    if (!spool)
        return NULL;
    spool->tail_start = spool->memory = memory;
    spool->fd = -1;
    memcpy(spool->temp_dir, temp_dir, name_size);
    return spool;
}

uint64_t tk_spool_size(const tk_spool *spool)
{
    return spool->size;
}

static bool add_segment(tk_spool *spool)
{
    size_t index = spool->segments.count;
    char *segment = tk_alloc_huge(segment_end(spool, index) - segment_start(index));
    if (segment && TK_PUSH(spool->segments, segment))
        return true;
    free(segment);
    return false;
}

static tracekit_status create_file(tk_spool *spool, tk_error *error)
{
    spool->fd = tk_open_unnamed(AT_FDCWD, spool->temp_dir, 0600);
    if (spool->fd >= 0)
        return TRACEKIT_OK;
    tk_buffer path = {0};
    tk_buffer_printf(&path, "%s/tracekit-XXXXXX", spool->temp_dir);
    if (path.failed)
        return tk_fail_memory(error);
    tracekit_status status = TRACEKIT_OK;
    spool->fd = mkstemp(path.data);
    if (spool->fd < 0 || unlink(path.data) != 0 || fcntl(spool->fd, F_SETFD, FD_CLOEXEC) != 0)
        status = tk_fail_errno(error, "cannot create a temporary file in %s", spool->temp_dir);
    tk_buffer_free(&path);
    return status;
}

static tracekit_status write_file(tk_spool *spool, uint64_t offset, const void *data, size_t size,
                                  tk_error *error)
{
    if (spool->fd < 0)
        TK_TRY(create_file(spool, error));
    if (!tk_write_all_at(spool->fd, data, size, offset))
        return tk_fail_errno(error, "cannot write a temporary file in %s", spool->temp_dir);
    spool->tail_start = TK_MAX(spool->tail_start, offset + size);
    return TRACEKIT_OK;
}

static tracekit_status spill(tk_spool *spool, const char *data, size_t size, tk_error *error)
{
    tk_buffer *tail = &spool->tail;
    if (tail->size + size > TAIL_SIZE) {
        TK_TRY(write_file(spool, spool->tail_start, tail->data, tail->size, error));
        tail->size = 0;
    }
    if (size > TAIL_SIZE)
        return write_file(spool, spool->tail_start, data, size, error);
    tk_buffer_add(tail, data, size);
    return tail->failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

tracekit_status tk_spool_append(tk_spool *spool, const void *data, size_t size, tk_error *error)
{
    const char *next = data;
    while (size > 0 && spool->size < spool->memory) {
        if (spool->size == segment_start(spool->segments.count) && !add_segment(spool))
            return tk_fail_memory(error);
        piece room = in_segment(spool, (size_t)spool->size, size);
        memcpy(room.data, next, room.size);
        spool->size += room.size;
        next += room.size;
        size -= room.size;
    }
    if (size > 0)
        TK_TRY(spill(spool, next, size, error));
    spool->size += size;
    return TRACEKIT_OK;
}

tracekit_status tk_spool_read(const tk_spool *spool, uint64_t offset, void *data, size_t size,
                              tk_error *error)
{
    for (size_t done = 0; done < size;) {
        piece from = piece_at(spool, offset + done, size - done);
        char *to = (char *)data + done;
        if (from.data)
            memcpy(to, from.data, from.size);
        else if (!tk_read_all_at(spool->fd, to, from.size, offset + done))
            return tk_fail_errno(error, "cannot read a temporary file in %s", spool->temp_dir);
        done += from.size;
    }
    return TRACEKIT_OK;
}

tracekit_status tk_spool_overwrite(tk_spool *spool, uint64_t offset, const void *data, size_t size,
                                   tk_error *error)
{
    for (size_t done = 0; done < size;) {
        piece to = piece_at(spool, offset + done, size - done);
        const char *from = (const char *)data + done;
        if (to.data)
            memcpy(to.data, from, to.size);
        else
            TK_TRY(write_file(spool, offset + done, from, to.size, error));
        done += to.size;
    }
    return TRACEKIT_OK;
}

tracekit_status tk_spool_evict(tk_spool *spool, tk_error *error)
{
    if (spool->size / OUTGROWN <= spool->memory)
        return TRACEKIT_OK;
    for (; spool->segments.count; spool->segments.count--) {
        size_t start = segment_start(spool->segments.count - 1);
        TK_TRY(write_file(spool, start, TK_LAST(spool->segments), spool->memory - start, error));
        free(TK_LAST(spool->segments));
        spool->memory = start;
    }
    return TRACEKIT_OK;
}

const char *tk_spool_view(const tk_spool *spool, uint64_t offset, size_t size)
{
    if (offset >= spool->memory || offset >= spool->size)
        return NULL;
    piece found = in_segment(spool, (size_t)offset, size);
    return found.size == size ? found.data : NULL;
}

void tk_spool_free(tk_spool *spool)
{
    if (!spool)
        return;
    for (size_t index = 0; index < spool->segments.count; index++)
        free(spool->segments.items[index]);
    free(spool->segments.items);
    tk_buffer_free(&spool->tail);
    if (spool->fd >= 0)
        close(spool->fd);
    free(spool);
}
