/* Replacing what is private in one text. */
#ifndef TK_OPS_REDACT_REDACTOR_H
#define TK_OPS_REDACT_REDACTOR_H

#include "base/buffer.h"
#include "base/regex.h"
#include "ops/redact/stand_ins.h"

typedef enum tk_secret_kind {
    TK_SECRET_PATH,
    TK_SECRET_URL,
    TK_SECRET_TEXT,
    TK_SECRET_KINDS
} tk_secret_kind;

typedef struct tk_secret {
    size_t start;
    size_t end;
    tk_secret_kind kind;
} tk_secret;

typedef struct tk_secret_pattern {
    tk_regex *regex;
    char *text;
    bool has_matched;
} tk_secret_pattern;

/* Start with tk_redactor_init. It must not move. Every failure goes to its error. */
typedef struct tk_redactor {
    bool takes[TK_SECRET_KINDS];
    TK_ARRAY(tk_secret_pattern) patterns;
    tk_stand_ins stand_ins;
    uint64_t replaced[TK_SECRET_KINDS];
    bool spares_numbers; /* while set, a string that is a number is an id or a time, and stays */
    TK_ARRAY(tk_secret) found;
    tk_map recent; /* short texts, with what they became */
    tk_buffer narrow;
    tk_buffer result;
    tk_budget budget;
    tk_error *error;
} tk_redactor;

void tk_redactor_init(tk_redactor *redactor, tk_budget budget);

void tk_redactor_add_pattern(tk_redactor *redactor, const char *regex);

/* Returns whether it changed `*text`, which then lasts until the next call. */
bool tk_redact_text(tk_redactor *redactor, tk_str *text);

void tk_redactor_free(tk_redactor *redactor);

#endif
