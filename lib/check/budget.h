/* The limit on what validation and repair remember of threads, open spans and flows. */
#ifndef TK_CHECK_BUDGET_H
#define TK_CHECK_BUDGET_H

#include "model/source.h"

/* Fails the source if tables of that size are more than its options allow. */
tracekit_status tk_check_budget(tk_source *source, size_t bytes);

#endif
