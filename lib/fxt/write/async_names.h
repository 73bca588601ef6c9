/* The names of open async spans. In FXT an end must repeat its begin's, which JSON may leave out.
 */
#ifndef TK_FXT_WRITE_ASYNC_NAMES_H
#define TK_FXT_WRITE_ASYNC_NAMES_H

#include "base/array.h"
#include "base/map.h"
#include "base/word_map.h"

typedef struct tk_open_async {
    uint32_t name;  /* in `names` */
    uint32_t below; /* the span around it, or the next free one; plus 1 */
} tk_open_async;

/* All zeros at first. It forgets everything when it is full: such spans are rarely ever ended. */
typedef struct tk_async_names {
    tk_word_map innermost;
    TK_ARRAY(tk_open_async) spans;
    uint32_t first_free;
    tk_map names;
} tk_async_names;

/* False if there is no memory. */
bool tk_async_names_begin(tk_async_names *open, uint64_t key, tk_str name);

/* Closes the innermost span of that name, or of any name if it is empty. Returns the name. */
tk_str tk_async_names_end(tk_async_names *open, uint64_t key, tk_str name);

void tk_async_names_free(tk_async_names *open);

#endif
