/*
 * For code that embeds the recorder. This folder links only libc and lib/base, and never calls
 * malloc. It holds every call of <tracekit/record.h> except those that start and save.
 */
#ifndef TK_RECORD_CORE_EMBED_H
#define TK_RECORD_CORE_EMBED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <tracekit/record.h>

#include "base/buffer.h"
#include "record/core/clock.h"

typedef struct tk_request tk_request;

/*
 * Makes this process and its forks each record into a new file in `folder`, from their
 * first event until they exit, holding no descriptor. `ring_size` is 0 for files that grow.
 */
tracekit_status tk_record_into_folder(const char *folder, uint64_t ring_size,
                                      const tk_clock *clock);

/*
 * Until it is given NULL, open spans are tracked even without a recording, and each new thread
 * calls the function at its first event, with the recorder's lock held.
 */
void tk_record_hold_spans(void (*on_new_thread)(void));

/*
 * Before the process filters its system calls: completes the recording, and makes no system call
 * from then on. False takes that back, and goes on in a new file.
 */
void tk_record_set_sandboxed(bool is_sandboxed);

/* Whoever links this folder defines the two below. */

/* Runs once, with the recorder's lock held, when the program first uses the recorder. */
void tk_record_follow_environment(void);

/*
 * Adds the records for an event that one plain record cannot hold. False counts it as lost.
 * `records` grows in an arena, which is all the memory there is.
 */
bool tk_record_encode_rich(const tk_request *request, tk_buffer *records);

#endif
