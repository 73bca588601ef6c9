#define _DEFAULT_SOURCE /* madvise */

#include "base/huge_pages.h"

#include <stdlib.h>
#include <sys/mman.h>

void *tk_alloc_huge(size_t size)
{
    if (size < TK_HUGE_PAGE)
        return malloc(size);
    size_t whole = size - size % TK_HUGE_PAGE;
    size_t rounded = whole < size ? whole + TK_HUGE_PAGE : whole;
    void *block = rounded ? aligned_alloc(TK_HUGE_PAGE, rounded) : NULL;
#ifdef MADV_HUGEPAGE
    if (block)
        madvise(block, whole, MADV_HUGEPAGE);
#endif
    return block;
}
