/* The state that the parts of the FXT decoder share, and the calls between them. */
#ifndef TK_FORMATS_FXT_READ_READING_H
#define TK_FORMATS_FXT_READ_READING_H

#include "base/map.h"
#include "base/word_map.h"
#include "formats/fxt/format.h"
#include "formats/fxt/note.h"
#include "formats/fxt/read/framing.h"
#include "formats/fxt/seal.h"
#include "formats/json_syntax/member.h"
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
    TK_FXT_NO_REF = 0x10000,
    TK_LOST_SHAPE = TK_MAX_SHAPE_INDEX + 1, /* an index that is never defined */
    TK_FXT_RECENT_DEFINITIONS = 8
};

/* Stands for the provider after a gap, until a record names one. */
#define TK_FXT_LOST_PROVIDER (UINT64_C(1) << 32)

/* Pages are made as they are needed, so that a few high indices cost little. */
typedef struct tk_fxt_table {
    tk_fxt_entry *pages[TK_FXT_TABLE_PAGES];
    size_t page_count; /* of those that are not NULL */
} tk_fxt_table;

/* NULL, or an entry that may be undefined. */
TK_ALWAYS_INLINE tk_fxt_entry *tk_fxt_entry_at(const tk_fxt_table *table, uint64_t index)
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
    bool is_converted;  /* our writer made it, so its flows have the ids of the event model */
    tk_fxt_table strings;
    TK_ARRAY(tk_fxt_thread) threads;
} tk_fxt_provider;

/* What the last note says of the next record. */
typedef enum tk_fxt_pending {
    TK_PENDING_NOTHING,
    TK_PENDING_SHAPE,
    TK_PENDING_HIDE,
    TK_PENDING_LOST /* it may have had a note in a gap */
} tk_fxt_pending;

/* The shape of an event type's records that have no note. */
typedef struct tk_fxt_current {
    uint32_t index;
    uint64_t changes;
    uint64_t since; /* about the offset of the last change */
} tk_fxt_current;

/* Who wrote the records, by their provider's name. The encoder writes only valid ones. */
typedef enum tk_fxt_author {
    TK_FXT_BY_OTHER,
    TK_FXT_BY_ENCODER,
    TK_FXT_BY_RECORDER
} tk_fxt_author;

/* The latest row of records that were read although they are not strictly valid. */
typedef struct tk_fxt_suspects {
    uint64_t start;
    uint64_t end;
    unsigned count;
    uint64_t batch;
    size_t events_before; /* without an event whose record ends at `start` */
    uint64_t tick_rate;   /* before them */
} tk_fxt_suspects;

typedef struct tk_fxt_definition {
    uint64_t end; /* the offset after its record */
    size_t index;
    bool is_thread;
} tk_fxt_definition;

typedef struct tk_fxt_skim {
    bool is_on;
    uint64_t address;       /* of the next event */
    const uint64_t *wanted; /* the addresses that are still to come, in order */
    size_t count;
} tk_fxt_skim;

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
    uint64_t group_offset; /* of the first record since the last event */

    /* Of the call in progress. */
    tk_batch *batch;
    uint64_t batch_number;
    tk_error *error;

    tk_word_map providers;
    tk_fxt_provider *provider;
    uint64_t provider_id;
    tk_fxt_author author;
    size_t table_bytes;
    uint64_t last_tick_rate;
    tk_fxt_thread last_threads[TK_FXT_MAX_THREAD_INDEX + 1]; /* whichever provider defined them */

    uint64_t note_name_ref; /* a string index known to name notes, or TK_FXT_NO_REF */
    tk_fxt_table shapes;
    tk_fxt_current current_shapes[TK_FXT_EVENT_TYPES];
    tk_buffer note; /* its parts so far, or what the next record takes from it */
    bool has_parts;
    tk_fxt_pending pending;
    uint64_t pending_head;

    tk_member_reader member;

    tk_word_map flows[2]; /* the newer and the older ones, to their labels */
    tk_map flow_labels;

    /* For finding damage, and reading on after it. A magic record resets the flags. */
    bool is_damaged;
    bool lacks_start;
    bool alternates_providers; /* a section has returned to an earlier one */
    bool rebinds_strings;      /* the producer gives an index a new meaning */
    bool rebinds_threads;
    bool may_skip_strings; /* the next index need not follow `last_string` */
    size_t last_string;
    tk_fxt_suspects suspects;
    tk_fxt_definition definitions[TK_FXT_RECENT_DEFINITIONS]; /* a ring */
    size_t definition_count;
    bool awaits_index;     /* an opening note has promised one */
    uint64_t landmark;     /* the number in the first since the tables were emptied, or 0 */
    bool follows_landmark; /* and the next has not been looked at */
    bool may_be_sealed;
    tk_sealed_bytes sealed; /* from the magic record up to `summed_to` */
    uint64_t summed_to;
    /* Set if the input is just one section. `sealed` is then all that it has given. */
    const struct tk_fxt_section *section;
    tk_fxt_skim skim;
} tk_fxt_reading;

