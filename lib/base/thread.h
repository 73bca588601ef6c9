/* Starting the library's own threads. */
#ifndef TK_BASE_THREAD_H
#define TK_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* The thread takes none of the program's signals. Where this fails, do the work without it. */
bool tk_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
