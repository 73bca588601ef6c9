/* The recovery's rules for strings and for bare words. */
#ifndef TK_FORMATS_JSON_SYNTAX_TOKENS_H
#define TK_FORMATS_JSON_SYNTAX_TOKENS_H

#include "formats/json_syntax/recovery.h"

/* Each takes the token at `text->at` and adds it to the output, or takes and adds nothing. */
tk_recovery_result tk_recover_string(tk_recovery *recovery, tk_recovery_input *text, bool is_key);
tk_recovery_result tk_recover_word(tk_recovery *recovery, tk_recovery_input *text, bool is_key);

/* Likewise for an event's key that lacks one quote. Anything else is TK_RECOVERY_BROKEN. */
tk_recovery_result tk_recover_half_quoted_key(tk_recovery *recovery, tk_recovery_input *text);

/* Takes what is at hand of a string that tk_recover_string has only begun. */
tk_recovery_result tk_recover_string_rest(tk_recovery *recovery, tk_recovery_input *text);

/* The bracket that would close the open container, or 0 outside any. */
static inline char tk_recovery_closer(const tk_recovery *recovery)
{
    return (char)(recovery->depth ? recovery->closers[recovery->depth - 1] : 0);
}

#endif
