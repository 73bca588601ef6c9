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

/* Reads members that a binary format holds in pieces. Even damaged text gives valid JSON. */
typedef struct tk_member_reader {
    tk_recovery recovery;
    tk_buffer key;
    tk_buffer text;
    bool is_open;
} tk_member_reader;

typedef struct tk_member_target {
    tk_batch *batch; /* NULL only checks the text */
    uint64_t offset;
    tk_error *error; /* for a lack of memory */
} tk_member_target;

/* `key` is NULL for a piece after the first. Returns whether the text is valid. */
bool tk_member_reader_take(tk_member_reader *reader, const tk_str *key, tk_str text, bool continues,
                           tk_member_target target);

/* Completes a member that lacks its last piece, if there is one. */
void tk_member_reader_close(tk_member_reader *reader, tk_member_target target);

void tk_member_reader_free(tk_member_reader *reader);

#endif
