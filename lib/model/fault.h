/* The faults and oddities that readers meet. Each is also a rule of validation. */
#ifndef TK_MODEL_FAULT_H
#define TK_MODEL_FAULT_H

#include <tracekit/notice.h>
#include <tracekit/validate.h>

/* Faults are static, and are compared by address. */
typedef struct tracekit_rule {
    const char *name; /* public, so it cannot change */
    tracekit_level level;
    tracekit_severity severity;
    const char *cause; /* then, after a semicolon, how the reader recovered */
    const char *cure;
    const char *fix;       /* what repair reports, where the reader's notice does not say it */
    bool inside_event;     /* it lies in an event that is kept */
    bool leaves_out;       /* intact data that has no event, so a copy would lack it */
    bool is_left_in_event; /* the reader passes it on, so writing alone does not remove it */
} tk_fault;

/* A list of faults is a macro with rows X(enumerator, name, level, severity, cause, cure, ...). */
#define TK_FAULT_ENUMERATOR(enumerator, ...) TK_FAULT_##enumerator,
#define TK_FAULT_ROW(enumerator, name_, level_, severity_, cause_, ...)                            \
    {.name = (name_),                                                                              \
     .level = TRACEKIT_NOTICE_##level_,                                                            \
     .severity = TRACEKIT_SEVERITY_##severity_,                                                    \
     .cause = (cause_),                                                                            \
     .cure = __VA_ARGS__},

/* The faults that any format can have. The others are listed in the formats' folders. */
#define TK_COMMON_FAULTS(X)                                                                        \
    X(TRUNCATED, "truncated", MENDED, ERROR, "the trace is cut short; every whole event was kept", \
      "let the producer close the trace, and check for a full disk")                               \
    X(COMPRESSION_DAMAGED, "compression-damaged", LOST, ERROR,                                     \
      "the compressed data is damaged; the rest of this member or frame is lost, and the events "  \
      "just before may be wrong",                                                                  \
      "copy the file again, in binary mode")                                                       \
    X(HOLE, "hole", LOST, ERROR,                                                                   \
      "zeros stand in place of data, as after a crash or a full disk; reading went on at the "     \
      "next whole event",                                                                          \
      "record the trace again, or restore the file from a copy")                                   \
    X(TRAILING_BYTES, "trailing-bytes", MENDED, ERROR,                                             \
      "bytes that are not compressed follow the compressed data; they were left out",              \
      "write nothing else to the file, and truncate it before reuse")

enum {
    TK_COMMON_FAULTS(TK_FAULT_ENUMERATOR) TK_COMMON_FAULT_COUNT
};

extern const tk_fault tk_common_faults[TK_COMMON_FAULT_COUNT];

#define TK_FAULT(name) (&tk_common_faults[TK_FAULT_##name])

#endif
