/*
 * Surviving the loss of a mapped trace file. If it is truncated, or a file system that copies on
 * write is full, a store to it raises SIGBUS. The handler puts anonymous memory in the page's place
 * and ends the recording. It passes on every other SIGBUS.
 */
#ifndef TK_RECORD_CORE_BUS_ERROR_H
#define TK_RECORD_CORE_BUS_ERROR_H

/* Before a file is mapped, and before the library is unloaded. Both need the lock. */
void tk_bus_errors_catch(void);
void tk_bus_errors_release(void);

#endif
