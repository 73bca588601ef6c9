/* Passing on a recovered top-level member in pieces. */
#ifndef TK_FORMATS_JSON_SYNTAX_MEMBER_H
#define TK_FORMATS_JSON_SYNTAX_MEMBER_H

#include "formats/json_syntax/recovery.h"
#include "model/batch.h"

/*
 * Moves whole pieces of the recovery's output to the batch, and the rest too if it is `complete`.
 * The cuts depend on the text alone. False if there is no memory.
 */
bool tk_emit_member(tk_recovery *recovery, tk_str key, tk_place place, bool complete,
                    tk_batch *batch);

#endif
