/* Folding: rewriting names so that those which differ only by a number or the like become one. */
#ifndef TK_ANALYSIS_STATS_FOLD_H
#define TK_ANALYSIS_STATS_FOLD_H

#include "base/buffer.h"
#include "base/demangle.h"
#include "base/error.h"
#include "base/json_text.h"
#include "base/map.h"

/* All zeros leaves names as they are. */
typedef struct tk_folding {
    bool is_active;
    bool demangles; /* before the rules apply */
    TK_ARRAY(struct tk_fold_rule *) rules;
    tk_demangler demangler;
    tk_map cache; /* of recent results, by the name */
    tk_buffer texts[2];
    bool failed; /* for lack of memory */
} tk_folding;

/* "numbers", "addresses", "templates" or "REGEX=TEXT". Rules apply in this order. */
tracekit_status tk_folding_add(tk_folding *folding, const char *rule, tk_error *error);

tracekit_status tk_folding_set_demangle(tk_folding *folding, bool demangles, tk_error *error);

tk_str tk_fold_slowly(tk_folding *folding, tk_str name);

/* The result is valid until the next call. */
static inline tk_str tk_fold(tk_folding *folding, tk_str name)
{
    return TK_UNLIKELY(folding->is_active) ? tk_fold_slowly(folding, name) : name;
}

/* Likewise for the text of an argument. A number is a value and not a name, so it stays. */
static inline tk_str tk_fold_value(tk_folding *folding, tk_str value)
{
    bool stays = !folding->is_active || tk_json_number_length(value.data, value.size) == value.size;
    return stays ? value : tk_fold_slowly(folding, value);
}

void tk_folding_free(tk_folding *folding);

#endif
