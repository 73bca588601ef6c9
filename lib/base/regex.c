#include "base/regex.h"

#include <errno.h>
#include <locale.h>
#include <regex.h>
#include <stdlib.h>

#include "base/number_parse.h"

/* Without it, each search measures the rest of the text again. */
#ifndef REG_STARTEND
#define REG_STARTEND 0
#endif

enum {
    MOST_GROUPS = 10 /* \0 to \9 */
};

struct tk_regex {
    regex_t compiled;
    locale_t locale; /* "C", which stands in for the caller's during each call */
    tk_buffer value; /* with the terminator that regexec needs */
    /* The last match and its groups, as offsets from `searched`. */
    const char *searched;
    regmatch_t groups[MOST_GROUPS];
};

static tracekit_status compile(tk_regex *regex, const char *text, bool finds, tk_error *error)
{
    char cause[128];
    locale_t callers = uselocale(regex->locale);
    int code = regcomp(&regex->compiled, text, REG_EXTENDED | (finds ? 0 : REG_NOSUB));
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

tk_regex *tk_regex_new(const char *text, bool finds, tk_error *error)
{
    tk_regex *regex = calloc(1, sizeof *regex);
    if (!regex || !(regex->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0))) {
        tk_fail_memory(error);
    } else if (compile(regex, text, finds, error) == TRACEKIT_OK) {
        return regex;
    } else {
        freelocale(regex->locale);
    }
    free(regex);
    return NULL;
}

static bool take_value(tk_regex *regex, tk_str value, tk_error *error)
{
    regex->value.size = 0;
    tk_buffer_add_str(&regex->value, value);
    tk_buffer_add_byte(&regex->value, 0);
    if (regex->value.failed)
        tk_fail_memory(error);
    return !regex->value.failed;
}

/* glibc gives any failure as no match, and only errno tells them apart. */
static bool search(tk_regex *regex, size_t from, size_t groups, int flags, tk_error *error)
{
    locale_t callers = uselocale(regex->locale);
    errno = 0;
    regex->searched = regex->value.data + from;
    int code = regexec(&regex->compiled, regex->searched, groups, regex->groups, flags);
    bool failed = code == REG_ESPACE || (code && errno == ENOMEM);
    uselocale(callers);
    if (failed)
        tk_fail_memory(error);
    return code == 0;
}

bool tk_regex_matches(tk_regex *regex, tk_str value, tk_error *error)
{
    return take_value(regex, value, error) && search(regex, 0, 0, 0, error);
}

/* Working out more `groups` than the whole match takes longer. */
static void find(tk_regex *regex, tk_str value, size_t groups, tk_match_visitor visit,
                 void *context, tk_error *error)
{
    if (!take_value(regex, value, error))
        return;
    regmatch_t *match = &regex->groups[0];
    for (size_t first = 0, end; first < value.size; first = end + 1) {
        end = first + strlen(regex->value.data + first);
        for (size_t at = first; at < end;) {
            size_t base = REG_STARTEND != 0 ? first : at;
            *match = (regmatch_t){(regoff_t)(at - base), (regoff_t)(end - base)};
            if (!search(regex, base, groups, REG_STARTEND | (at > first ? REG_NOTBOL : 0), error))
                break;
            at = base + (size_t)match->rm_eo;
            if (match->rm_so < match->rm_eo)
                visit(context, base + (size_t)match->rm_so, at);
            else
                at++;
        }
    }
}

void tk_regex_find(tk_regex *regex, tk_str value, tk_match_visitor visit, void *context,
                   tk_error *error)
{
    find(regex, value, 1, visit, context, error);
}

size_t tk_regex_group_count(const tk_regex *regex)
{
    return regex->compiled.re_nsub;
}

typedef struct replacing {
    const tk_regex *regex;
    const char *replacement;
    tk_buffer *out;
    size_t done; /* of the value's bytes */
} replacing;

static void replace_match(void *context, size_t start, size_t end)
{
    replacing *state = context;
    const tk_regex *regex = state->regex;
    tk_buffer_add(state->out, regex->value.data + state->done, start - state->done);
    state->done = end;
    for (const char *at = state->replacement; *at; at++) {
        bool is_escape = *at == '\\' && at[1];
        at += is_escape;
        const regmatch_t *group = is_escape && tk_is_digit(*at) ? &regex->groups[*at - '0'] : NULL;
        if (!group)
            tk_buffer_add_byte(state->out, *at);
        else if (group->rm_so >= 0)
            tk_buffer_add(state->out, regex->searched + group->rm_so,
                          (size_t)(group->rm_eo - group->rm_so));
    }
}

void tk_regex_replace(tk_regex *regex, tk_str value, const char *replacement, tk_buffer *out,
                      tk_error *error)
{
    replacing state = {regex, replacement, out, 0};
    find(regex, value, MOST_GROUPS, replace_match, &state, error);
    if (state.done < value.size)
        tk_buffer_add(out, value.data + state.done, value.size - state.done);
}

void tk_regex_free(tk_regex *regex)
{
    if (!regex)
        return;
    regfree(&regex->compiled);
    freelocale(regex->locale);
    tk_buffer_free(&regex->value);
    free(regex);
}
