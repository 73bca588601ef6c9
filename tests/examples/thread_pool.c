/*
 * A thread pool whose tasks are traced from their cause: each request is the source of a chain,
 * and its jobs dispatch further jobs. Open thread_pool.fxt in Perfetto to follow the arrows, or run
 * `tracekit stats --tasks thread_pool.fxt` for the trees and the time spent in the queue.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#include <tracekit/record.h>

enum {
    WORKERS = 3,
    REQUESTS = 4,
    TILES = 3,
    JOBS = REQUESTS * (1 + TILES)
};

typedef struct job {
    const char *name;
    void (*run)(int number);
    int number;
    tracekit_task task; /* carries the chain through the queue */
} job;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static job queue[JOBS];
static int posted;
static int taken;

static void post(const char *name, void (*run)(int), int number)
{
    job next = {.name = name, .run = run, .number = number};
    TRACEKIT_DISPATCH(&next.task, "pool", name);
    pthread_mutex_lock(&lock);
    queue[posted++] = next;
    TRACEKIT_COUNTER("pool", "queue", TRACEKIT_INT("jobs", posted - taken));
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

/* False once all jobs have been taken. */
static bool take(job *next)
{
    pthread_mutex_lock(&lock);
    while (taken == posted && taken < JOBS)
        pthread_cond_wait(&changed, &lock);
    bool has_job = taken < posted;
    if (has_job)
        *next = queue[taken++];
    TRACEKIT_COUNTER("pool", "queue", TRACEKIT_INT("jobs", posted - taken));
    pthread_mutex_unlock(&lock);
    return has_job;
}

static void *work(void *unused)
{
    tracekit_record_name_thread("worker");
    for (job next; take(&next);) {
        TRACEKIT_SCOPE("pool", next.name, TRACEKIT_RUN(&next.task));
        next.run(next.number);
    }
    return unused;
}

static void pretend_to_work(long microseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
}

static void resize(int tile)
{
    TRACEKIT_LABEL("pool", TRACEKIT_FORMAT("tile %d", tile), TRACEKIT_POINTER("code", resize));
    pretend_to_work(500);
}

static void decode(int image)
{
    TRACEKIT_LABEL("pool", TRACEKIT_FORMAT("image %d", image));
    pretend_to_work(1000);
    for (int tile = 0; tile < TILES; tile++)
        post("resize", resize, tile);
}

int main(void)
{
    tracekit_record_start("thread_pool.fxt");
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        if (pthread_create(&workers[i], NULL, work, NULL) != 0)
            return 1;
    }
    for (int image = 0; image < REQUESTS; image++) {
        TRACEKIT_SCOPE("server", "request", TRACEKIT_SOURCE(), TRACEKIT_INT("image", image));
        post("decode", decode, image);
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);

    if (tracekit_record_stop() == TRACEKIT_OK)
        return 0;
    char message[256];
    tracekit_record_message(message, sizeof message);
    (void)fprintf(stderr, "thread_pool: %s\n", message);
    return 1;
}
