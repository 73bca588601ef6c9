#include "fxt/write/notes.h"

enum {
    LONGEST_PART = 32000,
    OTHER_RECORDS = TK_FXT_EVENT_TYPES
};

static inline void follow_tables(tk_notes *notes)
{
    if (TK_LIKELY(notes->generation == notes->records->generation && notes->name.ref))
        return;
    notes->generation = notes->records->generation;
    notes->name = tk_ready_string(notes->records, TK_STR(TK_NOTE_NAME));
    tk_map_clear(&notes->shapes);
    memset(notes->current, 0, sizeof notes->current);
    memset(notes->latest, 0, sizeof notes->latest);
}

TK_ALWAYS_INLINE void add_blob(tk_notes *notes, uint64_t head, const char *body, size_t size)
{
    char *start = tk_buffer_room(&notes->blobs, size + 64);
    if (TK_UNLIKELY(!start))
        return;
    char *payload = tk_put_inline(start + 8, notes->name);
    char *end = tk_put_bytes(tk_put_varint(payload, head), body, size);
    tk_put64(end, 0);
    size_t words = tk_fxt_words((size_t)(end - start));
    tk_put64(start,
             tk_fxt_blob_header(words, notes->name.ref, (size_t)(end - payload), TK_FXT_RAW_BLOB));
    notes->blobs.size += words * 8;
}

TK_ALWAYS_INLINE void add_note(tk_notes *notes, uint64_t head, const tk_buffer *body)
{
    const char *rest = body->data;
    size_t size = body->size;
    for (; size > LONGEST_PART; rest += LONGEST_PART, size -= LONGEST_PART)
        add_blob(notes, TK_NOTE_PART, rest, LONGEST_PART);
    add_blob(notes, head, rest, size);
}

static void start_content(tk_notes *notes, tk_str sized)
{
    notes->content.size = 0;
    tk_buffer_add_varint(&notes->content, sized.size);
    tk_buffer_add_str(&notes->content, sized);
}

/* The shape's index, or 0 if it is not in the table. */
static inline uint32_t find_shape(const tk_notes *notes, unsigned slot)
{
    tk_str shape = tk_buffer_str(&notes->shape);
    uint32_t latest = notes->latest[slot];
    if (latest && tk_str_equal(notes->shapes.entries.items[latest - 1].key, shape))
        return latest;
    return tk_map_index(&notes->shapes, shape, tk_str_hash(shape)) + 1;
}

static uint32_t add_shaped_note(tk_notes *notes, tk_note_operation operation, uint32_t index)
{
    if (TK_LIKELY(index)) {
        add_note(notes, operation | (uint64_t)index << TK_NOTE_INDEX_SHIFT, &notes->values);
        return index;
    }
    tk_str shape = tk_buffer_str(&notes->shape);
    if (notes->records->has_tables && shape.size <= LONGEST_PART) {
        index = tk_map_add(&notes->shapes, shape) + 1;
        notes->records->out->failed |= index == 0;
    }
    start_content(notes, shape);
    tk_buffer_add_str(&notes->content, tk_buffer_str(&notes->values));
    add_note(notes, operation | TK_NOTE_DEFINES | (uint64_t)index << TK_NOTE_INDEX_SHIFT,
             &notes->content);
    return index;
}

void tk_note_event(tk_notes *notes, tk_fxt_event_type type, bool is_plain)
{
    if (notes->omitted || (is_plain && tk_notes_are_plain(notes, type)))
        return;
    follow_tables(notes);
    uint32_t index = find_shape(notes, type);
    if (index && index == notes->current[type])
        return;
    if (is_plain) {
        add_blob(notes, TK_NOTE_DESCRIBE, "", 0);
        notes->current[type] = 0;
        return;
    }
    index = add_shaped_note(notes, TK_NOTE_DESCRIBE, index);
    notes->latest[type] = index;
    if (index && notes->values.size == 0)
        notes->current[type] = index;
}

static void note_other(tk_notes *notes, tk_note_operation operation)
{
    if (notes->omitted)
        return;
    follow_tables(notes);
    notes->latest[OTHER_RECORDS] =
        add_shaped_note(notes, operation, find_shape(notes, OTHER_RECORDS));
}

void tk_note_object(tk_notes *notes)
{
    note_other(notes, TK_NOTE_DESCRIBE);
}

void tk_note_hidden(tk_notes *notes)
{
    if (notes->omitted)
        return;
    follow_tables(notes);
    add_blob(notes, TK_NOTE_HIDE, "", 0);
}

static void write_blobs(tk_notes *notes)
{
    tk_buffer_add(notes->records->out, notes->blobs.data, notes->blobs.size);
    notes->blobs.size = 0;
}

void tk_write_alone(tk_notes *notes)
{
    note_other(notes, TK_NOTE_ALONE);
    write_blobs(notes);
}

void tk_write_member(tk_notes *notes, const tk_event *piece, bool is_first)
{
    if (notes->omitted)
        return;
    follow_tables(notes);
    notes->content.size = 0;
    if (is_first)
        start_content(notes, piece->name);
    tk_buffer_add_str(&notes->content, tk_member_text(piece));
    unsigned operation = is_first ? TK_NOTE_MEMBER : TK_NOTE_MEMBER_REST;
    add_note(notes, operation | (piece->flags & TK_MEMBER_CONTINUES ? TK_NOTE_CONTINUES : 0),
             &notes->content);
    write_blobs(notes);
}

bool tk_notes_failed(const tk_notes *notes)
{
    return notes->shape.failed || notes->values.failed || notes->content.failed ||
           notes->blobs.failed;
}

void tk_notes_free(tk_notes *notes)
{
    tk_buffer_free(&notes->shape);
    tk_buffer_free(&notes->values);
    tk_buffer_free(&notes->content);
    tk_buffer_free(&notes->blobs);
    tk_map_free(&notes->shapes);
}
