/* Giving notices to the caller's handler. */
#ifndef TK_MODEL_NOTICE_H
#define TK_MODEL_NOTICE_H

#include <tracekit/notice.h>

#include "base/error.h"
#include "model/fault.h"
#include "model/options.h"

typedef struct tracekit_notice {
    tracekit_level level;
    const tk_fault *fault; /* NULL unless a reader gave the notice */
    const char *rule;
    const char *message;
    const char *file;
    tk_place place;
    uint64_t count;
} tk_notice;

/* Both must run on the thread that called the library. */
void tk_deliver_notice(const tk_options *options, const tk_notice *notice);

/* A notice of an operation or a writer. `file` may be NULL. */
void tk_notify(const tk_options *options, tracekit_level level, const char *rule, const char *file,
               const char *format, ...) TK_PRINTF(5, 6);

#endif
