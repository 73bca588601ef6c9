/* Borrowed strings with a length. */
#ifndef TK_BASE_STR_H
#define TK_BASE_STR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/bytes.h"
#include "base/hash.h"

/* All zeros is the empty string. To change one, make a new one, or the hash goes stale. */
typedef struct tk_str {
    const char *data;
    uint32_t size;
    uint32_t hash; /* tk_str_hash of the bytes where a table knew it, else 0 */
} tk_str;

#define TK_STR_INIT(literal)                                                                       \
    {                                                                                              \
        "" literal, sizeof(literal) - 1, 0                                                         \
    }
#define TK_STR(literal) ((tk_str)TK_STR_INIT(literal))

/* The two values for "%.*s". */
#define TK_STR_ARGS(text) (int)(text).size, (text).size ? (text).data : ""

static inline tk_str tk_str_of(const char *data, size_t size)
{
    return (tk_str){data, (uint32_t)size, 0};
}

static inline tk_str tk_str_from(const char *terminated)
{
    return tk_str_of(terminated, strlen(terminated));
}

TK_ALWAYS_INLINE bool tk_str_equal(tk_str a, tk_str b)
{
    return a.size == b.size && tk_same_bytes(a.data, b.data, a.size);
}

#define TK_STR_IS(text, literal) tk_str_equal(TK_STR(literal), text)

static inline bool tk_str_starts_with(tk_str text, tk_str prefix)
{
    return text.size >= prefix.size && tk_same_bytes(text.data, prefix.data, prefix.size);
}

static inline int tk_str_compare(tk_str a, tk_str b)
{
    size_t shared = TK_MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Never 0. */
TK_ALWAYS_INLINE uint32_t tk_str_hash(tk_str text)
{
    return text.hash ? text.hash : (uint32_t)tk_hash_bytes(text.data, text.size, 0) | 1U << 31;
}

#endif
