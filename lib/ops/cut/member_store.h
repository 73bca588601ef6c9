/* The top-level members of which a cut keeps only some items, held in memory item by item. */
#ifndef TK_OPS_CUT_MEMBER_STORE_H
#define TK_OPS_CUT_MEMBER_STORE_H

#include "base/json_parts.h"
#include "base/map.h"
#include "model/source.h"

typedef enum tk_stored_kind {
    TK_STORED_LABELS, /* "mergedLabels" */
    TK_STORED_INPUTS, /* "mergedInputs" */
    TK_STORED_FRAMES, /* "stackFrames" */
    TK_STORED_KINDS
} tk_stored_kind;

/* All is JSON text, and empty where the item lacks it. */
typedef struct tk_stored_item {
    tk_str text;
    tk_str label;
    tk_str pids;
    tk_str top_level;
} tk_stored_item;

/* Start with TK_MEMBER_STORE_INIT. */
typedef struct tk_member_store {
    bool is_seen[TK_STORED_KINDS];
    bool is_refused[TK_STORED_KINDS]; /* too large, or of another shape; it stays as it is */
    TK_ARRAY(tk_stored_item) lists[TK_STORED_FRAMES];
    tk_map frames; /* of tk_str, by their keys */
    tk_arena arena;
    tk_json_items items; /* of the member that is being read */
} tk_member_store;

#define TK_MEMBER_STORE_INIT ((tk_member_store){.frames = TK_MAP_OF(tk_str)})

const char *tk_stored_key(tk_stored_kind kind);

/* TK_STORED_KINDS for any other key. */
tk_stored_kind tk_stored_kind_of(tk_str key);

static inline bool tk_store_has(const tk_member_store *store, tk_stored_kind kind)
{
    return kind < TK_STORED_KINDS && store->is_seen[kind] && !store->is_refused[kind];
}

static inline bool tk_store_is_empty(const tk_member_store *store)
{
    return !tk_store_has(store, TK_STORED_LABELS) && !tk_store_has(store, TK_STORED_INPUTS) &&
           !tk_store_has(store, TK_STORED_FRAMES);
}

/* Whether the event is a piece of a member that the store has. */
static inline bool tk_store_holds(const tk_member_store *store, const tk_event *event)
{
    return event->phase == TRACEKIT_PHASE_MEMBER &&
           tk_store_has(store, tk_stored_kind_of(event->name));
}

/* The parts of an item of "mergedLabels" or "mergedInputs". They point into the text. */
tk_stored_item tk_stored_item_of(tk_str text);

/*
 * Reads the members of a stage's input, within the stage's memory budget, and rewinds the input.
 * Of a sorted input it reads only the start. Errors are the stage's.
 */
tracekit_status tk_member_store_load(tk_member_store *store, tk_source *stage);

void tk_member_store_free(tk_member_store *store);

#endif
