/* The state that the parts of the FXT decoder share, and the reading of a record's fields. */
#ifndef TK_FXT_READ_READING_H
#define TK_FXT_READ_READING_H

#include "base/map.h"
#include "base/word_map.h"
#include "fxt/format.h"
#include "fxt/shape.h"
#include "io/input.h"
#include "mend/mender.h"
#include "model/decoder.h"

/* A string or a shape. Its bytes may be redefined at any time, so each batch gets a copy. */
typedef struct tk_fxt_entry {
    tk_str own; /* `data` is NULL while it is undefined */
    const void *copy;
    uint64_t batch; /* that the copy is in */
} tk_fxt_entry;

enum {
    TK_FXT_PAGE_ENTRIES = 128,
    TK_FXT_TABLE_PAGES = 256,
    TK_FXT_NO_REF = 0x10000
};

/* Pages are made as they are needed, so that a few high indices cost little. */
typedef struct tk_fxt_table {
    tk_fxt_entry *pages[TK_FXT_TABLE_PAGES];
    size_t page_count; /* of those that are not NULL */
} tk_fxt_table;

/* NULL, or an entry that may be undefined. */
static inline tk_fxt_entry *tk_fxt_entry_at(const tk_fxt_table *table, uint64_t index)
{
    tk_fxt_entry *page =
        index <= TK_FXT_MAX_STRING_INDEX ? table->pages[index / TK_FXT_PAGE_ENTRIES] : NULL;
    return page ? &page[index % TK_FXT_PAGE_ENTRIES] : NULL;
}

typedef struct tk_fxt_thread {
    uint64_t pid;
    uint64_t tid;
    bool is_defined;
} tk_fxt_thread;

typedef struct tk_fxt_provider {
    uint64_t tick_rate; /* 0 until it has its own */
    tk_fxt_table strings;
    TK_ARRAY(tk_fxt_thread) threads;
} tk_fxt_provider;

/* Reading a field past `end` gives zeros, and marks the record as broken. */
typedef struct tk_fxt_record {
    uint64_t header;
    const char *start;
    const char *at;
    const char *end;
    bool is_swapped;
    bool is_broken;
    uint64_t faults; /* a bit for each that was met */
} tk_fxt_record;

/* What the last note says of the next record. */
typedef enum tk_fxt_pending {
    TK_PENDING_NOTHING,
    TK_PENDING_SHAPE,
    TK_PENDING_HIDE
} tk_fxt_pending;

typedef struct tk_fxt_reading {
    tk_decoder decoder;
    const char *name;
    const tk_options *options;
    tk_input *input;
    tk_buffer bytes;
    size_t at;
    uint64_t offset; /* of `bytes` in the input */
    bool has_ended;
    bool is_swapped;
    size_t largest_record;
    uint64_t end_of_zeros;
    uint64_t group_offset; /* of the first record since the last event */

    /* Of the call in progress. */
    tk_batch *batch;
    uint64_t batch_number;
    tk_error *error;

    tk_word_map providers;
    tk_fxt_provider *provider;
    size_t table_bytes;
    uint64_t last_tick_rate;
    tk_fxt_thread last_threads[TK_FXT_MAX_THREAD_INDEX + 1]; /* whichever provider defined them */

    uint64_t note_name_ref; /* a string index known to name notes, or TK_FXT_NO_REF */
    tk_fxt_table shapes;
    uint32_t current_shapes[TK_FXT_EVENT_TYPES];
    tk_buffer note; /* its parts so far, or what the next record takes from it */
    bool has_parts;
    tk_fxt_pending pending;
    uint64_t pending_head;

    tk_mender member;
    tk_buffer member_key;
    tk_buffer member_text;
    bool in_member;

    tk_word_map flows[2]; /* the newer and the older ones, to their labels */
    tk_map flow_labels;
} tk_fxt_reading;

static inline void tk_fxt_note_fault(tk_fxt_record *record, tk_fault fault)
{
    record->faults |= UINT64_C(1) << fault;
}

/* `used` are the header's bits that mean something beyond its type and size. */
static inline void tk_fxt_check_reserved(tk_fxt_record *record, uint64_t header, uint64_t used)
{
    if (TK_UNLIKELY(header & ~(used | 0xffff)))
        tk_fxt_note_fault(record, TK_FAULT_FXT_RESERVED_BITS);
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
    tk_str bytes = tk_str_of(record->at, size);
    record->at += tk_fxt_words(size) * 8;
    return bytes;
}

