#include "analysis/spans/rows.h"

#include <stdlib.h>

enum {
    PIECE_BYTES = 256 * 1024, /* more than a page holds back */
    MANY_ROWS = 8192          /* fewer are not worth a thread */
};

static tk_str keep_spelling(tk_row_writer *writer, tk_arena *arena)
{
    tk_str kept = tk_arena_copy(arena, tk_buffer_str(&writer->spelling));
    writer->page->text.failed |= arena->failed || writer->spelling.failed;
    writer->spelling.size = 0;
    return kept;
}

tk_str tk_spell_thread(tk_row_writer *writer, const tk_span_thread *thread)
{
    writer->syntax->spell_thread(writer, &writer->spelling, thread);
    return writer->threads[thread->index] = keep_spelling(writer, &writer->arena);
}

tk_str tk_spell_text(tk_row_writer *writer, const tk_span_text *text)
{
    writer->syntax->spell_text(writer, &writer->spelling, text->text);
    if (text->index == TK_MAP_ABSENT)
        return keep_spelling(writer, &writer->row_arena);
    return writer->texts[text->index] = keep_spelling(writer, &writer->arena);
}

static const tk_row_syntax *syntax_of(tracekit_layout_format format)
{
    if (format == TRACEKIT_LAYOUT_JSON || format == TRACEKIT_LAYOUT_JSON_LINES)
        return &tk_spans_as_json;
    return format == TRACEKIT_LAYOUT_CSV    ? &tk_spans_as_csv
           : format == TRACEKIT_LAYOUT_TEXT ? &tk_spans_as_text
                                            : NULL;
}

/* Makes the next rows, without the last one's line break. */
static void make_rows(tk_job *job)
{
    tk_row_writer *writer = (tk_row_writer *)job;
    tk_buffer *text = &writer->page->text;
    locale_t own = uselocale(writer->page->locale);
    for (const tk_span *span; (span = tk_spans_next(writer->spans));) {
        writer->syntax->write_row(writer, span);
        if (TK_UNLIKELY(writer->row_arena.size))
            tk_arena_clear(&writer->row_arena);
        if (--writer->rows_left == 0 || text->size >= PIECE_BYTES || text->failed)
            break;
        tk_buffer_add_byte(text, '\n');
    }
    text->failed |= writer->scratch[0].failed | writer->scratch[1].failed;
    uselocale(own);
}

/* While the callback takes one piece, a worker may make the next, on a page of its own. */
static void write_body(tk_row_writer *writer, tk_page *page)
{
    bool is_long = writer->rows_left >= MANY_ROWS;
    tk_page draft = {.text = page->text, .layout = page->layout, .locale = page->locale};
    page->text = (tk_buffer){0};
    writer->page = &draft;
    tk_workers workers;
    tk_workers_init(&workers, is_long && writer->spans->store.options.jobs > 1);
    tk_workers_add(&workers, &writer->job);
    while (!page->error->status && tk_workers_take(&workers, true) &&
           tk_fail_like(page->error, &writer->spans->error) == TRACEKIT_OK) {
        tk_buffer piece = draft.text;
        draft.text = page->text;
        page->text = piece;
        if (writer->rows_left && !piece.failed)
            tk_workers_add(&workers, &writer->job);
        tk_page_end_line(page);
    }
    tk_workers_free(&workers);
    tk_buffer_free(&draft.text);
    writer->page = page;
}

static void write_all(tk_row_writer *writer, tk_page *page)
{
    writer->syntax->write_head(writer);
    if (writer->rows_left)
        write_body(writer, page);
    if (writer->syntax->write_foot)
        writer->syntax->write_foot(writer);
    page->text.failed |= writer->scratch[0].failed | writer->scratch[1].failed;
}

void tk_spans_write_rows(tk_spans *spans, tk_page *page)
{
    const tk_span_store *store = &spans->store;
    size_t top = page->layout.top;
    tk_row_writer writer = {.job.run = make_rows,
                            .syntax = syntax_of(page->layout.format),
                            .spans = spans,
                            .page = page,
                            .rows_left = top && top < store->count ? top : store->count,
                            .threads = calloc(store->threads.count + 1, sizeof(tk_str)),
                            .texts = calloc(store->dictionary.entries.count + 1, sizeof(tk_str))};
    page->is_safe = true;
    if (!writer.syntax)
        tk_page_refuse_format(page, "a table of spans");
    else if (!writer.threads || !writer.texts)
        tk_fail_memory(page->error);
    else
        write_all(&writer, page);
    free(writer.threads);
    free(writer.texts);
    tk_arena_free(&writer.arena);
    tk_arena_free(&writer.row_arena);
    tk_buffer_free(&writer.spelling);
    tk_buffer_free(&writer.scratch[0]);
    tk_buffer_free(&writer.scratch[1]);
}
