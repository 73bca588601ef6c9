/*
 * Reading an event.
 *
 * The model is that of Chrome JSON, whatever the format read; tracekit-json(5) shows how FXT's own
 * records appear in it. All that these calls return is borrowed with the event.
 */
#ifndef TRACEKIT_EVENT_H
#define TRACEKIT_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "status.h"

typedef struct tracekit_event tracekit_event;
typedef struct tracekit_arg tracekit_arg;

/* Bytes that may hold NUL and have no terminator: print with "%.*s". `data` is never NULL. */
typedef struct tracekit_string {
    const char *data;
    size_t size;
} tracekit_string;

/* Whether the string is exactly this text. */
TRACEKIT_API bool tracekit_string_equals(tracekit_string string, const char *text);

/* The usual phases. Any other ASCII character is a phase too, and passes through. */
enum {
    TRACEKIT_PHASE_NONE = 0,
    TRACEKIT_PHASE_MEMBER = 1, /* no event, but a piece of a top-level member */
    TRACEKIT_PHASE_BEGIN = 'B',
    TRACEKIT_PHASE_END = 'E',
    TRACEKIT_PHASE_COMPLETE = 'X',
    TRACEKIT_PHASE_INSTANT = 'i',
    TRACEKIT_PHASE_COUNTER = 'C',
    TRACEKIT_PHASE_ASYNC_BEGIN = 'b',
    TRACEKIT_PHASE_ASYNC_INSTANT = 'n',
    TRACEKIT_PHASE_ASYNC_END = 'e',
    TRACEKIT_PHASE_FLOW_BEGIN = 's',
    TRACEKIT_PHASE_FLOW_STEP = 't',
    TRACEKIT_PHASE_FLOW_END = 'f',
    TRACEKIT_PHASE_METADATA = 'M'
};

typedef enum tracekit_id_type {
    TRACEKIT_ID_ABSENT = 0,
    TRACEKIT_ID_NUMBER = 1, /* also for a number in a string */
    TRACEKIT_ID_TEXT = 2
} tracekit_id_type;

typedef enum tracekit_type {
    TRACEKIT_TYPE_NULL = 0,
    TRACEKIT_TYPE_BOOL = 1,
    TRACEKIT_TYPE_INT = 2,
    TRACEKIT_TYPE_UINT = 3, /* only above INT64_MAX */
    TRACEKIT_TYPE_DOUBLE = 4,
    TRACEKIT_TYPE_STRING = 5,
    TRACEKIT_TYPE_JSON = 6, /* an object, an array, or a number that no other type holds, as text */
    TRACEKIT_TYPE_POINTER = 7,
    TRACEKIT_TYPE_KOID = 8,
    TRACEKIT_TYPE_BLOB = 9,
    TRACEKIT_TYPE_TIME = 10 /* nanoseconds, in the fields "tts", "tdur" and "dur" */
} tracekit_type;

TRACEKIT_API int tracekit_event_phase(const tracekit_event *event);

/* Empty where the event has none. The name of a top-level member is its key. */
TRACEKIT_API tracekit_string tracekit_event_name(const tracekit_event *event);
TRACEKIT_API tracekit_string tracekit_event_category(const tracekit_event *event);

/* Nanoseconds, or 0 where the event has none. Only complete events have a duration. */
TRACEKIT_API bool tracekit_event_has_time(const tracekit_event *event);
TRACEKIT_API int64_t tracekit_event_time(const tracekit_event *event);
TRACEKIT_API bool tracekit_event_has_duration(const tracekit_event *event);
TRACEKIT_API int64_t tracekit_event_duration(const tracekit_event *event);

/* Sets `*number` or `*text`, by the type returned, and zeroes the other. Either may be NULL. */
TRACEKIT_API tracekit_id_type tracekit_event_pid(const tracekit_event *event, int64_t *number,
                                                 tracekit_string *text);
TRACEKIT_API tracekit_id_type tracekit_event_tid(const tracekit_event *event, int64_t *number,
                                                 tracekit_string *text);

/* The members of "args". An index past the end, or a key that is absent, gives NULL. */
TRACEKIT_API size_t tracekit_event_arg_count(const tracekit_event *event);
TRACEKIT_API const tracekit_arg *tracekit_event_arg(const tracekit_event *event, size_t index);
TRACEKIT_API const tracekit_arg *tracekit_event_find_arg(const tracekit_event *event,
                                                         const char *key);

/* Fields are all the event's other keys, such as "id", "bp" and "tts". */
TRACEKIT_API size_t tracekit_event_field_count(const tracekit_event *event);
TRACEKIT_API const tracekit_arg *tracekit_event_field(const tracekit_event *event, size_t index);
TRACEKIT_API const tracekit_arg *tracekit_event_find_field(const tracekit_event *event,
                                                           const char *key);

/*
 * For TRACEKIT_PHASE_MEMBER, the next piece of the value's JSON text. `*last` (which may be NULL)
 * tells whether it completes the value.
 */
TRACEKIT_API tracekit_string tracekit_event_member_text(const tracekit_event *event, bool *last);

/*
 * Describes the event in one line of UTF-8 without control characters, as `tracekit print` does.
 * Like snprintf, it writes at most `size` bytes with a final NUL, and returns the full length.
 */
TRACEKIT_API size_t tracekit_event_describe(const tracekit_event *event, char *text, size_t size);

/* These accept NULL, as a null with an empty key. A value of another kind gives 0 or nothing. */
TRACEKIT_API tracekit_string tracekit_arg_key(const tracekit_arg *arg);
TRACEKIT_API tracekit_type tracekit_arg_type(const tracekit_arg *arg);
TRACEKIT_API int64_t tracekit_arg_int(const tracekit_arg *arg);   /* BOOL, INT, TIME */
TRACEKIT_API uint64_t tracekit_arg_uint(const tracekit_arg *arg); /* INT, UINT, POINTER, KOID */
TRACEKIT_API double tracekit_arg_double(const tracekit_arg *arg); /* INT, UINT, DOUBLE */
TRACEKIT_API tracekit_string tracekit_arg_string(const tracekit_arg *arg); /* STRING, JSON, BLOB */

#endif
