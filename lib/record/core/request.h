/* An event on its way from the program to a chunk. It borrows all that it points to. */
#ifndef TK_RECORD_CORE_REQUEST_H
#define TK_RECORD_CORE_REQUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <tracekit/record.h>

#include "base/str.h"
#include "record/core/names.h"

typedef struct tk_details {
    const tracekit_detail *items;
    size_t count;
} tk_details;

typedef struct tk_request {
    int phase;
    const tk_name *category;
    const tk_name *name;
    int64_t time;
    int64_t end; /* of a complete event */
    int64_t pid;
    int64_t tid;
    uint64_t id;
    tk_details details; /* of both lists, only the arguments and the stack still count */
    tk_details more;
} tk_request;

static inline size_t tk_request_detail_count(const tk_request *request)
{
    return request->details.count + request->more.count;
}

static inline const tracekit_detail *tk_request_detail(const tk_request *request, size_t index)
{
    size_t first = request->details.count;
    return index < first ? &request->details.items[index] : &request->more.items[index - first];
}

static inline bool tk_detail_is_argument(const tracekit_detail *detail)
{
    return detail->type <= TRACEKIT_DETAIL_KOID;
}

/* Whether it has an argument or a stack. */
static inline bool tk_request_has_content(const tk_request *request)
{
    for (size_t i = 0; i < tk_request_detail_count(request); i++) {
        const tracekit_detail *detail = tk_request_detail(request, i);
        if (tk_detail_is_argument(detail) || detail->type == TRACEKIT_DETAIL_STACK)
            return true;
    }
    return false;
}

/* A string that is NULL is recorded as a null. */
static inline bool tk_detail_has_text(const tracekit_detail *detail)
{
    return (detail->type == TRACEKIT_DETAIL_STRING || detail->type == TRACEKIT_DETAIL_JSON) &&
           detail->value.data;
}

static inline tk_str tk_detail_key(const tracekit_detail *detail)
{
    return tk_str_from(detail->key ? detail->key : "");
}

static inline tk_str tk_detail_text(const tracekit_detail *detail)
{
    size_t size = detail->size == SIZE_MAX ? strlen(detail->value.data) : detail->size;
    return tk_str_of(detail->value.data, TK_MIN(size, (size_t)INT32_MAX));
}

#endif
