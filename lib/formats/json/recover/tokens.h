/* The mender's rules for strings and for bare words. */
#ifndef TK_FORMATS_JSON_RECOVER_TOKENS_H
#define TK_FORMATS_JSON_RECOVER_TOKENS_H

#include "formats/json/recover/mender.h"

/* Each takes the token at `text->at` and adds it to the output, or takes and adds nothing. */
tk_mend_result tk_mend_string(tk_mender *mender, tk_mend_text *text, bool is_key);
tk_mend_result tk_mend_word(tk_mender *mender, tk_mend_text *text, bool is_key);

/* Takes what is at hand of a string that tk_mend_string has only begun. */
tk_mend_result tk_mend_string_rest(tk_mender *mender, tk_mend_text *text);

/* The bracket that would close the open container, or 0 outside any. */
static inline char tk_mender_closer(const tk_mender *mender)
{
    return (char)(mender->depth ? mender->closers[mender->depth - 1] : 0);
}

#endif
