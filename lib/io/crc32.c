#include "io/crc32.h"

#include <zlib.h>

#ifdef TK_HAVE_ISAL
#include <isa-l/crc.h>
#define CRC32 crc32_gzip_refl
#else
#define CRC32 crc32_z
#endif

#ifdef __x86_64__
/* Wide registers that are left in use slow all SSE code after them: zlib's deflate by a third. */
__attribute__((target("avx"))) static void clear_wide_registers(void)
{
    __builtin_ia32_vzeroupper();
}
#endif

uint32_t tk_crc32(uint32_t crc, const char *data, size_t size)
{
    crc = size ? (uint32_t)CRC32(crc, (const unsigned char *)data, size) : crc;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx"))
        clear_wide_registers();
#endif
    return crc;
}

uint32_t tk_crc32_combine(uint32_t first, uint32_t second, uint64_t second_size)
{
    /* zlib's size is signed, and it never returns from a negative one. */
    return (uint32_t)crc32_combine(first, second, (z_off_t)(second_size & INT64_MAX));
}
