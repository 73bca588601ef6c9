/*
 * Sampling the running program. Linux only.
 *
 *     tracekit_sampler_start(1000);
 *     {
 *         TRACEKIT_SCOPE("gc", "collect");
 *         TRACEKIT_ACTIVITY("allocating");
 *         TRACEKIT_HIT("cache miss");
 *     }
 *     tracekit_sampler_stop();
 *     tracekit_sampler_print(stderr);
 *
 * A sample holds a busy thread's open spans, its activity and the interrupted function. No trace
 * need be recorded. Under `tracekit record --sample`, activities and hits reach the trace without
 * a start. Any thread may make these calls. With -DTRACEKIT_DISABLED they compile to nothing.
 */
#ifndef TRACEKIT_SAMPLER_H
#define TRACEKIT_SAMPLER_H

#include <stdint.h>
#include <stdio.h>

#include "profile.h"
#include "record.h"
#include "status.h"

/* Adds one to a named counter, while sampling is on. */
#define TRACEKIT_HIT(name) tracekit_sampler_hit(name, 1)

/* Classes the thread's samples until the block ends. The name must last as long. */
#define TRACEKIT_ACTIVITY(name) TRACEKIT_ACTIVITY_(__COUNTER__, name)

#ifndef TRACEKIT_DISABLED

/*
 * Takes over SIGPROF, and samples from 1 to 10,000 times for each second of a thread's CPU time.
 * TRACEKIT_ERROR_USAGE for another rate or if it is running; TRACEKIT_ERROR_IO sets errno.
 */
TRACEKIT_API tracekit_status tracekit_sampler_start(unsigned hertz);

/* Keeps the samples and hits, to which a later start adds. */
TRACEKIT_API void tracekit_sampler_stop(void);

/* Forgets them, whether or not it is running. */
TRACEKIT_API void tracekit_sampler_reset(void);

/* The profile so far, which the caller frees; or that profile as text on a stream. */
TRACEKIT_API tracekit_profile *tracekit_sampler_profile(void);
TRACEKIT_API tracekit_status tracekit_sampler_print(FILE *stream);

/* Sets the thread's activity, or none for NULL, and returns the one before. It is not copied. */
TRACEKIT_API const char *tracekit_sampler_set_activity(const char *name);

/* The name is copied, up to 119 bytes. Names after the first 1,023 count as "[other]". */
TRACEKIT_API void tracekit_sampler_hit(const char *name, uint64_t count);

TRACEKIT_INLINE_ void tracekit_restore_activity_(const char *const *name)
{
    tracekit_sampler_set_activity(*name);
}

#define TRACEKIT_ACTIVITY_(number, name)                                                           \
    const char *const TRACEKIT_OWN_(number) TRACEKIT_AT_EXIT_(tracekit_restore_activity_) =        \
        tracekit_sampler_set_activity(name)

#else

TRACEKIT_INLINE_ const char *tracekit_no_activity_(void)
{
    return NULL;
}

#define TRACEKIT_ACTIVITY_ TRACEKIT_MENTION_
#define tracekit_sampler_start(hertz) (TRACEKIT_MENTION_(hertz), tracekit_ok_())
#define tracekit_sampler_stop() ((void)0)
#define tracekit_sampler_reset() ((void)0)
#define tracekit_sampler_profile() ((tracekit_profile *)NULL)
#define tracekit_sampler_print(stream) (TRACEKIT_MENTION_(stream), tracekit_ok_())
#define tracekit_sampler_set_activity(name) (TRACEKIT_MENTION_(name), tracekit_no_activity_())
#define tracekit_sampler_hit(name, count) TRACEKIT_MENTION_(name, count)

#endif

#endif
