/* Shell-style patterns on strings with a length, whatever the locale. */
#ifndef TK_BASE_GLOB_H
#define TK_BASE_GLOB_H

#include <stdbool.h>

#include "base/str.h"

/*
 * Whether the whole text matches: * is any run, ? one UTF-8 character, [a-z] and [!a-z] one of a
 * set, and \ takes the next character as it is. A [ that is never closed is literal.
 */
bool tk_glob_matches(tk_str glob, tk_str text);

#endif
