/* A thread that passes one buffer on while the caller fills another. */
#ifndef TK_IO_BACKGROUND_H
#define TK_IO_BACKGROUND_H

#include "base/buffer.h"
#include "base/error.h"

typedef struct tk_background tk_background;

typedef tracekit_status (*tk_consume)(void *context, const tk_buffer *bytes, tk_error *error);

/* NULL if there is no memory, or the thread cannot be created. */
tk_background *tk_background_start(tk_consume consume, void *context);

/* Swaps the buffer for an empty one. A failure is that of an earlier buffer. */
tracekit_status tk_background_hand_over(tk_background *background, tk_buffer *bytes,
                                        tk_error *error);

/* Returns once all is consumed. Until the next buffer, the thread leaves the context alone. */
tracekit_status tk_background_wait(tk_background *background, tk_error *error);

/* Accepts NULL. */
void tk_background_stop(tk_background *background);

#endif
