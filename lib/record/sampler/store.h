/* The running program's samples, in a tree of fixed size that a signal handler can add to. */
#ifndef TK_RECORD_SAMPLER_STORE_H
#define TK_RECORD_SAMPLER_STORE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/str.h"

enum {
    TK_STORE_NODES = 1 << 18,
    TK_STORE_TEXT = 4 << 20
};

/* A path from the root is spans, then maybe an activity, then the interrupted address. */
typedef enum tk_node_kind {
    TK_NODE_SPAN,
    TK_NODE_ACTIVITY,
    TK_NODE_ADDRESS /* the text is its eight bytes */
} tk_node_kind;

typedef struct tk_sample_node {
    uint64_t weight;
    uint32_t parent; /* always an earlier node */
    tk_node_kind kind;
    uint32_t text_at;
    uint32_t text_size;
} tk_sample_node;

/* All zeros is empty. Node 0 is the root. */
typedef struct tk_sample_store {
    uint32_t last_node;
    uint32_t text_size;
    tk_sample_node nodes[TK_STORE_NODES];
    uint32_t slots[2 * TK_STORE_NODES];
    char text[TK_STORE_TEXT];
} tk_sample_store;

/* That child of `parent`; or `parent` itself, if the store is full or a span directly recurs. */
uint32_t tk_store_enter(tk_sample_store *store, uint32_t parent, tk_node_kind kind, tk_str text);

static inline tk_str tk_store_text(const tk_sample_store *store, const tk_sample_node *node)
{
    return tk_str_of(store->text + node->text_at, node->text_size);
}

/* A copy of the sampler's nodes and text, which the caller frees; NULL if there is no memory. */
tk_sample_store *tk_sampler_copy_store(void);

#endif
