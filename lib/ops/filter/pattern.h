/* A glob, a fixed text or a regular expression, ready to match whatever the locale. */
#ifndef TK_OPS_FILTER_PATTERN_H
#define TK_OPS_FILTER_PATTERN_H

#include <stdbool.h>

#include <tracekit/filter.h>

#include "base/error.h"
#include "base/str.h"

/* All zeros is a pattern that can only be freed. */
typedef struct tk_pattern {
    tk_str text;
    tracekit_syntax syntax;
    struct tk_regex *regex;
} tk_pattern;

/* `text` is borrowed. */
tracekit_status tk_pattern_compile(tk_pattern *pattern, const char *text, tracekit_syntax syntax,
                                   tk_error *error);

/* False where it fails, too. */
bool tk_pattern_matches(const tk_pattern *pattern, tk_str value, tk_error *error);

void tk_pattern_free(tk_pattern *pattern);

#endif
