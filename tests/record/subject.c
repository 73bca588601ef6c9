#include "subject.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_THREADS = 512,
    RING_SIZE = 256 * 1024
};

typedef struct job {
    pthread_t thread;
    void (*work)(long);
    long number;
} job;

static char **words;
static int word_count;

void check(bool holds, const char *text, const char *file, int line)
{
    if (holds)
        return;
    char message[1024];
    tracekit_record_message(message, sizeof message);
    (void)fprintf(stderr, "%s:%d: not true: %s (%s)\n", file, line, text, message);
    _exit(3);
}

const char *word(int index)
{
    CHECK(index < word_count);
    return words[index];
}

long number(int index)
{
    return strtol(word(index), NULL, 10);
}

void start(void)
{
    if (strncmp(word(0), "ring:", 5) == 0)
        CHECK(tracekit_record_start_ring(word(0) + 5, RING_SIZE) == TRACEKIT_OK);
    else if (strcmp(word(0), "-") != 0)
        CHECK(tracekit_record_start(word(0)) == TRACEKIT_OK);
}

void stop(void)
{
    CHECK(tracekit_record_stop() == TRACEKIT_OK);
}

void print_status(void)
{
    char path[4096];
    char message[1024];
    tracekit_record_path(path, sizeof path);
    tracekit_record_message(message, sizeof message);
    printf("%d\n%" PRIu64 "\n%s\n%s\n", tracekit_record_status(), tracekit_record_lost(), path,
           message);
}

void add_spans(long count)
{
    for (long i = 0; i < count; i++) {
        TRACEKIT_SCOPE("test", "span");
    }
}

void sleep_for(long microseconds)
{
    struct timespec left = {microseconds / 1000000, microseconds % 1000000 * 1000};
    while (nanosleep(&left, &left) != 0)
        continue;
}

static void *run_job(void *context)
{
    const job *own = context;
    own->work(own->number);
    return NULL;
}

void run_threads(void (*work)(long), long count)
{
    job jobs[MOST_THREADS];
    CHECK(count <= MOST_THREADS);
    for (long i = 0; i < count; i++) {
        jobs[i] = (job){.work = work, .number = i};
        CHECK(pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]) == 0);
    }
    for (long i = 0; i < count; i++)
        CHECK(pthread_join(jobs[i].thread, NULL) == 0);
}

int main(int count, char **arguments)
{
    CHECK(count > 1);
    words = arguments + 2;
    word_count = count - 2;
    const scene *const lists[] = {event_scenes, host_scenes, life_scenes, output_scenes};
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) {
        for (const scene *found = lists[i]; found->name; found++) {
            if (strcmp(found->name, arguments[1]) == 0) {
                found->act();
                return 0;
            }
        }
    }
    (void)fprintf(stderr, "there is no scene %s\n", arguments[1]);
    return 2;
}
