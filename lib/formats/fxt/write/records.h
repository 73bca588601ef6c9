/* Writing standard records, and the tables of strings and threads that they refer to. */
#ifndef TK_FORMATS_FXT_WRITE_RECORDS_H
#define TK_FORMATS_FXT_WRITE_RECORDS_H

#include "base/buffer.h"
#include "base/map.h"
#include "formats/display/repeats.h"
#include "formats/fxt/format.h"
#include "model/event.h"

enum {
    /* With every string of a record inline and this long, the record still fits. */
    TK_LONGEST_INLINE = 1000,
    TK_THREAD_SLOT_BITS = 9
};

/* A thread as viewers see it. */
typedef struct tk_shown_thread {
    uint32_t pid;
    uint32_t tid;
} tk_shown_thread;

/* The tables of a fixed size. All zeros is empty. */
typedef struct tk_record_tables {
    tk_repeats values;
    struct tk_thread_slot {
        tk_shown_thread thread;
        uint32_t index; /* 0 in a free slot */
    } threads[1 << TK_THREAD_SLOT_BITS];
    unsigned thread_count;
} tk_record_tables;

typedef struct tk_records {
    tk_buffer *out;           /* any failed allocation sets its `failed` */
    tk_record_tables *tables; /* NULL if each event's records stand alone */
    uint32_t generation;      /* counts the provider records, each of which empties the tables */
    tk_map strings;
} tk_records;

/* A string ref, with the text to put inline if it needs that. */
typedef struct tk_string_ref {
    const char *text;
    uint16_t ref;
} tk_string_ref;

/* An argument whose strings are in the table or ready to go inline. */
typedef struct tk_ready_arg {
    uint64_t header;
    tk_string_ref key;
    size_t size; /* of what follows the key: these bytes, or if they are NULL the word */
    const char *bytes;
    uint64_t word;
} tk_ready_arg;

/* An event record. Its strings are short enough; JSON text among its arguments goes as a string. */
typedef struct tk_event_record {
    tk_fxt_event_type type;
    tk_shown_thread thread;
    uint64_t time;
    uint64_t last_word;
    tk_str name;
    tk_str category;
    const tk_arg *args;
    uint32_t arg_count;
} tk_event_record;

TK_ALWAYS_INLINE tk_event_record tk_record_of(const tk_event *event, tk_fxt_event_type type,
                                              tk_shown_thread thread)
{
    return (tk_event_record){type, thread, (uint64_t)TK_MAX(event->time, 0), .name = event->name,
                             .category = event->category};
}

/* What an event record has once its strings and arguments are ready. */
typedef struct tk_ready_event {
    uint64_t header; /* but for the size and the thread */
    size_t words;    /* of the inline strings and the arguments */
    tk_string_ref category;
    tk_string_ref name;
    const tk_ready_arg *args;
    uint32_t arg_count;
    uint32_t thread; /* its index, or 0 to go inline */
} tk_ready_event;

/* Starts a provider of tracekit's own, with empty tables. */
void tk_records_restart(tk_records *records);

/* Whether the tables may run out within the next event. */
static inline bool tk_records_are_crowded(const tk_records *records)
{
    return records->strings.entries.count > TK_FXT_MAX_STRING_INDEX - 128 ||
           records->strings.arena.size > TK_MIB(4);
}

static inline size_t tk_longest_string(const tk_records *records)
{
    return records->tables ? TK_FXT_MAX_STRING : TK_LONGEST_INLINE;
}

static inline size_t tk_inline_words(tk_string_ref string)
{
    return string.ref & TK_FXT_INLINE_STRING ? tk_fxt_words(string.ref - TK_FXT_INLINE_STRING) : 0;
}

TK_ALWAYS_INLINE char *tk_put_stream(char *at, const char *bytes, size_t size)
{
    char *end = at + tk_fxt_words(size) * 8;
    if (size)
        tk_put64(end - 8, 0);
    tk_put_bytes(at, bytes, size);
    return end;
}

static inline char *tk_put_inline(char *at, tk_string_ref string)
{
    if (TK_LIKELY(!(string.ref & TK_FXT_INLINE_STRING)))
        return at;
    return tk_put_stream(at, string.text, string.ref - TK_FXT_INLINE_STRING);
}

/* The tk_ready_ functions may write records, so they come before the note of one that uses them. */

tk_string_ref tk_ready_string(tk_records *records, tk_str text);

/* For the value of an argument, which may go inline. */
uint16_t tk_ready_text(tk_records *records, tk_str text);

