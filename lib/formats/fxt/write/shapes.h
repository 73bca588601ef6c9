/* Working out an event's shape: the items that turn the record as read into the event as it is. */
#ifndef TK_FORMATS_FXT_WRITE_SHAPES_H
#define TK_FORMATS_FXT_WRITE_SHAPES_H

#include "formats/fxt/write/notes.h"
#include "timeline/links.h"

/* What a record can do with arguments. */
typedef enum tk_arg_use {
    TK_ARGS_UNSHOWN,
    TK_ARGS_SHOWN,
    TK_ARGS_PLOTTED, /* a counter takes numbers only */
    TK_ARGS_NAMING,  /* the first is the name of a process or thread */
} tk_arg_use;

/* Starts `notes->shape` and `notes->values` for the event. */
static inline void tk_shape_start(tk_notes *notes, const tk_event *event)
{
    notes->shape.size = 0;
    notes->values.size = 0;
    char *at = tk_buffer_room(&notes->shape, 2);
    if (TK_UNLIKELY(!at))
        return;
    at[0] = event->phase;
    at[1] = (char)(event->flags & TK_SHAPE_FLAGS);
    notes->shape.size = 2;
}

/* Whether no item has been added. */
static inline bool tk_shape_is_bare(const tk_notes *notes)
{
    return notes->shape.size == 2;
}

void tk_shape_add_time(tk_notes *notes, tk_shape_item_kind kind, int64_t time);
void tk_shape_add_text(tk_notes *notes, tk_shape_item_kind kind, tk_str text);
void tk_shape_add_id(tk_notes *notes, tk_shape_item_kind kind, tk_id id, tk_id shown);

/* `shown` is what the record says: a number, or nothing. */
static inline void tk_shape_id(tk_notes *notes, tk_shape_item_kind kind, tk_id id, tk_id shown)
{
    if (id.kind != shown.kind || id.number != shown.number)
        tk_shape_add_id(notes, kind, id, shown);
}

/* `link` is what the record's last word holds, or NULL. */
void tk_shape_fields(tk_notes *notes, const tk_event *event, const tk_link *link);

/* Whether a record can hold the arguments as they are, with strings of up to `longest` bytes. */
bool tk_args_fit_record(const tk_event *event, size_t longest);

/* Chooses the record's arguments: the event's own list, or up to 15 in `room`. */
const tk_arg *tk_shape_args(tk_notes *notes, const tk_event *event, tk_arg_use use, tk_arg *room,
                            uint32_t *count);

/* That argument as a counter plots it. False if it does not. */
bool tk_plotted_arg(const tk_records *records, const tk_event *counter, uint32_t index,
                    tk_arg *plotted);

#endif