static inline uint64_t tk_fxt_offset(const tk_fxt_reading *reading)
{
    return reading->offset + reading->at;
}

static inline tk_fxt_bytes tk_fxt_at_hand(const tk_fxt_reading *reading)
{
    return (tk_fxt_bytes){reading->bytes.data, reading->bytes.size, reading->is_swapped};
}

static inline bool tk_fxt_is_past_the_bytes(const tk_fxt_reading *reading,
                                            const tk_fxt_record *record)
{
    return record->end > reading->bytes.data + reading->bytes.size;
}

static inline void tk_fxt_diagnose(tk_fxt_reading *reading, const tk_fault *fault, uint64_t offset)
{
    if (!tk_batch_diagnose(reading->batch, fault, (tk_place){.offset = offset}))
        tk_fail_memory(reading->error);
}

/* Whether a file that has ended was cut between two records. Damage may have hidden its index. */
static inline bool tk_fxt_lacks_end(const tk_fxt_reading *reading)
{
    return reading->awaits_index && !reading->section && !reading->is_damaged;
}

TK_ALWAYS_INLINE void tk_fxt_set_current(tk_fxt_reading *reading, uint64_t type, uint64_t index)
{
    tk_fxt_current *current = &reading->current_shapes[type];
    if (current->index != index)
        *current = (tk_fxt_current){(uint32_t)index, current->changes + 1, reading->group_offset};
}

/* A begin keeps the length that its note gives only where the file stands in for a sort. */
TK_ALWAYS_INLINE void tk_fxt_settle_length(const tk_fxt_reading *reading, tk_event *event)
{
    if (!reading->decoder.gives_lengths)
        tk_event_forget_length(event);
}

/* bytes.c: the slow part of tk_fxt_fill. */
bool tk_fxt_read_more(tk_fxt_reading *reading, uint64_t size);

/* Reads until `size` bytes are at hand, which may move them. False if the input ends. */
static inline bool tk_fxt_fill(tk_fxt_reading *reading, uint64_t size)
{
    return reading->bytes.size - reading->at >= size || tk_fxt_read_more(reading, size);
}

/* Whether the seal that is next matches the bytes since the last magic record. */
bool tk_fxt_matches_seal(tk_fxt_reading *reading, tk_sealed_bytes seal);

/* records.c: the event, if there is one, stands just past the batch's count. */
tk_event *tk_fxt_read_record(tk_fxt_reading *reading, tk_fxt_record *record);

/* damage.c: whether the record at hand, though not strictly valid, can be a producer's slip. */
bool tk_fxt_is_tolerable(const tk_fxt_reading *reading, size_t size);

/* Call this at a record that is not strictly valid, with the tick rate before it. */
void tk_fxt_add_suspect(tk_fxt_reading *reading, uint64_t tick_rate);

/* Reports the fault here, and goes on at the next records. */
void tk_fxt_skip_damage(tk_fxt_reading *reading, const tk_fault *fault);

/* Goes on at the first records, where bytes are missing before those at hand. */
void tk_fxt_skip_lost_start(tk_fxt_reading *reading);

/* gap.c: forgets what may have changed in a gap that ends here, and has at least that size. */
void tk_fxt_cross_gap(tk_fxt_reading *reading, uint64_t gap_size);

/* After a landmark: skips to the next if an unseen gap has led into another section. */
void tk_fxt_check_next_landmark(tk_fxt_reading *reading);

/* fast_path.c: takes simple records while the batch has room. */
void tk_fxt_take_fast(tk_fxt_reading *reading);

/* skim.c: takes the place of the fast path; and drops what the slow path has added in vain. */
void tk_fxt_pass_unwanted(tk_fxt_reading *reading);
void tk_fxt_keep_wanted(tk_fxt_reading *reading, size_t count_before);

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

#endif
