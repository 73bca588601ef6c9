/* The bytes of an input, decompressed, and as UTF-8 where they were UTF-16. */
#ifndef TK_IO_INPUT_H
#define TK_IO_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include <tracekit/source.h>

#include "base/error.h"
#include "base/str.h"

/* Where the bytes are. The first of path, read and data that is set counts; else the descriptor. */
typedef struct tk_origin {
    const char *path;
    tracekit_read_callback read;
    void *context;
    const char *data;
    size_t size;
    int fd;
} tk_origin;

/* How the bytes ended. All that could be decompressed before has been given. */
typedef enum tk_ending {
    TK_ENDED_WHOLE,
    TK_ENDED_CUT,            /* inside a gzip member or a zstd frame */
    TK_ENDED_DAMAGED,        /* at compressed data that is wrong, or fails its checksum */
    TK_ENDED_TRAILING_BYTES, /* at text that follows the compressed data */
    TK_ENDED_AT_GAP          /* at damage that another member or frame follows */
} tk_ending;

/* Any one thread at a time may use an input. */
typedef struct tk_input tk_input;

/* Opens it and reads enough to tell the compression. `name` is borrowed, for messages. */
tracekit_status tk_input_open(const tk_origin *origin, const char *name, tk_input **input,
                              tk_error *error);

/*
 * Reads up to `size` bytes, and none only at the end. It fills the buffer unless that means waiting
 * for a pipe or a callback with some bytes in hand.
 */
tracekit_status tk_input_read(tk_input *input, char *buffer, size_t size, size_t *got,
                              tk_error *error);

/* Shows at least `size` of the bytes that reads will give next; fewer only at the end. */
tracekit_status tk_input_peek(tk_input *input, size_t size, tk_str *bytes, tk_error *error);

/* A regular file or memory: it can be rewound, and a read never waits for a producer. */
bool tk_input_is_seekable(const tk_input *input);
tracekit_status tk_input_rewind(tk_input *input, tk_error *error);

/*
 * The size of the decoded bytes if they can be read at random, else 0. They can in a seekable input
 * that is plain, or is zstd with a seek table for all of it, which the first call reads.
 */
tracekit_status tk_input_plain_size(tk_input *input, uint64_t *size, tk_error *error);

/*
 * Once that has given a size: a further input that gives just these decoded bytes, or as many as
 * lie within the size. Any threads may open and read ranges at once, while `whole` is open. A wrong
 * seek table shows as damage. After a gap, the range goes on at the start of the next frame.
 */
tracekit_status tk_input_open_range(const tk_input *whole, uint64_t offset, uint64_t size,
                                    tk_input **range, tk_error *error);

/* Likewise: how many stored bytes lie before a decoded offset, or before its frame. */
uint64_t tk_input_stored_offset(const tk_input *input, uint64_t offset);

/* The file or pipe as it was when opened; all zeros for memory or a callback. */
const struct stat *tk_input_file(const tk_input *input);

tracekit_compression tk_input_compression(const tk_input *input);

/* It began with a byte order mark, which reads leave out. */
bool tk_input_was_marked(const tk_input *input);

tk_ending tk_input_ending(const tk_input *input);

/*
 * Reads end at a gap as they do at the end, so that no decoder can join the bytes on its two sides.
 * Once a read has given nothing, this goes on after the gap, or returns false if there is none.
 * The caller reports TK_FAULT_COMPRESSION_DAMAGED, and must find its framing again.
 */
bool tk_input_resume(tk_input *input);

/*
 * Whether bytes were lost before the first that reads give. That is so after damaged members, and
 * after a run of zeros, which reads leave out: `*offset` is its size.
 */
bool tk_input_lost_start(const tk_input *input, uint64_t *offset);

/* For unread bytes that no format knows: goes on at the next member or frame, if any. */
tracekit_status tk_input_skip_to_member(tk_input *input, tk_error *error);

/* Stored bytes consumed so far, and in all (0 if unknown). Safe while another thread reads. */
void tk_input_progress(const tk_input *input, uint64_t *done, uint64_t *total);

void tk_input_close(tk_input *input);

#endif
