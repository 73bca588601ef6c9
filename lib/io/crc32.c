#include "io/crc32.h"

#include <zlib.h>

#ifdef TK_HAVE_ISAL
#include <isa-l/crc.h>
#define CRC32 crc32_gzip_refl
#else
#define CRC32 crc32_z
#endif

uint32_t tk_crc32(uint32_t crc, const char *data, size_t size)
{
    return size ? (uint32_t)CRC32(crc, (const unsigned char *)data, size) : crc;
}

uint32_t tk_crc32_combine(uint32_t first, uint32_t second, uint64_t second_size)
{
    /* zlib's size is signed, and it never returns from a negative one. */
    return (uint32_t)crc32_combine(first, second, (z_off_t)(second_size & INT64_MAX));
}
