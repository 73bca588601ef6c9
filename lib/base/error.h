/* The error that a handle holds. */
#ifndef TK_BASE_ERROR_H
#define TK_BASE_ERROR_H

#include <stdint.h>

#include <tracekit/status.h>

#include "base/compiler.h"

#define TK_NO_OFFSET UINT64_MAX

/* A place in the decompressed input. Line and column count from 1, and are 0 in FXT. */
typedef struct tk_place {
    uint64_t offset;
    uint64_t column;
    uint32_t line;
} tk_place;

#define TK_NOWHERE ((tk_place){.offset = TK_NO_OFFSET})

/* All zeros means no error. The first failure stays; each call below returns its status. */
typedef struct tk_error {
    tracekit_status status;
    uint64_t offset;
    char message[1024];
} tk_error;

tracekit_status tk_fail(tk_error *error, tracekit_status status, const char *format, ...)
    TK_PRINTF(3, 4);

/* Puts "FILE:LINE:COLUMN: " or "FILE: byte OFFSET: " before the message. */
tracekit_status tk_fail_at(tk_error *error, tracekit_status status, const char *file,
                           tk_place place, const char *format, ...) TK_PRINTF(5, 6);

/* An I/O error, with the text for errno after the message. */
tracekit_status tk_fail_errno(tk_error *error, const char *format, ...) TK_PRINTF(2, 3);

tracekit_status tk_fail_memory(tk_error *error);

/* Takes over the failure of another handle, if it has one. */
tracekit_status tk_fail_like(tk_error *error, const tk_error *cause);

/* Returns from the calling function unless the call gives TRACEKIT_OK. */
#define TK_TRY(call)                                                                               \
    do {                                                                                           \
        tracekit_status tried_ = (call);                                                           \
        if (TK_UNLIKELY(tried_ != TRACEKIT_OK))                                                    \
            return tried_;                                                                         \
    } while (0)

#endif
