/* The tokenizer for x86-64 with AVX2, which scans 32 bytes at a time. */
#include "formats/json/range.h"

#ifdef __x86_64__

#include <immintrin.h>

TK_ALWAYS_INLINE const char *skip_plain(const char *at)
{
    for (;; at += 32) {
        __m256i bytes = _mm256_loadu_si256((const void *)at);
        __m256i special = _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"')),
                                          _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\')));
        /* The comparison is signed, so it also finds the bytes beyond ASCII. */
        special = _mm256_or_si256(special, _mm256_cmpgt_epi8(_mm256_set1_epi8(0x20), bytes));
        uint32_t marks = (uint32_t)_mm256_movemask_epi8(special);
        if (TK_LIKELY(marks))
            return at + _tzcnt_u32(marks);
    }
}

static size_t count_line_breaks(const char *text, size_t size)
{
    size_t count = 0;
    size_t at = 0;
    for (; at + 32 <= size; at += 32) {
        __m256i bytes = _mm256_loadu_si256((const void *)(text + at));
        int marks = _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\n')));
        count += (size_t)__builtin_popcount((unsigned)marks);
    }
    for (; at < size; at++)
        count += text[at] == '\n';
    return count;
}

#include "formats/json/range_events.h"

const tk_json_tokenizer tk_json_avx2_tokenizer = {parse_range, advance_place};

#endif
