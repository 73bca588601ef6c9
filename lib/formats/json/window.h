/* The part of the input that the decoder is working through itself, with its place in the file. */
#ifndef TK_FORMATS_JSON_WINDOW_H
#define TK_FORMATS_JSON_WINDOW_H

#include "formats/json/chunks.h"
#include "formats/json_syntax/recovery.h"

/* Where bytes were lost. The text is final before a hole, so nothing is read across one. */
typedef enum tk_json_hole {
    TK_NO_HOLE,
    TK_HOLE_ZEROS,
    TK_HOLE_GAP /* in the compressed data */
} tk_json_hole;

typedef struct tk_json_window {
    tk_json_chunks *chunks;
    const tk_json_tokenizer *tokenizer;
    tk_buffer bytes;
    tk_recovery_input text; /* over `bytes`, up to the next zero; zeros follow them */
    tk_json_hole hole;      /* at the end of the text */
    bool gap_follows;       /* a gap in the compressed data comes after `bytes` */
    bool input_ended;
    tk_place place; /* of the byte at `place_at`, which is not after `text.at` */
    size_t place_at;
    size_t most_to_hold;
    tk_batch spare;
} tk_json_window;

static inline size_t tk_window_left(const tk_json_window *window)
{
    return window->text.size - window->text.at;
}

static inline const char *tk_window_next(const tk_json_window *window)
{
    return window->text.data + window->text.at;
}

/* The place of the next byte. */
tk_place tk_window_here(tk_json_window *window);

/* The place of a byte that is not before where tk_window_here was last called. */
tk_place tk_window_place(const tk_json_window *window, size_t at);

/* Drops what has been taken and adds more, or makes the text final. */
tracekit_status tk_window_refill(tk_json_window *window, tk_error *error);

/* Replaces a window that is used up by a copy of a chunk, from `parsed` on, which is at `place`. */
tracekit_status tk_window_reset(tk_json_window *window, tk_str chunk, size_t parsed, tk_place place,
                                tk_error *error);

/* From the end of the text, goes on to what follows the hole. */
tracekit_status tk_window_cross_hole(tk_json_window *window, tk_error *error);

void tk_window_free(tk_json_window *window);

#endif
