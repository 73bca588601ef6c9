/* How a report such as those of info, stats, diff and validate is laid out. */
#ifndef TRACEKIT_LAYOUT_H
#define TRACEKIT_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

#include "status.h"

/* Every call that takes a layout takes NULL for the defaults. */
typedef struct tracekit_layout tracekit_layout;

/* Each report says which of these it has. Only text and Markdown may change between versions. */
typedef enum tracekit_layout_format {
    TRACEKIT_LAYOUT_TEXT = 0,
    TRACEKIT_LAYOUT_JSON = 1,
    TRACEKIT_LAYOUT_CSV = 2,
    TRACEKIT_LAYOUT_FOLDED = 3, /* one stack a line, for flame graph tools */
    TRACEKIT_LAYOUT_MARKDOWN = 4,
    TRACEKIT_LAYOUT_SARIF = 5,
    TRACEKIT_LAYOUT_JUNIT = 6,
    TRACEKIT_LAYOUT_GITHUB = 7,     /* workflow commands, which become annotations */
    TRACEKIT_LAYOUT_JSON_LINES = 8, /* an object a line */
    TRACEKIT_LAYOUT_SVG = 9         /* a flame graph */
} tracekit_layout_format;

/* Returns NULL if there is no memory. The setters and tracekit_layout_free accept NULL. */
TRACEKIT_API tracekit_layout *tracekit_layout_new(void);
TRACEKIT_API void tracekit_layout_free(tracekit_layout *layout);

/* Default: text. */
TRACEKIT_API void tracekit_layout_set_format(tracekit_layout *layout,
                                             tracekit_layout_format format);

/* The most rows of each table. Default: 0, for all. */
TRACEKIT_API void tracekit_layout_set_top(tracekit_layout *layout, size_t rows);

/* The columns that text must fit, by cutting names and leaving figures out. Default: 0, for any. */
TRACEKIT_API void tracekit_layout_set_width(tracekit_layout *layout, size_t columns);

/* What text may use: bars in tables, ANSI colours, and symbols beyond ASCII. Default: none. */
TRACEKIT_API void tracekit_layout_set_bars(tracekit_layout *layout, bool bars);
TRACEKIT_API void tracekit_layout_set_color(tracekit_layout *layout, bool color);
TRACEKIT_API void tracekit_layout_set_unicode(tracekit_layout *layout, bool unicode);

#endif
