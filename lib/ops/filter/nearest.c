#include "ops/filter/nearest.h"

#include <stdio.h>

#include "base/utf8.h"

/* Only so many bytes of each are compared. */
enum {
    MOST_TYPED = 48,
    MOST_OF_VALUE = 256
};

static bool alike(char a, char b)
{
    return a == b || ((a ^ b) == ' ' && (unsigned)((a | ' ') - 'a') < 26);
}

/* The edits that make `typed` a part of the value; among equals, the value with less left over. */
static unsigned distance(tk_str typed, tk_str value)
{
    size_t rows = TK_MIN(typed.size, MOST_TYPED);
    size_t columns = TK_MIN(value.size, MOST_OF_VALUE);
    unsigned edits[MOST_TYPED + 1];
    for (size_t row = 0; row <= rows; row++)
        edits[row] = (unsigned)row;
    unsigned least = edits[rows];
    for (size_t column = 0; column < columns; column++) {
        unsigned diagonal = 0;
        for (size_t row = 1; row <= rows; row++) {
            unsigned replaced = diagonal + !alike(typed.data[row - 1], value.data[column]);
            diagonal = edits[row];
            edits[row] = TK_MIN(replaced, TK_MIN(edits[row], edits[row - 1]) + 1);
        }
        least = TK_MIN(least, edits[rows]);
    }
    return least * (MOST_OF_VALUE + 1) + (unsigned)(TK_MAX(rows, columns) - TK_MIN(rows, columns));
}

void tk_nearest_offer(tk_nearest *nearest, tk_str value, tk_str shown)
{
    if (value.size == 0)
        return;
    nearest->has_literal |= tk_str_equal(value, nearest->typed);
    struct tk_near offered = {distance(nearest->typed, value), tk_str_hash(value), ""};
    tk_str start = tk_utf8_prefix(shown, sizeof offered.text - sizeof "...");
    (void)snprintf(offered.text, sizeof offered.text, "%.*s%s", TK_STR_ARGS(start),
                   start.size < shown.size ? "..." : "");

    /* It takes the place of its like, else a new one, else that of the farthest. */
    size_t at = 0;
    while (at < nearest->count && nearest->best[at].value_hash != offered.value_hash &&
           strcmp(nearest->best[at].text, offered.text) != 0)
        at++;
    if (at == TK_NEAREST_COUNT)
        at--;
    if (at == nearest->count)
        nearest->count++;
    else if (nearest->best[at].distance <= offered.distance)
        return;
    for (; at > 0 && nearest->best[at - 1].distance > offered.distance; at--)
        nearest->best[at] = nearest->best[at - 1];
    nearest->best[at] = offered;
}

void tk_nearest_list(const tk_nearest *nearest, tk_buffer *out)
{
    for (size_t index = 0; index < nearest->count; index++)
        tk_buffer_printf(out, "%s'%s'", index ? ", " : "", nearest->best[index].text);
}
