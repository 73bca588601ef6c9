/* The index as notes. */
#include "formats/fxt/write/indexer.h"
#include "formats/fxt/write/tracks.h"

enum {
    FEW_SECTIONS = 4,
    LONGEST_ID = 1000,
    LONGEST_ENTRY = 2 * LONGEST_ID + 8 * TK_VARINT_MAX,
    BYTES_PER_WRITE = 256 * 1024,
    BYTES_PER_ACTIVITY_BYTE = 101 /* 1% with the headers of its notes */
};

typedef struct index_writer {
    tk_output *output;
    tk_buffer *out;
    tk_error *error;
    tk_sealed_bytes written;
    tk_extension kind;
    tk_buffer body;
} index_writer;

static void end_note(index_writer *writer)
{
    tk_buffer *out = writer->out;
    size_t before = out->size;
    out->failed |= writer->body.failed;
    if (writer->body.size)
        tk_fxt_add_extension(out, (int)writer->kind, tk_buffer_str(&writer->body));
    writer->body.size = 0;
    if (!out->failed)
        tk_sealed_bytes_add(&writer->written, out->data + before, out->size - before);
    if (out->size >= BYTES_PER_WRITE && !writer->error->status)
        tk_output_write(writer->output, out, writer->error);
}

/* Returns the body to add it to. No entry is split over two notes. */
static tk_buffer *start_entry(index_writer *writer, tk_extension kind)
{
    if (kind != writer->kind || writer->body.size > TK_LONGEST_EXTENSION - LONGEST_ENTRY)
        end_note(writer);
    writer->kind = kind;
    return &writer->body;
}

static void add_signed(tk_buffer *body, int64_t value, int64_t base)
{
    tk_buffer_add_varint(body, tk_zigzag((int64_t)((uint64_t)value - (uint64_t)base)));
}

static void write_section(index_writer *writer, const tk_fxt_section *section)
{
    tk_buffer *body = start_entry(writer, TK_EXTENSION_SECTIONS);
    tk_buffer_add_varint(body, section->bytes.size);
    tk_buffer_add_varint(body, section->bytes.crc);
    tk_buffer_add_varint(body, section->events);
    add_signed(body, section->first_time, 0);
    add_signed(body, section->last_time, section->first_time);
    add_signed(body, section->latest_end, section->first_time);
}

static void add_id(tk_buffer *body, tk_id id)
{
    tk_buffer_add_varint(body, tk_id_is_text(id) ? (uint64_t)id.size + 1 : 0);
    if (tk_id_is_text(id))
        tk_buffer_add_str(body, tk_id_text(id));
    else
        add_signed(body, id.number, 0);
}

/* False if an id is too long. */
static bool write_threads(index_writer *writer, const tk_timeline *timeline)
{
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++) {
        const tk_thread *thread = tk_timeline_thread_at(timeline, index);
        tk_id pid;
        tk_id tid;
        tk_timeline_ids(timeline, thread, &pid, &tid);
        if (pid.size > LONGEST_ID || tid.size > LONGEST_ID)
            return false;
        if (!TK_DATA(tk_fxt_track, thread)->has_events)
            continue;
        tk_buffer *body = start_entry(writer, TK_EXTENSION_THREADS);
        add_id(body, pid);
        add_id(body, tid);
    }
    return true;
}

/* Each is relative to the one before it in its note. */
static void write_crossings(index_writer *writer, tk_indexer *indexer)
{
    tk_crossing before = {0};
    uint32_t last_section = (uint32_t)indexer->sections.count - 1;
    for (uint64_t index = 0; index < indexer->crossing_count && !writer->error->status; index++) {
        tk_crossing next = *TK_PAGED_AT(&indexer->crossings, tk_crossing, index);
        next.last = TK_MIN(next.last, last_section);
        tk_buffer *body = start_entry(writer, TK_EXTENSION_CROSSINGS);
        before = body->size ? before : (tk_crossing){0};
        bool has_range = next.first != before.first || next.last != before.last;
        uint32_t section = tk_section_of(next.address);
        unsigned place = section == next.first  ? TK_CROSSING_IN_FIRST
                         : section == next.last ? TK_CROSSING_IN_LAST
                                                : TK_CROSSING_ELSEWHERE;
        tk_buffer_add_varint(body, (uint64_t)(uint32_t)next.address << TK_CROSSING_SHIFT | place |
                                       (has_range ? TK_CROSSING_HAS_RANGE : 0));
        if (has_range) {
            add_signed(body, next.last, before.last);
            tk_buffer_add_varint(body, next.last - next.first);
        }
        if (place == TK_CROSSING_ELSEWHERE)
            add_signed(body, section, next.first);
        before = next;
    }
}

