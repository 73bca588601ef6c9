/* Base64 with padding, in which JSON carries FXT's blobs. */
#ifndef TK_BASE_BASE64_H
#define TK_BASE_BASE64_H

#include <stddef.h>

#include "base/str.h"

/* Returns the end of what it wrote. */
char *tk_put_base64(char *at, tk_str bytes);

/* Writes fewer bytes than the text has. Returns NULL unless tk_put_base64 would give this text. */
char *tk_put_unbase64(char *at, tk_str text);

#endif
