/* Stack samples as Chrome has them: events of phase P, and the items of the member "samples". */
#ifndef TK_MODEL_SAMPLES_H
#define TK_MODEL_SAMPLES_H

#include "base/json_parts.h"
#include "model/v8_profile.h"

#define TK_SAMPLES_MEMBER "samples"

/* An event that is one sample, and not a part of V8's profile. */
static inline bool tk_is_stack_sample(const tk_event *event)
{
    return event->phase == 'P' && (TK_FIELD(event, "sf") || TK_FIELD(event, "stack"));
}

/* Whether a member's first piece is that of a list of samples. */
static inline bool tk_starts_samples(const tk_event *piece)
{
    return TK_STR_IS(piece->name, TK_SAMPLES_MEMBER) &&
           tk_str_starts_with(tk_member_text(piece), TK_STR("[{"));
}

/* Cuts that member into samples. Set the visitor, context and error of `items`; zero the rest. */
typedef struct tk_sample_list {
    tk_json_items items; /* free its `item` at the end */
    bool in_member;
    bool is_list; /* the latest member is */
} tk_sample_list;

/* Takes each piece of every member, and tells whether it was of a list. Check the error after. */
bool tk_sample_list_add(tk_sample_list *list, const tk_event *piece, size_t max_item_size);

/*
 * An item as an event of phase P, with the time, ids, name and category that it has. It points into
 * the arena, which shows a lack of memory.
 */
tk_event tk_sample_event(tk_str item, tk_arena *arena);

/* Adds the item, whose event was `was`, with the time and the numeric ids of `event`. */
void tk_add_moved_sample(tk_buffer *text, tk_str item, const tk_event *was, const tk_event *event);

/* Rewrites that member with new times and ids. Set the first two members, and zero the rest. */
typedef struct tk_sample_mover {
    /* Changes the time or the ids of the item's event. It records its own error. */
    tracekit_status (*move)(void *context, tk_str item, tk_event *sample);
    void *context;
    tk_sample_list list;
    tk_arena arena;
    tk_buffer text;
    bool has_items;
} tk_sample_mover;

/*
 * Takes each piece of every member, and tells whether it was of a list. `*text` is then the piece's
 * new text, until the next call; it is empty if no item has ended. Check the error after.
 */
bool tk_move_sample_piece(tk_sample_mover *mover, const tk_event *piece, size_t max_item_size,
                          tk_str *text, tk_error *error);

void tk_sample_mover_free(tk_sample_mover *mover);

#endif
