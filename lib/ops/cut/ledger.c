#include "ops/cut/ledger.h"

#include <stdlib.h>
#include <string.h>

void tk_ledger_init(tk_ledger *ledger, const tk_options *options, tk_error *error)
{
    *ledger = (tk_ledger){.options = options, .error = error};
}

void tk_ledger_free(tk_ledger *ledger)
{
    free(ledger->slots);
    tk_spool_free(ledger->spool);
    tk_ledger_init(ledger, ledger->options, ledger->error);
}

static tracekit_status put_away(tk_ledger *ledger, uint64_t page, const char *bytes)
{
    static const char zeros[TK_LEDGER_PAGE];
    /* The sort has the memory budget, and there are up to four ledgers beside it. */
    if (!ledger->spool)
        ledger->spool = tk_spool_new(ledger->options->memory / 16, tk_temp_dir(ledger->options));
    if (!ledger->spool)
        return tk_fail_memory(ledger->error);

    uint64_t offset = page * TK_LEDGER_PAGE;
    if (offset < tk_spool_size(ledger->spool))
        return tk_spool_overwrite(ledger->spool, offset, bytes, TK_LEDGER_PAGE, ledger->error);
    while (tk_spool_size(ledger->spool) < offset)
        TK_TRY(tk_spool_append(ledger->spool, zeros, TK_LEDGER_PAGE, ledger->error));
    return tk_spool_append(ledger->spool, bytes, TK_LEDGER_PAGE, ledger->error);
}

static tracekit_status load(tk_ledger *ledger, uint64_t page)
{
    TK_TRY(ledger->error->status);
    if (!ledger->slots)
        ledger->slots = malloc((size_t)TK_LEDGER_SLOTS * TK_LEDGER_PAGE);
    if (!ledger->slots)
        return tk_fail_memory(ledger->error);

    uint64_t *held = &ledger->held[page % TK_LEDGER_SLOTS];
    char *bytes = ledger->slots + page % TK_LEDGER_SLOTS * TK_LEDGER_PAGE;
    if (*held)
        TK_TRY(put_away(ledger, *held - 1, bytes));
    *held = 0;
    uint64_t offset = page * TK_LEDGER_PAGE;
    if (ledger->spool && offset < tk_spool_size(ledger->spool))
        TK_TRY(tk_spool_read(ledger->spool, offset, bytes, TK_LEDGER_PAGE, ledger->error));
    else
        memset(bytes, 0, TK_LEDGER_PAGE);
    *held = page + 1;
    return TRACEKIT_OK;
}

bool tk_ledger_load(tk_ledger *ledger, uint64_t page)
{
    if (load(ledger, page) == TRACEKIT_OK)
        return true;
    memset(ledger->spare, 0, sizeof ledger->spare);
    return false;
}
