/* The state that the parts of the FXT decoder share, and the calls between them. */
#ifndef TK_FORMATS_FXT_READ_READING_H
#define TK_FORMATS_FXT_READ_READING_H

#include "base/map.h"
#include "base/word_map.h"
#include "formats/fxt/format.h"
#include "formats/fxt/read/record.h"
#include "formats/fxt/shape.h"
#include "formats/json_syntax/recovery.h"
#include "io/input.h"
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

    tk_recovery member;
    tk_buffer member_key;
    tk_buffer member_text;
    bool in_member;

    tk_word_map flows[2]; /* the newer and the older ones, to their labels */
    tk_map flow_labels;
} tk_fxt_reading;

/* A begin keeps the length that its note gives only where the file stands in for a sort. */
static inline void tk_fxt_settle_length(const tk_fxt_reading *reading, tk_event *event)
{
    if (!reading->decoder.gives_lengths)
        tk_event_forget_length(event);
}

/* fast_path.c: takes simple records while the batch has room. */
void tk_fxt_take_fast(tk_fxt_reading *reading);

/* args.c: reads `count` arguments to `args`, and may move the record's end on. */
void tk_fxt_read_args(tk_fxt_reading *reading, tk_fxt_record *record, tk_arg *args, uint32_t count);

/* events.c: returns the record's last word. */
uint64_t tk_fxt_read_event(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event);
void tk_fxt_add_plain_fields(tk_fxt_reading *reading, tk_event *event, uint64_t last_word);

/* flows.c */
void tk_fxt_label_flow(tk_fxt_reading *reading, tk_event *event, uint64_t id);

/* others.c: any record that gives an event and is not an event record. */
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
