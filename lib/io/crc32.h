/* CRC-32 as gzip has it, from ISA-L if that is built in, and else from zlib. */
#ifndef TK_IO_CRC32_H
#define TK_IO_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* `crc` is that of the bytes before, and 0 at first. */
uint32_t tk_crc32(uint32_t crc, const char *data, size_t size);

/* The checksum of two runs of bytes, one after the other, from that of each. */
uint32_t tk_crc32_combine(uint32_t first, uint32_t second, uint64_t second_size);

#endif
