#include "formats/json_syntax/recovery.h"

#include "formats/json_syntax/tokens.h"

const tk_fault tk_json_faults[] = {TK_JSON_FAULTS(TK_FAULT_ROW)};

void tk_recovery_start(tk_recovery *recovery)
{
    tk_buffer out = recovery->out;
    out.size = 0;
    memset(recovery, 0, offsetof(tk_recovery, fault_at));
    recovery->out = out;
}

void tk_recovery_note(tk_recovery *recovery, tk_json_fault fault, size_t at)
{
    uint64_t bit = UINT64_C(1) << fault;
    if (!(recovery->faults & bit))
        recovery->fault_at[fault] = at;
    recovery->faults |= bit;
}

static void end_value(tk_recovery *recovery)
{
    recovery->expect = TK_EXPECT_ITEM;
    recovery->has_items = true;
    recovery->comma_seen = false;
}

void tk_recovery_start_after_member(tk_recovery *recovery)
{
    tk_recovery_start(recovery);
    recovery->streaming = true;
    recovery->closers[recovery->depth++] = '}';
    end_value(recovery);
}

/*
 * The length of the comment at `text->at`, or 0 if it does not end in the text at hand. SIZE_MAX if
 * it closes a brace that it has not opened: that is the rest of a URL, and of its event.
 */
static size_t comment_length(const tk_recovery_input *text)
{
    const char *start = text->data + text->at;
    size_t left = text->size - text->at;
    size_t braces = 0;
    for (size_t length = 2; length < left; length++) {
        braces += start[length] == '{';
        if (start[length] == '}' && braces-- == 0 && !tk_json_is_space(start[2]))
            return SIZE_MAX;
        if (start[1] == '/' ? start[length] == '\n'
                            : length > 2 && start[length - 1] == '*' && start[length] == '/')
            return length + 1;
    }
    return text->final ? left : 0;
}

tk_recovery_result tk_recover_blanks(tk_recovery *recovery, tk_recovery_input *text)
{
    while (text->at < text->size) {
        const char *next = text->data + text->at;
        size_t length = 1;
        if (*next == '/') {
            if (text->at + 1 == text->size)
                return TK_RECOVERY_MORE;
            if (next[1] != '/' && next[1] != '*')
                return TK_RECOVERY_OK;
            length = comment_length(text);
            if (length == 0 || length == SIZE_MAX)
                return length ? TK_RECOVERY_OK : TK_RECOVERY_MORE;
            tk_recovery_note(recovery, TK_FAULT_JSON_LOOSE_SYNTAX, text->at);
        } else if (!tk_json_is_space(*next)) {
            return TK_RECOVERY_OK;
        }
        text->at += length;
    }
    return TK_RECOVERY_MORE;
}

static tk_recovery_result take_scalar(tk_recovery *recovery, tk_recovery_input *text, bool is_key)
{
    char first = text->data[text->at];
    return first == '"' || first == '\'' ? tk_recover_string(recovery, text, is_key)
                                         : tk_recover_word(recovery, text, is_key);
}

static tk_recovery_result take_value(tk_recovery *recovery, tk_recovery_input *text)
{
    char first = text->data[text->at];
    if (first == '{' || first == '[') {
        if (recovery->depth == TK_JSON_MAX_DEPTH)
            return TK_RECOVERY_TOO_DEEP;
        recovery->closers[recovery->depth++] = first == '{' ? '}' : ']';
        tk_buffer_add_byte(&recovery->out, first);
        end_value(recovery);
        recovery->has_items = false;
        text->at++;
        return TK_RECOVERY_OK;
    }
    tk_recovery_result result = take_scalar(recovery, text, false);
    if (result == TK_RECOVERY_OK && recovery->expect != TK_EXPECT_STRING_REST)
        end_value(recovery);
    return result;
}

