#include "formats/atrace/text_writer.h"

#include <inttypes.h>

#include "base/json_text.h"
#include "formats/atrace/lines.h"
#include "formats/atrace/marks.h"
#include "sort/sort.h"

#define SECOND INT64_C(1000000000)

/* With as many digits as it had, or with more if it needs them. */
static void add_number(tk_buffer *text, tk_line_slot slot, tk_str old, int64_t value)
{
    if (slot != TK_LINE_TIME) {
        tk_buffer_printf(text, "%0*" PRId64, slot == TK_LINE_CPU ? (int)old.size : 1, value);
        return;
    }
    bool is_whole = value % 1000 == 0;
    tk_buffer_printf(text, "%" PRId64 ".%0*" PRId64, value / SECOND, is_whole ? 6 : 9,
                     value % SECOND / (is_whole ? 1000 : 1));
}

/* `mark` replaces the body, unless it is NULL. */
static void add_line(tk_buffer *out, tk_str text, const tk_ftrace_line *line, const int64_t *values,
                     const tk_atrace_mark *mark)
{
    const char *at = text.data;
    for (tk_line_slot slot = 0; slot < TK_LINE_SLOTS; slot++) {
        tk_str old = line->digits[slot];
        if (!old.data || values[slot] == line->values[slot])
            continue;
        tk_buffer_add(out, at, (size_t)(old.data - at));
        add_number(out, slot, old, values[slot]);
        at = old.data + old.size;
    }
    if (mark) {
        tk_buffer_add(out, at, (size_t)(line->body.data - at));
        tk_atrace_add_text(out, mark);
        at = line->body.data + line->body.size;
    }
    tk_buffer_add(out, at, (size_t)(text.data + text.size - at));
}

static bool take_slots(const tk_event *event, const tk_ftrace_line *line, int64_t *values)
{
    uint32_t count = 0;
    for (tk_line_slot slot = 0; slot < TK_LINE_SLOTS; slot++) {
        tk_str key = tk_line_slot_key(line, slot);
        if (!key.size || !line->digits[slot].data)
            continue;
        const tk_arg *arg = tk_find(event->args, event->arg_count, key);
        if (!arg || arg->type != TRACEKIT_TYPE_INT || arg->integer < 0)
            return false;
        values[slot] = arg->integer;
        count++;
    }
    if (values[TK_LINE_PREVIOUS] != line->values[TK_LINE_PREVIOUS])
        values[TK_LINE_TID] = values[TK_LINE_PREVIOUS];
    return count == event->arg_count;
}

/* Makes the line in `out`, or returns false. */
static bool make_line(tk_buffer *out, const tk_event *event, tk_str text)
{
    tk_ftrace_line line;
    bool is_record = TK_FIELD(event, TK_KIND_FIELD);
    if (!tk_parse_ftrace_line(text, &line)) {
        tk_buffer_add_str(out, text);
        return is_record && event->phase == TRACEKIT_PHASE_METADATA;
    }
    int64_t values[TK_LINE_SLOTS];
    memcpy(values, line.values, sizeof values);
    values[TK_LINE_TIME] = event->time;
    if (is_record) {
        if (event->phase != TRACEKIT_PHASE_INSTANT || !(event->flags & TK_HAS_TIME) ||
            event->time < 0 || !tk_str_equal(event->name, line.kind) ||
            !take_slots(event, &line, values))
            return false;
        add_line(out, text, &line, values, NULL);
        return true;
    }
    tk_atrace_mark mark;
    if (!tk_line_is_print(&line) || !tk_atrace_mark_of(event, 2, &mark))
        return false;
    tk_atrace_mark spelled;
    bool is_changed = !tk_atrace_parse(line.body, &spelled) || !tk_atrace_spells(&spelled, &mark);
    values[TK_LINE_TID] = event->tid.number;
    if (tk_atrace_is_on_thread(&mark) && is_changed)
        values[TK_LINE_PID] = mark.pid;
    add_line(out, text, &line, values, is_changed ? &mark : NULL);
    return true;
}

static tracekit_status sort_lines(tk_systrace_writer *writer, tk_error *error)
{
    tk_sort_add(writer->sort, &writer->lines);
    tk_batch_clear(&writer->lines);
    return tk_fail_like(error, &writer->sort->error);
}

