/*
 * Finding the bytes that a JSON string cannot hold as they are: quotes, backslashes, controls, and
 * those beyond ASCII, which need checking. All others are "plain".
 */
#ifndef TK_BASE_SCAN_H
#define TK_BASE_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define TK_EACH_BYTE(byte) (0x0101010101010101U * (byte))

/* Sets the top bit of the first byte that is not plain. Later bytes may be marked falsely. */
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

#ifdef __SSE2__
/* A bit for each byte that is not plain. Those beyond ASCII compare as negative. */
static inline unsigned tk_mark_special16(__m128i bytes)
{
    __m128i special = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                   _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    special = _mm_or_si128(special, _mm_cmplt_epi8(bytes, _mm_set1_epi8(0x20)));
    return (unsigned)_mm_movemask_epi8(special);
}
#endif

static inline bool tk_is_plain(char byte)
{
    return (signed char)byte >= 0x20 && byte != '"' && byte != '\\';
}

/* How many plain bytes the text starts with. Reads nothing past `size`. */
TK_ALWAYS_INLINE size_t tk_count_plain(const char *text, size_t size)
{
    size_t done = 0;
#ifdef __SSE2__
    for (; done + 16 <= size; done += 16) {
        unsigned marks = tk_mark_special16(_mm_loadu_si128((const void *)(text + done)));
        if (marks)
            return done + (size_t)__builtin_ctz(marks);
    }
#endif
    for (; done + 8 <= size; done += 8) {
        uint64_t marks = tk_mark_special(tk_load64(text + done));
        if (marks)
            return done + tk_first_marked(marks);
    }
    while (done < size && tk_is_plain(text[done]))
        done++;
    return done;
}

/* Copies the text and returns true if it is all plain; else what it has copied means nothing. */
TK_ALWAYS_INLINE bool tk_copy_if_plain(char *to, const char *text, size_t size)
{
#ifdef __SSE2__
    /* Each size is covered by loads that overlap, so that none reads past the end. */
    if (size >= 16) {
        unsigned marks = 0;
        for (size_t done = 0; done < size - 16; done += 16) {
            __m128i bytes = _mm_loadu_si128((const void *)(text + done));
            _mm_storeu_si128((void *)(to + done), bytes);
            marks |= tk_mark_special16(bytes);
        }
        __m128i last = _mm_loadu_si128((const void *)(text + size - 16));
        _mm_storeu_si128((void *)(to + size - 16), last);
        return !(marks | tk_mark_special16(last));
    }
    if (size >= 8) {
        tk_put_bytes(to, text, size);
        return !tk_mark_special16(
            _mm_set_epi64x((int64_t)tk_load64(text), (int64_t)tk_load64(text + size - 8)));
    }
    if (size >= 4) {
        tk_put_bytes(to, text, size);
        return !tk_mark_special(tk_load32(text) | (uint64_t)tk_load32(text + size - 4) << 32);
    }
#endif
    tk_put_bytes(to, text, size);
    return tk_count_plain(text, size) == size;
}

#endif
