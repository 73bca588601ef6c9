/* What gzip and zstd have in common. A member is a gzip member or a zstd frame. */
#ifndef TK_IO_CODEC_H
#define TK_IO_CODEC_H

#include <tracekit/options.h>

#include "io/layer.h"

enum {
    TK_LONGEST_CODEC_MAGIC = 4,
    TK_LONGEST_CODEC_HEADER = 10,
    TK_ZSTD_WINDOW_LOG_LIMIT = 30
};

typedef enum tk_codec_step {
    TK_CODEC_MORE, /* it wants more input or more room */
    TK_CODEC_DONE, /* the member has ended */
    TK_CODEC_DAMAGED,
    TK_CODEC_WINDOW_TOO_LARGE,
    TK_CODEC_NO_MEMORY
} tk_codec_step;

typedef enum tk_codec_goal {
    TK_CODEC_FLUSH,     /* give out all that it holds */
    TK_CODEC_END_BLOCK, /* and end the block */
    TK_CODEC_END        /* as the last one */
} tk_codec_goal;

/* Bytes that are compressed apart from all others. After a flush, the same block goes on. */
typedef struct tk_block {
    int level; /* 0 is the codec's default */
    tk_codec_goal goal;
    bool is_first;
    tk_buffer bytes;
    size_t start; /* the bytes before this are the end of the block before */
    size_t done;  /* the bytes before this need no compressing */
    tk_buffer stored;
    size_t written; /* of the stored bytes */

    /* The codec's own. The state is NULL at first, and is kept from block to block. */
    void *state;
    uint32_t crc;
} tk_block;

/* States are NULL if there is no memory. Steps move `input` past what they took. */
typedef struct tk_codec {
    tracekit_compression compression;
    const char *name;
    int highest_level;

    /* Whether the bytes, of which there is at least one, agree with the magic as far as they go. */
    bool (*may_start)(tk_str bytes);
    size_t magic_size;

    /* A stricter test, which other compressed data will not pass by chance. */
    bool (*is_header)(const unsigned char bytes[TK_LONGEST_CODEC_HEADER]);

    /* After TK_CODEC_DONE, a decompressor is ready for another member. */
    void *(*new_decompressor)(void);
    tk_codec_step (*decompress)(void *state, tk_str *input, tk_room *room);
    void (*free_decompressor)(void *state);

    size_t block_size;
    size_t history_size;              /* how far a block may refer back into the one before */
    size_t (*most_blocks)(int level); /* at once, for the sake of memory */

    /* Each block is a member, and the trailer is a table of them that a file can do without. */
    bool is_seekable;

    /* Adds to the stored bytes for those that are not done. False if there is no memory. */
    bool (*compress)(tk_block *block);

    /* Makes the trailer, which is empty at first, right for a file that ends with this block. */
    void (*add_to_trailer)(tk_buffer *trailer, const tk_block *block);
    void (*free_compressor)(void *state);
} tk_codec;

extern const tk_codec tk_gzip;
extern const tk_codec tk_zstd;

/* Only decompresses: a zlib stream or a gzip member, as a format may hold within it. */
extern const tk_codec tk_zlib;

#endif
