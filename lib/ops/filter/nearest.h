/* The few values that are most like what someone typed. */
#ifndef TK_OPS_FILTER_NEAREST_H
#define TK_OPS_FILTER_NEAREST_H

#include "base/buffer.h"
#include "base/str.h"

enum {
    TK_NEAREST_COUNT = 5,
    TK_NEAREST_TEXT = 96
};

/* Start with `typed` set, and the rest zero. */
typedef struct tk_nearest {
    tk_str typed;
    bool has_literal; /* some value is just what was typed */
    size_t count;
    struct tk_near {
        unsigned distance;
        uint32_t value_hash;
        char text[TK_NEAREST_TEXT];
    } best[TK_NEAREST_COUNT];
} tk_nearest;

/* Ranks `value`, which is listed as `shown`. Neither is listed twice. */
void tk_nearest_offer(tk_nearest *nearest, tk_str value, tk_str shown);

/* Lists them, the nearest first. */
void tk_nearest_list(const tk_nearest *nearest, tk_buffer *out);

#endif