static tk_recovery_result take_key(tk_recovery *recovery, tk_recovery_input *text)
{
    recovery->key_at = recovery->out.size;
    tk_recovery_result result = tk_recover_half_quoted_key(recovery, text);
    if (result == TK_RECOVERY_BROKEN)
        result = take_scalar(recovery, text, true);
    if (result != TK_RECOVERY_OK || recovery->out.failed)
        return result;
    recovery->expect = TK_EXPECT_COLON;
    recovery->just_read_key = true;
    if (recovery->depth == 1)
        recovery->in_args = TK_STR_IS(tk_recovery_key(recovery), "\"args\"");
    return TK_RECOVERY_OK;
}

static void close_container(tk_recovery *recovery)
{
    tk_buffer_add_byte(&recovery->out, recovery->closers[--recovery->depth]);
    end_value(recovery);
}

/* A comma is written only with the item after it, so that none ever has to be taken back. */
static tk_recovery_result take_item(tk_recovery *recovery, tk_recovery_input *text)
{
    size_t start = text->at;
    char closer = tk_recovery_closer(recovery);
    if (text->data[start] == ',') {
        if (recovery->comma_seen || !recovery->has_items)
            tk_recovery_note(recovery, TK_FAULT_JSON_STRAY_COMMA, start);
        recovery->comma_seen = true;
        text->at++;
        return TK_RECOVERY_OK;
    }
    if (text->data[start] == closer) {
        if (recovery->comma_seen && recovery->has_items)
            tk_recovery_note(recovery, TK_FAULT_JSON_TRAILING_COMMA, start);
        close_container(recovery);
        text->at++;
        return TK_RECOVERY_OK;
    }
    size_t size_before = recovery->out.size;
    bool lacks_comma = recovery->has_items && !recovery->comma_seen;
    if (recovery->has_items)
        tk_buffer_add_byte(&recovery->out, ',');
    tk_recovery_result result =
        closer == '}' ? take_key(recovery, text) : take_value(recovery, text);
    if (result != TK_RECOVERY_OK)
        recovery->out.size = size_before;
    else if (lacks_comma)
        tk_recovery_note(recovery, TK_FAULT_JSON_MISSING_COMMA, start);
    return result;
}

tk_recovery_result tk_recover_token(tk_recovery *recovery, tk_recovery_input *text)
{
    recovery->just_read_key = false;
    if (recovery->expect == TK_EXPECT_STRING_REST)
        return tk_recover_string_rest(recovery, text);
    if (tk_recover_blanks(recovery, text) != TK_RECOVERY_OK)
        return TK_RECOVERY_MORE;
    char first = text->data[text->at];
    if (recovery->expect == TK_EXPECT_ITEM)
        return recovery->depth ? take_item(recovery, text) : TK_RECOVERY_BROKEN;
    if (recovery->expect == TK_EXPECT_COLON) {
        if (first != ':')
            return TK_RECOVERY_BROKEN;
        tk_buffer_add_byte(&recovery->out, ':');
        recovery->expect = TK_EXPECT_VALUE;
        text->at++;
        return TK_RECOVERY_OK;
    }
    if (recovery->depth && (first == ',' || first == '}')) {
        tk_recovery_note(recovery, TK_FAULT_JSON_LOOSE_SYNTAX, text->at);
        tk_recovery_close_to(recovery, recovery->depth);
        return TK_RECOVERY_OK;
    }
    return take_value(recovery, text);
}

void tk_recovery_close_to(tk_recovery *recovery, unsigned depth)
{
    static const char *const completions[] = {[TK_EXPECT_VALUE] = "null",
                                              [TK_EXPECT_ITEM] = "",
                                              [TK_EXPECT_COLON] = ":null",
                                              [TK_EXPECT_STRING_REST] = "\""};
    tk_buffer_add_text(&recovery->out, completions[recovery->expect]);
    end_value(recovery);
    while (recovery->depth > depth)
        close_container(recovery);
}
