/* Showing text that came from a trace. */
#ifndef TRACEKIT_TEXT_H
#define TRACEKIT_TEXT_H

#include <stddef.h>

#include "status.h"

/*
 * Makes `text_size` bytes safe for a terminal and a CI log: control characters, bidirectional
 * controls, invalid UTF-8 and the bracket of "##[" become escapes such as \n and \x1b, so a byte
 * grows to four at most. Like snprintf, it writes at most `size` bytes with a final NUL, and
 * returns the full length. It splits no character and no escape.
 */
TRACEKIT_API size_t tracekit_escape(const char *text, size_t text_size, char *escaped, size_t size);

#endif
