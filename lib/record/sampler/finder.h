/*
 * A thread that looks for the program's other threads, and gives each a timer.
 *
 * A timer of the whole process would find them too, but if the busy thread blocks its signal, the
 * kernel interrupts another, and cuts its sleep short.
 */
#ifndef TK_RECORD_SAMPLER_FINDER_H
#define TK_RECORD_SAMPLER_FINDER_H

#include <stdbool.h>

/* These must not run at once. False sets errno. */
bool tk_finder_start(unsigned hertz);
void tk_finder_stop(void);

#endif
