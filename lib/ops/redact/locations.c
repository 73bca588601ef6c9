#include "ops/redact/locations.h"

#include <strings.h>

#include "base/json_parts.h"
#include "base/number_parse.h"

enum {
    LONGEST_GAP = 255, /* between two separators of a path, as on most file systems */
    LONGEST_SUFFIX = 15,
    LONGEST_QUERY = 4096
};

/* These lists have a blank on both sides of each word. */
static const char file_suffixes[] =
    " a apk asm bat bazel bin bzl c c++ cc cfg cjs ckpt cmake conf cpp cpuprofile cs css csv cu"
    " cubin cuh cxx dart db dll doc docx dylib exe fxt gch gguf gif gn go gz h h5 hh hip hpp htm"
    " html hxx inc ini inl ipp ipynb jar java jpeg jpg js json jsonl jsx kt lua m md mjs mm mp3"
    " mp4 npy npz o obj odt onnx parquet pb pch pcm pdb pdf pem perfetto-trace pftrace php pkl png"
    " ppt pptx proto ps1 pt pth py pyc pyx rb rs safetensors scala sh so sql sqlite svg swift tar"
    " tcc tmp toml ts tsv tsx ttf txt vue wav webp woff woff2 xls xlsx xml yaml yml zig zip zst ";
static const char domains[] = " com edu gov net org ";
static const char schemes_without_host[] =
    " about blob data file filesystem javascript mailto node tel urn view-source ";
static const char units[] = " s ms us ns sec min h ";
static const char kernel_threads[] = " kworker irq jbd2 ";

static tk_str part(tk_str text, size_t start, size_t end)
{
    return tk_str_of(text.data + start, end - start);
}

/* The byte there, or 0 outside the text: `at - 1` may be asked of 0. */
static char byte_at(tk_str text, size_t at)
{
    return at < text.size ? text.data[at] : '\0';
}

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool is_letter(char byte)
{
    return (unsigned)((byte | 0x20) - 'a') < 26;
}