tracekit_status tk_systrace_take(tk_systrace_writer *writer, const tk_event *event,
                                 const tk_options *options, bool *taken, tk_error *error)
{
    const tk_arg *text = TK_FIELD(event, TK_LINE_FIELD);
    const tk_arg *number = TK_FIELD(event, TK_LINE_NUMBER_FIELD);
    writer->line.size = 0;
    *taken = text->type == TRACEKIT_TYPE_NULL && tk_event_is_metadata(event, TK_STR("thread_name"));
    if (text->type != TRACEKIT_TYPE_STRING || !number || number->type != TRACEKIT_TYPE_INT ||
        !make_line(&writer->line, event, text->text))
        return TRACEKIT_OK;
    *taken = true;
    if (!writer->sort) {
        tk_options own = *options;
        own.memory /= 4; /* the sort of the events has the budget */
        own.progress_handler = NULL;
        writer->sort = tk_sort_new(&own, TK_SORT_BY_KEY);
        writer->tasks = TK_WORD_MAP_OF(tk_ftrace_task);
    }
    tk_arg line = tk_arg_of_string(TK_STR(""), tk_buffer_str(&writer->line));
    tk_event holder = {.flags = TK_HAS_ARGS, .args = &line, .arg_count = 1};
    if (!TK_FIELD(event, TK_KIND_FIELD))
        holder.pid = event->pid;
    if (!writer->sort || writer->line.failed || !tk_batch_add_copy(&writer->lines, &holder) ||
        !TK_PUSH(writer->lines.keys, number->word))
        return tk_fail_memory(error);
    return tk_batch_is_full(&writer->lines) ? sort_lines(writer, error) : TRACEKIT_OK;
}

/* A mark may take its pid from an earlier line, which a filter or a repair may have dropped. */
static tk_str spell_out_pid(tk_systrace_writer *writer, tk_str text, int64_t pid)
{
    tk_ftrace_line line;
    tk_atrace_mark mark;
    if (!tk_parse_ftrace_line(text, &line))
        return text;
    tk_ftrace_task *task =
        tk_word_map_get(&writer->tasks, (uint64_t)line.values[TK_LINE_TID], NULL);
    writer->lines.arena.failed |= !task;
    if (!task || !tk_line_mark(&line, task, &mark) || mark.pid == pid)
        return text;
    task->pid = mark.pid = pid;
    tk_buffer spelled = {.arena = &writer->lines.arena};
    add_line(&spelled, text, &line, line.values, &mark);
    return tk_buffer_str(&spelled);
}

static void add_escaped(tk_systrace_writer *writer, tk_str line, tk_buffer *out)
{
    writer->line.size = 0;
    tk_add_json_string(&writer->line, line);
    if (writer->lacks_newline)
        tk_buffer_add_text(out, "\\n");
    if (writer->line.failed)
        out->failed = true;
    else
        tk_buffer_add(out, writer->line.data + 1, writer->line.size - 2);
    writer->lacks_newline = !line.size || line.data[line.size - 1] != '\n';
}

tracekit_status tk_systrace_write(tk_systrace_writer *writer, tk_buffer *out, tk_output *output,
                                  tk_error *error)
{
    TK_TRY(sort_lines(writer, error));
    tk_buffer_add_byte(out, '"');
    while (tk_pull(writer->sort, &writer->lines) == TRACEKIT_OK) {
        for (size_t index = 0; index < writer->lines.events.count; index++) {
            const tk_event *holder = &writer->lines.events.items[index];
            add_escaped(writer, spell_out_pid(writer, holder->args[0].text, holder->pid.number),
                        out);
        }
        if (out->failed || writer->lines.arena.failed)
            return tk_fail_memory(error);
        if (output)
            TK_TRY(tk_output_write(output, out, error));
    }
    tk_buffer_add_byte(out, '"');
    return tk_fail_like(error, &writer->sort->error);
}

void tk_systrace_writer_free(tk_systrace_writer *writer)
{
    tracekit_source_free(writer->sort);
    tk_batch_free(&writer->lines);
    tk_buffer_free(&writer->line);
    tk_word_map_free(&writer->tasks);
}
