/* POSIX extended regular expressions on bytes, whatever the caller's locale. */
#ifndef TK_BASE_REGEX_H
#define TK_BASE_REGEX_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/str.h"

typedef struct tk_regex tk_regex;

/* One that `finds` is slower, and can tell where it matches. NULL after an error. */
tk_regex *tk_regex_new(const char *text, bool finds, tk_error *error);

/* Whether it matches before the value's first NUL. False where it fails, too. */
bool tk_regex_matches(tk_regex *regex, tk_str value, tk_error *error);

/* Visits each match that is not empty, from the left. A NUL ends one text and starts another. */
typedef void (*tk_match_visitor)(void *context, size_t start, size_t end);
void tk_regex_find(tk_regex *regex, tk_str value, tk_match_visitor visit, void *context,
                   tk_error *error);

size_t tk_regex_group_count(const tk_regex *regex);

/* Adds the value with those matches replaced. In `replacement`, \0 to \9 stand for groups. */
void tk_regex_replace(tk_regex *regex, tk_str value, const char *replacement, tk_buffer *out,
                      tk_error *error);

/* Accepts NULL. */
void tk_regex_free(tk_regex *regex);

#endif
