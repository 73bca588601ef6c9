/* A tree of stacks, and its flame graph as one SVG file. */
#ifndef TK_REPORT_FLAME_H
#define TK_REPORT_FLAME_H

#include "base/map.h"
#include "base/word_map.h"
#include "report/page.h"

/* A graph of changes has two sides, before and after. Any other has only the first. */
enum {
    TK_FLAME_SIDES = 2
};

typedef struct tk_flame_frame {
    double self[TK_FLAME_SIDES];
    uint32_t parent; /* always a lower number */
    uint32_t name;   /* its place in `names` */
} tk_flame_frame;

/* Frame 0 is the root. A failed allocation sets `failed`, which tk_flame_write reports. */
typedef struct tk_flame {
    TK_ARRAY(tk_flame_frame) frames;
    tk_map names;
    tk_word_map children; /* of frames' numbers, by parent and name */
    bool failed;
} tk_flame;

/* `budget` may be NULL. */
void tk_flame_init(tk_flame *flame, tk_budget *budget);

/* The frame of that name under `parent`. */
uint32_t tk_flame_enter(tk_flame *flame, uint32_t parent, tk_str name);

static inline void tk_flame_add(tk_flame *flame, uint32_t frame, size_t side, double self)
{
    if (!flame->failed)
        flame->frames.items[frame].self[side] += self;
}

void tk_flame_free(tk_flame *flame);

typedef struct tk_flame_style {
    const char *title;
    bool is_time;                /* weights are nanoseconds, and else samples */
    size_t runs[TK_FLAME_SIDES]; /* that each side sums, and whose mean is shown */
} tk_flame_style;

/* The page's `words` become the caption. The layout's top keeps the widest frames. */
void tk_flame_write(const tk_flame *flame, const tk_flame_style *style, tk_page *page);

#endif
