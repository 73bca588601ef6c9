/* Built with AddressSanitizer. Its own default options hide those of the preloaded library. */
#include <stdio.h>

const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

int main(void)
{
    puts("hello");
}
