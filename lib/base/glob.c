#include "base/glob.h"

#include "base/utf8.h"

/* A character's bytes as a number, which orders as code points do. An invalid byte stands alone. */
static uint32_t take_character(tk_str text, size_t *at)
{
    size_t length = tk_utf8_length(text.data + *at, text.size - *at);
    uint32_t character = (unsigned char)text.data[(*at)++];
    for (; length > 1; length--)
        character = character << 8 | (unsigned char)text.data[(*at)++];
    return character;
}

static uint32_t take_literal(tk_str glob, size_t *at)
{
    if (glob.data[*at] == '\\' && *at + 1 < glob.size)
        ++*at;
    return take_character(glob, at);
}

/* Takes the set that opens at `*at` and tells whether it `holds` the character. False if none. */
static bool take_set(tk_str glob, size_t *at, uint32_t character, bool *holds)
{
    size_t next = *at + 1;
    bool negated = next < glob.size && (glob.data[next] == '!' || glob.data[next] == '^');
    next += negated;
    bool found = false;
    for (size_t first = next; next < glob.size;) {
        if (glob.data[next] == ']' && next > first) {
            *at = next + 1;
            *holds = found != negated;
            return true;
        }
        uint32_t low = take_literal(glob, &next);
        uint32_t high = low;
        if (next + 1 < glob.size && glob.data[next] == '-' && glob.data[next + 1] != ']') {
            next++;
            high = take_literal(glob, &next);
        }
        found = found || (low <= character && character <= high);
    }
    return false;
}

static bool take_match(tk_str glob, size_t *at, uint32_t character)
{
    bool holds;
    if (glob.data[*at] == '[' && take_set(glob, at, character, &holds))
        return holds;
    if (glob.data[*at] != '?')
        return take_literal(glob, at) == character;
    ++*at;
    return true;
}

bool tk_glob_matches(tk_str glob, tk_str text)
{
    /* Backtracks only to the latest star, so no glob takes exponential time. */
    size_t after_star = 0;
    size_t star_end = 0;
    size_t at = 0;
    for (size_t read = 0; read < text.size;) {
        if (at < glob.size && glob.data[at] == '*') {
            after_star = ++at;
            star_end = read;
            if (at == glob.size)
                return true;
        } else if (at == glob.size || !take_match(glob, &at, take_character(text, &read))) {
            if (after_star == 0)
                return false;
            take_character(text, &star_end);
            read = star_end;
            at = after_star;
        }
    }
    while (at < glob.size && glob.data[at] == '*')
        at++;
    return at == glob.size;
}
