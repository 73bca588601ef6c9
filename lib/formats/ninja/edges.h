/* The edges of one build: its commands, each with all of its outputs, and laid out in lanes. */
#ifndef TK_FORMATS_NINJA_EDGES_H
#define TK_FORMATS_NINJA_EDGES_H

#include "base/map.h"
#include "formats/ninja/log.h"

typedef struct tk_ninja_edge {
    const tk_ninja_entry **entries; /* in the order of the log */
    size_t count;
    uint32_t lane; /* from 0 */
} tk_ninja_edge;

/* Start with all zeros. */
typedef struct tk_ninja_edges {
    TK_ARRAY(tk_ninja_edge) list; /* in the order of the log */
    TK_ARRAY(const tk_ninja_entry *) entries;
} tk_ninja_edges;

/* Replaces what `edges` holds. False if there is no memory. */
bool tk_ninja_find_edges(tk_ninja_edges *edges, const tk_ninja_log *log,
                         const tk_ninja_build *build);

/* Adds the outputs, with ", " between them. A lack of memory shows in the buffer. */
void tk_ninja_add_name(tk_buffer *name, const tk_ninja_edge *edge);

void tk_ninja_edges_free(tk_ninja_edges *edges);

#endif
