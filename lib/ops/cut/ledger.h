/* Numbered records, as many as a trace has events, of which only the recent ones stay in memory. */
#ifndef TK_OPS_CUT_LEDGER_H
#define TK_OPS_CUT_LEDGER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "io/spool.h"
#include "model/options.h"

enum {
    TK_LEDGER_PAGE = 4096,
    TK_LEDGER_SLOTS = 256
};

/* Start with tk_ledger_init. Every record is zero at first. */
typedef struct tk_ledger {
    uint64_t held[TK_LEDGER_SLOTS]; /* the number of the page in each slot plus 1, or 0 */
    char *slots;
    tk_spool *spool;
    const tk_options *options;
    tk_error *error;
    uint64_t spare[8]; /* stands in for any record after a failure */
} tk_ledger;

/* Takes no memory yet. Both pointers are borrowed. */
void tk_ledger_init(tk_ledger *ledger, const tk_options *options, tk_error *error);

/* Leaves it empty and ready for use. */
void tk_ledger_free(tk_ledger *ledger);

bool tk_ledger_load(tk_ledger *ledger, uint64_t page);

TK_ALWAYS_INLINE void *tk_ledger_at(tk_ledger *ledger, size_t size, uint64_t index)
{
    uint64_t page = index / (TK_LEDGER_PAGE / size);
    size_t slot = page % TK_LEDGER_SLOTS;
    if (TK_UNLIKELY(ledger->held[slot] != page + 1) && !tk_ledger_load(ledger, page))
        return ledger->spare;
    return ledger->slots + slot * TK_LEDGER_PAGE + index % (TK_LEDGER_PAGE / size) * size;
}

/*
 * A record of at most 64 bytes, valid until the next is asked for. After a failure, which goes to
 * the ledger's error, it is a zeroed stand-in.
 */
#define TK_LEDGER_AT(ledger, type, index) ((type *)tk_ledger_at(ledger, sizeof(type), index))

#endif
