/* The inputs' top-level members, put aside until it is known where each of them goes. */
#ifndef TK_OPS_MERGE_MEMBERS_H
#define TK_OPS_MERGE_MEMBERS_H

#include "base/arena.h"
#include "base/json_parts.h"
#include "io/spool.h"
#include "model/event.h"
#include "model/options.h"
#include "ops/merge/input.h"

/* The labels that a merged trace's processes already have. */
#define TK_LABELS_MEMBER "mergedLabels"

typedef struct tk_member {
    tk_str key;
    uint64_t offset; /* of the value, in the spool */
    uint64_t size;
    char opening; /* the first byte of the value */
    bool placed;  /* the output has it, or no longer needs it */
} tk_member;

/* Start with all zeros but for the options and the error. */
typedef struct tk_members {
    const tk_options *options;
    tk_error *error;
    TK_ARRAY(tk_member) list;
    tk_spool *spool;
    tk_arena keys;
    bool continuing;
} tk_members;

tracekit_status tk_members_add(tk_members *members, const tk_event *piece);

/* Forgets all but the first `count`. */
void tk_members_truncate(tk_members *members, size_t count);

/* The input's last member of that key, or NULL. */
tk_member *tk_members_find(const tk_members *members, const tk_merge_input *input, const char *key);

/* Copies `size` bytes of the value, from `at` on. */
tracekit_status tk_members_read(const tk_members *members, const tk_member *member, uint64_t at,
                                char *text, size_t size);

/* Visits the items of a member of that input, if it is an array or object. Accepts NULL. */
tracekit_status tk_members_visit(const tk_members *members, const tk_merge_input *input,
                                 const tk_member *member, tk_item_visitor visit, void *context);

tracekit_status tk_members_compare(const tk_members *members, const tk_member *a,
                                   const tk_member *b, bool *equal);

void tk_members_free(tk_members *members);

#endif
