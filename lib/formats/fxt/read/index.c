/* Reading the index, and finding what a window needs. */
#include <stdlib.h>

#include "formats/fxt/decoder.h"
#include "formats/fxt/format.h"
#include "formats/fxt/read/indexed.h"
#include "formats/shapes/note_bytes.h"

enum {
    LEAST_SECTION_SIZE = 32 /* its provider and its tick rate */
};

/* Reads one entry of a note. False where the index is to be given up. */
typedef struct scan scan;
typedef bool (*entry_reader)(scan *state, int kind, tk_note_bytes *body);

struct scan {
    tk_fxt_index *index;
    tk_error *error;
    tk_budget budget;
    tk_sealed_bytes sections;
    tk_sealed_bytes notes;
    uint32_t first; /* the range of the note's latest crossing */
    uint32_t last;
    tk_activity_grid *grid;
};

static int64_t take_signed(tk_note_bytes *body, int64_t base)
{
    return (int64_t)((uint64_t)base + (uint64_t)tk_unzigzag(tk_note_varint(body)));
}

static bool has_pushed(scan *state, bool pushed)
{
    if (!pushed)
        tk_fail_memory(state->error);
    return pushed;
}

static bool read_section(scan *state, tk_note_bytes *body)
{
    tk_fxt_index *index = state->index;
    tk_fxt_section section = {.offset = state->sections.size};
    section.bytes.size = tk_note_varint(body);
    section.bytes.crc = (uint32_t)tk_note_varint(body);
    section.events = tk_note_varint(body);
    section.first_time = take_signed(body, 0);
    section.last_time = take_signed(body, section.first_time);
    section.latest_end = take_signed(body, section.first_time);
    if (section.bytes.size < LEAST_SECTION_SIZE ||
        section.bytes.size > index->offset - section.offset)
        return false;
    tk_sealed_bytes_join(&state->sections, section.bytes);
    if (section.first_time <= section.last_time)
        index->index.first_time = TK_MIN(index->index.first_time, section.first_time);
    return tk_budget_take(&state->budget, 2 * sizeof section) &&
           has_pushed(state, TK_PUSH(index->sections, section));
}

static bool read_outline(scan *state, int kind, tk_note_bytes *body)
{
    tk_index *index = &state->index->index;
    if (kind == TK_EXTENSION_SECTIONS)
        return read_section(state, body);
    if (kind == TK_EXTENSION_SUMMARY) {
        uint64_t flags = tk_note_varint(body);
        index->serves_windows = flags & TK_INDEX_SERVES_WINDOWS;
        index->has_flows = flags & TK_INDEX_HAS_FLOWS;
        index->has_counters = flags & TK_INDEX_HAS_COUNTERS;
        index->has_crossed_async = flags & TK_INDEX_HAS_CROSSED_ASYNC;
        index->is_simple = flags & TK_INDEX_IS_SIMPLE;
        index->events = tk_note_varint(body);
        index->last_end = take_signed(body, 0);
        state->index->column_width = body->at < body->end ? tk_note_varint(body) : 0;
    }
    body->at = body->end;
    return true;
}

static tk_id take_id(scan *state, tk_note_bytes *body)
{
    uint64_t size = tk_note_varint(body);
    if (size == 0)
        return tk_id_of(take_signed(body, 0));
    if (--size > (uint64_t)(body->end - body->at)) {
        body->is_broken = true;
        return tk_id_of(0);
    }
    tk_str text = tk_arena_copy(&state->index->arena, tk_str_of(body->at, (size_t)size));
    body->at += size;
    return (tk_id){.text = text.data, .size = text.size, .kind = TK_ID_TEXT};
}

static bool read_thread(scan *state, tk_note_bytes *body)
{
    tk_indexed_thread thread;
    thread.pid = take_id(state, body);
    thread.tid = take_id(state, body);
    return tk_budget_take(&state->budget, 2 * sizeof thread + thread.pid.size + thread.tid.size) &&
           has_pushed(state,
                      !state->index->arena.failed && TK_PUSH(state->index->index.threads, thread));
}

