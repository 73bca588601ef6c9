/* Finding where a string ends though its quotes or backslashes are not escaped, and copying it. */
#include "base/scan.h"
#include "base/utf8.h"
#include "formats/json_syntax/tokens.h"

enum {
    LONGEST_HELD_STRING = 64 * 1024, /* when streaming */
    QUOTE_SEARCH = 8 * 1024,         /* bounds the look for a better end than the first */
    LONGEST_KEY = 256,
    LONGEST_ESCAPE = 12,
    END_OF_TEXT = -1,
};

/* Looks ahead, and remembers whether it ran into the end of a text that is not final. */
typedef struct lookahead {
    const tk_recovery_input *text;
    char quote;
    char closer;
    bool is_key;
    bool needs_more;
} lookahead;

static int byte_at(lookahead *look, size_t at)
{
    if (at < look->text->size)
        return (unsigned char)look->text->data[at];
    look->needs_more |= !look->text->final;
    return END_OF_TEXT;
}

static int next_token(lookahead *look, size_t *at)
{
    int byte;
    while ((byte = byte_at(look, *at)) != END_OF_TEXT && tk_json_is_space((char)byte))
        ++*at;
    return byte;
}

static bool is_one_of(int byte, const char *set)
{
    return byte == END_OF_TEXT || (byte && strchr(set, byte));
}

static bool key_follows(lookahead *look, size_t at)
{
    if (next_token(look, &at) != look->quote)
        return byte_at(look, at) == END_OF_TEXT;
    for (size_t end = at + 1; end < at + LONGEST_KEY; end++) {
        int byte = byte_at(look, end);
        if (byte == look->quote) {
            end++;
            return is_one_of(next_token(look, &end), ":");
        }
        if (byte < ' ')
            return byte == END_OF_TEXT;
    }
    return false;
}

/* Whether the text after a quote goes on as JSON would after a string. */
static bool structure_follows(lookahead *look, size_t at)
{
    int byte = next_token(look, &at);
    if (look->is_key || byte == END_OF_TEXT)
        return is_one_of(byte, ":");
    at++;
    if (byte == look->closer)
        return is_one_of(next_token(look, &at), ",}]{");
    if (byte != ',')
        return false;
    return look->closer != '}' || next_token(look, &at) == '}' || key_follows(look, at);
}

/* The milder test for the quote at which a strict parser would end the string. */
static bool may_end_at(lookahead *look, size_t quote)
{
    size_t at = quote + 1;
    int byte = next_token(look, &at);
    if (look->is_key)
        return is_one_of(byte, ":");
    return is_one_of(byte, ",}]/") || look->closer == 0 ||
           (at > quote + 1 && (look->closer == ']' || key_follows(look, at)));
}

static bool is_escape(const lookahead *look, size_t at)
{
    size_t length;
    const tk_recovery_input *text = look->text;
    return tk_json_escape(text->data + at, text->size - at, &length) >= 0 ||
           (at + 1 < text->size && text->data[at + 1] == look->quote);
}

/* The first quote before `limit` that no backslash escapes, else `limit`. */
static size_t strict_end(const lookahead *look, size_t start, size_t limit, size_t *bad_escape)
{
    const char *data = look->text->data;
    for (size_t at = start; at < limit; at++) {
        if (look->quote == '"')
            at += tk_count_plain(data + at, limit - at);
        if (at == limit || data[at] == look->quote)
            return at;
        if (data[at] == '\\') {
            if (*bad_escape == SIZE_MAX && !is_escape(look, at))
                *bad_escape = at;
            at++;
        }
    }
    return limit;
}

/*
 * The first quote that structure follows, with the quotes and braces before it paired; failing
 * that, with the braces alone paired. Else SIZE_MAX.
 */
