/*
 * spans KIND THREADS COUNT [PATH]: prints the wall nanoseconds that a thread needs for one span,
 * the start and the stop of the recording included, and then the nanoseconds of the start alone.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <tracekit/record.h>

enum {
    MOST_THREADS = 64,
    RING_SIZE = 4 << 20
};

static long count;
static int plain_file;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static inline uint64_t read_counter(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return (uint64_t)now();
#endif
}

#define LOOP(function, ...)                                                                        \
    static void *function(void *unused)                                                            \
    {                                                                                              \
        for (long i = 0, end = count; i < end; i++) {                                              \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        return unused;                                                                             \
    }

LOOP(counters, read_counter(); read_counter())
LOOP(scopes, TRACEKIT_SCOPE("bench", "span"))
LOOP(pairs, TRACEKIT_BEGIN("bench", "span"); TRACEKIT_END("bench"))
LOOP(arguments, TRACEKIT_SCOPE("bench", "span", TRACEKIT_INT("number", i)))
LOOP(excluded, TRACEKIT_SCOPE("excluded", "span"))

/* The least that any recorder to a file must do: two reads of the counter, and 24 bytes. */
static void *buffered(void *unused)
{
    enum {
        WORDS = 3 * 8192
    };
    uint64_t words[WORDS];
    size_t used = 0;
    for (long i = 0, end = count; i < end; i++) {
        words[used++] = (uint64_t)i;
        words[used++] = read_counter();
        words[used++] = read_counter();
        if (used == WORDS) {
            if (write(plain_file, words, sizeof words) != sizeof words)
                _exit(1);
            used = 0;
        }
    }
    return unused;
}

static const struct {
    const char *name;
    void *(*run)(void *);
} kinds[] = {{"counters", counters},   {"scopes", scopes},     {"pairs", pairs},
             {"arguments", arguments}, {"excluded", excluded}, {"ring", scopes},
             {"buffered", buffered}};

int main(int word_count, char **words)
{
    void *(*run)(void *) = NULL;
    for (size_t i = 0; word_count > 3 && i < sizeof kinds / sizeof kinds[0]; i++) {
        if (strcmp(words[1], kinds[i].name) == 0)
            run = kinds[i].run;
    }
    long thread_count = run ? strtol(words[2], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MOST_THREADS)
        return 2;
    count = strtol(words[3], NULL, 10);
    tracekit_record_set_categories("-excluded");

    double began = now();
    if (strcmp(words[1], "ring") == 0)
        tracekit_record_start_ring(words[4], RING_SIZE);
    else if (run == buffered && words[4])
        plain_file = open(words[4], O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
    else if (words[4])
        tracekit_record_start(words[4]);
    double started = now();
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < thread_count; i++) {
        if (pthread_create(&threads[i], NULL, run, NULL) != 0)
            return 1;
    }
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    tracekit_status status = tracekit_record_stop();
    printf("%f %f\n", (now() - began) / (double)count, started - began);
    return status == TRACEKIT_OK ? 0 : 1;
}