static bool read_crossing(scan *state, tk_note_bytes *body)
{
    tk_fxt_index *index = state->index;
    uint64_t head = tk_note_varint(body);
    if (head & TK_CROSSING_HAS_RANGE) {
        state->last = (uint32_t)take_signed(body, state->last);
        state->first = state->last - (uint32_t)tk_note_varint(body);
    }
    uint32_t section = head & TK_CROSSING_ELSEWHERE ? (uint32_t)take_signed(body, state->first)
                       : head & TK_CROSSING_IN_LAST ? state->last
                                                    : state->first;
    if (state->first > index->last || state->last < index->first ||
        (section >= index->first && section <= index->last))
        return true;
    uint64_t address = tk_address_of(section, (uint32_t)(head >> TK_CROSSING_SHIFT));
    return tk_budget_take(&state->budget, 2 * sizeof address) &&
           has_pushed(state, TK_PUSH(index->crossings, address));
}

static bool read_threads(scan *state, int kind, tk_note_bytes *body)
{
    if (kind == TK_EXTENSION_THREADS)
        return read_thread(state, body);
    body->at = body->end;
    return true;
}

static bool read_for_window(scan *state, int kind, tk_note_bytes *body)
{
    return kind == TK_EXTENSION_CROSSINGS ? read_crossing(state, body)
                                          : read_threads(state, kind, body);
}

static bool read_cell(scan *state, int kind, tk_note_bytes *body)
{
    if (kind != TK_EXTENSION_ACTIVITY) {
        body->at = body->end;
        return true;
    }
    tk_activity_grid *grid = state->grid;
    uint64_t step = tk_note_varint(body);
    if (step ? !grid->cells.count || step >= TK_MOST_COLUMNS : !read_thread(state, body))
        return false;
    uint64_t column = step ? TK_LAST(grid->cells).column + step : tk_note_varint(body);
    tk_activity_cell cell = {(uint32_t)state->index->index.threads.count - 1,
                             .column = (uint32_t)column};
    cell.events = tk_note_varint(body);
    cell.busy = tk_note_varint(body);
    cell.busy_after = tk_note_varint(body);
    return column < TK_MOST_COLUMNS && tk_budget_take(&state->budget, 2 * sizeof cell) &&
           has_pushed(state, TK_PUSH(grid->cells, cell));
}

static bool read_exactly(tk_input *input, char *buffer, size_t size, tk_error *error)
{
    size_t got = 0;
    return tk_input_read(input, buffer, size, &got, error) == TRACEKIT_OK && got == size;
}

static bool read_note(scan *state, tk_input *input, char *record, entry_reader read_entry)
{
    if (!read_exactly(input, record, 8, state->error))
        return false;
    size_t size = tk_fxt_bits(tk_load64(record), 4, 12) * 8;
    int kind;
    tk_str text;
    if (size <= 8 || !read_exactly(input, record + 8, size - 8, state->error) ||
        !tk_fxt_read_extension(tk_str_of(record, size), &kind, &text))
        return false;
    tk_sealed_bytes_add(&state->notes, record, size);
    state->first = state->last = 0;
    tk_note_bytes body = tk_note_bytes_of(text.data, text.size);
    while (body.at < body.end) {
        if (!read_entry(state, kind, &body) || body.is_broken)
            return false;
    }
    return true;
}

/* Goes through all notes before the seal. False if they are no index, or after an error. */
static bool read_notes(scan *state, entry_reader read_entry)
{
    tk_fxt_index *index = state->index;
    uint64_t size = index->sealed.size - index->offset;
    state->budget.limit = index->options->table_memory;
    tk_input *input = NULL;
    char *record = malloc((size_t)TK_FXT_MAX_WORDS * 8);
    bool is_sound =
        has_pushed(state, record) &&
        tk_input_open_range(index->input, index->offset, size, &input, state->error) == TRACEKIT_OK;
    while (is_sound && state->notes.size < size)
        is_sound = read_note(state, input, record, read_entry);
    tk_input_close(input);
    free(record);
    return is_sound;
}

