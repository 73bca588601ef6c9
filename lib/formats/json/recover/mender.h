/*
 * Rewriting JSON as producers really write it into strict, compact JSON, a token at a time.
 *
 * Valid JSON keeps its meaning. What the mender decides never depends on where the text at hand
 * ends: where it would have to look further, it asks for more.
 */
#ifndef TK_FORMATS_JSON_RECOVER_MENDER_H
#define TK_FORMATS_JSON_RECOVER_MENDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/json_text.h"
#include "model/fault.h"

typedef enum tk_mend_result {
    TK_MEND_OK,
    TK_MEND_MORE,   /* the text ends first; if it is final, the input was cut short */
    TK_MEND_BROKEN, /* no guess is safe */
    TK_MEND_TOO_DEEP,
} tk_mend_result;

typedef enum tk_expectation {
    TK_EXPECT_VALUE, /* the first, or one after its key */
    TK_EXPECT_ITEM,  /* of the open container, or its end */
    TK_EXPECT_COLON,
    TK_EXPECT_STRING_REST, /* of one that is passed on in pieces */
} tk_expectation;

typedef struct tk_mend_text {
    const char *data;
    size_t size;
    size_t at;
    bool final; /* nothing follows it */
} tk_mend_text;

typedef struct tk_mender {
    tk_buffer out;
    bool streaming; /* strings may be too long to hold */
    bool in_event;  /* what is not finite stays a bare word where it is an argument */
    tk_expectation expect;
    unsigned depth;
    bool has_items;  /* the open container has */
    bool comma_seen; /* since its last item */
    bool in_args;    /* the last key at depth 1 was "args" */
    bool just_read_key;
    size_t key_at;
    uint64_t faults;                 /* a bit for each that was met */
    size_t fault_at[TK_FAULT_COUNT]; /* where in the text at hand it was first met */
    char closers[TK_JSON_MAX_DEPTH];
} tk_mender;

/* Readies a mender, which is all zeros or has been used, for a value. */
void tk_mender_start(tk_mender *mender);

/* Takes the next token. Whatever it returns, `text->at` is where to go on. */
tk_mend_result tk_mend_token(tk_mender *mender, tk_mend_text *text);

/* Whether a value has just ended with `depth` containers still open. */
static inline bool tk_mender_is_after_value(const tk_mender *mender, unsigned depth)
{
    return mender->depth == depth && mender->expect == TK_EXPECT_ITEM && mender->has_items;
}

/* With `just_read_key`: the key, in its quotes. */
static inline tk_str tk_mender_key(const tk_mender *mender)
{
    return tk_str_of(mender->out.data + mender->key_at, mender->out.size - mender->key_at);
}

/* Goes on as if a value had been read. */
void tk_mender_end_value(tk_mender *mender);

/* Completes what is open until `depth` containers are left, with null for a missing value. */
void tk_mender_close_to(tk_mender *mender, unsigned depth);

/* Skips white space, NUL padding and comments; then TK_MEND_OK means that a token is next. */
tk_mend_result tk_mend_blanks(tk_mender *mender, tk_mend_text *text);

void tk_mender_note(tk_mender *mender, tk_fault fault, size_t at);

#endif
