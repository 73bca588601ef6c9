/*
 * Keeping the async, flow, object and stack frame ids of the inputs apart, without a table.
 *
 * The first input keeps its ids. A later one's numbers are raised above all that came before. One
 * that would then pass 2^53, where viewers lose digits, is hashed, and a text gets a suffix; both
 * are salted with the ids so far, so they also differ from those that an earlier merge made.
 */
#ifndef TK_OPS_MERGE_IDS_H
#define TK_OPS_MERGE_IDS_H

#include "base/buffer.h"
#include "model/event.h"

/* All zeros is ready for the first input. */
typedef struct tk_merge_ids {
    size_t input;
    uint64_t offset;
    uint64_t salt;
    uint64_t next_offset;
    uint64_t next_salt;
    tk_buffer scratch;
} tk_merge_ids;

/* Moves on to the next input. */
void tk_ids_next_input(tk_merge_ids *ids);

/* Where these have no memory, they mark the arena as failed. */
void tk_ids_separate_links(tk_merge_ids *ids, tk_event *event, tk_arena *arena);
void tk_ids_follow_references(tk_merge_ids *ids, const tk_event *event, tk_arg *arg,
                              tk_arena *arena);
void tk_ids_separate_frames(tk_merge_ids *ids, tk_event *event, tk_arena *arena);

/* Adds the key that a stack frame of this input gets, without quotes. */
void tk_add_frame_key(tk_buffer *buffer, size_t input, tk_str key);

void tk_ids_free(tk_merge_ids *ids);

#endif
