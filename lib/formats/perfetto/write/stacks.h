/* The frames of a trace's samples, and their interning as call stacks. */
#ifndef TK_FORMATS_PERFETTO_WRITE_STACKS_H
#define TK_FORMATS_PERFETTO_WRITE_STACKS_H

#include "base/buffer.h"
#include "base/map.h"

/* Frames are numbered from 1. A call that gives 0 has no such frame, or no room for it. */
typedef struct tk_pb_stacks {
    tk_map frames;
    tk_map names;
    tk_map modules;
    uint32_t generation; /* raise it, from 1, whenever the sequence is cleared */
    tk_buffer interned;  /* what the next packet must define */
    tk_buffer text;
    bool failed;
} tk_pb_stacks;

/* The budget is borrowed. */
void tk_pb_stacks_start(tk_pb_stacks *stacks, tk_budget *budget);

/* An item of "stackFrames". The id is still escaped. */
void tk_pb_define_frame(tk_pb_stacks *stacks, tk_str id, tk_str value);

/* The innermost frame: by its id, or of a JSON array of names that starts with the outermost. */
uint32_t tk_pb_frame_of_id(tk_pb_stacks *stacks, tk_str id);
uint32_t tk_pb_frame_of_names(tk_pb_stacks *stacks, tk_str array);

/* Defines the call stack that ends in the frame and has its number, unless that has been done. */
void tk_pb_intern_stack(tk_pb_stacks *stacks, uint32_t frame);

void tk_pb_stacks_free(tk_pb_stacks *stacks);

#endif