static bool is_capital(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static bool is_listed(tk_str word, const char *list)
{
    char padded[LONGEST_SUFFIX + 3] = " ";
    if (word.size == 0 || word.size > LONGEST_SUFFIX)
        return false;
    for (size_t at = 0; at < word.size; at++)
        padded[at + 1] = (char)(word.data[at] | (is_capital(word.data[at]) ? 0x20 : 0));
    padded[word.size + 1] = ' ';
    return strstr(list, padded);
}

static bool has_at(tk_str text, size_t at, const char *start)
{
    size_t size = strlen(start);
    return at + size <= text.size && strncasecmp(text.data + at, start, size) == 0;
}

/* Words are what a path is made of for certain. */
static bool is_in_word(char byte)
{
    static const bool ends_word[256] = {
        [' '] = 1, ['"'] = 1, ['\''] = 1, ['`'] = 1, ['<'] = 1, ['>'] = 1, ['|'] = 1,
        ['*'] = 1, ['?'] = 1, [','] = 1,  [';'] = 1, [':'] = 1, ['='] = 1, ['('] = 1,
        [')'] = 1, ['['] = 1, [']'] = 1,  ['{'] = 1, ['}'] = 1};
    return (unsigned char)byte > ' ' && !ends_word[(unsigned char)byte];
}

/* In JSON within a string, backslashes before a quote belong to the quote. */
static size_t end_of_word(tk_str text, size_t start)
{
    size_t end = start;
    while (end < text.size && is_in_word(text.data[end]))
        end++;
    if (byte_at(text, end) == '"') {
        while (end > start && text.data[end - 1] == '\\')
            end--;
    }
    return end;
}

static bool is_separator(tk_str text, size_t at)
{
    char byte = byte_at(text, at);
    return byte == '/' || byte == '\\' ||
           (byte == '%' && (has_at(text, at, "%2f") || has_at(text, at, "%5c")));
}

/* The word's size if it has none. */
static size_t first_separator(tk_str word)
{
    size_t at = 0;
    while (at < word.size && !is_separator(word, at))
        at++;
    return at;
}

/* What follows the last dot of a name, if that is not its start. A sentence may end after it. */
static tk_str suffix_of(tk_str word)
{
    size_t end = word.size - (byte_at(word, word.size - (size_t)1) == '.');
    size_t start = end;
    while (start > 0 && end - start <= LONGEST_SUFFIX && !is_one_of(word.data[start - 1], "./\\"))
        start--;
    return start > 1 && word.data[start - 1] == '.' ? part(word, start, end) : TK_STR("");
}

/* Also "libc.so.6" and "libc.so+0x1f", which names code without a symbol. */
static size_t file_name_size(tk_str word)
{
    if (is_listed(suffix_of(word), file_suffixes))
        return word.size - (word.data[word.size - 1] == '.');
    for (size_t at = 1; at < word.size; at++) {
        if (word.data[at] == '.' && (has_at(word, at, ".so.") || has_at(word, at, ".so+")))
            return word.size;
    }
    return 0;
}

static bool is_version(tk_str text)
{
    for (size_t at = 0; at < text.size; at++) {
        if (!tk_is_digit(text.data[at]) && text.data[at] != '.')
            return false;
    }
    return text.size > 0;
}

/* Such as "GB/s", "I/O", "Worker/14", "operator/" and "//". */
static bool has_harmless_slash(tk_str word, size_t slash)
{
    size_t blanks = 0;
    while (is_one_of(byte_at(word, blanks), "/\\.*"))
        blanks++;
    if (blanks == word.size)
        return true;
    tk_str before = part(word, 0, slash);
    tk_str after = part(word, slash + 1, word.size);
    if (is_one_of(word.data[0], "/.~") || word.data[slash] != '/' ||
        first_separator(after) < after.size)
        return false;
    return is_version(after) || is_listed(after, units) || is_listed(before, kernel_threads) ||
           (word.size == 3 && is_capital(word.data[0]) && is_capital(word.data[2])) ||
           (!after.size && TK_STR_IS(before, "operator"));
}

static bool starts_with_drive(tk_str text, size_t at)
{
    return is_letter(byte_at(text, at)) && byte_at(text, at + 1) == ':' &&
           is_separator(text, at + 2);
}

/* Whether text that follows a path can no longer be a part of it. */
static bool ends_path(tk_str text, size_t at, bool after_blank)
{
    char byte = byte_at(text, at);
    char next = byte_at(text, at + 1);
    if ((unsigned char)byte < ' ' || is_one_of(byte, "\"`<>|*?;") || (byte == '=' && after_blank))
        return true;
    if (byte == ' ' && next == '-')
        return byte_at(text, at + 2) != ' '; /* an option, unlike in "OneDrive - Work" */
    if (byte == ':')
        return after_blank || next == ' ' || is_separator(text, at + 1);
    if (byte == '\\')
        return true; /* of a quote */
    return is_one_of(byte, " ,='(") &&
           (is_separator(text, at + 1) || starts_with_drive(text, at + 1));
}

/* What follows the last word of a path in its value, but for a line number and blanks. */
static size_t end_of_value(tk_str text, size_t end, size_t stop)
{
    const char *colon = memchr(text.data + end, ':', stop - end);
    stop = colon ? (size_t)(colon - text.data) : stop;
    while (stop > end && is_one_of(text.data[stop - 1], " ,"))
        stop--;
    return stop;
}

static bool is_absolute_at(tk_str text, size_t start)
{
    return is_separator(text, start) || is_one_of(text.data[start], "~.") ||
           starts_with_drive(text, start) || has_at(text, start, "file:");
}

/* As in "/Users/Ann Lee" and "/data/user=ann". */
static bool continues_name(char joint, tk_str word)
{
    return word.size && (joint == '=' || (joint == ' ' && is_capital(word.data[0])));
}

/*
 * Names may hold blanks, brackets and the like. So a path goes on to a later word that has a
 * separator or a suffix. An absolute one that is a whole value, or is quoted, also goes on to the
 * end of that.
 */
static size_t end_of_path(tk_str text, size_t start, size_t end)
{
    bool is_absolute = is_absolute_at(text, start);
    char before = byte_at(text, start - 1);
    bool is_whole = is_absolute && (start == 0 || is_one_of(before, "|\"'`"));
    bool after_blank = false;
    size_t at = end;
    while (at - end <= LONGEST_GAP) {
        bool is_file = is_listed(suffix_of(part(text, start, end)), file_suffixes);
        char joint = byte_at(text, at);
        bool ends_quote = before == '\'' && joint == '\'' && !is_letter(byte_at(text, at + 1));
        if (ends_quote || ends_path(text, at, after_blank))
            return is_whole && !is_file && joint != '=' && !has_at(text, at, ":/")
                       ? end_of_value(text, end, at)
                       : end;
        if (is_file && is_one_of(joint, " ,"))
            break;
        bool may_continue = is_absolute && !is_file && at == end;
        after_blank |= joint == ' ';
        tk_str word = part(text, at + 1, end_of_word(text, at + 1));
        at += 1 + word.size;
        if (first_separator(word) < word.size || is_letter(byte_at(suffix_of(word), 0)) ||
            (may_continue && continues_name(joint, word))) {
            end = at;
            after_blank = false;
        }
    }
    return end;
}

static size_t end_of_url(tk_str text, size_t start)
{
    size_t end = start;
    while ((unsigned char)byte_at(text, end) > ' ' && !is_one_of(text.data[end], "\"<>`"))
        end++;
    while (end > start && is_one_of(text.data[end - 1], ".,;:')]}\\"))
        end--;
    return end;
}

/* As in "localhost:3000/admin" and "10.0.0.1:80/". */
static bool has_port(tk_str text, size_t start, size_t colon)
{
    tk_str host = part(text, start, colon);
    size_t end = colon + 1;
    while (tk_is_digit(byte_at(text, end)))
        end++;
    return end > colon + 2 && byte_at(text, end) == '/' && first_separator(host) == host.size &&
           (suffix_of(host).size || TK_STR_IS(host, "localhost"));
}

static bool starts_query(tk_str text, size_t at)
{
    return byte_at(text, at) == '?' && is_in_word(byte_at(text, at + 1));
}

/* The scheme is the end of the word before the colon. */
static bool find_url(tk_str text, size_t start, size_t colon, tk_location *found)
{
    size_t scheme_at = colon;
    while (scheme_at > start &&
           (is_letter(text.data[scheme_at - 1]) || tk_is_digit(text.data[scheme_at - 1]) ||
            is_one_of(text.data[scheme_at - 1], "+-.")))
        scheme_at--;
    tk_str scheme = part(text, scheme_at, colon);
    size_t rest = colon + 1;
    bool has_host = has_at(text, rest, "//") || has_at(text, rest, "\\/") ||
                    has_at(text, rest, "\\\\/") || has_at(text, rest, "\\u002f");
    if (scheme.size < 2 || (!has_host && (byte_at(text, scheme_at - 1) == '_' ||
                                          !is_listed(scheme, schemes_without_host))))
        return false;
    size_t end = byte_at(text, rest) == ':' ? rest : end_of_url(text, rest);
    if (!has_host && (end == rest || is_version(part(text, rest, end))))
        return false;
    bool is_path = is_listed(scheme, " file ") || has_at(text, rest, "///");
    if (is_path)
        end = end_of_path(text, scheme_at, end);
    else if (scheme_at == 0 && is_listed(scheme, " data javascript "))
        end = text.size; /* a whole document */
    /* As in "/mirror/http://host". */
    bool follows_path = first_separator(part(text, start, scheme_at)) < scheme_at - start;
    *found = (tk_location){follows_path ? start : scheme_at, end, is_path || follows_path, true};
    return true;
}

/* Whether a name has a dot and a suffix that could be a domain's. */
static bool may_be_host(tk_str name)
{
    return is_letter(byte_at(name, 0)) && is_letter(byte_at(suffix_of(name), 0)) &&
           !file_name_size(name);
}

/*
 * Such as "www.example.de", "example.com/news", "//example.de/news" and "ann@example.de", and a URL
 * within the query of another.
 */
static bool is_url_without_colon(tk_str word, size_t separator)
{
    if (has_at(word, 0, "//")) {
        tk_str rest = part(word, 2, word.size);
        return may_be_host(part(rest, 0, first_separator(rest)));
    }
    tk_str host = part(word, 0, separator);
    const char *sign = memchr(host.data, '@', host.size);
    if (sign && sign > host.data && may_be_host(tk_text_after(host, tk_str_of(sign, 1))))
        return true;
    return is_listed(suffix_of(host), domains) || (host.size > 4 && has_at(host, 0, "www.")) ||
           (separator > 3 && has_at(word, separator - 3, "%3a%2f%2f"));
}

/* For a word that starts with a separator: "</div>", or the '\x00' of a template. */
static bool is_syntax(tk_str text, size_t start, size_t end)
{
    tk_str rest = part(text, start + 1, end);
    if (first_separator(rest) < rest.size)
        return false;
    if (text.data[start] == '/')
        return byte_at(text, start - 1) == '<' && byte_at(text, end) == '>';
    return byte_at(text, start - 1) == '\'' && byte_at(text, end) == '\'' && rest.size <= 3;
}

static bool find_in_word(tk_str text, size_t start, size_t end, bool wants_paths,
                         tk_location *found)
{
    if (wants_paths && end - start == 1 && starts_with_drive(text, start) &&
        end_of_word(text, start + 2) > start + 2) {
        end = end_of_path(text, start, end_of_word(text, start + 2));
        *found = (tk_location){start, end, .is_path = true};
        return true;
    }
    if (byte_at(text, end) == ':' && find_url(text, start, end, found))
        return true;
    tk_str word = part(text, start, end);
    size_t separator = first_separator(word);
    bool is_request =
        byte_at(text, end) == ':'
            ? has_port(text, start, end)
            : starts_query(text, end) && (separator < word.size || file_name_size(word));
    if (is_request || is_url_without_colon(word, separator)) {
        bool is_path = is_request || separator < word.size;
        *found = (tk_location){start, end_of_url(text, start), is_path, true};
        return true;
    }
    if (!wants_paths)
        return false;
    if (separator == word.size) {
        *found = (tk_location){start, start + file_name_size(word), .is_path = true};
        return found->end > start;
    }
    if ((separator == 0 && is_syntax(text, start, end)) || has_harmless_slash(word, separator))
        return false;
    *found = (tk_location){start, end_of_path(text, start, end), .is_path = true};
    return true;
}

/* A query is often what is most private. A value that is a URL may hold blanks and quotes. */
static void take_rest(tk_str text, bool wants_urls, tk_location *found)
{
    if (starts_query(text, found->end))
        found->end = end_of_url(text, found->end);
    if (found->start > 0 || !found->is_url || !wants_urls ||
        !has_at(text, end_of_word(text, 0), "://"))
        return;
    while ((unsigned char)byte_at(text, found->end) >= ' ')
        found->end++;
}

/*
 * A function of a .cpuprofile may be named after the end of its URL or path, which need not look
 * like either: "(anonymous account?user=ann:12)".
 */
static bool find_script(tk_str text, tk_location *found)
{
    const tk_str opening = TK_STR("(anonymous ");
    if (!tk_str_starts_with(text, opening) || byte_at(text, text.size - (size_t)1) != ')')
        return false;
    size_t colon = text.size - (size_t)2;
    while (tk_is_digit(text.data[colon]))
        colon--;
    if (text.data[colon] != ':' || colon <= opening.size)
        return false;
    *found = (tk_location){opening.size, colon, true, true};
    return true;
}

/* Most strings have none of the bytes that every location needs. */
static bool may_hold_location(tk_str text)
{
    static const bool needed[256] = {['/'] = 1, ['\\'] = 1, ['.'] = 1, [':'] = 1, ['%'] = 1};
    for (size_t at = 0; at < text.size; at++) {
        if (needed[(unsigned char)text.data[at]])
            return true;
    }
    return false;
}

bool tk_next_location(tk_str text, size_t from, bool wants_paths, bool wants_urls,
                      tk_location *found)
{
    if (from == 0 && !may_hold_location(text))
        return false;
    if (from == 0 && find_script(text, found))
        return true;
    for (size_t at = from; at < text.size; at++) {
        size_t end = end_of_word(text, at);
        if (end > at && find_in_word(text, at, end, wants_paths, found)) {
            if ((found->is_path && wants_paths) || (found->is_url && wants_urls)) {
                take_rest(text, wants_urls, found);
                return true;
            }
            /* A URL that stays may have a path in its query. A long one is not searched again. */
            while (end < found->end && !is_one_of(text.data[end], "?#"))
                end++;
            *found = (tk_location){end, found->end, .is_path = true};
            if (found->end > end + LONGEST_QUERY)
                return true;
        }
        at = end;
        while (byte_at(text, at) == '\\')
            at++;
    }
    return false;
}
