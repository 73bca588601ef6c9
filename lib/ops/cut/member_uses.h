/* Which stack frames and merged inputs the events of a cut refer to, and the members for them. */
#ifndef TK_OPS_CUT_MEMBER_USES_H
#define TK_OPS_CUT_MEMBER_USES_H

#include "base/word_map.h"
#include "ops/cut/member_store.h"

/* Start with tk_member_uses_of. A failed allocation goes to `error`. */
typedef struct tk_member_uses {
    const tk_member_store *store;
    tk_error *error;
    TK_ARRAY(uint32_t) frames; /* their places in the store */
    tk_word_map has_frame;
    tk_word_map pids; /* their hashes */
    tk_map labels;    /* what stands before each ": " in the name of a process */
    tk_map top_level; /* of bool: the keys of inputs' members, and whether any such input stays */
    bool has_names;
    tk_json_items samples;
    tk_buffer scratch;
} tk_member_uses;

tk_member_uses tk_member_uses_of(const tk_member_store *store, tk_error *error);

/* Whether events matter, and not only members and metadata. */
bool tk_member_uses_need_events(const tk_member_uses *uses);

void tk_member_uses_note(tk_member_uses *uses, const tk_event *event);

/* Adds the value of a stored member, with the items that are used. */
void tk_add_used_items(tk_member_uses *uses, tk_stored_kind kind, tk_buffer *text);

/* After that for the inputs: whether a top-level member came only from inputs that are gone. */
bool tk_member_is_unused(const tk_member_uses *uses, tk_str key);

void tk_member_uses_free(tk_member_uses *uses);

#endif
