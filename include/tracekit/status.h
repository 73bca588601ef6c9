/* Statuses, the version, and the macros that every other header needs. */
#ifndef TRACEKIT_STATUS_H
#define TRACEKIT_STATUS_H

#define TRACEKIT_VERSION_MAJOR 1
#define TRACEKIT_VERSION_MINOR 1
#define TRACEKIT_VERSION_PATCH 0

#if defined(__GNUC__)
#define TRACEKIT_VISIBLE_ __attribute__((visibility("default")))
#else
#define TRACEKIT_VISIBLE_
#endif

#ifdef __cplusplus
#define TRACEKIT_API extern "C" TRACEKIT_VISIBLE_
#else
#define TRACEKIT_API extern TRACEKIT_VISIBLE_
#endif

/* Later versions may add errors. After an error, a handle gives that error to every call. */
typedef enum tracekit_status {
    TRACEKIT_OK = 0,
    TRACEKIT_EOF = 1,               /* there are no more events; not an error */
    TRACEKIT_ERROR_IO = 2,          /* a read or a write failed */
    TRACEKIT_ERROR_MEMORY = 3,      /* an allocation failed, or a handle is NULL because one did */
    TRACEKIT_ERROR_USAGE = 4,       /* the call or one of its values is wrong */
    TRACEKIT_ERROR_NOT_A_TRACE = 5, /* the input is empty or of another format */
    TRACEKIT_ERROR_DAMAGED = 6,   /* the input is damaged, or needs recovery under strict options */
    TRACEKIT_ERROR_LIMIT = 7,     /* the input exceeds a stated limit */
    TRACEKIT_ERROR_CANCELLED = 8, /* the progress handler asked to stop */
    TRACEKIT_ERROR_MISSING = 9    /* the trace lacks something that the operation needs */
} tracekit_status;

/* A few static words for a status. The handle that failed has the full message. */
TRACEKIT_API const char *tracekit_status_text(tracekit_status status);

/* The version of the library in use, such as "1.0.0". */
TRACEKIT_API const char *tracekit_version(void);

#endif
