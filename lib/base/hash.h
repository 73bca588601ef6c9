/* A fast hash that is the same on every machine, so that outputs are too. */
#ifndef TK_BASE_HASH_H
#define TK_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"
#include "base/wide.h"

static inline uint64_t tk_hash_pair(uint64_t a, uint64_t b)
{
    tk_wide product = tk_multiply(a ^ 0x9e3779b97f4a7c15U, b ^ 0xd1b54a32d192ed03U);
    return product.low ^ product.high;
}

TK_ALWAYS_INLINE uint64_t tk_hash_bytes(const char *data, size_t size, uint64_t seed)
{
    uint64_t state = seed + size * 0xa0761d6478bd642fU;
    uint64_t first;
    uint64_t last;
    if (size > 16) {
        for (size_t at = 0; at + 16 < size; at += 16)
            state = tk_hash_pair(tk_load64(data + at), tk_load64(data + at + 8) ^ state);
        first = tk_load64(data + size - 16);
        last = tk_load64(data + size - 8);
    } else {
        tk_load_ends(data, size, &first, &last);
    }
    return tk_hash_pair(first, last ^ state);
}

#endif
