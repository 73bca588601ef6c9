/* Threads that run jobs at once, and give them back in the order in which they were added. */
#ifndef TK_BASE_WORKERS_H
#define TK_BASE_WORKERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    TK_MOST_WORKERS = 16
};

/* The first member of a job. Its owner sets `run`, and leaves it alone from adding to taking. */
typedef struct tk_job {
    void (*run)(struct tk_job *job);
    struct tk_job *next;
    bool is_done;
} tk_job;

/* Start with tk_workers_init. One thread at a time may add and take. */
typedef struct tk_workers {
    size_t count; /* of the jobs that have not been taken */
    tk_job *oldest;
    tk_job *newest;
    tk_job *unstarted;
    size_t most_threads;
    size_t thread_count;
    size_t idle_count;
    bool is_stopping;
    pthread_mutex_t lock;
    pthread_cond_t added;
    pthread_cond_t done;
    pthread_t threads[TK_MOST_WORKERS];
} tk_workers;

/* Threads start as they are needed. Without any, a job runs when it is taken. */
void tk_workers_init(tk_workers *workers, size_t most_threads);

void tk_workers_add(tk_workers *workers, tk_job *job);

/* The oldest job, once it is done. NULL if there is none or, without `waits`, if it is not done. */
tk_job *tk_workers_take(tk_workers *workers, bool waits);

/* Waits for the jobs that are running, and forgets all. */
void tk_workers_free(tk_workers *workers);

#endif
