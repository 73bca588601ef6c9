/* Loading, storing and copying bytes at any alignment. Words and varints are little-endian. */
#ifndef TK_BASE_BYTES_H
#define TK_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define TK_LITTLE32(value) (value)
#define TK_LITTLE64(value) (value)
#else
#define TK_LITTLE32(value) __builtin_bswap32(value)
#define TK_LITTLE64(value) __builtin_bswap64(value)
#endif

enum {
    TK_VARINT_MAX = 10
};

static inline uint32_t tk_load32(const char *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return TK_LITTLE32(value);
}

static inline uint64_t tk_load64(const char *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return TK_LITTLE64(value);
}

static inline char *tk_put32(char *at, uint32_t value)
{
    value = TK_LITTLE32(value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

static inline char *tk_put64(char *at, uint64_t value)
{
    value = TK_LITTLE64(value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

/* Most strings of a trace are so short that a call to memcpy costs more than the copy. */
TK_ALWAYS_INLINE char *tk_put_bytes(char *at, const char *data, size_t size)
{
    if (size < 8) {
        if (size >= 4) {
            memcpy(at, data, 4);
            memcpy(at + size - 4, data + size - 4, 4);
        } else if (size > 0) {
            at[0] = data[0];
            at[size / 2] = data[size / 2];
            at[size - 1] = data[size - 1];
        }
    } else if (size <= 16) {
        memcpy(at, data, 8);
        memcpy(at + size - 8, data + size - 8, 8);
    } else if (size <= 32) {
        memcpy(at, data, 16);
        memcpy(at + size - 16, data + size - 16, 16);
    } else {
        memcpy(at, data, size);
    }
    return at + size;
}

#define TK_PUT_LITERAL(at, literal) tk_put_bytes(at, "" literal, sizeof(literal) - 1)

TK_ALWAYS_INLINE bool tk_same_bytes(const char *a, const char *b, size_t size)
{
    if (size < 4)
        return size == 0 ||
               (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
    if (size < 8)
        return tk_load32(a) == tk_load32(b) && tk_load32(a + size - 4) == tk_load32(b + size - 4);
    if (size <= 16)
        return tk_load64(a) == tk_load64(b) && tk_load64(a + size - 8) == tk_load64(b + size - 8);
    if (size <= 32)
        return memcmp(a, b, 16) == 0 && memcmp(a + size - 16, b + size - 16, 16) == 0;
    return memcmp(a, b, size) == 0;
}

/* Loads the first and last eight bytes. With the size, they identify up to 16 bytes. */
TK_ALWAYS_INLINE void tk_load_ends(const char *data, size_t size, uint64_t *first, uint64_t *last)
{
    const unsigned char *bytes = (const unsigned char *)data;
    if (size >= 8) {
        *first = tk_load64(data);
        *last = tk_load64(data + size - 8);
    } else if (size >= 4) {
        *first = tk_load32(data);
        *last = tk_load32(data + size - 4);
    } else {
        *first =
            size ? (uint64_t)bytes[0] << 16 | (uint64_t)bytes[size / 2] << 8 | bytes[size - 1] : 0;
        *last = 0;
    }
}

static inline char *tk_put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

/* Only for bytes that this process wrote: it checks no bounds. */
static inline uint64_t tk_take_varint(const char **at)
{
    const char *next = *at;
    uint64_t byte = (unsigned char)*next++;
    uint64_t value = byte & 0x7f;
    for (unsigned shift = 7; byte & 0x80; shift += 7) {
        byte = (unsigned char)*next++;
        value |= (byte & 0x7f) << shift;
    }
    *at = next;
    return value;
}

/* Maps numbers near zero, of either sign, to short varints. */
static inline uint64_t tk_zigzag(int64_t value)
{
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t tk_unzigzag(uint64_t value)
{
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

static inline uint64_t tk_double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
