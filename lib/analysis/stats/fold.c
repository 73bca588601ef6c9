#include "analysis/stats/fold.h"

#include <stdlib.h>

#include "analysis/stats/fold_rules.h"
#include "base/number_parse.h"
#include "base/regex.h"

enum {
    MOST_CACHED = 4 * 1024 * 1024
};

typedef struct tk_fold_rule {
    void (*built_in)(tk_buffer *out, tk_str name);
    tk_regex *regex;
    const char *replacement;
    char text[]; /* the expression, then the replacement */
} tk_fold_rule;

static const struct {
    const char *name;
    void (*apply)(tk_buffer *out, tk_str name);
} built_ins[] = {{"numbers", tk_fold_numbers},
                 {"addresses", tk_fold_addresses},
                 {"templates", tk_fold_templates}};

/* Cuts the rule at its "=", and takes the backslash off each "\=". Returns how many "=" it has. */
static size_t cut_rule(tk_fold_rule *rule, const char *spelling)
{
    size_t count = 0;
    char *to = rule->text;
    for (const char *at = spelling; *at; at++) {
        if (*at == '=') {
            count++;
            *to++ = '\0';
            rule->replacement = to;
            continue;
        }
        if (*at == '\\' && at[1] == '=')
            at++;
        else if (*at == '\\' && at[1])
            *to++ = *at++;
        *to++ = *at;
    }
    return count;
}

static tracekit_status compile(tk_fold_rule *rule, const char *spelling, tk_error *error)
{
    size_t signs = cut_rule(rule, spelling);
    if (signs != 1 || !rule->text[0])
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "cannot fold by '%s'; %s", spelling,
                       signs > 1 ? "write \\= for each = but the one between REGEX and TEXT"
                                 : "use numbers, addresses, templates or REGEX=TEXT");
    if (!(rule->regex = tk_regex_new(rule->text, true, error)))
        return error->status;
    for (const char *at = rule->replacement; (at = strchr(at, '\\')) && at[1]; at += 2) {
        if (tk_is_digit(at[1]) && (size_t)(at[1] - '0') > tk_regex_group_count(rule->regex))
            return tk_fail(error, TRACEKIT_ERROR_USAGE, "cannot fold by '%s'; it has no group %c",
                           spelling, at[1]);
    }
    return TRACEKIT_OK;
}

tracekit_status tk_folding_add(tk_folding *folding, const char *rule, tk_error *error)
{
    rule = rule ? rule : "";
    tk_fold_rule *added = calloc(1, sizeof *added + strlen(rule) + 1);
    if (!added || !TK_PUSH(folding->rules, added)) {
        free(added);
        return tk_fail_memory(error);
    }
    for (size_t at = 0; at < TK_COUNT(built_ins); at++) {
        if (strcmp(rule, built_ins[at].name) == 0)
            added->built_in = built_ins[at].apply;
    }
    folding->is_active = true;
    return added->built_in ? TRACEKIT_OK : compile(added, rule, error);
}

tracekit_status tk_folding_set_demangle(tk_folding *folding, bool demangles, tk_error *error)
{
    if (demangles && !tk_demangler_load(&folding->demangler))
        return tk_fail(error, TRACEKIT_ERROR_IO,
                       "cannot demangle, since " TK_CXX_LIBRARY " cannot be loaded; install it");
    folding->demangles = demangles;
    folding->is_active = demangles || folding->rules.count;
    return TRACEKIT_OK;
}

static void apply_rule(const tk_fold_rule *rule, tk_buffer *out, tk_str name)
{
    if (rule->built_in) {
        rule->built_in(out, name);
        return;
    }
    tk_error error = {0};
    tk_regex_replace(rule->regex, name, rule->replacement, out, &error);
    out->failed |= error.status != TRACEKIT_OK;
}

static tk_str apply_rules(tk_folding *folding, tk_str name)
{
    tk_buffer *text = &folding->texts[0];
    text->size = 0;
    if (folding->demangles)
        tk_fold_mangled(text, name, &folding->demangler);
    else
        tk_buffer_add_str(text, name);
    for (size_t at = 0; at < folding->rules.count && !text->failed; at++) {
        name = tk_buffer_str(text);
        text = &folding->texts[(at + 1) % 2];
        text->size = 0;
        apply_rule(folding->rules.items[at], text, name);
        text->failed |= text->size > UINT32_MAX / 8;
    }
    folding->failed |= text->failed || folding->demangler.failed;
    return folding->failed ? TK_STR("") : tk_buffer_str(text);
}

tk_str tk_fold_slowly(tk_folding *folding, tk_str name)
{
    tk_map *cache = &folding->cache;
    const tk_str *known = tk_map_find(cache, name);
    if (known)
        return *known;
    if (tk_map_bytes(cache) > MOST_CACHED)
        tk_map_free(cache);
    cache->value_size = sizeof(tk_str);
    tk_str *folded = tk_map_get(cache, name, NULL);
    if (folded) {
        *folded = tk_arena_copy(&cache->arena, apply_rules(folding, name));
        folded->hash = tk_str_hash(*folded);
    }
    folding->failed |= !folded || cache->arena.failed;
    return folded ? *folded : TK_STR("");
}

void tk_folding_free(tk_folding *folding)
{
    for (size_t at = 0; at < folding->rules.count; at++) {
        tk_regex_free(folding->rules.items[at]->regex);
        free(folding->rules.items[at]);
    }
    free(folding->rules.items);
    tk_demangler_free(&folding->demangler);
    tk_map_free(&folding->cache);
    tk_buffer_free(&folding->texts[0]);
    tk_buffer_free(&folding->texts[1]);
}
