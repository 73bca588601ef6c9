#include "analysis/stats/fold_rules.h"

#include <stdlib.h>

#include "base/number_parse.h"

enum {
    /* Without "0x", an address is a word of so many hexadecimal digits, and more if all decimal. */
    SHORTEST_ADDRESS = 8,
    SHORTEST_DECIMAL_ADDRESS = 12,
    LONGEST_ADDRESS = 16
};

/* 0 outside the name, also for the index before its first. */
static char byte_at(tk_str name, size_t at)
{
    return at < name.size ? name.data[at] : '\0';
}

static bool is_letter(char byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static bool is_hex_digit(char byte)
{
    return tk_hex_digit(byte) >= 0;
}

static bool is_alphanumeric(char byte)
{
    return is_letter(byte) || tk_is_digit(byte);
}

static bool is_in_identifier(char byte)
{
    return is_alphanumeric(byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static size_t skip(tk_str name, size_t at, bool (*belongs)(char byte))
{
    while (belongs(byte_at(name, at)))
        at++;
    return at;
}

static void copy(tk_buffer *out, tk_str name, size_t start, size_t end)
{
    tk_buffer_add(out, name.data + start, end - start);
}

/* The end of a number such as 0x1f that starts here, else `at`. */
static size_t skip_hex_literal(tk_str name, size_t at)
{
    bool starts = name.data[at] == '0' && (byte_at(name, at + 1) | 0x20) == 'x' &&
                  is_hex_digit(byte_at(name, at + 2)) && !tk_is_digit(byte_at(name, at - 1));
    return starts ? skip(name, at + 2, is_hex_digit) : at;
}

void tk_fold_numbers(tk_buffer *out, tk_str name)
{
    for (size_t at = 0, end; at < name.size; at = end) {
        end = TK_MAX(skip_hex_literal(name, at), skip(name, at, tk_is_digit));
        if (end > at && byte_at(name, end) == '.' && tk_is_digit(byte_at(name, end + 1)))
            end = skip(name, end + 1, tk_is_digit);
        /* Digits between letters are part of a word: conv1d is not conv2d. */
        if (end > at && !(is_letter(byte_at(name, at - 1)) && is_letter(byte_at(name, end)))) {
            tk_buffer_add_byte(out, 'N');
        } else {
            end = TK_MAX(end, at + 1);
            copy(out, name, at, end);
        }
    }
}

static size_t skip_bare_address(tk_str name, size_t at)
{
    if (is_alphanumeric(byte_at(name, at - 1)))
        return at;
    size_t end = skip(name, at, is_hex_digit);
    size_t shortest =
        skip(name, at, tk_is_digit) == end ? SHORTEST_DECIMAL_ADDRESS : SHORTEST_ADDRESS;
    bool is_address = end - at >= shortest && end - at <= LONGEST_ADDRESS &&
                      !is_alphanumeric(byte_at(name, end)) && skip(name, at, is_letter) < end;
    return is_address ? end : at;
}

void tk_fold_addresses(tk_buffer *out, tk_str name)
{
    for (size_t at = 0, end; at < name.size; at = end) {
        end = TK_MAX(skip_hex_literal(name, at), skip_bare_address(name, at));
        if (end > at)
            tk_buffer_add_text(out, "ADDR");
        else
            tk_buffer_add_byte(out, name.data[end++]);
    }
}

/* The end of the identifier here. An operator's includes its symbol, and a space before "<". */
static size_t skip_identifier(tk_str name, size_t at)
{
    static const char *const symbols[] = {
        "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "[]", "<", ">"};
    size_t end = skip(name, at, is_in_identifier);
    if (!TK_STR_IS(tk_str_of(name.data + at, end - at), "operator"))
        return end;
    tk_str rest = tk_str_of(name.data + end, name.size - end);
    for (size_t index = 0; index < TK_COUNT(symbols); index++) {
        if (tk_str_starts_with(rest, tk_str_from(symbols[index]))) {
            end += strlen(symbols[index]);
            return end + (byte_at(name, end) == ' ' && byte_at(name, end + 1) == '<');
        }
    }
    while (byte_at(name, end) && strchr("+-*/%^&|~!=,", name.data[end]))
        end++;
    return end;
}

/* The end of the arguments that start with "<" here, or 0 if they never close. */
static size_t skip_arguments(tk_str name, size_t at)
{
    size_t depth = 0;
    size_t parentheses = 0; /* within which "<" and ">" may compare */
    while (at < name.size) {
        char byte = name.data[at];
        if (is_in_identifier(byte)) {
            at = skip_identifier(name, at);
            continue;
        }
        if (byte == '(')
            parentheses++;
        else if (parentheses)
            parentheses -= byte == ')';
        else if (byte == '<')
            depth++;
        else if (byte == '>' && name.data[at - 1] != '-' && --depth == 0)
            return at + 1;
        at++;
    }
    return 0;
}

void tk_fold_templates(tk_buffer *out, tk_str name)
{
    for (size_t at = 0; at < name.size;) {
        size_t end = is_in_identifier(name.data[at]) ? skip_identifier(name, at) : at + 1;
        /* An ABI tag, as in "f[abi:cxx11]<int>", stands between a name and its arguments. */
        bool has_arguments =
            (is_in_identifier(name.data[at]) || name.data[at] == ']') && byte_at(name, end) == '<';
        size_t after = has_arguments ? skip_arguments(name, end) : end;
        if (after == 0)
            end = after = name.size;
        copy(out, name, at, end);
        if (after > end)
            tk_buffer_add_text(out, "<T>");
        at = after;
    }
}

static bool is_in_symbol(char byte)
{
    return is_in_identifier(byte) || byte == '.';
}

static char *demangle_word(tk_buffer *out, tk_str word, tk_demangler *demangler)
{
    size_t start = out->size;
    tk_buffer_add_str(out, word);
    tk_buffer_add_byte(out, '\0');
    out->size = start;
    /* macOS puts a further underscore before each symbol. */
    return out->failed ? NULL : tk_demangle(demangler, out->data + start + (word.data[1] == '_'));
}

void tk_fold_mangled(tk_buffer *out, tk_str name, tk_demangler *demangler)
{
    for (size_t at = 0, end; at < name.size; at = end) {
        end = TK_MAX(skip(name, at, is_in_symbol), at + 1);
        tk_str word = tk_str_of(name.data + at, end - at);
        bool is_mangled =
            tk_str_starts_with(word, TK_STR("_Z")) || tk_str_starts_with(word, TK_STR("__Z"));
        char *plain = is_mangled ? demangle_word(out, word, demangler) : NULL;
        tk_buffer_add_str(out, plain ? tk_str_from(plain) : word);
        free(plain);
    }
}
