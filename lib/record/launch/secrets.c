#include "record/launch/secrets.h"

#include "base/number_parse.h"
#include "base/text_parts.h"

#define MASK "***"
#define SPACES " \t"
#define QUOTES "'\"`"
#define COMMAND_ENDS ";&|\n"

/* What the word before says about the next. */
typedef enum expectation {
    EXPECT_NOTHING,
    EXPECT_SECRET,
    EXPECT_LOGIN /* USER:PASSWORD */
} expectation;

/* Programs whose option for a password has no telling name. */
typedef struct password_option {
    const char *word; /* a program or a subcommand, by the start of its name */
    char letter;
    bool may_stand_apart; /* else the value is part of the option's word, or is asked for */
} password_option;

static const password_option password_options[] = {
    {"mysql", 'p', false}, {"mariadb", 'p', false}, {"7z", 'p', false},    {"sshpass", 'p', true},
    {"login", 'p', true},  {"mongo", 'p', true},    {"redis-", 'a', true}, {"ldap", 'w', true},
    {"sqlcmd", 'P', true}, {"ipmitool", 'P', true}, {"zip", 'P', true},    {"unzip", 'P', true},
};

/* One argument. In a shell's script a value ends with its word, and otherwise with the argument. */
typedef struct scan {
    tk_buffer *out;
    const char *at;
    const char *copied; /* what lies before has been added or masked */
    const char *start;
    const char *end;
    bool is_script;
    expectation next;
    const password_option **option; /* of the command so far */
} scan;

