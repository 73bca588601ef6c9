/*
 * What is still known after a gap: which strings, threads and shapes cannot have changed in it.
 *
 * Forgetting all would lose the rest of most files, which define a string once. So a table is kept
 * unless the records before the gap, or the first ones after it, show that it may have changed.
 * Events that use what is not kept are skipped, and counted.
 */
#include "formats/fxt/index.h"
#include "formats/fxt/kinds.h"
#include "formats/fxt/read/tables.h"
#include "formats/shapes/note_bytes.h"

enum {
    LOOK_AHEAD = 256 * 1024,
    FARTHEST_LANDMARK = 8 * 1024 * 1024,
    MANY_STRINGS = 1024,
    LEAST_BYTES_PER_STRING = 32 /* in the encoder's files, with the ref that uses it */
};

/* What the valid records after a gap show, up to the next provider's. */
typedef struct evidence {
    size_t size;
    size_t first_string; /* the first index that they define, or 0 */
    uint64_t landmark;   /* the number in the first, or 0 */
    bool rebinds;
    ptrdiff_t strangers; /* uses of threads that are not defined, less uses of those that are */
    bool defines_thread[TK_FXT_MAX_THREAD_INDEX + 1];
    bool ends_at_provider;
    bool ends_at_section;
    bool has_encoder_mark;
    bool has_blobs;
    bool sets_shape[TK_FXT_EVENT_TYPES];
} evidence;

static tk_str string_of(const char *record, uint64_t header)
{
    return tk_str_of(record + 8, tk_fxt_bits(header, 32, 15));
}

/* Whether the blob is a note that makes a shape current. */
static bool sets_shape(const tk_fxt_reading *reading, const char *record, uint64_t header)
{
    if (tk_fxt_bits(header, 16, 16) != reading->note_name_ref)
        return false;
    tk_note_bytes note = tk_note_bytes_of(record + 8, tk_fxt_bits(header, 32, 15));
    uint64_t head = tk_note_varint(&note);
    if (head & TK_NOTE_DEFINES)
        tk_note_sized(&note);
    return (head & TK_NOTE_OPERATION_MASK) == TK_NOTE_DESCRIBE && tk_note_is_used_up(&note);
}

/* The number of the section; 0 if the record is no landmark. */
static uint64_t landmark_of(const char *record, uint64_t size)
{
    int kind;
    tk_str body;
    if (!tk_fxt_read_extension(tk_str_of(record, (size_t)size), &kind, &body) ||
        kind != TK_EXTENSION_LANDMARK)
        return 0;
    tk_note_bytes number = tk_note_bytes_of(body.data, body.size);
    return tk_note_varint(&number);
}

/* The record's first thread ref; 0 if it has none. */
static uint64_t thread_ref_of(uint64_t header)
{
    if (tk_fxt_bits(header, 0, 4) == TK_FXT_EVENT)
        return tk_fxt_bits(header, 24, 8);
    const tk_record_kind *kind = tk_kind_of_header(header);
    for (const tk_part *part = kind ? kind->parts : NULL; part && part->form; part++) {
        if (part->form == TK_PART_PID && part->first_bit < 64)
            return tk_fxt_bits(header, part->first_bit, 8);
    }
    return 0;
}

