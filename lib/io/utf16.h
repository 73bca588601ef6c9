/* The layer that turns UTF-16, as PowerShell writes it, into UTF-8. */
#ifndef TK_IO_UTF16_H
#define TK_IO_UTF16_H

#include <iconv.h>

#include "io/layer.h"

typedef struct tk_utf16 {
    tk_layer layer;
    tk_layer *below; /* NULL while it is closed */
    iconv_t converter;
    char converted[4096]; /* a read may have less room than one character takes */
    tk_str unsent;
} tk_utf16;

static inline bool tk_starts_with_utf16_mark(tk_str start)
{
    return tk_str_starts_with(start, TK_STR("\xff\xfe")) ||
           tk_str_starts_with(start, TK_STR("\xfe\xff"));
}

/* `below` must show a byte order mark next. */
tracekit_status tk_utf16_open(tk_utf16 *utf16, tk_layer *below, const char *name, tk_error *error);
void tk_utf16_close(tk_utf16 *utf16);

#endif
