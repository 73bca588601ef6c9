/* Spans for people. Rows stream, so the widths come from what the store knows beforehand. */
#include "analysis/spans/rows.h"
#include "base/printable.h"
#include "report/figures.h"
#include "report/table.h"
#include "report/width.h"

/* The writer's widths. Those of CPU and DEPTH have their gap, and are 0 where they are left out. */
enum {
    START,
    CPU,
    DEPTH,
    THREAD,
    NAME /* what is left of the page */
};

enum {
    GAP = 2,
    LENGTH_WIDTH = 8,
    DEPTH_WIDTH = 5,
    WIDEST_THREAD = 40,
    NARROWEST_TEXT = 12,
    READABLE_TEXTS = 44, /* figures give way before the thread and the name have less */
    FIGURES_ROOM = 12 * TK_NUMBER_MAX
};

static void add_place(tk_row_writer *writer, tk_buffer *out, const tk_span_thread *thread)
{
    tk_add_printable_label(out, &thread->label, tk_add_label);
    if (writer->spans->input_count > 1) {
        tk_buffer_add_text(out, " in ");
        tk_add_name(out, tk_str_from(thread->label.file));
    }
}

static size_t widest_place(tk_row_writer *writer)
{
    const tk_span_store *store = &writer->spans->store;
    tk_buffer *place = &writer->scratch[0];
    size_t widest = strlen("thread");
    for (size_t at = 0; at < store->threads.count && widest < WIDEST_THREAD; at++) {
        place->size = 0;
        add_place(writer, place, store->threads.items[at]);
        widest = TK_MAX(widest, tk_text_width(tk_buffer_str(place)));
    }
    return TK_MIN(widest, (size_t)WIDEST_THREAD);
}

static size_t room_for_texts(const tk_row_writer *writer)
{
    const size_t *widths = writer->widths;
    size_t taken =
        widths[START] + 2 * (size_t)(2 * GAP + LENGTH_WIDTH) + widths[CPU] + widths[DEPTH];
    return writer->page->layout.width - TK_MIN(writer->page->layout.width, taken);
}

static void fit(tk_row_writer *writer)
{
    size_t *widths = writer->widths;
    if (room_for_texts(writer) < READABLE_TEXTS)
        widths[DEPTH] = 0;
    if (room_for_texts(writer) < READABLE_TEXTS && writer->spans->order != TRACEKIT_SPANS_BY_CPU)
        widths[CPU] = 0;
    size_t room = room_for_texts(writer);
    widths[THREAD] = TK_MIN(widths[THREAD], TK_MAX(room * 2 / 5, (size_t)NARROWEST_TEXT));
    widths[NAME] = TK_MAX(room - TK_MIN(room, widths[THREAD]), (size_t)NARROWEST_TEXT);
}

static void write_head(tk_row_writer *writer)
{
    tk_page *page = writer->page;
    size_t *widths = writer->widths;
    char digits[TK_NUMBER_MAX];
    widths[START] =
        (size_t)(tk_put_uint(digits, writer->spans->farthest_start) - digits) + strlen("-.ms");
    widths[CPU] = writer->spans->store.has_cpu_time ? GAP + LENGTH_WIDTH : 0;
    widths[DEPTH] = GAP + DEPTH_WIDTH;
    widths[THREAD] = widest_place(writer);
    if (page->layout.width)
        fit(writer);
    tk_page_style(page, TK_STYLE_HEADING);
    tk_buffer_printf(&page->text, "%*s  duration      self%s%s  %-*s  name", (int)widths[START],
                     "start", widths[CPU] ? "       cpu" : "", widths[DEPTH] ? "  depth" : "",
                     (int)widths[THREAD], "thread");
    tk_page_style(page, TK_STYLE_PLAIN);
    tk_page_end_line(page);
}

/* With the gaps on both sides. */
static void spell_thread(tk_row_writer *writer, tk_buffer *out, const tk_span_thread *thread)
{
    tk_buffer *place = &writer->scratch[0];
    place->size = 0;
    add_place(writer, place, thread);
    tk_page cell = {.text = *out, .layout = writer->page->layout};
    size_t width = writer->widths[THREAD];
    tk_buffer_add_text(&cell.text, "  ");
    size_t used = tk_add_fitted(&cell, tk_buffer_str(place), width);
    tk_buffer_printf(&cell.text, "%*s", (int)(width - TK_MIN(width, used) + GAP), "");
    *out = cell.text;
}

static void spell_text(tk_row_writer *writer, tk_buffer *out, tk_str text)
{
    (void)writer;
    tk_add_name(out, text);
}

/* Aligns right. `at` has room for TK_NUMBER_MAX bytes past the cell. */
TK_ALWAYS_INLINE char *put_cell(char *at, size_t width, const char *text, const char *end)
{
    size_t size = (size_t)(end - text);
    memset(at, ' ', 32);
    return tk_put_bytes(at + (width > size ? width - size : 0), text, size);
}

TK_ALWAYS_INLINE char *put_length(char *at, int64_t length)
{
    char text[2 * TK_NUMBER_MAX];
    *at++ = ' ';
    return put_cell(at, GAP - 1 + LENGTH_WIDTH, text,
                    length < 0 ? text : tk_put_length(text, length));
}

static void add_details(tk_row_writer *writer, tk_buffer *out, const tk_span *span)
{
    if (span->is_async)
        tk_buffer_add_text(out, " (async)");
    if (span->is_unfinished)
        tk_buffer_add_text(out, " (unfinished)");
    for (size_t at = 0; at < span->args->keys.count; at++) {
        const tk_arg *arg = tk_span_args_at(span->args, at);
        if (!arg)
            continue;
        tk_buffer_add_text(out, "  ");
        if (!TK_STR_IS(arg->key, TK_ALL_ARGS)) {
            tk_add_printable(out, arg->key);
            tk_buffer_add_byte(out, '=');
        }
        tk_add_printable(out, tk_shown_value(arg, &writer->scratch[1]));
    }
}

static void write_row(tk_row_writer *writer, const tk_span *span)
{
    tk_page *page = writer->page;
    tk_str thread = tk_spelled_thread(writer, span->thread);
    tk_str name = tk_spelled_text(writer, &span->name);
    char *at = tk_buffer_room(&page->text, (size_t)FIGURES_ROOM + thread.size);
    if (TK_UNLIKELY(!at))
        return;
    char text[TK_NUMBER_MAX];
    at = put_cell(at, writer->widths[START], text, tk_put_duration(text, span->start));
    at = put_length(put_length(at, span->duration), span->self);
    if (writer->widths[CPU])
        at = put_length(at, span->cpu);
    if (writer->widths[DEPTH])
        at = put_cell(TK_PUT_LITERAL(at, " "), writer->widths[DEPTH] - 1, text,
                      tk_put_uint(text, span->depth));
    tk_buffer_commit(&page->text, tk_put_bytes(at, thread.data, thread.size));

    tk_buffer *last = page->layout.width ? &writer->scratch[0] : &page->text;
    writer->scratch[0].size = 0;
    tk_buffer_add_str(last, name);
    add_details(writer, last, span);
    if (page->layout.width)
        tk_add_fitted(page, tk_buffer_str(last), writer->widths[NAME]);
}

static void write_foot(tk_row_writer *writer)
{
    size_t count = (size_t)writer->spans->store.count;
    tk_write_rows_left(writer->page, tk_rows_shown(&writer->page->layout, count), count);
}

const tk_row_syntax tk_spans_as_text = {write_head, spell_thread, spell_text, write_row,
                                        write_foot};
