/* One record, and the reading of its fields. */
#ifndef TK_FORMATS_FXT_READ_RECORD_H
#define TK_FORMATS_FXT_READ_RECORD_H

#include "formats/fxt/faults.h"
#include "formats/fxt/format.h"
#include "model/event.h"

/* Reading a field past `end` gives zeros, and marks the record as broken. */
typedef struct tk_fxt_record {
    uint64_t header;
    const char *start;
    const char *at;
    const char *end;
    bool is_swapped;
    bool is_valid; /* strictly: see framing.h */
    bool is_junk;  /* these bytes only seemed to be a record */
    bool is_broken;
    uint64_t faults; /* a bit for each that was met */
} tk_fxt_record;

static inline void tk_fxt_mark_fault(tk_fxt_record *record, tk_fxt_fault fault)
{
    record->faults |= UINT64_C(1) << fault;
}

/* `used` are the header's bits that mean something beyond its type and size. */
static inline void tk_fxt_check_reserved(tk_fxt_record *record, uint64_t header, uint64_t used)
{
    if (TK_UNLIKELY(header & ~(used | 0xffff)))
        tk_fxt_mark_fault(record, TK_FAULT_FXT_RESERVED_BITS);
}

static inline uint64_t tk_fxt_load(const char *at, bool is_swapped)
{
    return TK_UNLIKELY(is_swapped) ? __builtin_bswap64(tk_load64(at)) : tk_load64(at);
}

TK_ALWAYS_INLINE uint64_t tk_fxt_word(tk_fxt_record *record)
{
    if (TK_UNLIKELY(record->at == record->end)) {
        record->is_broken = true;
        return 0;
    }
    record->at += 8;
    return tk_fxt_load(record->at - 8, record->is_swapped);
}

/* The bytes stay in the input's buffer. */
TK_ALWAYS_INLINE tk_str tk_fxt_stream(tk_fxt_record *record, uint64_t size)
{
    if (TK_UNLIKELY(size > (uint64_t)(record->end - record->at))) {
        record->is_broken = true;
        return TK_STR("");
    }
    tk_str bytes = tk_str_of(record->at, (size_t)size);
    record->at += tk_fxt_words((size_t)size) * 8;
    return bytes;
}

/* For a type of argument whose value is a word of its own. */
static inline tracekit_type tk_fxt_type_of_word(uint64_t type, uint64_t word)
{
    static const tracekit_type types[] = {[TK_FXT_ARG_INT64] = TRACEKIT_TYPE_INT,
                                          [TK_FXT_ARG_UINT64] = TRACEKIT_TYPE_UINT,
                                          [TK_FXT_ARG_DOUBLE] = TRACEKIT_TYPE_DOUBLE,
                                          [TK_FXT_ARG_POINTER] = TRACEKIT_TYPE_POINTER,
                                          [TK_FXT_ARG_KOID] = TRACEKIT_TYPE_KOID};
    return type == TK_FXT_ARG_UINT64 && word <= INT64_MAX ? TRACEKIT_TYPE_INT : types[type];
}

#endif
