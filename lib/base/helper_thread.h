/* Threads of the library's own, which leave the program's signals to the program's threads. */
#ifndef TK_BASE_HELPER_THREAD_H
#define TK_BASE_HELPER_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that receives no signals but its own faults. False if it cannot be created. */
bool tk_start_helper_thread(pthread_t *thread, void *(*run)(void *), void *context);

#endif
