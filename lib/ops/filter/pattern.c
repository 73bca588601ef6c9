#include "ops/filter/pattern.h"

#include <locale.h>
#include <regex.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/glob.h"

struct tk_regex {
    regex_t compiled;
    locale_t locale; /* "C", which stands in for the caller's during each call */
    tk_buffer value; /* with the terminator that regexec needs */
};

static tracekit_status compile_regex(struct tk_regex *regex, const char *text, tk_error *error)
{
    char cause[128];
    locale_t callers = uselocale(regex->locale);
    int code = regcomp(&regex->compiled, text, REG_EXTENDED | REG_NOSUB);
    if (code)
        regerror(code, &regex->compiled, cause, sizeof cause);
    uselocale(callers);
    if (code == REG_ESPACE)
        return tk_fail_memory(error);
    if (code)
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "'%s' is not a regular expression: %s", text,
                       cause);
    return TRACEKIT_OK;
}

tracekit_status tk_pattern_compile(tk_pattern *pattern, const char *text, tracekit_syntax syntax,
                                   tk_error *error)
{
    *pattern = (tk_pattern){.text = tk_str_from(text), .syntax = syntax};
    if (syntax != TRACEKIT_SYNTAX_REGEX)
        return TRACEKIT_OK;
    struct tk_regex *regex = calloc(1, sizeof *regex);
    if (!regex)
        return tk_fail_memory(error);
    regex->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    tracekit_status status =
        regex->locale ? compile_regex(regex, text, error) : tk_fail_memory(error);
    if (status == TRACEKIT_OK) {
        pattern->regex = regex;
        return status;
    }
    if (regex->locale)
        freelocale(regex->locale);
    free(regex);
    return status;
}

static bool regex_matches(struct tk_regex *regex, tk_str value, tk_error *error)
{
    regex->value.size = 0;
    tk_buffer_add_str(&regex->value, value);
    tk_buffer_add_byte(&regex->value, 0);
    int code = REG_ESPACE;
    if (!regex->value.failed) {
        locale_t callers = uselocale(regex->locale);
        code = regexec(&regex->compiled, regex->value.data, 0, NULL, 0);
        uselocale(callers);
    }
    if (code == REG_ESPACE)
        tk_fail_memory(error);
    return code == 0;
}

bool tk_pattern_matches(const tk_pattern *pattern, tk_str value, tk_error *error)
{
    if (pattern->regex)
        return regex_matches(pattern->regex, value, error);
    if (pattern->syntax == TRACEKIT_SYNTAX_FIXED)
        return tk_str_equal(pattern->text, value);
    return tk_glob_matches(pattern->text, value);
}

void tk_pattern_free(tk_pattern *pattern)
{
    struct tk_regex *regex = pattern->regex;
    if (!regex)
        return;
    regfree(&regex->compiled);
    freelocale(regex->locale);
    tk_buffer_free(&regex->value);
    free(regex);
    pattern->regex = NULL;
}
