#include "ops/validate/budget.h"

enum {
    TABLES_PER_SORT = 8,
    LEAST_MIB = 64
};

tracekit_status tk_check_budget(tk_source *source, size_t bytes)
{
    size_t share = TK_MAX(source->options.memory, TK_MIB(LEAST_MIB));
    if (bytes / TABLES_PER_SORT <= share)
        return TRACEKIT_OK;
    return tk_fail_at(&source->error, TRACEKIT_ERROR_LIMIT, source->name, TK_NOWHERE,
                      "the trace's threads, open spans and flow ids take over %zu MiB, which is %d "
                      "times the memory budget; raise --memory, or split the trace",
                      (share >> 20) * TABLES_PER_SORT, TABLES_PER_SORT);
}
