/* jansson FILE: loads and parses the file. */
#include <stdio.h>

#include <jansson.h>

int main(int count, char **words)
{
    if (count != 2)
        return 2;
    /* As integers, it would refuse those above 2^63 that Chromium writes. */
    json_error_t error;
    if (json_load_file(words[1], JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error))
        return 0;
    fprintf(stderr, "jansson: %s\n", error.text);
    return 1;
}
