/* An FXT file that grows: each chunk is appended as padding, and then written through a mapping. */
#include <unistd.h>

#include "record/core/bus_error.h"
#include "record/core/records.h"
#include "record/core/session.h"

enum {
    LARGEST_CHUNK = 256 * 1024 * 1024
};

static tk_sink sink;
static tk_trace_file file;
static uint64_t trimmed_size;

/* A mapping starts at a multiple of the system's page, which may be larger than ours. */
static size_t pages_for(size_t words)
{
    size_t unit = TK_MAX((size_t)sysconf(_SC_PAGESIZE), (size_t)TK_PAGE_SIZE);
    return (words * sizeof(uint64_t) + unit - 1) / unit * unit / TK_PAGE_SIZE;
}

/* The write reserves the space, so a full disk is an error here and no fault later. */
static bool append_chunk(size_t words, tk_chunk *chunk)
{
    uint64_t offset = file.size;
    size_t pages = pages_for(words);
    if (!tk_trace_file_append_padding(&file, pages))
        return false;
    uint64_t *start = tk_map_file(file.fd, offset, pages * TK_PAGE_SIZE);
    if (!start) {
        tk_trace_file_truncate(&file, offset);
        return false;
    }
    *chunk = (tk_chunk){.start = start, .end = start + pages * TK_PAGE_WORDS, .place = offset};
    return true;
}

/*
 * The kernel keeps a chunk in one piece of memory if its offset is a multiple of its size, which
 * makes it a quarter cheaper. So a chunk is cut short where that lets the next ones be aligned.
 */
static size_t aligned_words(const tk_chunk_order *order)
{
    size_t past = (size_t)(file.size / sizeof(uint64_t) % order->wanted_words);
    return TK_MAX(order->wanted_words - past, order->least_words);
}

static bool take(const tk_chunk_order *order, tk_chunk *chunk)
{
    bool taken = tk_trace_file_reach(&file) >= 0 && (append_chunk(aligned_words(order), chunk) ||
                                                     append_chunk(order->least_words, chunk));
    if (!taken && !tk_trace_file_is_intact(&file))
        tk_session_break();
    else if (!taken)
        tk_fail_errno(&tk_session.error, "events were lost: cannot extend %s", file.path);
    tk_trace_file_rest(&file);
    return taken;
}

static void trim(const tk_chunk *chunk, const uint64_t *cursor)
{
    if (chunk->place + (uint64_t)(chunk->end - chunk->start) * sizeof *cursor == file.size)
        trimmed_size = chunk->place + (uint64_t)(cursor - chunk->start) * sizeof *cursor;
}

static void close_file(void)
{
    if (!tk_trace_file_is_intact(&file))
        tk_session_break();
    else if (trimmed_size && file.fd >= 0)
        tk_trace_file_truncate(&file, trimmed_size);
    tk_unmap(sink.front, TK_PAGE_SIZE);
    tk_trace_file_close(&file, !tk_session.is_broken);
}

static void forget(void)
{
    tk_trace_file_let_go(&file);
}

static bool pad_to_page(void)
{
    size_t unit = pages_for(1);
    return tk_trace_file_fill_page(&file) &&
           tk_trace_file_append_padding(&file,
                                        (unit - (size_t)(file.size / TK_PAGE_SIZE % unit)) % unit);
}

const tk_sink *tk_file_sink_open(const tk_trace_file *given, tk_error *error)
{
    file = *given;
    trimmed_size = 0;
    uint64_t *front = NULL;
    tk_bus_errors_catch();
    if (pad_to_page() && tk_trace_file_append(&file, tk_front_page(given->size == 0), 1)) {
        uint64_t offset = file.size - TK_PAGE_SIZE;
        front = pad_to_page() ? tk_map_file(file.fd, offset, TK_PAGE_SIZE) : NULL;
    }
    if (!front) {
        tk_fail_errno(error, "cannot record to %s", file.path);
        tk_trace_file_truncate(&file, given->size);
        return NULL;
    }
    tk_trace_file_rest(&file);
    sink = (tk_sink){.begins = TK_BEGINS_STAY,
                     .most_words = LARGEST_CHUNK / sizeof(uint64_t),
                     .front = front,
                     .front_words = TK_PAGE_WORDS,
                     .is_mapped_file = true,
                     .take = take,
                     .trim = trim,
                     .close = close_file,
                     .forget = forget};
    return &sink;
}
