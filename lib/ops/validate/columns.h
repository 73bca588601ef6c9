/* Places count bytes, and SARIF counts characters. This reads a file again to convert them. */
#ifndef TK_OPS_VALIDATE_COLUMNS_H
#define TK_OPS_VALIDATE_COLUMNS_H

#include "io/input.h"

/* Start with all zeros but for the path, which is NULL if the input cannot be read again. */
typedef struct tk_column_finder {
    const char *path;
    tk_input *input;
    uint64_t offset;     /* of the next byte */
    uint64_t characters; /* of its line, before it */
    tk_error error;
} tk_column_finder;

/* The place's column in characters, or 0 if that is not known. Places must come in file order. */
uint64_t tk_find_column(tk_column_finder *finder, tk_place place);

void tk_column_finder_close(tk_column_finder *finder);

#endif
