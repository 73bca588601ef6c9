#include "formats/perfetto/write/sequence.h"

#include "io/crc32.h"

enum {
    /* A section lasts long enough that its definitions cost little. */
    SECTION_EVENTS = 4096,
    EVENTS_PER_DEFINITION = 64,
    DEFINITION_BYTES = 64, /* besides its text */
    MOST_TABLE_BYTES = 4 * 1024 * 1024,
    SNIFFED_BYTES = 128 /* by Perfetto */
};

void tk_pb_output_start(tk_pb_output *output, bool is_plain)
{
    output->is_plain = is_plain;
    output->texts[TK_PB_TEXT_NAMES] = TK_MAP_OF(tk_pb_current_shapes);
    output->shapes = TK_MAP_OF(const tk_shape *);
    output->shaper.fixes_zero_times = true;
}

bool tk_pb_output_failed(const tk_pb_output *output)
{
    return output->out->failed || tk_shaper_failed(&output->shaper) || output->interned.failed ||
           output->note.failed || output->shapes.arena.failed;
}

void tk_pb_output_free(tk_pb_output *output)
{
    for (size_t table = 0; table < TK_PB_TEXT_TABLES; table++)
        tk_map_free(&output->texts[table]);
    tk_map_free(&output->shapes);
    tk_shaper_free(&output->shaper);
    tk_buffer_free(&output->interned);
    tk_buffer_free(&output->note);
}

static char *put_clock(char *at, unsigned id, int64_t time)
{
    char *clock = tk_pb_put_open(at, TK_PB_SNAPSHOT_CLOCKS);
    at = tk_pb_put_number(clock, TK_PB_CLOCK_ID, id);
    at = tk_pb_put_number(at, TK_PB_CLOCK_TIMESTAMP, (uint64_t)time);
    if (id == TK_PB_FIRST_SEQUENCE_CLOCK)
        at = tk_pb_put_number(at, TK_PB_CLOCK_IS_INCREMENTAL, true);
    return tk_pb_put_close(clock, at);
}

void tk_pb_resume_output(tk_pb_output *output, tk_buffer *out)
{
    output->out = out;
    output->summed = out->size;
}

void tk_pb_pause_output(tk_pb_output *output)
{
    const tk_buffer *out = output->out;
    if (!output->is_plain && out->size > output->summed)
        output->crc = tk_crc32(output->crc, out->data + output->summed, out->size - output->summed);
    output->summed = out->size;
}

void tk_pb_seal_section(tk_pb_output *output)
{
    tk_pb_pause_output(output);
    char note[1 + TK_PB_SEAL_SIZE] = {TK_PB_NOTE_SKIP, TK_PB_SKIP_SEAL};
    tk_put32(note + 2, output->crc);
    char *at = output->is_plain ? NULL : tk_pb_open_packet(output, sizeof note);
    if (at)
        tk_pb_close_bare_packet(
            output, tk_pb_put_text(at, TK_PB_PACKET_PRIVATE, tk_str_of(note, sizeof note)));
    tk_pb_resume_output(output, output->out);
    output->crc = 0;
}

