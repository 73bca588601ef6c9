/* Many short calls, for building with -finstrument-functions. Prints how many there were. */
#include <stdio.h>
#include <stdlib.h>

static long calls;

__attribute__((noinline)) static long fibonacci(long n)
{
    calls++;
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(int argc, char **argv)
{
    if (argc != 2 || fibonacci(strtol(argv[1], NULL, 10)) < 0)
        return 2;
    printf("%ld\n", calls);
    return 0;
}
