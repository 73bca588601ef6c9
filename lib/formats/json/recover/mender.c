#include "formats/json/recover/mender.h"

#include "formats/json/recover/tokens.h"

_Static_assert(TK_FAULT_COUNT <= 64, "the mender keeps a bit for each fault");

void tk_mender_start(tk_mender *mender)
{
    tk_buffer out = mender->out;
    out.size = 0;
    memset(mender, 0, offsetof(tk_mender, fault_at));
    mender->out = out;
}

void tk_mender_note(tk_mender *mender, tk_fault fault, size_t at)
{
    uint64_t bit = UINT64_C(1) << fault;
    if (!(mender->faults & bit))
        mender->fault_at[fault] = at;
    mender->faults |= bit;
}

void tk_mender_end_value(tk_mender *mender)
{
    mender->expect = TK_EXPECT_ITEM;
    mender->has_items = true;
    mender->comma_seen = false;
}

/* The length of the comment at `text->at`, or 0 if it does not end in the text at hand. */
static size_t comment_length(const tk_mend_text *text)
{
    const char *start = text->data + text->at;
    size_t left = text->size - text->at;
    for (size_t length = 2; length < left; length++) {
        if (start[1] == '/' ? start[length] == '\n'
                            : length > 2 && start[length - 1] == '*' && start[length] == '/')
            return length + 1;
    }
    return text->final ? left : 0;
}

tk_mend_result tk_mend_blanks(tk_mender *mender, tk_mend_text *text)
{
    while (text->at < text->size) {
        const char *next = text->data + text->at;
        size_t length = 1;
        if (*next == '\0') {
            tk_mender_note(mender, TK_FAULT_JSON_STRAY_TEXT, text->at);
        } else if (*next == '/') {
            if (text->at + 1 == text->size)
                return TK_MEND_MORE;
            if (next[1] != '/' && next[1] != '*')
                return TK_MEND_OK;
            length = comment_length(text);
            if (length == 0)
                return TK_MEND_MORE;
            tk_mender_note(mender, TK_FAULT_JSON_LOOSE_SYNTAX, text->at);
        } else if (!tk_json_is_space(*next)) {
            return TK_MEND_OK;
        }
        text->at += length;
    }
    return TK_MEND_MORE;
}

static tk_mend_result take_scalar(tk_mender *mender, tk_mend_text *text, bool is_key)
{
    char first = text->data[text->at];
    return first == '"' || first == '\'' ? tk_mend_string(mender, text, is_key)
                                         : tk_mend_word(mender, text, is_key);
}

static tk_mend_result take_value(tk_mender *mender, tk_mend_text *text)
{
    char first = text->data[text->at];
    if (first == '{' || first == '[') {
        if (mender->depth == TK_JSON_MAX_DEPTH)
            return TK_MEND_TOO_DEEP;
        mender->closers[mender->depth++] = first == '{' ? '}' : ']';
        tk_buffer_add_byte(&mender->out, first);
        tk_mender_end_value(mender);
        mender->has_items = false;
        text->at++;
        return TK_MEND_OK;
    }
    tk_mend_result result = take_scalar(mender, text, false);
    if (result == TK_MEND_OK && mender->expect != TK_EXPECT_STRING_REST)
        tk_mender_end_value(mender);
    return result;
}

static tk_mend_result take_key(tk_mender *mender, tk_mend_text *text)
{
    mender->key_at = mender->out.size;
    tk_mend_result result = take_scalar(mender, text, true);
    if (result != TK_MEND_OK || mender->out.failed)
        return result;
    mender->expect = TK_EXPECT_COLON;
    mender->just_read_key = true;
    if (mender->depth == 1)
        mender->in_args = TK_STR_IS(tk_mender_key(mender), "\"args\"");
    return TK_MEND_OK;
}

static void close_container(tk_mender *mender)
{
    tk_buffer_add_byte(&mender->out, mender->closers[--mender->depth]);
    tk_mender_end_value(mender);
}

/* A comma is written only with the item after it, so that none ever has to be taken back. */
static tk_mend_result take_item(tk_mender *mender, tk_mend_text *text)
{
    size_t start = text->at;
    char closer = tk_mender_closer(mender);
    if (text->data[start] == ',') {
        if (mender->comma_seen || !mender->has_items)
            tk_mender_note(mender, TK_FAULT_JSON_STRAY_COMMA, start);
        mender->comma_seen = true;
        text->at++;
        return TK_MEND_OK;
    }
    if (text->data[start] == closer) {
        if (mender->comma_seen && mender->has_items)
            tk_mender_note(mender, TK_FAULT_JSON_TRAILING_COMMA, start);
        close_container(mender);
        text->at++;
        return TK_MEND_OK;
    }
    size_t size_before = mender->out.size;
    bool lacks_comma = mender->has_items && !mender->comma_seen;
    if (mender->has_items)
        tk_buffer_add_byte(&mender->out, ',');
    tk_mend_result result = closer == '}' ? take_key(mender, text) : take_value(mender, text);
    if (result != TK_MEND_OK)
        mender->out.size = size_before;
    else if (lacks_comma)
        tk_mender_note(mender, TK_FAULT_JSON_MISSING_COMMA, start);
    return result;
}

tk_mend_result tk_mend_token(tk_mender *mender, tk_mend_text *text)
{
    mender->just_read_key = false;
    if (mender->expect == TK_EXPECT_STRING_REST)
        return tk_mend_string_rest(mender, text);
    if (tk_mend_blanks(mender, text) != TK_MEND_OK)
        return TK_MEND_MORE;
    char first = text->data[text->at];
    if (mender->expect == TK_EXPECT_ITEM)
        return mender->depth ? take_item(mender, text) : TK_MEND_BROKEN;
    if (mender->expect == TK_EXPECT_COLON) {
        if (first != ':')
            return TK_MEND_BROKEN;
        tk_buffer_add_byte(&mender->out, ':');
        mender->expect = TK_EXPECT_VALUE;
        text->at++;
        return TK_MEND_OK;
    }
    if (mender->depth && (first == ',' || first == '}')) {
        tk_mender_note(mender, TK_FAULT_JSON_LOOSE_SYNTAX, text->at);
        tk_mender_close_to(mender, mender->depth);
        return TK_MEND_OK;
    }
    return take_value(mender, text);
}

void tk_mender_close_to(tk_mender *mender, unsigned depth)
{
    static const char *const completions[] = {[TK_EXPECT_VALUE] = "null",
                                              [TK_EXPECT_ITEM] = "",
                                              [TK_EXPECT_COLON] = ":null",
                                              [TK_EXPECT_STRING_REST] = "\""};
    tk_buffer_add_text(&mender->out, completions[mender->expect]);
    tk_mender_end_value(mender);
    while (mender->depth > depth)
        close_container(mender);
}
