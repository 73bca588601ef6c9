/* Categories and constant names, kept for the life of the process, and which categories are on. */
#ifndef TK_RECORD_CORE_NAMES_H
#define TK_RECORD_CORE_NAMES_H

#include <stdbool.h>
#include <stdint.h>

#include <tracekit/record.h>

#include "base/str.h"

enum {
    TK_LONGEST_INDEXED_NAME = 512
};

typedef struct tk_name {
    char gate; /* of a category. It comes first, so a site's gate leads back to its name. */
    bool is_kept;
    uint16_t index; /* in FXT's string table, the same in every recording; 0 to write it inline */
    tk_str text;
    int64_t paired_since; /* when the gate last began to let begins and ends through */
    struct tk_name *next;
} tk_name;

/* The category of sites that have no constant one. It is on whenever recording is. */
extern tk_name tk_any_category;

/* A name that borrows its text. NULL is the empty name. */
static inline tk_name tk_passing_name(const char *text)
{
    return (tk_name){.text = text ? tk_str_from(text) : TK_STR("")};
}

/* The kept category of that text. If no more can be kept, it fills in `spare` and returns that. */
const tk_name *tk_category_of(const char *text, tk_name *spare);

/* The rest need the lock. */

/* Sets every gate from the state of the session. */
void tk_gates_update(void);

/* Selects by $TRACEKIT_CATEGORIES, unless the program has made its own choice. */
tracekit_status tk_categories_suggest(const char *globs);

#endif
