/* Redacting the strings and keys of valid JSON text, which may arrive in pieces. */
#ifndef TK_OPS_REDACT_JSON_STRINGS_H
#define TK_OPS_REDACT_JSON_STRINGS_H

#include "ops/redact/redactor.h"

/* All zeros is the start of a value. A lack of memory goes to the redactor's error. */
typedef struct tk_json_strings {
    tk_buffer out;  /* the redacted text so far, which the caller takes */
    tk_buffer held; /* the content of a string that has not ended, still escaped */
    tk_buffer decoded;
    tk_buffer quoted;
    size_t whole_lines; /* the bytes of `held` up to its last line break */
    bool in_string;
    bool in_escape;
} tk_json_strings;

void tk_redact_json(tk_json_strings *json, tk_redactor *redactor, tk_str piece);

/* For a string that is too long to hold: redacts its whole lines so far. */
void tk_redact_held_lines(tk_json_strings *json, tk_redactor *redactor);

void tk_json_strings_free(tk_json_strings *json);

#endif
