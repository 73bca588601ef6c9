#include "base/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

char *tk_put_base64(char *at, tk_str bytes)
{
    for (size_t start = 0; start < bytes.size; start += 3) {
        size_t count = TK_MIN(bytes.size - start, (size_t)3);
        uint32_t group = 0;
        for (size_t index = 0; index < count; index++)
            group |= (uint32_t)(unsigned char)bytes.data[start + index] << (16 - 8 * index);
        for (size_t index = 0; index < 4; index++)
            *at++ = (char)(index <= count ? alphabet[group >> (18 - 6 * index) & 63] : '=');
    }
    return at;
}

char *tk_put_unbase64(char *at, tk_str text)
{
    size_t size = text.size;
    if (size % 4)
        return NULL;
    for (int padding = 0; padding < 2 && size && text.data[size - 1] == '='; padding++)
        size--;
    uint32_t bits = 0;
    unsigned bit_count = 0;
    for (size_t index = 0; index < size; index++) {
        const char *letter = memchr(alphabet, text.data[index], sizeof alphabet - 1);
        if (!letter)
            return NULL;
        bits = bits << 6 | (uint32_t)(letter - alphabet);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            *at++ = (char)(bits >> bit_count);
            bits &= (1U << bit_count) - 1;
        }
    }
    return bits ? NULL : at;
}
