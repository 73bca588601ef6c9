#include "ops/filter/pattern.h"

#include "base/glob.h"
#include "base/regex.h"

tracekit_status tk_pattern_compile(tk_pattern *pattern, const char *text, tracekit_syntax syntax,
                                   tk_error *error)
{
    *pattern = (tk_pattern){.text = tk_str_from(text), .syntax = syntax};
    if (syntax != TRACEKIT_SYNTAX_REGEX)
        return TRACEKIT_OK;
    pattern->regex = tk_regex_new(text, false, error);
    return pattern->regex ? TRACEKIT_OK : error->status;
}

bool tk_pattern_matches(const tk_pattern *pattern, tk_str value, tk_error *error)
{
    if (pattern->regex)
        return tk_regex_matches(pattern->regex, value, error);
    if (pattern->syntax == TRACEKIT_SYNTAX_FIXED)
        return tk_str_equal(pattern->text, value);
    return tk_glob_matches(pattern->text, value);
}

void tk_pattern_free(tk_pattern *pattern)
{
    tk_regex_free(pattern->regex);
    pattern->regex = NULL;
}
