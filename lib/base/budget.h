/* A limit on the memory that a set of tables may take together. */
#ifndef TK_BASE_BUDGET_H
#define TK_BASE_BUDGET_H

#include <stdbool.h>

#include "base/error.h"

/* Tables ask before they grow, so the limit holds even while one is being copied. */
typedef struct tk_budget {
    size_t limit;
    size_t used;
    bool exceeded;
    tk_error *error;  /* where a refusal is recorded, ahead of the lack of memory; may be NULL */
    const char *file; /* for that message */
} tk_budget;

/* All of these take NULL for no limit. */
bool tk_budget_take(tk_budget *budget, size_t size);

static inline void tk_budget_return(tk_budget *budget, size_t size)
{
    if (budget)
        budget->used -= size;
}

/* Zeroed memory, or NULL. */
void *tk_budget_alloc(tk_budget *budget, size_t size);
void tk_budget_free(tk_budget *budget, void *memory, size_t size);

#endif
