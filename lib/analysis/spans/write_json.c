/* Spans as JSON objects, one a line. Like events, they are too many to go through jansson. */
#include "analysis/spans/rows.h"
#include "base/printable.h"
#include "model/value_text.h"

enum {
    FIGURES_ROOM = 16 * TK_NUMBER_MAX
};

static bool is_array(const tk_row_writer *writer)
{
    return writer->page->layout.format == TRACEKIT_LAYOUT_JSON;
}

static void write_head(tk_row_writer *writer)
{
    if (is_array(writer))
        tk_buffer_add_text(&writer->page->text, "[\n");
}

static void add_value(tk_row_writer *writer, tk_buffer *out, tk_arg value)
{
    tk_buffer *json = &writer->scratch[1];
    json->size = 0;
    tk_add_value(json, &value);
    tk_add_safe_lines(out, tk_buffer_str(json), TK_LINES_JSON);
}

static void spell_text(tk_row_writer *writer, tk_buffer *out, tk_str text)
{
    add_value(writer, out, tk_arg_of_string(TK_STR(""), text));
}

static void add_id(tk_row_writer *writer, tk_buffer *out, tk_id id)
{
    add_value(writer, out,
              tk_id_is_text(id) ? tk_arg_of_string(TK_STR(""), tk_id_text(id))
                                : tk_arg_of_int(TK_STR(""), id.number));
}

static void spell_thread(tk_row_writer *writer, tk_buffer *out, const tk_span_thread *thread)
{
    tk_buffer_add_text(out, "{\"file\":");
    spell_text(writer, out, tk_str_from(thread->label.file));
    tk_buffer_add_text(out, ",\"pid\":");
    add_id(writer, out, thread->process.id);
    tk_buffer_add_text(out, ",\"tid\":");
    add_id(writer, out, thread->label.id);
    tk_buffer_add_text(out, ",\"process\":");
    spell_text(writer, out, thread->process.name);
    tk_buffer_add_text(out, ",\"thread\":");
    spell_text(writer, out, thread->label.name);
    tk_buffer_add_text(out, ",\"name\":");
}

TK_ALWAYS_INLINE char *put_or_null(char *at, bool is_present, int64_t value)
{
    return is_present ? tk_put_int(at, value) : TK_PUT_LITERAL(at, "null");
}

TK_ALWAYS_INLINE char *put_bool(char *at, bool value)
{
    return value ? TK_PUT_LITERAL(at, "true") : TK_PUT_LITERAL(at, "false");
}

static void write_args(tk_row_writer *writer, const tk_span_args *args)
{
    tk_buffer *json = &writer->page->text;
    for (size_t at = 0; at < args->keys.count; at++) {
        const tk_arg *arg = tk_span_args_at(args, at);
        tk_buffer_add_byte(json, ',');
        spell_text(writer, json, tk_arg_title(args->keys.items[at], &writer->scratch[0]));
        tk_buffer_add_byte(json, ':');
        add_value(writer, json, arg ? *arg : (tk_arg){0});
    }
}

static void write_row(tk_row_writer *writer, const tk_span *span)
{
    tk_str thread = tk_spelled_thread(writer, span->thread);
    tk_str name = tk_spelled_text(writer, &span->name);
    tk_str category = tk_spelled_text(writer, &span->category);
    tk_buffer *json = &writer->page->text;
    char *at = tk_buffer_room(json, (size_t)FIGURES_ROOM + thread.size + name.size + category.size);
    if (TK_UNLIKELY(!at))
        return;
    at = tk_put_bytes(at, thread.data, thread.size);
    at = tk_put_bytes(at, name.data, name.size);
    at = tk_put_bytes(TK_PUT_LITERAL(at, ",\"category\":"), category.data, category.size);
    at = tk_put_span_start(TK_PUT_LITERAL(at, ",\"start_ns\":"), writer, span);
    char *duration = TK_PUT_LITERAL(at, ",\"duration_ns\":");
    at = tk_put_digits(duration, (uint64_t)span->duration);
    at = tk_put_span_self(TK_PUT_LITERAL(at, ",\"self_ns\":"), span, duration, at);
    at = tk_put_digits(TK_PUT_LITERAL(at, ",\"depth\":"), span->depth);
    at = tk_put_digits_after(TK_PUT_LITERAL(at, ",\"id\":"), span->id, 2, &writer->ids);
    at = TK_PUT_LITERAL(at, ",\"parent\":");
    at = span->parent ? tk_put_digits_after(at, span->parent, 2, &writer->parents)
                      : TK_PUT_LITERAL(at, "null");
    at = put_bool(TK_PUT_LITERAL(at, ",\"async\":"), span->is_async);
    at = put_bool(TK_PUT_LITERAL(at, ",\"unfinished\":"), span->is_unfinished);
    at = put_or_null(TK_PUT_LITERAL(at, ",\"cpu_ns\":"), span->cpu >= 0, span->cpu);
    at = put_or_null(TK_PUT_LITERAL(at, ",\"rank\":"), span->thread->process.rank.is_known,
                     span->thread->process.rank.number);
    tk_buffer_commit(json, at);
    if (span->args->keys.count)
        write_args(writer, span->args);
    tk_buffer_add_byte(json, '}');
    if (is_array(writer) && writer->rows_left > 1)
        tk_buffer_add_byte(json, ',');
}

static void write_foot(tk_row_writer *writer)
{
    if (is_array(writer))
        tk_buffer_add_text(&writer->page->text, "]\n");
}

const tk_row_syntax tk_spans_as_json = {write_head, spell_thread, spell_text, write_row,
                                        write_foot};
