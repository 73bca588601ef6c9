/*
 * The threads that the recorder and the sampler start. A program whose main thread has called
 * pthread_exit ends only with its last thread, so these must notice when they alone remain.
 */
#ifndef TK_RECORD_OWN_THREADS_H
#define TK_RECORD_OWN_THREADS_H

#include <pthread.h>
#include <stdbool.h>

/* Each such thread calls these as it begins and ends. */
void tk_own_thread_begin(void);
void tk_own_thread_end(void);

bool tk_only_own_threads_remain(void);

/* The last thread to end runs the exit handlers, and under musl would wait for itself for ever. */
void tk_own_thread_join(pthread_t thread);

#endif
