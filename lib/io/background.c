#include "io/background.h"

#include <stdlib.h>

#include "base/helper_thread.h"

struct tk_background {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool busy; /* while it is set, `bytes` and `error` are the thread's */
    bool stopping;
    tk_consume consume;
    void *context;
    tk_buffer bytes;
    tk_error error;
};

static void announce(tk_background *background, bool *flag, bool value)
{
    pthread_mutex_lock(&background->lock);
    *flag = value;
    pthread_mutex_unlock(&background->lock);
    pthread_cond_broadcast(&background->changed);
}

static bool await_work(tk_background *background)
{
    pthread_mutex_lock(&background->lock);
    while (!background->busy && !background->stopping)
        pthread_cond_wait(&background->changed, &background->lock);
    bool busy = background->busy;
    pthread_mutex_unlock(&background->lock);
    return busy;
}

static void *work(void *context)
{
    tk_background *background = context;
    while (await_work(background)) {
        background->consume(background->context, &background->bytes, &background->error);
        announce(background, &background->busy, false);
    }
    return NULL;
}

static void release(tk_background *background)
{
    pthread_cond_destroy(&background->changed);
    pthread_mutex_destroy(&background->lock);
    tk_buffer_free(&background->bytes);
    free(background);
}

tk_background *tk_background_start(tk_consume consume, void *context)
{
    tk_background *background = malloc(sizeof *background);
    if (!background)
        return NULL;
    *background = (tk_background){.lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER,
                                  .consume = consume,
                                  .context = context};
    if (tk_start_deaf_thread(&background->thread, work, background))
        return background;
    release(background);
    return NULL;
}

tracekit_status tk_background_wait(tk_background *background, tk_error *error)
{
    pthread_mutex_lock(&background->lock);
    while (background->busy)
        pthread_cond_wait(&background->changed, &background->lock);
    pthread_mutex_unlock(&background->lock);
    return background->error.status ? tk_fail_like(error, &background->error) : TRACEKIT_OK;
}

tracekit_status tk_background_hand_over(tk_background *background, tk_buffer *bytes,
                                        tk_error *error)
{
    TK_TRY(tk_background_wait(background, error));
    tk_buffer spent = background->bytes;
    background->bytes = *bytes;
    *bytes = spent;
    bytes->size = 0;
    announce(background, &background->busy, true);
    return TRACEKIT_OK;
}

void tk_background_stop(tk_background *background)
{
    if (!background)
        return;
    announce(background, &background->stopping, true);
    pthread_join(background->thread, NULL);
    release(background);
}
