/* Waits and sleeps with the calls of C11. */
#include <threads.h>

static mtx_t mutex;
static cnd_t condition;

static int contend(void *unused)
{
    (void)unused;
    mtx_lock(&mutex);
    cnd_signal(&condition);
    return mtx_unlock(&mutex);
}

int main(void)
{
    thrd_t thread;
    mtx_init(&mutex, mtx_timed);
    cnd_init(&condition);
    mtx_lock(&mutex);
    thrd_create(&thread, contend, NULL);
    thrd_sleep(&(struct timespec){0, 1000000}, NULL);
    cnd_wait(&condition, &mutex);
    /* Both time out at once. */
    mtx_timedlock(&mutex, &(struct timespec){0});
    cnd_timedwait(&condition, &mutex, &(struct timespec){0});
    mtx_unlock(&mutex);
    return thrd_join(thread, NULL);
}