static size_t likeliest_end(lookahead *look, size_t start, size_t strict)
{
    size_t fallback = SIZE_MAX;
    size_t quotes = 0;
    size_t braces = 0;
    for (size_t at = start; at < strict + QUOTE_SEARCH; at++) {
        int byte = byte_at(look, at);
        if (byte == END_OF_TEXT || (byte == '\n' && at > strict))
            break;
        braces += byte == '{';
        braces -= byte == '}' && braces;
        if (byte != look->quote)
            continue;
        if ((braces == 0 || quotes == 0) && structure_follows(look, at + 1)) {
            if (quotes % 2 == 0)
                return at;
            fallback = TK_MIN(fallback, at);
        }
        quotes++;
    }
    return fallback;
}

/*
 * Whether raw quotes in a string come from damage, and not from its producer. They do if the string
 * has lost its end and takes in members up to the end of a later one, which its last quote opens;
 * or if they are unpaired, in a key or among quotes that are escaped.
 */
static bool is_splice(const lookahead *look, size_t start, size_t end)
{
    const char *data = look->text->data;
    bool holds_key = look->is_key;
    bool last_opens = false;
    size_t raw = 0;
    size_t escaped = 0;
    size_t braces = 0;
    char previous = look->quote;
    for (size_t at = start; at < end; at++) {
        braces += data[at] == '{';
        braces -= data[at] == '}' && braces;
        if (data[at] == look->quote) {
            escaped += data[at - 1] == '\\';
            raw += data[at - 1] != '\\';
            last_opens = strchr(":,[{", previous);
            holds_key |=
                braces == 0 && previous != '(' && data[at + 1 + (data[at + 1] == ' ')] == ':';
        }
        if (!tk_json_is_space(data[at]))
            previous = data[at];
    }
    return (holds_key && last_opens) || (raw % 2 && (look->is_key || escaped > 1));
}

/* Copies the escape at `at`, and returns its length. */
static size_t copy_escape(tk_recovery *recovery, const char *data, size_t at, size_t end)
{
    char character[4];
    size_t length;
    int32_t code_point = tk_json_escape(data + at, end - at, &length);
    if (code_point < 0 && at + 1 < end && data[at + 1] == '\'') {
        tk_recovery_note(recovery, TK_FAULT_JSON_LOOSE_SYNTAX, at);
        tk_buffer_add_byte(&recovery->out, '\'');
        return 2;
    }
    if (code_point < 0) {
        tk_recovery_note(recovery, TK_FAULT_JSON_BAD_ESCAPE, at);
        tk_buffer_add_text(&recovery->out, "\\\\");
        return 1;
    }
    if (length == LONGEST_ESCAPE) {
        tk_recovery_note(recovery, TK_FAULT_JSON_SURROGATE_PAIR, at);
        tk_buffer_add(&recovery->out, character,
                      (size_t)(tk_put_utf8(character, (uint32_t)code_point) - character));
    } else if (code_point >= 0xd800 && code_point < 0xe000) {
        tk_recovery_note(recovery, TK_FAULT_JSON_LONE_SURROGATE, at);
        tk_buffer_add_text(&recovery->out, TK_UTF8_REPLACEMENT);
    } else {
        tk_buffer_add(&recovery->out, data + at, length);
    }
    return length;
}

/* Copies the character at `at`, which is not plain, and returns its length. */
static size_t copy_special(tk_recovery *recovery, const char *data, size_t at, size_t end)
{
    char quoted[8];
    size_t replaced = 0;
    size_t length = TK_MAX(tk_utf8_length(data + at, end - at), (size_t)1);
    char *quoted_end = tk_put_json_string(quoted, tk_str_of(data + at, length), &replaced);
    tk_buffer_add(&recovery->out, quoted + 1, (size_t)(quoted_end - quoted) - 2);
    if (replaced)
        tk_recovery_note(recovery, TK_FAULT_INVALID_UTF8, at);
    else if ((unsigned char)data[at] < ' ')
        tk_recovery_note(recovery, TK_FAULT_JSON_CONTROL_BYTE, at);
    return length;
}

static size_t copy_plain(tk_recovery *recovery, const char *data, size_t at, size_t end)
{
    size_t length = tk_count_plain(data + at, end - at);
    tk_buffer_add(&recovery->out, data + at, length);
    return length;
}

