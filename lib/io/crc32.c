#include "io/crc32.h"

#include <zlib.h>

static uint32_t with_zlib(uint32_t crc, const void *data, size_t size)
{
    return size ? (uint32_t)crc32_z(crc, data, size) : crc;
}

#ifdef __x86_64__

#include <immintrin.h>

enum {
    LANES = 4,
    STRIDE = LANES * sizeof(__m128i)
};

/*
 * Multiplying 64 bytes by x^512, modulo the polynomial, moves them onto the next 64 and leaves the
 * checksum as it is. The last such block goes to zlib. `size` is a multiple of the stride.
 */
__attribute__((target("pclmul"))) static uint32_t by_folding(uint32_t crc, const char *data,
                                                             size_t size)
{
    /* x^480 and x^544, with their bits reversed as the checksum has them. */
    const __m128i powers = _mm_set_epi64x(0x1c6e41596, 0x154442bd4);
    __m128i lanes[LANES];
    for (size_t lane = 0; lane < LANES; lane++)
        lanes[lane] = _mm_loadu_si128((const void *)(data + lane * sizeof *lanes));
    lanes[0] = _mm_xor_si128(lanes[0], _mm_cvtsi32_si128((int)~crc));
    for (size_t done = STRIDE; done < size; done += STRIDE) {
        for (size_t lane = 0; lane < LANES; lane++) {
            __m128i moved = _mm_xor_si128(_mm_clmulepi64_si128(lanes[lane], powers, 0x00),
                                          _mm_clmulepi64_si128(lanes[lane], powers, 0x11));
            __m128i next = _mm_loadu_si128((const void *)(data + done + lane * sizeof *lanes));
            lanes[lane] = _mm_xor_si128(moved, next);
        }
    }
    return with_zlib(UINT32_MAX, lanes, sizeof lanes);
}

uint32_t tk_crc32(uint32_t crc, const char *data, size_t size)
{
    size_t folded = __builtin_cpu_supports("pclmul") ? size - size % STRIDE : 0;
    return with_zlib(folded ? by_folding(crc, data, folded) : crc, data + folded, size - folded);
}

#else

uint32_t tk_crc32(uint32_t crc, const char *data, size_t size)
{
    return with_zlib(crc, data, size);
}

#endif

uint32_t tk_crc32_combine(uint32_t first, uint32_t second, uint64_t second_size)
{
    /* zlib's size is signed, and it never returns from a negative one. */
    return (uint32_t)crc32_combine(first, second, (z_off_t)(second_size & INT64_MAX));
}
