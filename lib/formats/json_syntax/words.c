/* Numbers and other bare words, as printf, JavaScript and Python spell them. */
#include <strings.h>

#include "base/number_format.h"
#include "base/number_parse.h"
#include "formats/json_syntax/tokens.h"

static bool is_letter(char byte)
{
    return (unsigned)((byte | 0x20) - 'a') < 26 || byte == '_' || byte == '$';
}

/* Brackets and # are for what Microsoft's printf writes: -nan(ind), 1.#INF. */
static size_t word_end(const tk_recovery_input *text, size_t at)
{
    while (at < text->size && (is_letter(text->data[at]) || tk_is_digit(text->data[at]) ||
                               (text->data[at] && strchr("+-.#()", text->data[at]))))
        at++;
    return at;
}

static tk_str without_sign(tk_str word)
{
    bool has_sign = word.data[0] == '-' || word.data[0] == '+';
    return tk_str_of(word.data + has_sign, word.size - has_sign);
}

static bool is_spelled(tk_str word, const char *spelling, bool prefix_is_enough)
{
    size_t length = strlen(spelling);
    return (prefix_is_enough ? word.size >= length : word.size == length) &&
           strncasecmp(word.data, spelling, length) == 0;
}

static const char *nonfinite_name(tk_str word)
{
    tk_str bare = without_sign(word);
    if (is_spelled(bare, "inf", false) || is_spelled(bare, "infinity", false) ||
        is_spelled(bare, "1.#inf", true))
        return word.data[0] == '-' ? "-Infinity" : "Infinity";
    if (is_spelled(bare, "nan", false) || is_spelled(bare, "nan(", true) ||
        is_spelled(bare, "1.#", true))
        return "NaN";
    return NULL;
}

static const char *constant_name(tk_str word)
{
    if (is_spelled(word, "true", false))
        return "true";
    if (is_spelled(word, "false", false))
        return "false";
    if (is_spelled(word, "null", false) || TK_STR_IS(word, "None") || TK_STR_IS(word, "undefined"))
        return "null";
    return NULL;
}

/* Adds a number such as +1, 007, .5, 5. or 0x1f in JSON's spelling. */
static bool add_loose_number(tk_buffer *out, tk_str word)
{
    char digits[TK_NUMBER_MAX];
    uint64_t hex;
    if (is_spelled(word, "0x", true) && tk_parse_hex(word, &hex)) {
        tk_buffer_add(out, digits, (size_t)(tk_put_uint(digits, hex) - digits));
        return true;
    }
    double value;
    if (!tk_parse_double(word, &value))
        return false;
    if (word.data[0] == '-')
        tk_buffer_add_byte(out, '-');
    tk_str bare = without_sign(word);
    size_t at = 0;
    while (at < bare.size && bare.data[at] == '0')
        at++;
    if (at == bare.size || !tk_is_digit(bare.data[at]))
        tk_buffer_add_byte(out, '0');
    for (; at < bare.size; at++) {
        if (bare.data[at] != '.' || (at + 1 < bare.size && tk_is_digit(bare.data[at + 1])))
            tk_buffer_add_byte(out, bare.data[at]);
    }
    return true;
}

static void add_nonfinite(tk_recovery *recovery, const char *name)
{
    if (recovery->in_event && recovery->in_args && recovery->depth == 2 &&
        recovery->closers[1] == '}')
        tk_buffer_add_text(&recovery->out, name);
    else
        tk_add_json_string(&recovery->out, tk_str_from(name));
}

static bool add_value(tk_recovery *recovery, tk_str word, size_t at)
{
    if (tk_json_number_length(word.data, word.size) == word.size) {
        tk_buffer_add_str(&recovery->out, word);
        return true;
    }
    const char *name = nonfinite_name(word);
    if (name) {
        tk_recovery_note(recovery, TK_FAULT_JSON_NONFINITE, at);
        add_nonfinite(recovery, name);
        return true;
    }
    name = constant_name(word);
    if (name)
        tk_buffer_add_text(&recovery->out, name);
    else if (!add_loose_number(&recovery->out, word))
        return false;
    if (!name || strncmp(word.data, name, strlen(name)) != 0)
        tk_recovery_note(recovery, TK_FAULT_JSON_LOOSE_SYNTAX, at);
    return true;
}

