#include "base/workers.h"

#include "base/compiler.h"
#include "base/helper_thread.h"

void tk_workers_init(tk_workers *workers, size_t most_threads)
{
    *workers = (tk_workers){.most_threads = TK_MIN(most_threads, (size_t)TK_MOST_WORKERS)};
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->added, NULL);
    pthread_cond_init(&workers->done, NULL);
}

/* The lock is held before and after. */
static void run_next(tk_workers *workers)
{
    tk_job *job = workers->unstarted;
    workers->unstarted = job->next;
    pthread_mutex_unlock(&workers->lock);
    job->run(job);
    pthread_mutex_lock(&workers->lock);
    job->is_done = true;
    pthread_cond_signal(&workers->done);
}

static void *work(void *argument)
{
    tk_workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    while (!workers->is_stopping) {
        if (workers->unstarted) {
            run_next(workers);
            continue;
        }
        workers->idle_count++;
        pthread_cond_wait(&workers->added, &workers->lock);
        workers->idle_count--;
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

void tk_workers_add(tk_workers *workers, tk_job *job)
{
    job->next = NULL;
    job->is_done = false;
    pthread_mutex_lock(&workers->lock);
    bool needs_thread = workers->idle_count == 0 || workers->unstarted;
    *(workers->count++ ? &workers->newest->next : &workers->oldest) = job;
    workers->newest = job;
    workers->unstarted = workers->unstarted ? workers->unstarted : job;
    pthread_cond_signal(&workers->added);
    pthread_mutex_unlock(&workers->lock);
    if (needs_thread && workers->thread_count < workers->most_threads)
        workers->thread_count +=
            tk_start_helper_thread(&workers->threads[workers->thread_count], work, workers);
}

tk_job *tk_workers_take(tk_workers *workers, bool waits)
{
    if (workers->count == 0)
        return NULL;
    pthread_mutex_lock(&workers->lock);
    tk_job *job = workers->oldest;
    if (waits && job == workers->unstarted)
        run_next(workers);
    while (waits && !job->is_done)
        pthread_cond_wait(&workers->done, &workers->lock);
    bool is_done = job->is_done;
    if (is_done) {
        workers->oldest = job->next;
        workers->count--;
    }
    pthread_mutex_unlock(&workers->lock);
    return is_done ? job : NULL;
}

void tk_workers_free(tk_workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->is_stopping = true;
    pthread_cond_broadcast(&workers->added);
    pthread_mutex_unlock(&workers->lock);
    for (size_t index = 0; index < workers->thread_count; index++)
        pthread_join(workers->threads[index], NULL);
    pthread_cond_destroy(&workers->done);
    pthread_cond_destroy(&workers->added);
    pthread_mutex_destroy(&workers->lock);
}
