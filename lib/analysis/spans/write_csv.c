/* Spans for databases and spreadsheets. */
#include "analysis/spans/rows.h"
#include "base/printable.h"
#include "report/csv.h"

enum {
    FIGURES_ROOM = 10 * TK_NUMBER_MAX
};

static void write_head(tk_row_writer *writer)
{
    tk_buffer *csv = &writer->page->text;
    tk_buffer_add_text(csv, "file,pid,tid,process,thread,name,category,start_ns,duration_ns,"
                            "self_ns,depth,id,parent,async,unfinished,cpu_ns,rank");
    for (size_t at = 0; at < writer->spans->args.keys.count; at++) {
        tk_buffer_add_byte(csv, ',');
        tk_add_csv_text(csv, tk_arg_title(writer->spans->args.keys.items[at], &writer->scratch[0]),
                        &writer->scratch[1]);
    }
    tk_page_end_line(writer->page);
}

static void spell_text(tk_row_writer *writer, tk_buffer *out, tk_str text)
{
    tk_add_csv_text(out, text, &writer->scratch[1]);
    tk_buffer_add_byte(out, ',');
}

static void spell_thread(tk_row_writer *writer, tk_buffer *out, const tk_span_thread *thread)
{
    /* The file starts the line, where more is unsafe than elsewhere. */
    tk_buffer *file = &writer->scratch[0];
    file->size = 0;
    spell_text(writer, file, tk_str_from(thread->label.file));
    tk_add_safe_lines(out, tk_buffer_str(file), TK_LINES_TEXT);
    tk_add_csv_id(out, thread->process.id, &writer->scratch[1]);
    tk_buffer_add_byte(out, ',');
    tk_add_csv_id(out, thread->label.id, &writer->scratch[1]);
    tk_buffer_add_byte(out, ',');
    spell_text(writer, out, thread->process.name);
    spell_text(writer, out, thread->label.name);
}

TK_ALWAYS_INLINE char *put_cell(char *at, bool is_present, int64_t value)
{
    *at++ = ',';
    return is_present ? tk_put_int(at, value) : at;
}

static void write_args(tk_row_writer *writer, const tk_span_args *args)
{
    tk_buffer *csv = &writer->page->text;
    for (size_t at = 0; at < args->keys.count; at++) {
        const tk_arg *arg = tk_span_args_at(args, at);
        tk_buffer_add_byte(csv, ',');
        if (arg && arg->type != TRACEKIT_TYPE_NULL)
            tk_add_csv_text(csv, tk_shown_value(arg, &writer->scratch[0]), &writer->scratch[1]);
    }
}

static void write_row(tk_row_writer *writer, const tk_span *span)
{
    tk_str thread = tk_spelled_thread(writer, span->thread);
    tk_str name = tk_spelled_text(writer, &span->name);
    tk_str category = tk_spelled_text(writer, &span->category);
    tk_buffer *csv = &writer->page->text;
    char *at = tk_buffer_room(csv, (size_t)FIGURES_ROOM + thread.size + name.size + category.size);
    if (TK_UNLIKELY(!at))
        return;
    at = tk_put_bytes(at, thread.data, thread.size);
    at = tk_put_bytes(at, name.data, name.size);
    at = tk_put_bytes(at, category.data, category.size);
    char *duration = TK_PUT_LITERAL(tk_put_span_start(at, writer, span), ",");
    at = tk_put_digits(duration, (uint64_t)span->duration);
    at = tk_put_span_self(TK_PUT_LITERAL(at, ","), span, duration, at);
    at = tk_put_digits(TK_PUT_LITERAL(at, ","), span->depth);
    at = TK_PUT_LITERAL(tk_put_digits_after(TK_PUT_LITERAL(at, ","), span->id, 2, &writer->ids),
                        ",");
    if (span->parent)
        at = tk_put_digits_after(at, span->parent, 2, &writer->parents);
    at = span->is_async ? TK_PUT_LITERAL(at, ",1") : TK_PUT_LITERAL(at, ",0");
    at = span->is_unfinished ? TK_PUT_LITERAL(at, ",1") : TK_PUT_LITERAL(at, ",0");
    at = put_cell(at, span->cpu >= 0, span->cpu);
    at = put_cell(at, span->thread->process.rank.is_known, span->thread->process.rank.number);
    tk_buffer_commit(csv, at);
    if (span->args->keys.count)
        write_args(writer, span->args);
}

const tk_row_syntax tk_spans_as_csv = {write_head, spell_thread, spell_text, write_row, NULL};
