/*
 * Decides which text from a trace is unsafe to show, and escapes it: controls, bidirectional
 * controls, invalid UTF-8, and what a CI system would take for a command in its log.
 */
#ifndef TK_BASE_PRINTABLE_H
#define TK_BASE_PRINTABLE_H

#include "base/buffer.h"
#include "base/str.h"

/* What the text so far ends with. All zeros is the middle of a line. */
typedef enum tk_text_state {
    TK_TEXT_PLAIN,
    TK_TEXT_HASH,   /* "#" */
    TK_TEXT_HASHES, /* "##" */
    TK_TEXT_TAG,    /* "##" and letters */
    TK_TEXT_BLANK,  /* only spaces since the start of the line */
    TK_TEXT_COLON   /* those, and ":" */
} tk_text_state;

/* Adds the text with escapes such as \n and \x1b. */
void tk_add_printable(tk_buffer *buffer, tk_str text);

/* Likewise for one piece of a text, in at most four times its size. Returns the end. */
char *tk_put_printable(char *out, tk_str piece, tk_text_state *state);

typedef enum tk_line_syntax {
    TK_LINES_TEXT,
    TK_LINES_JSON,    /* takes \u escapes */
    TK_LINES_COMMANDS /* may start with "::" */
} tk_line_syntax;

/*
 * Adds whole lines of a report, whose own line breaks and colours stay. This catches what shows
 * only in a whole line, and what JSON allows in a string.
 */
void tk_add_safe_lines(tk_buffer *buffer, tk_str lines, tk_line_syntax syntax);

#endif