static evidence look_ahead(tk_fxt_reading *reading)
{
    tk_fxt_fill(reading, LOOK_AHEAD);
    tk_fxt_bytes bytes = {reading->bytes.data + reading->at,
                          TK_MIN(reading->bytes.size - reading->at, (size_t)LOOK_AHEAD),
                          reading->is_swapped};
    evidence seen = {0};
    bool after_note = false;
    for (uint64_t size;
         (size = tk_fxt_valid_size(bytes, seen.size)) && size <= bytes.size - seen.size;
         seen.size += (size_t)size) {
        const char *record = bytes.data + seen.size;
        uint64_t header = tk_fxt_load(record, bytes.is_swapped);
        uint64_t type = tk_fxt_bits(header, 0, 4);
        uint64_t subtype = tk_fxt_bits(header, 16, 4);
        if (type == TK_FXT_METADATA && subtype != TK_FXT_PROVIDER_EVENT &&
            (subtype != TK_FXT_PROVIDER_SECTION ||
             tk_fxt_bits(header, 20, 32) != reading->provider_id)) {
            seen.ends_at_provider = true;
            seen.ends_at_section = subtype == TK_FXT_PROVIDER_SECTION;
            break;
        }
        if (header == TK_ENCODER_MARK) {
            seen.has_encoder_mark = true;
        } else if (type == TK_FXT_STRING) {
            size_t index = tk_fxt_bits(header, 16, 15);
            seen.first_string = seen.first_string ? seen.first_string : index;
            seen.rebinds |= tk_fxt_rebinds_string(reading, index, string_of(record, header));
        } else if (type == TK_FXT_THREAD) {
            seen.defines_thread[tk_fxt_bits(header, 16, 8)] = true;
            seen.rebinds |= tk_fxt_rebinds_thread(reading, tk_fxt_bits(header, 16, 8),
                                                  tk_fxt_load(record + 8, bytes.is_swapped),
                                                  tk_fxt_load(record + 16, bytes.is_swapped));
        } else if (type == TK_FXT_EVENT) {
            seen.sets_shape[subtype] |= after_note;
        }
        uint64_t thread = thread_ref_of(header);
        if (thread && !seen.defines_thread[thread])
            seen.strangers += tk_fxt_has_thread(reading, thread) ? -1 : 1;
        uint64_t landmark = type == TK_FXT_BLOB ? landmark_of(record, size) : 0;
        seen.landmark = seen.landmark ? seen.landmark : landmark;
        seen.has_blobs |= type == TK_FXT_BLOB && !landmark;
        after_note = type == TK_FXT_BLOB && sets_shape(reading, record, header);
    }
    return seen;
}

/* The encoder defines a text once, so a second index for it proves that the table was emptied. */
static bool defines_known_text(tk_fxt_reading *reading, size_t size)
{
    tk_word_map known = TK_WORD_MAP_OF(const tk_fxt_entry *);
    for (size_t index = 1; index <= reading->last_string; index++) {
        const tk_fxt_entry *entry = tk_fxt_entry_at(&reading->provider->strings, index);
        const tk_fxt_entry **slot =
            entry && entry->own.data ? tk_word_map_get(&known, entry->own.hash, NULL) : &entry;
        if (slot)
            *slot = entry;
        else
            tk_fail_memory(reading->error);
    }
    bool found = false;
    for (const char *at = reading->bytes.data + reading->at, *end = at + size;
         at < end && !found;) {
        uint64_t header = tk_fxt_load(at, reading->is_swapped);
        if (tk_fxt_bits(header, 0, 4) == TK_FXT_STRING && header != TK_ENCODER_MARK) {
            const tk_fxt_entry **entry =
                tk_word_map_find(&known, tk_str_hash(string_of(at, header)));
            found = entry && tk_str_equal((*entry)->own, string_of(at, header));
        }
        at += tk_fxt_record_size(header);
    }
    tk_word_map_free(&known);
    return found;
}

/* The encoder numbers its strings in order, and empties its tables when they are full. */
static bool may_have_restarted(tk_fxt_reading *reading, const evidence *seen, uint64_t gap_size)
{
    if (seen->landmark && seen->landmark != reading->landmark)
        return true; /* so it does with each section */
    size_t last = reading->last_string;
    bool saw_little = seen->size < LOOK_AHEAD / 4;
    if (!seen->first_string)
        return saw_little &&
               (last > TK_FXT_MAX_STRING_INDEX / 4 || reading->table_bytes > TK_MIB(1));
    if (seen->first_string <= last + 1)
        return false; /* repeated bytes, since nothing is rebound; or none is missing */
    size_t missing = seen->first_string - last;
    size_t room = (size_t)TK_MIN(gap_size / LEAST_BYTES_PER_STRING, (uint64_t)UINT32_MAX);
    /* Repeated bytes can lead back to the end of the previous table. */
    bool may_be_back = seen->ends_at_provider || (missing > last + MANY_STRINGS && missing > room);
    return may_be_back || room >= TK_FXT_MAX_STRING_INDEX + missing ||
           (!saw_little && defines_known_text(reading, seen->size));
}

/* A record without a note has its type's current shape, which a note in the gap may have set. */
static void check_current_shapes(tk_fxt_reading *reading, const evidence *seen, uint64_t gap_start)
{
    for (size_t type = 0; type < TK_FXT_EVENT_TYPES; type++) {
        tk_fxt_current *current = &reading->current_shapes[type];
        if (seen->sets_shape[type] ||
            (current->changes > 1 && current->since + LOOK_AHEAD > gap_start))
            current->index = TK_LOST_SHAPE;
    }
}

