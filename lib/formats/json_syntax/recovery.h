/*
 * Rewriting JSON as producers really write it into strict, compact JSON, a token at a time.
 *
 * Valid JSON keeps its meaning. What the recovery decides never depends on where the text at hand
 * ends: where it would have to look further, it asks for more.
 */
#ifndef TK_FORMATS_JSON_SYNTAX_RECOVERY_H
#define TK_FORMATS_JSON_SYNTAX_RECOVERY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/json_text.h"
#include "formats/json_syntax/faults.h"

typedef enum tk_recovery_result {
    TK_RECOVERY_OK,
    TK_RECOVERY_MORE,   /* the text ends first; if it is final, the input was cut short */
    TK_RECOVERY_BROKEN, /* no guess is safe */
    TK_RECOVERY_TOO_DEEP,
} tk_recovery_result;

typedef enum tk_expectation {
    TK_EXPECT_VALUE, /* the first, or one after its key */
    TK_EXPECT_ITEM,  /* of the open container, or its end */
    TK_EXPECT_COLON,
    TK_EXPECT_STRING_REST, /* of one that is passed on in pieces */
} tk_expectation;

typedef struct tk_recovery_input {
    const char *data;
    size_t size;
    size_t at;
    bool final; /* nothing follows it */
} tk_recovery_input;

typedef struct tk_recovery {
    tk_buffer out;
    bool streaming; /* strings may be too long to hold */
    bool in_event;  /* what is not finite stays a bare word where it is an argument */
    bool (*is_standard_key)(tk_str key); /* of the outermost object; may be NULL */
    tk_expectation expect;
    unsigned depth;
    bool has_items;  /* the open container has an item */
    bool comma_seen; /* since its last item */
    bool in_args;    /* the last key at depth 1 was "args" */
    bool just_read_key;
    size_t key_at;
    uint64_t faults;                      /* a bit for each that was met */
    size_t fault_at[TK_JSON_FAULT_COUNT]; /* where in the text at hand it was first met */
    char closers[TK_JSON_MAX_DEPTH];
} tk_recovery;

/* Prepares a zeroed or used recovery for a new value. */
void tk_recovery_start(tk_recovery *recovery);

/* Likewise, but for the rest of a large object of which a member has been read. */
void tk_recovery_start_after_member(tk_recovery *recovery);

/* Takes the next token. Whatever it returns, `text->at` is where to go on. */
tk_recovery_result tk_recover_token(tk_recovery *recovery, tk_recovery_input *text);

/* Whether a value has just ended with `depth` containers still open. */
static inline bool tk_recovery_is_after_value(const tk_recovery *recovery, unsigned depth)
{
    return recovery->depth == depth && recovery->expect == TK_EXPECT_ITEM && recovery->has_items;
}

/* With `just_read_key`: the key, in its quotes. */
static inline tk_str tk_recovery_key(const tk_recovery *recovery)
{
    return tk_str_of(recovery->out.data + recovery->key_at, recovery->out.size - recovery->key_at);
}

/* Completes what is open until `depth` containers are left, with null for a missing value. */
void tk_recovery_close_to(tk_recovery *recovery, unsigned depth);

/* Skips white space and comments; then TK_RECOVERY_OK means that a token is next. */
tk_recovery_result tk_recover_blanks(tk_recovery *recovery, tk_recovery_input *text);

void tk_recovery_note(tk_recovery *recovery, tk_json_fault fault, size_t at);

#endif
