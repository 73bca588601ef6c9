/* --wrap locks and --wrap sleep. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "record/preload/call.h"

static void add_object(tk_call *call, const void *object)
{
    tk_call_add(call, TRACEKIT_POINTER("object", object));
}

/* Only a lock that is contended gets a span, so it is tried first, below any sanitizer above us. */
#define WRAP_TRIED(name, try_name, busy, parameters, arguments, error)                             \
    TK_EXPORT int name parameters;                                                                 \
    TK_DEFINE_RECORDED(TRACEKIT_WRAP_LOCKS, int, name, parameters, arguments,                      \
                       add_object(call, object), error)                                            \
    int name parameters                                                                            \
    {                                                                                              \
        __typeof__(&name) next = TK_NEXT(name);                                                    \
        if (!tk_wraps(TRACEKIT_WRAP_LOCKS))                                                        \
            return next arguments;                                                                 \
        int result = TK_NEXT(try_name)(object);                                                    \
        return result == (busy) ? record_##name(next, TK_UNPACK arguments) : result;               \
    }

#define WRAP_LOCK(name, timed_name, try_name, type)                                                \
    WRAP_TRIED(name, try_name, EBUSY, (type object), (object), result)                             \
    WRAP_TRIED(timed_name, try_name, EBUSY, (type object, const struct timespec *limit),           \
               (object, limit), result)

#define WRAP_CLOCK_LOCK(name, try_name, type)                                                      \
    WRAP_TRIED(name, try_name, EBUSY,                                                              \
               (type object, clockid_t clock, const struct timespec *limit),                       \
               (object, clock, limit), result)

/* The calls of C11 have their own results. */
static int error_of(int result)
{
    if (result == thrd_timedout)
        return ETIMEDOUT;
    return result == thrd_success ? 0 : EINVAL;
}

#define WRAP_WAIT(name, parameters, arguments)                                                     \
    TK_WRAP(TRACEKIT_WRAP_LOCKS, int, name, parameters, arguments, add_object(call, object),       \
            TK_MAX(result, 0))

static bool is_taken(sem_t *semaphore)
{
    int value = 0;
    return sem_getvalue(semaphore, &value) == 0 && value <= 0;
}

#define WRAP_SEMAPHORE(name, parameters, arguments)                                                \
    TK_WRAP_IF(is_taken(object), TRACEKIT_WRAP_LOCKS, int, name, parameters, arguments,            \
               add_object(call, object), result ? errno : 0)

#define WRAP_SLEEP(type, name, parameters, arguments, error)                                       \
    TK_WRAP(TRACEKIT_WRAP_SLEEP, type, name, parameters, arguments, 0, error)

/* clang-format off */
WRAP_LOCK(pthread_mutex_lock, pthread_mutex_timedlock, pthread_mutex_trylock, pthread_mutex_t *)
WRAP_LOCK(pthread_rwlock_rdlock, pthread_rwlock_timedrdlock, pthread_rwlock_tryrdlock,
          pthread_rwlock_t *)
WRAP_LOCK(pthread_rwlock_wrlock, pthread_rwlock_timedwrlock, pthread_rwlock_trywrlock,
          pthread_rwlock_t *)

WRAP_WAIT(pthread_cond_wait, (pthread_cond_t *object, pthread_mutex_t *mutex), (object, mutex))
WRAP_WAIT(pthread_cond_timedwait,
          (pthread_cond_t *object, pthread_mutex_t *mutex, const struct timespec *limit),
          (object, mutex, limit))
WRAP_WAIT(pthread_barrier_wait, (pthread_barrier_t *object), (object))
TK_WRAP(TRACEKIT_WRAP_LOCKS, int, pthread_join, (pthread_t thread, void **value), (thread, value),
        0, result)

WRAP_SEMAPHORE(sem_wait, (sem_t *object), (object))
WRAP_SEMAPHORE(sem_timedwait, (sem_t *object, const struct timespec *limit), (object, limit))

/* With an older glibc, a program that probes for one of these must not find it. */
#if __GLIBC_PREREQ(2, 30)
WRAP_CLOCK_LOCK(pthread_mutex_clocklock, pthread_mutex_trylock, pthread_mutex_t *)
WRAP_CLOCK_LOCK(pthread_rwlock_clockrdlock, pthread_rwlock_tryrdlock, pthread_rwlock_t *)
WRAP_CLOCK_LOCK(pthread_rwlock_clockwrlock, pthread_rwlock_trywrlock, pthread_rwlock_t *)
WRAP_WAIT(pthread_cond_clockwait,
          (pthread_cond_t *object, pthread_mutex_t *mutex, clockid_t clock,
           const struct timespec *limit),
          (object, mutex, clock, limit))
WRAP_SEMAPHORE(sem_clockwait, (sem_t *object, clockid_t clock, const struct timespec *limit),
               (object, clock, limit))
#endif

WRAP_SLEEP(unsigned, sleep, (unsigned seconds), (seconds), result ? EINTR : 0)
WRAP_SLEEP(int, usleep, (useconds_t microseconds), (microseconds), result ? errno : 0)
WRAP_SLEEP(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left),
           result ? errno : 0)
WRAP_SLEEP(int, clock_nanosleep,
           (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
           (clock, flags, time, left), result)

WRAP_TRIED(mtx_lock, mtx_trylock, thrd_busy, (mtx_t *object), (object), error_of(result))
WRAP_TRIED(mtx_timedlock, mtx_trylock, thrd_busy, (mtx_t *object, const struct timespec *limit),
           (object, limit), error_of(result))
TK_WRAP(TRACEKIT_WRAP_LOCKS, int, cnd_wait, (cnd_t *object, mtx_t *mutex), (object, mutex),
        add_object(call, object), error_of(result))
TK_WRAP(TRACEKIT_WRAP_LOCKS, int, cnd_timedwait,
        (cnd_t *object, mtx_t *mutex, const struct timespec *limit), (object, mutex, limit),
        add_object(call, object), error_of(result))
TK_WRAP(TRACEKIT_WRAP_LOCKS, int, thrd_join, (thrd_t thread, int *value), (thread, value), 0,
        error_of(result))
WRAP_SLEEP(int, thrd_sleep, (const struct timespec *time, struct timespec *left), (time, left),
           result == -1 ? EINTR : error_of(result))
/* clang-format on */
