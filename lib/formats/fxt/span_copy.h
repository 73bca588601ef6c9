/*
 * A fast path for the spans of instrumented functions, which come by the million.
 *
 * The recorder has written them as FXT that displays correctly, and only their names, which are
 * addresses, have to change. So their records are copied to the front of an FXT output as they are,
 * after new string records. Everything else goes on to a reader, and through the writer's sort.
 */
#ifndef TK_FORMATS_FXT_SPAN_COPY_H
#define TK_FORMATS_FXT_SPAN_COPY_H

#include <tracekit/writer.h>

#include "base/str.h"

typedef struct tk_span_copy tk_span_copy;

typedef struct tk_span_copy_hooks {
    void *context;
    /* The caller's state for a thread. NULL keeps its spans from being copied. */
    void *(*find_thread)(void *context, int64_t pid, int64_t tid);
    /* Returns whether the span may be copied. */
    bool (*accept)(void *context, void *thread, int64_t pid, int64_t tid, int64_t start,
                   int64_t end);
    tk_str (*function_name)(void *context, uint64_t address, int64_t time);
} tk_span_copy_hooks;

/* NULL unless the writer sorts into FXT and the file is large enough to gain from it. */
tk_span_copy *tk_span_copy_open(const char *path, tracekit_writer *writer,
                                tk_span_copy_hooks hooks);

/* A tracekit_read_callback that gives the records which were not copied. It calls the hooks. */
ptrdiff_t tk_span_copy_read(void *context, void *buffer, size_t size);

/* Accepts NULL. */
void tk_span_copy_close(tk_span_copy *copy);

#endif
