/* The names of open async spans. FXT wants an end to repeat its begin's, which JSON may omit. */
#ifndef TK_FORMATS_FXT_WRITE_ASYNC_NAMES_H
#define TK_FORMATS_FXT_WRITE_ASYNC_NAMES_H

#include "base/map.h"
#include "base/word_map.h"
#include "model/span_pool.h"

/* All zeros at first. It forgets everything when it is full: such spans are rarely ever ended. */
typedef struct tk_async_names {
    tk_word_map stacks;
    tk_span_pool spans;
    tk_map names;
} tk_async_names;

/* False if there is no memory. */
bool tk_async_names_begin(tk_async_names *open, uint64_t key, tk_str name);

/* Closes the innermost span of that name, or of any name if it is empty. Returns the name. */
tk_str tk_async_names_end(tk_async_names *open, uint64_t key, tk_str name);

void tk_async_names_free(tk_async_names *open);

#endif