/* In an object no key starts with a digit, so there "10,25" can only be one number. */
static tk_recovery_result take_decimal_comma(tk_recovery *recovery, tk_recovery_input *text,
                                             size_t comma)
{
    size_t end = word_end(text, comma + 1);
    if (end == text->size)
        return TK_RECOVERY_MORE;
    tk_buffer *out = &recovery->out;
    size_t start = out->size;
    tk_buffer_add(out, text->data + text->at, end - text->at);
    if (!out->failed) {
        out->data[start + comma - text->at] = '.';
        if (tk_json_number_length(out->data + start, out->size - start) != out->size - start) {
            out->size = start;
            return TK_RECOVERY_BROKEN;
        }
    }
    tk_recovery_note(recovery, TK_FAULT_JSON_DECIMAL_COMMA, comma);
    text->at = end;
    return TK_RECOVERY_OK;
}

/* Only a standard key is safe: any other word may be what is left of a key after damage. */
tk_recovery_result tk_recover_half_quoted_key(tk_recovery *recovery, tk_recovery_input *text)
{
    const char *data = text->data;
    bool is_opened = data[text->at] == '"';
    size_t start = text->at + is_opened;
    size_t end = word_end(text, start);
    tk_str word = tk_str_of(data + start, end - start);
    if (recovery->depth != 1 || !recovery->is_standard_key || !recovery->is_standard_key(word))
        return TK_RECOVERY_BROKEN;
    size_t colon = end + !is_opened;
    if (colon >= text->size)
        return text->final ? TK_RECOVERY_BROKEN : TK_RECOVERY_MORE;
    if (data[colon] != ':' || (!is_opened && data[end] != '"'))
        return TK_RECOVERY_BROKEN;
    if (is_opened) { /* "ts:x": is a valid key */
        const char *quote = memchr(data + colon, '"', text->size - colon);
        size_t after = quote ? (size_t)(quote - data) + 1 : text->size;
        while (after < text->size && tk_json_is_space(data[after]))
            after++;
        if (after == text->size && !text->final)
            return TK_RECOVERY_MORE;
        if (quote && (quote[-1] == '\\' || (after < text->size && data[after] == ':')))
            return TK_RECOVERY_BROKEN;
    }
    tk_recovery_note(recovery, TK_FAULT_JSON_KEY_QUOTE, text->at);
    tk_add_json_string(&recovery->out, word);
    text->at = colon;
    return TK_RECOVERY_OK;
}

tk_recovery_result tk_recover_word(tk_recovery *recovery, tk_recovery_input *text, bool is_key)
{
    size_t end = word_end(text, text->at);
    if (end == text->size && (!text->final || recovery->depth))
        return TK_RECOVERY_MORE;
    tk_str word = tk_str_of(text->data + text->at, end - text->at);
    if (word.size == 0 || (is_key && !is_letter(word.data[0])))
        return TK_RECOVERY_BROKEN;
    if (is_key) {
        tk_recovery_note(recovery, TK_FAULT_JSON_LOOSE_SYNTAX, text->at);
        tk_add_json_string(&recovery->out, word);
        text->at = end;
        return TK_RECOVERY_OK;
    }
    if (tk_recovery_closer(recovery) == '}' && text->data[end] == ',') {
        if (end + 1 == text->size && !text->final)
            return TK_RECOVERY_MORE;
        if (end + 1 < text->size && tk_is_digit(text->data[end + 1]))
            return take_decimal_comma(recovery, text, end);
    }
    if (!add_value(recovery, word, text->at))
        return TK_RECOVERY_BROKEN;
    text->at = end;
    return TK_RECOVERY_OK;
}
