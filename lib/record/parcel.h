/* A chunk in memory, which a lane fills while the relay empties it. All of this needs the lock. */
#ifndef TK_RECORD_PARCEL_H
#define TK_RECORD_PARCEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It is freed once neither has it. */
typedef struct tk_parcel {
    struct tk_parcel *next;
    size_t capacity;         /* in words */
    uint64_t *const *cursor; /* of the lane that has it, if any */
    uint64_t *filled;        /* otherwise, how far it was filled */
    uint64_t *taken;
    bool is_queued;
    uint64_t words[];
} tk_parcel;

/* NULL if there is no memory. */
tk_parcel *tk_parcel_new(size_t capacity, uint64_t *const *cursor);
void tk_parcel_leave_lane(tk_parcel *parcel, uint64_t *filled);
void tk_parcel_leave_queue(tk_parcel *parcel);

/*
 * Copies what is new, after the definitions that it needs, to room for the parcel's capacity.
 * Returns the end of the copy, and adds the number of its events to `*events`.
 */
uint64_t *tk_parcel_take(tk_parcel *parcel, uint64_t *to, uint64_t *events);

/* Drops what is new, and returns the number of its events. */
uint64_t tk_parcel_skip(tk_parcel *parcel);

#endif
