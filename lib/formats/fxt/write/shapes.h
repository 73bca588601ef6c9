/* Which of an event's arguments its record holds, and the items of its shape for the rest. */
#ifndef TK_FORMATS_FXT_WRITE_SHAPES_H
#define TK_FORMATS_FXT_WRITE_SHAPES_H

#include "formats/fxt/write/notes.h"

/* What a record can do with arguments. */
typedef enum tk_arg_use {
    TK_ARGS_UNSHOWN,
    TK_ARGS_SHOWN,
    TK_ARGS_PLOTTED, /* a counter takes numbers only */
    TK_ARGS_NAMING,  /* the first is the name of a process or thread */
} tk_arg_use;

/* Whether a record can hold the arguments as they are, with strings of up to `longest` bytes. */
bool tk_args_fit_record(const tk_event *event, size_t longest);

/* Chooses the record's arguments: the event's own list, or up to 15 in `room`. */
const tk_arg *tk_shape_args(tk_notes *notes, const tk_event *event, tk_arg_use use, tk_arg *room,
                            uint32_t *count);

/* That argument as a counter plots it. False if it does not. */
bool tk_plotted_arg(const tk_records *records, const tk_event *counter, uint32_t index,
                    tk_arg *plotted);

#endif