static void forget_tables(tk_fxt_reading *reading, uint64_t provider_id, bool has_notes)
{
    uint64_t tick_rate = reading->provider->tick_rate;
    if (provider_id == TK_FXT_LOST_PROVIDER &&
        (reading->rebinds_strings || reading->rebinds_threads))
        tk_fxt_forget_providers(reading);
    tk_fxt_select_provider(reading, provider_id, true);
    if (reading->provider)
        reading->provider->tick_rate = tick_rate;
    for (size_t type = 0; has_notes && type < TK_FXT_EVENT_TYPES; type++)
        reading->current_shapes[type].index = TK_LOST_SHAPE;
}

void tk_fxt_cross_gap(tk_fxt_reading *reading, uint64_t gap_size)
{
    tk_fxt_drop_open_notes(reading);
    tk_fxt_forget_rebound(reading);
    evidence seen = look_ahead(reading);
    bool is_first = reading->lacks_start;
    if (is_first && seen.has_encoder_mark)
        reading->author = TK_FXT_BY_ENCODER;
    bool by_encoder = reading->author == TK_FXT_BY_ENCODER;
    bool may_have_switched = reading->alternates_providers || seen.ends_at_section ||
                             (reading->author == TK_FXT_BY_OTHER && seen.strangers > 0);
    if (!by_encoder && may_have_switched)
        forget_tables(reading, TK_FXT_LOST_PROVIDER, false);
    else if (is_first || seen.rebinds || (seen.ends_at_provider && !seen.first_string) ||
             (by_encoder && may_have_restarted(reading, &seen, gap_size)))
        forget_tables(reading, reading->provider_id,
                      by_encoder && (seen.has_blobs || reading->shapes.page_count));
    else
        check_current_shapes(reading, &seen, tk_fxt_offset(reading) - gap_size);
    /* The next record may have had a note, which only tracekit writes. */
    if (by_encoder || reading->author == TK_FXT_BY_RECORDER)
        reading->pending = TK_PENDING_LOST;
    reading->is_damaged = true;
    reading->lacks_start = false;
    reading->may_skip_strings = true;
    reading->group_offset = tk_fxt_offset(reading);
}

/* The number in the next landmark before a provider, or 0. For speed it trusts each size. */
static uint64_t find_landmark(tk_fxt_reading *reading, size_t *distance)
{
    for (size_t at = 0; at < FARTHEST_LANDMARK && tk_fxt_fill(reading, at + 8);) {
        uint64_t header = tk_load64(reading->bytes.data + reading->at + at);
        size_t size = (size_t)TK_MIN(tk_fxt_record_size(header), (uint64_t)FARTHEST_LANDMARK);
        if (size == 0 || tk_fxt_bits(header, 0, 4) == TK_FXT_METADATA)
            break;
        bool may_be_one = tk_fxt_bits(header, 0, 4) == TK_FXT_BLOB &&
                          (tk_fxt_bits(header, 16, 16) & TK_FXT_INLINE_STRING) &&
                          tk_fxt_fill(reading, at + size);
        uint64_t number =
            may_be_one ? landmark_of(reading->bytes.data + reading->at + at, size) : 0;
        if (number) {
            *distance = at;
            return number;
        }
        at += size;
    }
    return 0;
}

static bool are_valid_records(const tk_fxt_reading *reading, size_t size)
{
    tk_fxt_bytes bytes = {reading->bytes.data + reading->at, size, false};
    uint64_t at = 0;
    for (uint64_t step; at < size && (step = tk_fxt_valid_size(bytes, (size_t)at));)
        at += step;
    return at == size;
}

void tk_fxt_check_next_landmark(tk_fxt_reading *reading)
{
    reading->follows_landmark = false;
    size_t distance = 0;
    uint64_t next = find_landmark(reading, &distance);
    /* A gap that breaks the framing will show its place, and so cost less. */
    if (!next || next == reading->landmark || !are_valid_records(reading, distance))
        return;
    tk_fxt_diagnose(reading, TK_FXT_FAULT(BROKEN_RECORD), tk_fxt_offset(reading));
    reading->at += distance;
    tk_fxt_cross_gap(reading, distance);
}
