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
    TK_CODEC_DONE, /* the member has ended, or compression has done all that was asked */
    TK_CODEC_DAMAGED,
    TK_CODEC_WINDOW_TOO_LARGE,
    TK_CODEC_NO_MEMORY
} tk_codec_step;

typedef enum tk_codec_goal {
    TK_CODEC_TAKE,  /* take all the input */
    TK_CODEC_FLUSH, /* and give out all that it holds */
    TK_CODEC_END    /* and end the member */
} tk_codec_goal;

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

    /* Level 0 is the codec's default. */
    void *(*new_compressor)(int level);
    tk_codec_step (*compress)(void *state, tk_str *input, tk_room *room, tk_codec_goal goal);
    void (*free_compressor)(void *state);
} tk_codec;

extern const tk_codec tk_gzip;
extern const tk_codec tk_zstd;

/* Only decompresses: a zlib stream or a gzip member, as a format may hold within it. */
extern const tk_codec tk_zlib;

#endif