/* The narrowest type, which is also the one that viewers expect for scheduling weights. */
static inline tk_fxt_arg_type tk_fxt_type_of(const tk_arg *arg)
{
    static const tk_fxt_arg_type types[] = {
        [TRACEKIT_TYPE_NULL] = TK_FXT_ARG_NULL,       [TRACEKIT_TYPE_BOOL] = TK_FXT_ARG_BOOL,
        [TRACEKIT_TYPE_UINT] = TK_FXT_ARG_UINT64,     [TRACEKIT_TYPE_DOUBLE] = TK_FXT_ARG_DOUBLE,
        [TRACEKIT_TYPE_STRING] = TK_FXT_ARG_STRING,   [TRACEKIT_TYPE_JSON] = TK_FXT_ARG_STRING,
        [TRACEKIT_TYPE_POINTER] = TK_FXT_ARG_POINTER, [TRACEKIT_TYPE_KOID] = TK_FXT_ARG_KOID,
        [TRACEKIT_TYPE_BLOB] = TK_FXT_ARG_BLOB,       [TRACEKIT_TYPE_TIME] = TK_FXT_ARG_INT64};
    if (arg->type != TRACEKIT_TYPE_INT)
        return types[arg->type];
    if (arg->integer >= INT32_MIN && arg->integer <= INT32_MAX)
        return TK_FXT_ARG_INT32;
    return arg->word <= UINT32_MAX ? TK_FXT_ARG_UINT32 : TK_FXT_ARG_INT64;
}

/* These two return the words that the arguments take. */
TK_ALWAYS_INLINE size_t tk_ready_value(tk_records *records, const tk_arg *arg, tk_string_ref key,
                                       tk_ready_arg *ready)
{
    tk_fxt_arg_type type = tk_fxt_type_of(arg);
    uint32_t value = 0;
    size_t size = 0;
    ready->key = key;
    ready->bytes = NULL;
    if (type == TK_FXT_ARG_STRING || type == TK_FXT_ARG_BLOB) {
        value = type == TK_FXT_ARG_BLOB ? arg->text.size : tk_ready_text(records, arg->text);
        size = type == TK_FXT_ARG_BLOB || value & TK_FXT_INLINE_STRING ? arg->text.size : 0;
        ready->bytes = arg->text.data;
    } else if (type <= TK_FXT_ARG_UINT32 || type == TK_FXT_ARG_BOOL) {
        value = (uint32_t)arg->word;
    } else {
        size = sizeof arg->word;
        ready->word = arg->word;
    }
    size_t words = 1 + tk_inline_words(key) + tk_fxt_words(size);
    ready->size = size;
    ready->header = tk_fxt_arg_header(type, words, key.ref, value);
    return words;
}

size_t tk_ready_args(tk_records *records, const tk_arg *args, uint32_t count, tk_ready_arg *ready);

uint32_t tk_define_thread(tk_records *records, tk_shown_thread thread, size_t slot);

TK_ALWAYS_INLINE uint32_t tk_ready_thread(tk_records *records, tk_shown_thread thread)
{
    size_t slot = (thread.pid * 3 + thread.tid) * 0x9e3779b1U >> (32 - TK_THREAD_SLOT_BITS);
    const struct tk_thread_slot *known = &records->tables->threads[slot];
    return TK_LIKELY(known->thread.pid == thread.pid && known->thread.tid == thread.tid &&
                     known->index)
               ? known->index
               : tk_define_thread(records, thread, slot);
}

TK_ALWAYS_INLINE char *tk_put_args(char *at, const tk_ready_arg *ready, uint32_t count)
{
    for (; count--; ready++) {
        at = tk_put_inline(tk_put64(at, ready->header), ready->key);
        if (ready->size)
            at = ready->bytes ? tk_put_stream(at, ready->bytes, ready->size)
                              : tk_put64(at, ready->word);
    }
    return at;
}

TK_ALWAYS_INLINE void tk_put_event_record(tk_records *records, const tk_event_record *event,
                                          const tk_ready_event *ready)
{

    bool has_last_word = tk_fxt_has_last_word(event->type);
    size_t words = (ready->thread ? 2U : 4U) + ready->words + has_last_word;
    char *at = tk_buffer_room(records->out, words * 8);
    if (TK_UNLIKELY(!at))
        return;
    at = tk_put64(at, ready->header | tk_fxt_event_header(words, 0, 0, ready->thread, 0, 0));
    at = tk_put64(at, event->time);
    if (TK_UNLIKELY(!ready->thread))
        at = tk_put64(tk_put64(at, event->thread.pid), event->thread.tid);
    at = tk_put_inline(tk_put_inline(at, ready->category), ready->name);
    at = tk_put_args(at, ready->args, ready->arg_count);
    tk_buffer_commit(records->out, has_last_word ? tk_put64(at, event->last_word) : at);
}

/* `note` holds blob records, and is left empty. */
void tk_write_note(tk_records *records, tk_buffer *note);

/* The note comes right before the record. */
void tk_write_event_record(tk_records *records, const tk_event_record *event, tk_buffer *note);

/* Names the thread, or its process. The first argument is the name; the others go with it. */
void tk_write_name_record(tk_records *records, tk_shown_thread thread, bool of_process,
                          const tk_arg *args, uint32_t count, tk_buffer *note);

void tk_records_free(tk_records *records);

#endif