static int compare_addresses(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static tracekit_status narrow(tk_index *base, int64_t start, int64_t end, tk_error *error)
{
    tk_fxt_index *index = (tk_fxt_index *)base;
    const tk_fxt_section *sections = index->sections.items;
    size_t count = index->sections.count;
    size_t first = 0;
    while (first + 1 < count && (sections[first].last_time < start ||
                                 sections[first].first_time > sections[first].last_time))
        first++;
    index->first = (uint32_t)first;
    index->last = (uint32_t)TK_MAX(tk_sections_until(sections, count, end), first + 1) - 1;
    index->least_end = TK_MIN(start, sections[first].first_time);
    tk_extracts_free(&index->extracts);
    index->crossings.count = base->threads.count = 0;
    base->is_narrowed = read_notes(&(scan){index, .error = error}, read_for_window);
    if (base->is_narrowed && index->crossings.count)
        qsort(index->crossings.items, index->crossings.count, sizeof(uint64_t), compare_addresses);
    return error->status;
}

static bool list_threads(tk_index *base, tk_error *error)
{
    base->threads.count = 0;
    return read_notes(&(scan){(tk_fxt_index *)base, .error = error}, read_threads);
}

static tracekit_status read_activity(tk_index *base, tk_activity_grid *grid, tk_error *error)
{
    tk_fxt_index *index = (tk_fxt_index *)base;
    base->threads.count = 0;
    if (index->column_width && read_notes(&(scan){index, error, .grid = grid}, read_cell)) {
        grid->origin = base->first_time;
        grid->width = index->column_width;
    }
    return error->status;
}

static tk_section_summary section_at(const tk_index *index, size_t number)
{
    const tk_fxt_section *section = &((const tk_fxt_index *)index)->sections.items[number];
    return (tk_section_summary){section->first_time, section->last_time, section->events,
                                section->bytes.size};
}

static void free_index(tk_index *base)
{
    tk_fxt_index *index = (tk_fxt_index *)base;
    free(base->threads.items);
    free(index->sections.items);
    free(index->crossings.items);
    tk_extracts_free(&index->extracts);
    tk_arena_free(&index->arena);
    free(index);
}

static bool read_tail(tk_fxt_index *index, tk_error *error)
{
    uint64_t size = 0;
    tk_input *input = NULL;
    char tail[TK_TAIL_SIZE];
    bool is_sealed =
        tk_input_plain_size(index->input, &size, error) == TRACEKIT_OK && size > sizeof tail &&
        tk_input_open_range(index->input, size - sizeof tail, sizeof tail, &input, error) ==
            TRACEKIT_OK &&
        read_exactly(input, tail, sizeof tail, error) &&
        tk_fxt_read_tail(tail, &index->sealed, &index->offset);
    tk_input_close(input);
    return is_sealed && index->sealed.size == size - TK_SEAL_SIZE &&
           index->offset < index->sealed.size;
}

/* The sections' checksums and that of the notes must add up to the seal's. */
static bool read_sections(tk_fxt_index *index, tk_error *error)
{
    scan state = {index, .error = error};
    if (!read_notes(&state, read_outline) || state.sections.size != index->offset || !index->offset)
        return false;
    index->index.size = index->sealed.size + TK_SEAL_SIZE;
    index->index.section_count = index->sections.count;
    tk_sealed_bytes_join(&state.sections, state.notes);
    return state.sections.crc == index->sealed.crc;
}

tracekit_status tk_fxt_read_index(tk_input *input, const char *name, const tk_options *options,
                                  tk_index **found, tk_error *error)
{
    tk_fxt_index *index = malloc(sizeof *index);
    if (!index)
        return tk_fail_memory(error);
    *index = (tk_fxt_index){{tk_fxt_open_sections, narrow, list_threads, read_activity, section_at,
                             free_index, .first_time = INT64_MAX, .last_end = INT64_MIN},
                            input,
                            name,
                            .options = options};
    if (read_tail(index, error) && read_sections(index, error))
        *found = &index->index;
    else
        free_index(&index->index);
    return error->status;
}