static bool is_among(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static bool is_lower(char byte)
{
    return byte >= 'a' && byte <= 'z';
}

static bool is_in_name(char byte)
{
    return is_upper(byte) || is_lower(byte) || tk_is_digit(byte) || is_among(byte, "_.-");
}

/* The length of `stem` if the text goes on with it in either case, else 0. */
static size_t match(const char *at, const char *end, const char *stem)
{
    size_t size = 0;
    for (; stem[size]; size++) {
        if (at + size == end ||
            (is_upper(at[size]) ? at[size] - 'A' + 'a' : at[size]) != stem[size])
            return 0;
    }
    return size;
}

/* As "key" does in API_KEYS and apiKeyId, and does not in "keyboard". */
static bool ends_part(const char *at, const char *end)
{
    at += match(at, end, "s");
    return at == end || !(is_lower(*at) || (is_upper(*at) && is_upper(at[-1])));
}

static bool suggests_secret(tk_str name)
{
    static const char *const anywhere[] = {"password",   "passwd", "passphrase",   "token",
                                           "credential", "secret", "authorization"};
    static const char *const at_part_end[] = {"key",  "pass",   "_pwd",  "creds",
                                              "auth", "cookie", "bearer"};
    const char *end = name.data + name.size;
    /* "Pwd=" is a connection string's password, and "PWD=" the shell's folder. */
    const char *bare = name.data + (name.size > 3 ? name.size - 3 : 0);
    if (match(bare, end, "pwd") && (bare == name.data ? !TK_STR_IS(name, "PWD") : bare[-1] == '-'))
        return true;
    for (const char *at = name.data; at < end; at++) {
        for (size_t i = 0; i < TK_COUNT(anywhere); i++) {
            if (match(at, end, anywhere[i]))
                return true;
        }
        for (size_t i = 0; i < TK_COUNT(at_part_end); i++) {
            size_t size = match(at, end, at_part_end[i]);
            if (size && ends_part(at + size, end))
                return true;
        }
    }
    return false;
}

static void mask(scan *text, const char *from, const char *to)
{
    if (to > from) {
        tk_buffer_add(text->out, text->copied, (size_t)(from - text->copied));
        tk_buffer_add_text(text->out, MASK);
        text->copied = to;
    }
    text->at = to;
}

static const char *skip(const char *at, const char *end, const char *set)
{
    while (at < end && is_among(*at, set))
        at++;
    return at;
}

/* The first of `stops` outside quotes, escapes and parentheses. */
static const char *find_unquoted(const char *at, const char *end, const char *stops)
{
    char quote = 0;
    for (int depth = 0; at < end; at++) {
        if (*at == '\\' && quote != '\'' && at + 1 < end)
            at++;
        else if (quote)
            quote = *at == quote ? '\0' : quote;
        else if (depth <= 0 && is_among(*at, stops))
            break;
        else if (is_among(*at, QUOTES))
            quote = *at;
        else
            depth += (*at == '(') - (*at == ')');
    }
    return at;
}

static const char *word_end(const scan *text, const char *value)
{
    return find_unquoted(value, text->end, SPACES COMMAND_ENDS);
}

/* `opening` is the byte before the name: a quote there holds the value too. */
static const char *value_end(const scan *text, const char *value, char opening, bool is_header)
{
    if (opening == '?' || opening == '&')
        return text->is_script ? find_unquoted(value, text->end, SPACES COMMAND_ENDS QUOTES)
                               : find_unquoted(value, text->end, "&");
    if (!text->is_script)
        return text->end;
    if (is_among(opening, QUOTES))
        return find_unquoted(value, text->end, (char[]){opening, '\0'});
    return is_header ? find_unquoted(value, text->end, COMMAND_ENDS) : word_end(text, value);
}

static void mask_expected(scan *text, expectation expected, const char *from, const char *to)
{
    const char *colon = memchr(from, ':', (size_t)(to - from));
    if (expected == EXPECT_SECRET && !match(from, to, "--"))
        mask(text, from, to);
    else if (expected == EXPECT_LOGIN && colon)
        mask(text, colon + 1, to - (is_among(*from, QUOTES) && to[-1] == *from));
}

static expectation expectation_after(tk_str option)
{
    if (TK_STR_IS(option, "-u") || TK_STR_IS(option, "--user") || TK_STR_IS(option, "--proxy-user"))
        return EXPECT_LOGIN;
    return option.data[0] == '-' && suggests_secret(option) ? EXPECT_SECRET : EXPECT_NOTHING;
}

/* As in "cc -I/usr/include/mysql -pthread". */
static bool is_compiler_option(tk_str option)
{
    return TK_STR_IS(option, "-pthread") || TK_STR_IS(option, "-pipe") ||
           TK_STR_IS(option, "-pie") || tk_str_starts_with(option, TK_STR("-pedantic"));
}

/* "mysql -pSECRET". Returns whether the word that starts at `from` was such an option. */
static bool take_password_option(scan *text, const char *from)
{
    const password_option *option = *text->option;
    bool starts_word = from == text->start || is_among(from[-1], SPACES QUOTES);
    if (!option || !starts_word || text->at - from < 2 || from[0] != '-' ||
        from[1] != option->letter)
        return false;
    if (is_compiler_option(tk_str_of(from, (size_t)(text->at - from))))
        return false;
    const char *value = from + 2;
    bool is_apart = value == text->end || is_among(*value, SPACES);
    if (is_apart && !option->may_stand_apart)
        return false;
    *text->option = NULL; /* a later one is another program's, as in "sshpass -p X ssh -p 22" */
    text->next = value == text->end ? EXPECT_SECRET : EXPECT_NOTHING;
    value = skip(value, text->end, SPACES);
    bool is_argument = from == text->start && !text->is_script;
    mask(text, value, is_argument ? text->end : word_end(text, value));
    return true;
}

static void note_program(scan *text, tk_str name)
{
    if (text->at < text->end && !is_among(*text->at, SPACES QUOTES))
        return;
    for (size_t i = 0; i < TK_COUNT(password_options); i++) {
        if (tk_str_starts_with(name, tk_str_from(password_options[i].word)) &&
            !memchr(name.data, '.', name.size))
            *text->option = &password_options[i];
    }
}

/* "NAME=VALUE", "NAME: VALUE", JSON's "NAME":VALUE, or "--NAME VALUE". */
static void take_name(scan *text)
{
    const char *from = text->at;
    char opening = from > text->start ? from[-1] : '\0';
    while (text->at < text->end && is_in_name(*text->at))
        text->at++;
    tk_str name = tk_str_of(from, (size_t)(text->at - from));
    if (take_password_option(text, from))
        return;
    note_program(text, name);
    const char *after = skip(text->at, text->end, QUOTES "\\]+");
    const char *value = skip(after + (after < text->end), text->end, SPACES);
    if (after == text->end) {
        text->next = expectation_after(name);
    } else if (is_among(*after, SPACES)) {
        mask_expected(text, expectation_after(name), value, word_end(text, value));
    } else if (*after == '=' && suggests_secret(name)) {
        mask(text, after + 1, value_end(text, after + 1, after == text->at ? opening : 0, false));
    } else if (*after == '=' && expectation_after(name) == EXPECT_LOGIN) {
        mask_expected(text, EXPECT_LOGIN, after + 1, value_end(text, after + 1, opening, false));
    } else if (*after == ':' && !match(after, text->end, "://") && opening != '/' &&
               suggests_secret(name)) {
        text->next = value == text->end ? EXPECT_SECRET : EXPECT_NOTHING;
        mask(text, value, value_end(text, value, after == text->at ? opening : 0, true));
    }
}

/* The last '@' of the word, before any of `stops`. An image's digest is not a host. */
static const char *find_host(const char *at, const char *end, const char *stops)
{
    const char *found = NULL;
    for (; at < end && !is_among(*at, SPACES QUOTES "\n") && !is_among(*at, stops); at++) {
        if (*at == '@' && !match(at, end, "@sha256:"))
            found = at;
    }
    return found;
}

/* "USER:PASSWORD@HOST". After "://" the password may have a slash, unless it could be a port. */
static void take_colon(scan *text)
{
    const char *colon = text->at++;
    const char *host = NULL;
    if (match(colon, text->end, "://")) {
        const char *user = colon + strlen("://");
        for (colon = user; colon < text->end && !is_among(*colon, ":/" SPACES);)
            colon++;
        if (colon == text->end || *colon != ':') {
            /* Over HTTP, a user without a password is a token. */
            bool is_http = text->at - text->start > 4 && (match(text->at - 5, text->end, "http:") ||
                                                          match(text->at - 5, text->end, "ttps:"));
            host = is_http ? find_host(user, text->end, "/") : NULL;
            if (host)
                mask(text, user, host);
            return;
        }
        if (!match(skip(colon + 1, text->end, "0123456789"), text->end, "/"))
            host = find_host(colon, text->end, "");
    }
    const char *nearer = find_host(colon, text->end, "/");
    if (nearer || host)
        mask(text, colon + 1, nearer ? nearer : host);
}

/* Returns what it says about the next argument. */
static expectation add_argument(tk_buffer *out, tk_str word, expectation expected, bool is_script,
                                const password_option **option)
{
    scan text = {out, word.data, word.data, word.data, word.data + word.size, is_script, 0, option};
    mask_expected(&text, expected, text.at, text.end);
    /* "Authorization:", "Bearer" and the token may be three arguments. */
    if (expected == EXPECT_SECRET && (TK_STR_IS(word, "Bearer") || TK_STR_IS(word, "Basic")))
        text.next = EXPECT_SECRET;
    while (text.at < text.end) {
        if (is_in_name(*text.at))
            take_name(&text);
        else if (*text.at == ':')
            take_colon(&text);
        else if (is_among(*text.at++, COMMAND_ENDS) && is_script)
            *option = NULL;
    }
    tk_buffer_add(out, text.copied, (size_t)(text.end - text.copied));
    return text.next;
}

static bool ends_with(tk_str word, const char *ending)
{
    size_t size = strlen(ending);
    return word.size >= size && memcmp(word.data + word.size - size, ending, size) == 0;
}

void tk_add_masked_arguments(tk_buffer *masked, tk_str arguments)
{
    bool is_cut = arguments.size && arguments.data[arguments.size - 1] != '\0';
    expectation expected = EXPECT_NOTHING;
    const password_option *option = NULL;
    bool has_shell = false;
    bool is_script = false;
    while (arguments.size) {
        tk_str word = tk_take_until(&arguments, '\0');
        expected = add_argument(masked, word, expected, is_script, &option);
        if (arguments.size || !is_cut)
            tk_buffer_add_byte(masked, '\0');
        is_script = (is_script && TK_STR_IS(word, "--")) ||
                    (has_shell && word.size && word.data[0] == '-' && ends_with(word, "c"));
        has_shell = has_shell || ends_with(word, "sh");
    }
}
