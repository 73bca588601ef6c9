/* Large blocks that will be used in full. One fault for a huge page costs far less than 512. */
#ifndef TK_BASE_HUGE_PAGES_H
#define TK_BASE_HUGE_PAGES_H

#include <stddef.h>

enum {
    TK_HUGE_PAGE_LOG = 21
};

#define TK_HUGE_PAGE ((size_t)1 << TK_HUGE_PAGE_LOG)

/* Like malloc. Each whole huge page of the block is asked for as one. */
void *tk_alloc_huge(size_t size);

#endif
