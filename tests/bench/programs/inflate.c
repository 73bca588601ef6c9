/* inflate FILE: decompresses a gzip file to nowhere with zlib, which is faster than gzip(1). */
#include <zlib.h>

enum {
    BLOCK_SIZE = 1 << 18
};

int main(int count, char **words)
{
    static char block[BLOCK_SIZE];
    gzFile file = count == 2 ? gzopen(words[1], "rb") : NULL;
    if (!file || gzbuffer(file, BLOCK_SIZE / 4) != 0)
        return 2;
    int got;
    do
        got = gzread(file, block, sizeof block);
    while (got > 0);
    return gzclose(file) != Z_OK || got < 0;
}