static void copy_string(tk_recovery *recovery, const lookahead *look, size_t start, size_t end,
                        bool backslashes_are_literal)
{
    const char *data = look->text->data;
    tk_buffer_add_byte(&recovery->out, '"');
    for (size_t at = start; (at += copy_plain(recovery, data, at, end)) < end;) {
        if (data[at] == look->quote)
            tk_recovery_note(recovery, TK_FAULT_JSON_RAW_QUOTE, at);
        at += data[at] == '\\' && !backslashes_are_literal ? copy_escape(recovery, data, at, end)
                                                           : copy_special(recovery, data, at, end);
    }
    tk_buffer_add_byte(&recovery->out, '"');
}

/* The first backslash of the content that starts no escape within it, or SIZE_MAX. */
static size_t find_bad_escape(const lookahead *look, size_t start, size_t end)
{
    for (size_t at = start; at < end; at++) {
        if (look->text->data[at] == '\\' && (!is_escape(look, at) || ++at == end))
            return TK_MIN(at, end - 1);
    }
    return SIZE_MAX;
}

tk_recovery_result tk_recover_string(tk_recovery *recovery, tk_recovery_input *text, bool is_key)
{
    lookahead look = {text, text->data[text->at], tk_recovery_closer(recovery), is_key, false};
    size_t start = text->at + 1;
    bool may_stream = recovery->streaming && !is_key && look.quote == '"';
    size_t limit = may_stream ? TK_MIN(text->size, start + LONGEST_HELD_STRING) : text->size;
    size_t bad_escape = SIZE_MAX;
    size_t end = strict_end(&look, start, limit, &bad_escape);
    if (may_stream && end == limit && (end - start == LONGEST_HELD_STRING || text->final)) {
        tk_buffer_add_byte(&recovery->out, '"');
        recovery->expect = TK_EXPECT_STRING_REST;
        text->at = start;
        return TK_RECOVERY_OK;
    }

    bool unclosed = end == text->size;
    if (unclosed && (!text->final || bad_escape == SIZE_MAX))
        return TK_RECOVERY_MORE;
    size_t strict = end;
    if (bad_escape != SIZE_MAX || !may_end_at(&look, end)) {
        end = likeliest_end(&look, start, end);
        if (end == SIZE_MAX)
            return look.needs_more || unclosed ? TK_RECOVERY_MORE : TK_RECOVERY_BROKEN;
        bad_escape = find_bad_escape(&look, start, end);
    }
    if (look.needs_more)
        return TK_RECOVERY_MORE;
    bool has_raw_quotes = end > strict;
    if (has_raw_quotes && is_splice(&look, start, end))
        return TK_RECOVERY_BROKEN;

    if (look.quote != '"')
        tk_recovery_note(recovery, TK_FAULT_JSON_LOOSE_SYNTAX, text->at);
    if (bad_escape != SIZE_MAX)
        tk_recovery_note(recovery, TK_FAULT_JSON_BAD_ESCAPE, bad_escape);
    /* A producer that does not escape quotes does not escape backslashes either. */
    copy_string(recovery, &look, start, end, bad_escape != SIZE_MAX || has_raw_quotes);
    text->at = end + 1;
    return TK_RECOVERY_OK;
}

tk_recovery_result tk_recover_string_rest(tk_recovery *recovery, tk_recovery_input *text)
{
    const char *data = text->data;
    while ((text->at += copy_plain(recovery, data, text->at, text->size)) < text->size) {
        if (data[text->at] == '"') {
            text->at++;
            tk_recovery_close_to(recovery, recovery->depth);
            return TK_RECOVERY_OK;
        }
        if (!text->final && text->size - text->at < LONGEST_ESCAPE)
            break;
        text->at += data[text->at] == '\\' ? copy_escape(recovery, data, text->at, text->size)
                                           : copy_special(recovery, data, text->at, text->size);
    }
    return TK_RECOVERY_MORE;
}