/* A thread's first cell comes with its ids. */
static void add_cell(tk_buffer *body, const tk_indexer *indexer, size_t index)
{
    const tk_activity_cell *cell = &indexer->activity.grid.cells.items[index];
    bool follows = index && cell[-1].thread == cell->thread;
    tk_buffer_add_varint(body, follows ? cell->column - cell[-1].column : 0);
    if (!follows) {
        const tk_timeline *timeline = &indexer->layout->timeline;
        tk_id pid;
        tk_id tid;
        tk_timeline_ids(timeline, tk_timeline_thread_at(timeline, cell->thread), &pid, &tid);
        add_id(body, pid);
        add_id(body, tid);
        tk_buffer_add_varint(body, cell->column);
    }
    tk_buffer_add_varint(body, cell->events);
    tk_buffer_add_varint(body, cell->busy);
    tk_buffer_add_varint(body, cell->busy_after);
}

/* Returns the width of its columns, or 0 if it is left out. A small file is quick to read. */
static uint64_t write_activity(index_writer *writer, tk_indexer *indexer, uint64_t file_size)
{
    tk_activity *activity = &indexer->activity;
    if (indexer->sections.count <= FEW_SECTIONS || indexer->layout->restarts ||
        !tk_activity_finish(activity, indexer->trace_end))
        return 0;
    tk_buffer entry = {0};
    uint64_t size = 0;
    for (size_t index = 0; index < activity->grid.cells.count; index++) {
        entry.size = 0;
        add_cell(&entry, indexer, index);
        size += entry.size;
    }
    writer->body.failed |= entry.failed;
    tk_buffer_free(&entry);
    if (size > file_size / BYTES_PER_ACTIVITY_BYTE)
        return 0;
    for (size_t index = 0; index < activity->grid.cells.count; index++)
        add_cell(start_entry(writer, TK_EXTENSION_ACTIVITY), indexer, index);
    return activity->grid.width;
}

tracekit_status tk_write_index(tk_indexer *indexer, tk_output *output, tk_buffer *out,
                               tk_error *error)
{
    tk_indexer_finish(indexer);
    index_writer writer = {output, out, error, .kind = TK_EXTENSION_SECTIONS};
    uint64_t events = 0;
    for (size_t index = 0; index < indexer->sections.count; index++) {
        tk_sealed_bytes_join(&writer.written, indexer->sections.items[index].bytes);
        events += indexer->sections.items[index].events;
    }
    uint64_t offset = writer.written.size;
    for (size_t index = 0; index < indexer->sections.count; index++)
        write_section(&writer, &indexer->sections.items[index]);
    bool lists_threads = write_threads(&writer, &indexer->layout->timeline);
    if (lists_threads && !indexer->error.status)
        write_crossings(&writer, indexer);
    bool serves_windows = lists_threads && !indexer->error.status;
    uint64_t column_width = lists_threads ? write_activity(&writer, indexer, offset) : 0;
    out->failed |= indexer->activity.has_failed;
    tk_buffer *summary = start_entry(&writer, TK_EXTENSION_SUMMARY);
    tk_buffer_add_varint(summary,
                         (serves_windows ? TK_INDEX_SERVES_WINDOWS : 0U) |
                             (serves_windows && !indexer->intricacies ? TK_INDEX_IS_SIMPLE : 0U) |
                             (indexer->point_count ? TK_INDEX_HAS_FLOWS : 0U) |
                             (indexer->has_counters ? TK_INDEX_HAS_COUNTERS : 0U) |
                             (indexer->has_crossed_async ? TK_INDEX_HAS_CROSSED_ASYNC : 0U));
    tk_buffer_add_varint(summary, events - indexer->members);
    add_signed(summary, indexer->trace_end, 0);
    if (column_width)
        tk_buffer_add_varint(summary, column_width);
    end_note(&writer);
    tk_buffer_free(&writer.body);
    tk_fxt_add_tail(out, writer.written, offset);
    return out->failed || indexer->error.status == TRACEKIT_ERROR_MEMORY ? tk_fail_memory(error)
                                                                         : error->status;
}
