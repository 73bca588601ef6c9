/* Notices: what the library has to say while it carries on. */
#ifndef TRACEKIT_NOTICE_H
#define TRACEKIT_NOTICE_H

#include <stdint.h>

#include "status.h"

typedef struct tracekit_notice tracekit_notice;

typedef enum tracekit_level {
    TRACEKIT_NOTICE_DETAIL = 0,  /* a legal oddity of the input, which matters to validation only */
    TRACEKIT_NOTICE_INFO = 1,    /* what an operation decided */
    TRACEKIT_NOTICE_WARNING = 2, /* the result may not be what was meant */
    TRACEKIT_NOTICE_MENDED = 3,  /* the input broke its format, and no whole event was lost */
    TRACEKIT_NOTICE_LOST = 4     /* damage forced an event to be skipped */
} tracekit_level;

/* Runs on the thread that called the library. The notice and its strings last until it returns. */
typedef void (*tracekit_notice_handler)(void *context, const tracekit_notice *notice);

TRACEKIT_API tracekit_level tracekit_notice_level(const tracekit_notice *notice);

/* The stable name of this kind of notice, such as "json-missing-comma". */
TRACEKIT_API const char *tracekit_notice_rule(const tracekit_notice *notice);

/* The cause and what was done about it. It may quote the trace: escape it for a terminal. */
TRACEKIT_API const char *tracekit_notice_message(const tracekit_notice *notice);

/* The name of the input, or NULL if the notice is about no one input. */
TRACEKIT_API const char *tracekit_notice_file(const tracekit_notice *notice);

/* The offset in the decompressed input, or UINT64_MAX if the notice is about no one place. */
TRACEKIT_API uint64_t tracekit_notice_offset(const tracekit_notice *notice);

/* Counted from 1, the column in bytes. Both are 0 for FXT. */
TRACEKIT_API uint64_t tracekit_notice_line(const tracekit_notice *notice);
TRACEKIT_API uint64_t tracekit_notice_column(const tracekit_notice *notice);

/* How many occurrences this notice stands for; the place is that of the first. */
TRACEKIT_API uint64_t tracekit_notice_count(const tracekit_notice *notice);

#endif
