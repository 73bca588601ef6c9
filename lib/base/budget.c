#include "base/budget.h"

#include <stdlib.h>
#include <string.h>

#include "base/huge_pages.h"

bool tk_budget_take(tk_budget *budget, size_t size)
{
    if (!budget)
        return true;
    if (budget->used <= budget->limit && size <= budget->limit - budget->used) {
        budget->used += size;
        return true;
    }
    budget->exceeded = true;
    if (budget->error)
        tk_fail(budget->error, TRACEKIT_ERROR_LIMIT,
                "%s: its threads, open spans, flows and groups need more than the limit of %zuM; "
                "select less of the trace, or raise --memory above that",
                budget->file, budget->limit >> 20);
    return false;
}

void *tk_budget_alloc(tk_budget *budget, size_t size)
{
    if (!tk_budget_take(budget, size))
        return NULL;
    /* Not calloc: a table's fresh page would fault when it is probed, and again when written. */
    void *memory = tk_alloc_huge(size);
    if (memory)
        memset(memory, 0, size);
    else
        tk_budget_return(budget, size);
    return memory;
}

void tk_budget_free(tk_budget *budget, void *memory, size_t size)
{
    if (memory)
        tk_budget_return(budget, size);
    free(memory);
}
