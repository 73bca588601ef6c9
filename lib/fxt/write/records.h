/* Writing standard records, and the tables of strings and threads that they refer to. */
#ifndef TK_FXT_WRITE_RECORDS_H
#define TK_FXT_WRITE_RECORDS_H

#include "base/buffer.h"
#include "base/map.h"
#include "fxt/format.h"
#include "model/event.h"

enum {
    /* With every string of a record inline and this long, the record still fits. */
    TK_LONGEST_INLINE = 1000,
    TK_RECENT_VALUES = 16384,
    TK_KNOWN_STRINGS = 256,
};

/* A thread as viewers see it, with its index for as long as the tables last. */
typedef struct tk_shown_thread {
    uint32_t pid;
    uint32_t tid;
    uint32_t generation;
    uint8_t index;
} tk_shown_thread;

/* Within a batch, a string from a table is at one address, which spares comparing its bytes. */
typedef struct tk_known_string {
    const char *data;
    uint32_t size;
    uint16_t ref;
} tk_known_string;

typedef struct tk_records {
    tk_buffer *out; /* whose `failed` stands for any lack of memory */
    bool has_tables;
    uint32_t generation; /* counts the provider records, each of which empties the tables */
    unsigned thread_count;
    tk_map strings;
    uint16_t *recent_values; /* by the low bits of a value's hash, the high ones */
    tk_known_string known[TK_KNOWN_STRINGS];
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
    tk_str stream; /* of a value that is inline */
    uint64_t word;
    bool has_word;
} tk_ready_arg;

/* An event record. Its strings are short enough; JSON text among its arguments goes as a string. */
typedef struct tk_event_record {
    tk_fxt_event_type type;
    tk_shown_thread *thread;
    uint64_t time;
    uint64_t last_word;
    tk_str name;
    tk_str category;
    const tk_arg *args;
    uint32_t arg_count;
} tk_event_record;

/* Starts a provider of tracekit's own, with empty tables. */
void tk_records_restart(tk_records *records);

static inline void tk_records_forget_addresses(tk_records *records)
{
    memset(records->known, 0, sizeof records->known);
}

/* Whether the tables may run out within the next event. */
static inline bool tk_records_are_crowded(const tk_records *records)
{
    return records->strings.entries.count > TK_FXT_MAX_STRING_INDEX - 128 ||
           records->strings.arena.size > TK_MIB(4);
}

static inline size_t tk_longest_string(const tk_records *records)
{
    return records->has_tables ? TK_FXT_MAX_STRING : TK_LONGEST_INLINE;
}

/* Both may write string records, so they come before any note of the record that uses them. */
tk_string_ref tk_ready_string(tk_records *records, tk_str text);
size_t tk_ready_args(tk_records *records, const tk_arg *args, uint32_t count, tk_ready_arg *ready);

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

char *tk_put_args(char *at, const tk_ready_arg *ready, uint32_t count);

/* `note` holds blob records that must stand right before this one, and is left empty. */
void tk_write_event_record(tk_records *records, const tk_event_record *event, tk_buffer *note);

/* Names the thread, or its process. The first argument is the name; the others go with it. */
void tk_write_name_record(tk_records *records, const tk_shown_thread *thread, bool of_process,
                          const tk_arg *args, uint32_t count, tk_buffer *note);

void tk_records_free(tk_records *records);

#endif