void tk_pb_start_section(tk_pb_output *output)
{
    if (output->section)
        tk_pb_seal_section(output);
    for (size_t table = 0; table < TK_PB_TEXT_TABLES; table++)
        tk_map_clear(&output->texts[table]);
    tk_map_clear(&output->shapes);
    output->unnamed = (tk_pb_current_shapes){0};
    output->section++;
    output->events_left = SECTION_EVENTS;
    output->table_bytes = 0;

    char *at = tk_pb_open_packet(output, 16 * TK_PB_FIELD_ROOM);
    if (!at)
        return;
    at = tk_pb_put_number(at, TK_PB_PACKET_SEQUENCE_FLAGS, TK_PB_SEQUENCE_CLEARED);
    if (!output->is_plain)
        at = tk_pb_put_text(at, TK_PB_PACKET_PRIVATE, TK_STR(TK_PB_PRIVATE_NAME));
    char *defaults = tk_pb_put_open(at, TK_PB_PACKET_DEFAULTS);
    at = tk_pb_put_number(defaults, TK_PB_DEFAULTS_CLOCK_ID, TK_PB_FIRST_SEQUENCE_CLOCK);
    char *snapshot = tk_pb_put_open(tk_pb_put_close(defaults, at), TK_PB_PACKET_CLOCK_SNAPSHOT);
    output->latest_snapshot = TK_MAX(output->latest_snapshot, output->clock);
    at = put_clock(snapshot, TK_PB_BOOTTIME, output->latest_snapshot);
    at = put_clock(at, TK_PB_FIRST_SEQUENCE_CLOCK, output->latest_snapshot);
    tk_pb_close_packet(output, tk_pb_put_close(snapshot, at));
    /* The trace's own snapshots are written first, so the clock may have to step back. */
    uint64_t step = (uint64_t)(output->clock - output->latest_snapshot);
    if (step && (at = tk_pb_open_packet(output, 0)))
        tk_pb_close_packet(output, tk_pb_put_number(at, TK_PB_PACKET_TIMESTAMP, step));
}

void tk_pb_count_definition(tk_pb_output *output, size_t size)
{
    output->table_bytes += size + DEFINITION_BYTES;
    bool is_full = output->table_bytes > MOST_TABLE_BYTES ||
                   output->shapes.entries.count == TK_PB_MAX_SHAPE_INDEX;
    output->events_left = is_full ? 0 : output->events_left + EVENTS_PER_DEFINITION;
}

/* Adds the interned text and the note to the open packet, which may move. */
char *tk_pb_put_extras(tk_pb_output *output, const char *end)
{
    tk_buffer *out = output->out;
    size_t start = out->size;
    tk_buffer_commit(out, end);
    char *at =
        tk_buffer_room(out, output->interned.size + output->note.size + 3 * TK_PB_FIELD_ROOM);
    out->size = start;
    if (at && output->interned.size)
        at = tk_pb_put_text(at, TK_PB_PACKET_INTERNED_DATA, tk_buffer_str(&output->interned));
    if (at && output->note.size)
        at = tk_pb_put_text(at, TK_PB_PACKET_PRIVATE, tk_buffer_str(&output->note));
    output->interned.size = output->note.size = 0;
    return at;
}

uint32_t tk_pb_define_text(tk_pb_output *output, tk_pb_text_table table, tk_str text)
{
    uint32_t iid = tk_map_add(&output->texts[table], text) + 1;
    char *at = iid ? tk_buffer_room(&output->interned, text.size + 3 * TK_PB_FIELD_ROOM) : NULL;
    if (!at) {
        output->interned.failed = true;
        return 0;
    }
    char *entry = tk_pb_put_open(at, tk_pb_text_table_field(table));
    at = tk_pb_put_text(tk_pb_put_number(entry, TK_PB_ENTRY_IID, iid), TK_PB_ENTRY_TEXT, text);
    tk_buffer_commit(&output->interned, tk_pb_put_close(entry, at));
    tk_pb_count_definition(output, text.size);
    return iid;
}

/* Writes the start of a long body in packets of its own, and leaves the rest in the note. */
static void write_parts(tk_pb_output *output, size_t head_size)
{
    tk_buffer *note = &output->note;
    size_t next = head_size;
    for (; note->size - next > TK_PB_LONGEST_NOTE; next += TK_PB_LONGEST_NOTE) {
        char *at = tk_pb_open_packet(output, TK_PB_LONGEST_NOTE + TK_PB_FIELD_ROOM);
        if (!at)
            return;
        char *part = tk_pb_put_open(at, TK_PB_PACKET_PRIVATE);
        at = tk_put_varint(part, TK_PB_NOTE_PART);
        at = tk_put_bytes(at, note->data + next, TK_PB_LONGEST_NOTE);
        tk_pb_close_bare_packet(output, tk_pb_put_close(part, at));
    }
    memmove(note->data + head_size, note->data + next, note->size - next);
    note->size -= next - head_size;
}

