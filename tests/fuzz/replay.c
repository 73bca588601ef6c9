/* Runs a fuzz target on the files that it is given, without a fuzzer. */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"

static void replay(const char *path)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0, "the seed opens", path);
    long size = ftell(file);
    /* Exactly as large, so that a sanitizer sees a read past the end. */
    uint8_t *data = size > 0 ? malloc((size_t)size) : NULL;
    REQUIRE(data && fseek(file, 0, SEEK_SET) == 0 && fread(data, (size_t)size, 1, file) == 1,
            "the seed can be read", path);
    (void)fclose(file);
    (void)fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(data, (size_t)size);
    free(data);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 1, "there are seeds", "name at least one file");
    for (int index = 1; index < argc; index++)
        replay(argv[index]);
    return EXIT_SUCCESS;
}
