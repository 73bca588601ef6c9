/* The layout of FXT's records. tracekit-fxt(5) describes what tracekit adds to them. */
#ifndef TK_FORMATS_FXT_FORMAT_H
#define TK_FORMATS_FXT_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TK_FXT_MAGIC UINT64_C(0x0016547846040010)
#define TK_FXT_NANOSECOND_RATE UINT64_C(1000000000)

enum {
    TK_FXT_MAX_WORDS = 4095, /* of a record, and of a large record that viewers survive */
    TK_FXT_MAX_ARGS = 15,
    TK_FXT_MAX_STRING = 32000,
    TK_FXT_MAX_STRING_INDEX = 0x7fff,
    TK_FXT_MAX_THREAD_INDEX = 0xff,
    TK_FXT_INLINE_STRING = 0x8000, /* in a string ref, with the length */
};

typedef enum tk_fxt_record_type {
    TK_FXT_METADATA = 0,
    TK_FXT_INITIALIZATION = 1,
    TK_FXT_STRING = 2,
    TK_FXT_THREAD = 3,
    TK_FXT_EVENT = 4,
    TK_FXT_BLOB = 5,
    TK_FXT_USERSPACE_OBJECT = 6,
    TK_FXT_KERNEL_OBJECT = 7,
    TK_FXT_SCHEDULING = 8,
    TK_FXT_LOG = 9,
    TK_FXT_PROFILER = 10,
    TK_FXT_LARGE = 15,
} tk_fxt_record_type;

enum {
    TK_FXT_PROVIDER_INFO = 1,
    TK_FXT_PROVIDER_SECTION = 2,
    TK_FXT_PROVIDER_EVENT = 3,
};

typedef enum tk_fxt_event_type {
    TK_FXT_INSTANT = 0,
    TK_FXT_COUNTER = 1,
    TK_FXT_BEGIN = 2,
    TK_FXT_END = 3,
    TK_FXT_COMPLETE = 4,
    TK_FXT_ASYNC_BEGIN = 5,
    TK_FXT_ASYNC_INSTANT = 6,
    TK_FXT_ASYNC_END = 7,
    TK_FXT_FLOW_BEGIN = 8,
    TK_FXT_FLOW_STEP = 9,
    TK_FXT_FLOW_END = 10,
    TK_FXT_EVENT_TYPES = 11,
} tk_fxt_event_type;

/* The phase of each event type. */
#define TK_FXT_PHASES "iCBEXbnestf"

typedef enum tk_fxt_arg_type {
    TK_FXT_ARG_NULL = 0,
    TK_FXT_ARG_INT32 = 1,
    TK_FXT_ARG_UINT32 = 2,
    TK_FXT_ARG_INT64 = 3,
    TK_FXT_ARG_UINT64 = 4,
    TK_FXT_ARG_DOUBLE = 5,
    TK_FXT_ARG_STRING = 6,
    TK_FXT_ARG_POINTER = 7,
    TK_FXT_ARG_KOID = 8,
    TK_FXT_ARG_BOOL = 9,
    TK_FXT_ARG_BLOB = 10,
} tk_fxt_arg_type;

enum {
    TK_FXT_PROCESS_OBJECT = 1,
    TK_FXT_THREAD_OBJECT = 2
};
enum {
    TK_FXT_RAW_BLOB = 1
};

/* The words that hold so many bytes. */
static inline size_t tk_fxt_words(size_t bytes)
{
    return (bytes + 7) / 8;
}

static inline uint64_t tk_fxt_mask(unsigned count)
{
    return (UINT64_C(1) << count) - 1;
}

/* A field of at most 32 bits. */
static inline size_t tk_fxt_bits(uint64_t word, unsigned first, unsigned count)
{
    return (size_t)(word >> first & tk_fxt_mask(count));
}

/* Whether the record of this event type ends with an id, or with the time of its end. */
static inline bool tk_fxt_has_last_word(uint64_t type)
{
    return type == TK_FXT_COUNTER || type >= TK_FXT_COMPLETE;
}

/* In the builders below, `words` counts the header too. This one also starts an argument. */
static inline uint64_t tk_fxt_header(unsigned type, uint64_t words)
{
    return type | words << 4;
}

static inline uint64_t tk_fxt_provider_header(uint64_t words, uint64_t id, uint64_t name_size)
{
    return tk_fxt_header(TK_FXT_METADATA, words) | TK_FXT_PROVIDER_INFO << 16 | id << 20 |
           name_size << 52;
}

static inline uint64_t tk_fxt_string_header(uint64_t words, uint64_t index, uint64_t size)
{
    return tk_fxt_header(TK_FXT_STRING, words) | index << 16 | size << 32;
}

static inline uint64_t tk_fxt_thread_header(uint64_t index)
{
    return tk_fxt_header(TK_FXT_THREAD, 3) | index << 16;
}

static inline uint64_t tk_fxt_event_header(uint64_t words, tk_fxt_event_type type,
                                           uint64_t arg_count, uint64_t thread_ref,
                                           uint64_t category_ref, uint64_t name_ref)
{
    return tk_fxt_header(TK_FXT_EVENT, words) | (uint64_t)type << 16 | arg_count << 20 |
           thread_ref << 24 | category_ref << 32 | name_ref << 48;
}

static inline uint64_t tk_fxt_blob_header(uint64_t words, uint64_t name_ref, uint64_t size,
                                          uint64_t blob_type)
{
    return tk_fxt_header(TK_FXT_BLOB, words) | name_ref << 16 | size << 32 | blob_type << 48;
}

static inline uint64_t tk_fxt_kernel_object_header(uint64_t words, uint64_t object_type,
                                                   uint64_t name_ref, uint64_t arg_count)
{
    return tk_fxt_header(TK_FXT_KERNEL_OBJECT, words) | object_type << 16 | name_ref << 24 |
           arg_count << 40;
}

static inline uint64_t tk_fxt_arg_header(tk_fxt_arg_type type, uint64_t words, uint64_t name_ref,
                                         uint32_t value)
{
    return tk_fxt_header(type, words) | name_ref << 16 | (uint64_t)value << 32;
}

#endif