/* The body is `sized`, if there is one, as a text; and then `rest`. */
static void make_note(tk_pb_output *output, uint64_t head, const tk_str *sized, tk_str rest)
{
    tk_buffer *note = &output->note;
    tk_buffer_add_varint(note, head);
    size_t head_size = note->size;
    if (sized) {
        tk_buffer_add_varint(note, sized->size);
        tk_buffer_add_str(note, *sized);
    }
    tk_buffer_add_str(note, rest);
    if (TK_UNLIKELY(note->size - head_size > TK_PB_LONGEST_NOTE))
        write_parts(output, head_size);
}

static uint32_t find_shape(const tk_pb_output *output)
{
    tk_str shape = tk_buffer_str(&output->shaper.shape);
    return tk_map_index(&output->shapes, shape, tk_str_hash(shape)) + 1;
}

/* `index` is that of the shape, or 0 if it has none yet. Returns it likewise. */
static uint32_t make_shaped_note(tk_pb_output *output, tk_pb_operation operation, uint32_t index)
{
    tk_str shape = tk_buffer_str(&output->shaper.shape);
    bool defines = index == 0;
    if (defines && operation != TK_PB_NOTE_TRACK && shape.size <= TK_PB_LONGEST_LISTED_SHAPE) {
        index = tk_map_add(&output->shapes, shape) + 1;
        output->note.failed |= index == 0;
        tk_pb_count_definition(output, 8 * (size_t)shape.size); /* once it is parsed */
    }
    uint64_t head = operation | (uint64_t)index << TK_PB_NOTE_INDEX_SHIFT;
    make_note(output, defines ? head | TK_PB_NOTE_DEFINES : head, defines ? &shape : NULL,
              tk_buffer_str(&output->shaper.values));
    return index;
}

uint32_t tk_pb_note_event(tk_pb_output *output, uint16_t *current)
{
    uint32_t index = find_shape(output);
    if (index && index == *current)
        return index;
    index = make_shaped_note(output, TK_PB_NOTE_DESCRIBE, index);
    if (index && output->shaper.values.size == 0)
        *current = (uint16_t)index;
    return index;
}

void tk_pb_note_track(tk_pb_output *output)
{
    make_shaped_note(output, TK_PB_NOTE_TRACK, 0);
}

const tk_shape *tk_pb_noted_shape(tk_pb_output *output, uint32_t index)
{
    tk_map_entry *entry = &output->shapes.entries.items[index - 1];
    const tk_shape **parsed = entry->value;
    if (!*parsed)
        *parsed = tk_shape_read(entry->key, &output->shapes.arena);
    return *parsed;
}

static void write_note(tk_pb_output *output)
{
    char *at = tk_pb_open_packet(output, 0);
    if (at)
        tk_pb_close_packet(output, at);
}

/* Perfetto takes a file for ftrace text if "# tracer" stands near its start. */
static void pad_start(tk_pb_output *output)
{
    static const char padding[SNIFFED_BYTES];
    if (TK_LIKELY(output->is_padded))
        return;
    make_note(output, TK_PB_NOTE_SKIP, NULL, tk_str_of(padding, sizeof padding));
    write_note(output);
    output->is_padded = true;
}

void tk_pb_write_alone(tk_pb_output *output, const tk_event *event)
{
    if (output->is_plain)
        return;
    pad_start(output);
    tk_shaper_alone(&output->shaper, event);
    make_shaped_note(output, TK_PB_NOTE_ALONE, find_shape(output));
    write_note(output);
}

void tk_pb_write_member(tk_pb_output *output, const tk_event *piece, bool is_first)
{
    if (output->is_plain)
        return;
    pad_start(output);
    unsigned head = is_first ? TK_PB_NOTE_MEMBER : TK_PB_NOTE_MEMBER_REST;
    make_note(output, head | (piece->flags & TK_MEMBER_CONTINUES ? TK_PB_NOTE_CONTINUES : 0),
              is_first ? &piece->name : NULL, tk_member_text(piece));
    write_note(output);
}
