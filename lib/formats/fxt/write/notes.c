#include "formats/fxt/write/notes.h"

enum {
    LONGEST_PART = 32000
};

void tk_notes_restart(tk_notes *notes)
{
    tk_records_restart(notes->records);
    notes->name.ref = 0;
    tk_map_clear(&notes->shapes);
    memset(notes->current, 0, sizeof notes->current);
}

static void add_blob(tk_notes *notes, uint64_t head, const char *body, size_t size)
{
    if (!notes->name.ref)
        notes->name = tk_ready_string(notes->records, TK_STR(TK_NOTE_NAME));
    char *start = tk_buffer_room(&notes->blobs, size + 64);
    if (TK_UNLIKELY(!start))
        return;
    char *payload = tk_put_inline(start + 8, notes->name);
    char *end = tk_put_bytes(tk_put_varint(payload, head), body, size);
    tk_buffer_commit(&notes->blobs, tk_end_blob(notes, start, payload, end));
}

static void add_note(tk_notes *notes, uint64_t head, const tk_buffer *body)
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
static uint32_t find_shape(const tk_notes *notes)
{
    tk_str shape = tk_buffer_str(&notes->shaper.shape);
    return tk_map_index(&notes->shapes, shape, tk_str_hash(shape)) + 1;
}

static uint32_t add_shaped_note(tk_notes *notes, tk_note_operation operation, uint32_t index)
{
    if (TK_LIKELY(index)) {
        add_note(notes, operation | (uint64_t)index << TK_NOTE_INDEX_SHIFT, &notes->shaper.values);
        return index;
    }
    tk_str shape = tk_buffer_str(&notes->shaper.shape);
    if (notes->records->tables && shape.size <= LONGEST_PART) {
        index = tk_map_add(&notes->shapes, shape) + 1;
        notes->records->out->failed |= index == 0;
    }
    start_content(notes, shape);
    tk_buffer_add_str(&notes->content, tk_buffer_str(&notes->shaper.values));
    add_note(notes, operation | TK_NOTE_DEFINES | (uint64_t)index << TK_NOTE_INDEX_SHIFT,
             &notes->content);
    return index;
}

uint32_t tk_note_event(tk_notes *notes, tk_fxt_event_type type, bool is_plain)
{
    if (notes->omitted || (is_plain && notes->current[type] == 0))
        return 0;
    if (is_plain) {
        add_blob(notes, TK_NOTE_DESCRIBE, "", 0);
        return notes->current[type] = 0;
    }
    uint32_t index = find_shape(notes);
    if (index && index == notes->current[type])
        return index;
    index = add_shaped_note(notes, TK_NOTE_DESCRIBE, index);
    if (index && notes->shaper.values.size == 0)
        notes->current[type] = index;
    return index ? index : TK_UNLISTED_SHAPE;
}

const tk_shape *tk_noted_shape(tk_notes *notes, uint32_t index)
{
    if (index == TK_UNLISTED_SHAPE)
        return NULL;
    tk_map_entry *entry = &notes->shapes.entries.items[index - 1];
    const tk_shape **parsed = entry->value;
    if (!*parsed)
        *parsed = tk_shape_read(entry->key, &notes->shapes.arena);
    return *parsed;
}

static void note_other(tk_notes *notes, tk_note_operation operation)
{
    if (!notes->omitted)
        add_shaped_note(notes, operation, find_shape(notes));
}

void tk_note_object(tk_notes *notes)
{
    note_other(notes, TK_NOTE_DESCRIBE);
}

void tk_note_hidden(tk_notes *notes)
{
    if (!notes->omitted)
        add_blob(notes, TK_NOTE_HIDE, "", 0);
}

void tk_write_alone(tk_notes *notes)
{
    note_other(notes, TK_NOTE_ALONE);
    tk_write_note(notes->records, &notes->blobs);
}

void tk_write_member(tk_notes *notes, const tk_event *piece, bool is_first)
{
    if (notes->omitted)
        return;
    notes->content.size = 0;
    if (is_first)
        start_content(notes, piece->name);
    tk_buffer_add_str(&notes->content, tk_member_text(piece));
    unsigned operation = is_first ? TK_NOTE_MEMBER : TK_NOTE_MEMBER_REST;
    add_note(notes, operation | (piece->flags & TK_MEMBER_CONTINUES ? TK_NOTE_CONTINUES : 0),
             &notes->content);
    tk_write_note(notes->records, &notes->blobs);
}

bool tk_notes_failed(const tk_notes *notes)
{
    return tk_shaper_failed(&notes->shaper) || notes->content.failed || notes->blobs.failed ||
           notes->shapes.arena.failed;
}

void tk_notes_free(tk_notes *notes)
{
    tk_shaper_free(&notes->shaper);
    tk_buffer_free(&notes->content);
    tk_buffer_free(&notes->blobs);
    tk_map_free(&notes->shapes);
}