/* tables.c */
bool tk_fxt_select_provider(tk_fxt_reading *reading, uint64_t id, bool afresh);
void tk_fxt_forget_providers(tk_fxt_reading *reading);
void tk_fxt_define(tk_fxt_reading *reading, tk_fxt_table *table, size_t index, tk_str bytes);
void tk_fxt_clear_table(tk_fxt_reading *reading, tk_fxt_table *table);
void tk_fxt_define_thread(tk_fxt_reading *reading, size_t index, uint64_t pid, uint64_t tid);
tk_str tk_fxt_other_string(tk_fxt_reading *reading, tk_fxt_record *record, unsigned ref);
tk_fxt_thread tk_fxt_undefined_thread(tk_fxt_reading *reading, tk_fxt_record *record, unsigned ref);
int64_t tk_fxt_scale_ticks(tk_fxt_reading *reading, tk_fxt_record *record, uint64_t ticks);

static inline tk_u128 tk_fxt_nanoseconds(uint64_t ticks, uint64_t rate)
{
    return ((tk_u128)ticks * TK_FXT_NANOSECOND_RATE + rate / 2) / rate;
}

/* The string of a ref, in the batch. */
TK_ALWAYS_INLINE tk_str tk_fxt_string(tk_fxt_reading *reading, tk_fxt_record *record, uint64_t ref)
{
    if (ref == 0)
        return TK_STR("");
    const tk_fxt_entry *entry = tk_fxt_entry_at(&reading->provider->strings, ref);
    if (TK_UNLIKELY(!entry || entry->batch != reading->batch_number))
        return tk_fxt_other_string(reading, record, (unsigned)ref);
    return (tk_str){entry->copy, entry->own.size, entry->own.hash};
}

static inline bool tk_fxt_has_thread(const tk_fxt_reading *reading, uint64_t ref)
{
    return ref < reading->provider->threads.count &&
           reading->provider->threads.items[ref].is_defined;
}

/* The thread of a ref other than 0. */
static inline tk_fxt_thread tk_fxt_indexed_thread(tk_fxt_reading *reading, tk_fxt_record *record,
                                                  uint64_t ref)
{
    return TK_LIKELY(tk_fxt_has_thread(reading, ref))
               ? reading->provider->threads.items[ref]
               : tk_fxt_undefined_thread(reading, record, (unsigned)ref);
}

TK_ALWAYS_INLINE int64_t tk_fxt_time(tk_fxt_reading *reading, tk_fxt_record *record, uint64_t ticks)
{
    if (TK_LIKELY(reading->provider->tick_rate == TK_FXT_NANOSECOND_RATE && ticks <= INT64_MAX))
        return (int64_t)ticks;
    return tk_fxt_scale_ticks(reading, record, ticks);
}

/* The shape of that index, in the batch; or NULL. */
TK_ALWAYS_INLINE const tk_shape *tk_fxt_shape_at(tk_fxt_reading *reading, uint64_t index)
{
    tk_fxt_entry *entry = tk_fxt_entry_at(&reading->shapes, index);
    if (!entry || !entry->own.data)
        return NULL;
    if (TK_UNLIKELY(entry->batch != reading->batch_number)) {
        entry->copy = tk_shape_read(entry->own, &reading->batch->arena);
        entry->batch = reading->batch_number;
    }
    return entry->copy;
}

/* A begin keeps the length that its note gives only where the file stands in for a sort. */
static inline void tk_fxt_settle_length(const tk_fxt_reading *reading, tk_event *event)
{
    if (TK_UNLIKELY(event->flags & TK_MEASURED) && !reading->decoder.gives_lengths) {
        event->flags &= (uint16_t)~TK_MEASURED;
        event->duration = 0;
    }
}

/* usual.c: takes records while they are usual and the batch has room. */
void tk_fxt_take_usual(tk_fxt_reading *reading);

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

/* args.c: reads `count` arguments to `args`, and may move the record's end on. */
void tk_fxt_read_args(tk_fxt_reading *reading, tk_fxt_record *record, tk_arg *args, uint32_t count);

/* events.c: returns the record's last word. */
uint64_t tk_fxt_read_event(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event);
void tk_fxt_add_plain_fields(tk_fxt_reading *reading, tk_event *event, uint64_t last_word);

/* flows.c */
void tk_fxt_label_flow(tk_fxt_reading *reading, tk_event *event, uint64_t id);

/* others.c: any record that gives an event and is no event record. */
void tk_fxt_read_other(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event);

/* notes.c */
bool tk_fxt_take_note(tk_fxt_reading *reading, tk_fxt_record *record);

/* `type` is TK_FXT_EVENT_TYPES for other records. False if the event is to be dropped. */
bool tk_fxt_apply_notes(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event,
                        unsigned type, uint64_t last_word);

/* Drops what waits for more, and returns whether there was anything. */
bool tk_fxt_drop_open_notes(tk_fxt_reading *reading);

/* members.c */
bool tk_fxt_take_member(tk_fxt_reading *reading, const tk_str *key, tk_str text, bool continues);
void tk_fxt_close_member(tk_fxt_reading *reading);

#endif
