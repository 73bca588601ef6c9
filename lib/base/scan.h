/*
 * Finding the bytes that a JSON string cannot hold as they are: quotes, backslashes, controls, and
 * those beyond ASCII, which need checking. All others are "plain".
 */
#ifndef TK_BASE_SCAN_H
#define TK_BASE_SCAN_H

#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define TK_EACH_BYTE(byte) (0x0101010101010101U * (byte))

/* Sets the top bit of the first byte that is not plain, of none before it, and maybe of later ones.
 */
static inline uint64_t tk_mark_special(uint64_t word)
{
    uint64_t quotes = (word ^ TK_EACH_BYTE('"')) - TK_EACH_BYTE(1);
    uint64_t backslashes = (word ^ TK_EACH_BYTE('\\')) - TK_EACH_BYTE(1);
    uint64_t controls = word - TK_EACH_BYTE(0x20);
    return (quotes | backslashes | controls | word) & TK_EACH_BYTE(0x80);
}

static inline size_t tk_first_marked(uint64_t marks)
{
    return (size_t)__builtin_ctzll(marks) / 8;
}

/* How many plain bytes the text starts with. Reads nothing past `size`. */
TK_ALWAYS_INLINE size_t tk_count_plain(const char *text, size_t size)
{
    size_t done = 0;
#ifdef __SSE2__
    for (; done + 16 <= size; done += 16) {
        __m128i bytes = _mm_loadu_si128((const void *)(text + done));
        __m128i special = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                       _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        special = _mm_or_si128(special, _mm_cmplt_epi8(bytes, _mm_set1_epi8(0x20)));
        unsigned marks = (unsigned)_mm_movemask_epi8(special);
        if (marks)
            return done + (size_t)__builtin_ctz(marks);
    }
#endif
    if (size >= 8) {
        for (; done < size; done += 8) {
            done = TK_MIN(done, size - 8); /* the last word overlaps bytes known to be plain */
            uint64_t marks = tk_mark_special(tk_load64(text + done));
            if (marks)
                return done + tk_first_marked(marks);
        }
        return size;
    }
    if (size >= 4 && !tk_mark_special(tk_load32(text) | (uint64_t)tk_load32(text + size - 4) << 32))
        return size;
    while (done < size && (signed char)text[done] >= 0x20 && text[done] != '"' &&
           text[done] != '\\')
        done++;
    return done;
}

#endif
