/* Writing spans as rows. A trace has millions, so what they repeat is spelled only once. */
#ifndef TK_ANALYSIS_SPANS_ROWS_H
#define TK_ANALYSIS_SPANS_ROWS_H

#include "analysis/spans/spans.h"
#include "base/digits.h"
#include "base/number_format.h"
#include "base/workers.h"

typedef struct tk_row_writer tk_row_writer;

/* A format. All that these add must be safe as it stands: see tk_add_safe_lines. */
typedef struct tk_row_syntax {
    void (*write_head)(tk_row_writer *writer);
    void (*spell_thread)(tk_row_writer *writer, tk_buffer *out, const tk_span_thread *thread);
    void (*spell_text)(tk_row_writer *writer, tk_buffer *out, tk_str text);
    void (*write_row)(tk_row_writer *writer, const tk_span *span);
    void (*write_foot)(tk_row_writer *writer); /* may be NULL */
} tk_row_syntax;

extern const tk_row_syntax tk_spans_as_text;
extern const tk_row_syntax tk_spans_as_csv;
extern const tk_row_syntax tk_spans_as_json; /* an array, or lines */

/* A failed allocation shows in one of the buffers, or in the arena. */
struct tk_row_writer {
    tk_job job;
    const tk_row_syntax *syntax;
    tk_spans *spans;
    tk_page *page;
    uint64_t rows_left; /* with the current one */
    tk_str *threads;    /* as they are spelled, by index; NULL `data` until they are */
    tk_str *texts;
    tk_digit_cache starts;
    tk_digit_cache ids;
    tk_digit_cache parents;
    tk_arena arena;
    tk_arena row_arena; /* for text that is not in the dictionary */
    tk_buffer spelling;
    tk_buffer scratch[2]; /* the syntax's */
    size_t widths[5];     /* likewise */
};

/* The slow paths of the calls below. */
tk_str tk_spell_thread(tk_row_writer *writer, const tk_span_thread *thread);
tk_str tk_spell_text(tk_row_writer *writer, const tk_span_text *text);

TK_ALWAYS_INLINE tk_str tk_spelled_thread(tk_row_writer *writer, const tk_span_thread *thread)
{
    tk_str known = writer->threads[thread->index];
    return TK_LIKELY(known.data) ? known : tk_spell_thread(writer, thread);
}

/* It lasts until the next row. */
TK_ALWAYS_INLINE tk_str tk_spelled_text(tk_row_writer *writer, const tk_span_text *text)
{
    return TK_LIKELY(text->index != TK_MAP_ABSENT && writer->texts[text->index].data)
               ? writer->texts[text->index]
               : tk_spell_text(writer, text);
}

/* The figures that CSV and JSON spell alike. Each needs TK_NUMBER_MAX bytes. */

TK_ALWAYS_INLINE char *tk_put_span_start(char *at, tk_row_writer *writer, const tk_span *span)
{
    return span->start < 0 ? tk_put_int(at, span->start)
                           : tk_put_digits_after(at, (uint64_t)span->start, 8, &writer->starts);
}

/* Most spans have no children, and so the digits of their duration, which end at `end`. */
TK_ALWAYS_INLINE char *tk_put_span_self(char *at, const tk_span *span, const char *duration,
                                        const char *end)
{
    return span->self == span->duration ? tk_put_bytes(at, duration, (size_t)(end - duration))
                                        : tk_put_digits(at, (uint64_t)span->self);
}

#endif
