/* Copies that last while a span is open, on its buffer's scratch stack. */
#ifndef TK_RECORD_CORE_SCRATCH_H
#define TK_RECORD_CORE_SCRATCH_H

#include "record/core/thread_buffer.h"

/* The name itself if it is kept anyway, else a copy, or the empty name if there is no room. */
const tk_name *tk_scratch_keep_name(tk_thread_buffer *buffer, const tk_name *name);

/* A copy with these names, and all its details in the first list. NULL if there is no room. */
const tk_request *tk_scratch_copy_request(tk_thread_buffer *buffer, const tk_request *request,
                                          const tk_name *category, const tk_name *name);

#endif
