/* The text of a .cpuprofile, as valid and compact JSON. */
#ifndef TK_FORMATS_CPUPROFILE_TEXT_H
#define TK_FORMATS_CPUPROFILE_TEXT_H

#include "formats/whole_input.h"

/*
 * Replaces `*text`, which the caller frees, and diagnoses what was mended. Samples are known by
 * their position, so nothing after damage can be used: the text then ends there, and is `partial`.
 */
tracekit_status tk_cpuprofile_text(tk_whole_input *whole, tk_buffer *text, bool *is_partial,
                                   tk_batch *batch, tk_error *error);

#endif
