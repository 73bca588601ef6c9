/* The layer that turns JSON in UTF-16, as PowerShell writes it, into UTF-8. */
#ifndef TK_IO_UTF16_H
#define TK_IO_UTF16_H

#include "io/layer.h"

enum {
    TK_UTF16_SNIFF_SIZE = 4,
    TK_UTF16_LONGEST_OUTPUT = 6 /* a surrogate without its partner, as a JSON escape */
};

typedef struct tk_utf16 {
    tk_layer layer;
    tk_layer *below;
    bool big_endian;
    char spare[TK_UTF16_LONGEST_OUTPUT]; /* a character for which there was no room */
    tk_str unsent;
} tk_utf16;

/* Opens the layer if `start`, which `below` shows next, is a byte order mark or JSON in UTF-16. */
bool tk_utf16_open(tk_utf16 *utf16, tk_layer *below, tk_str start);

#endif
