/* empty_calls THREADS COUNT: calls an empty function, for a function tracer to record. */
#include <pthread.h>
#include <stdlib.h>

enum {
    MOST_THREADS = 64
};

static long count;

__attribute__((noinline)) static void span(void)
{
    __asm__ volatile("");
}

static void *run(void *unused)
{
    for (long i = 0; i < count; i++)
        span();
    return unused;
}

int main(int word_count, char **words)
{
    long thread_count = word_count == 3 ? strtol(words[1], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MOST_THREADS)
        return 2;
    count = strtol(words[2], NULL, 10);
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < thread_count; i++) {
        if (pthread_create(&threads[i], NULL, run, NULL) != 0)
            return 1;
    }
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
