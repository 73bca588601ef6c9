#include "formats/atrace/text_reader.h"

#include <stdlib.h>

#include "base/json_text.h"
#include "formats/atrace/lines.h"
#include "formats/atrace/marks.h"
#include "formats/atrace/tasks.h"
#include "model/decoder.h"
#include "model/system_trace.h"

enum {
    LONGEST_ESCAPE = 12,
    MOST_KINDS = 6 /* that the notice names */
};

typedef struct kind_count {
    tk_comm name;
    uint64_t count;
} kind_count;

struct tk_systrace_reader {
    const tk_options *options;
    const char *name;
    const tk_fault *others;
    tk_budget budget;
    tk_word_map tasks;

    bool in_member;
    bool is_text;      /* else the member passes as it is */
    tk_buffer escaped; /* an escape that a piece has cut */
    tk_buffer text;    /* likewise a line */
    uint64_t lines;
    kind_count kinds[MOST_KINDS + 1]; /* the last is for all further ones */
    tk_batch given;                   /* only its array of events is used */

    tk_batch *batch;
    tk_place place;
};

tk_systrace_reader *tk_systrace_reader_new(const tk_options *options, const char *name,
                                           const tk_fault *others)
{
    tk_systrace_reader *reader = calloc(1, sizeof *reader);
    if (reader) {
        *reader = (tk_systrace_reader){options, name, others,
                                       .budget = tk_table_budget(options, NULL, name)};
        reader->tasks = TK_WORD_MAP_WITHIN(&reader->budget, tk_ftrace_task);
    }
    return reader;
}

void tk_systrace_reader_free(tk_systrace_reader *reader)
{
    if (!reader)
        return;
    tk_word_map_free(&reader->tasks);
    tk_buffer_free(&reader->escaped);
    tk_buffer_free(&reader->text);
    tk_batch_free(&reader->given);
    free(reader);
}

/* The functions that return a bool return false if there is no memory. */

static bool unescape(tk_systrace_reader *reader, tk_str piece, bool is_last)
{
    tk_buffer_add_str(&reader->escaped, piece);
    tk_str text = tk_buffer_str(&reader->escaped);
    size_t whole = 0;
    for (size_t length; whole < text.size; whole += length) {
        const char *escape = memchr(text.data + whole, '\\', text.size - whole);
        whole = escape ? (size_t)(escape - text.data) : text.size;
        if (!escape || (!is_last && text.size - whole < LONGEST_ESCAPE))
            break;
        tk_json_escape(escape, text.size - whole, &length);
    }
    char *at = tk_buffer_room(&reader->text, whole);
    if (!at || reader->escaped.failed)
        return false;
    tk_buffer_commit(&reader->text, tk_put_json_unescaped(at, tk_str_of(text.data, whole)));
    tk_buffer_drop(&reader->escaped, whole);
    return true;
}

/* Takes a line with its newline, or else nothing; or all that is left if that `is_last`. */
static tk_str take_line(tk_str *rest, bool is_last)
{
    const char *end = memchr(rest->data, '\n', rest->size);
    tk_str line = tk_str_of(rest->data, end       ? (size_t)(end + 1 - rest->data)
                                        : is_last ? rest->size
                                                  : 0);
    *rest = tk_str_of(rest->data + line.size, rest->size - line.size);
    return line;
}

static bool has_event(tk_str rest, bool is_last)
{
    tk_ftrace_line line;
    for (tk_str text; (text = take_line(&rest, is_last)).size;) {
        if (tk_parse_ftrace_line(text, &line))
            return true;
    }
    return false;
}

static void count_kind(tk_systrace_reader *reader, tk_str name)
{
    kind_count *kind = reader->kinds;
    tk_comm shown;
    tk_comm_set(&shown, name);
    while (kind < reader->kinds + MOST_KINDS && kind->count &&
           !tk_str_equal(tk_comm_text(&shown), tk_comm_text(&kind->name)))
        kind++;
    kind->name = shown;
    kind->count++;
}

static bool name_task(tk_systrace_reader *reader, int64_t tid, tk_str name)
{
    if (!name.size || TK_STR_IS(name, "<...>"))
        return true;
    tk_ftrace_task *task = tk_word_map_get(&reader->tasks, (uint64_t)tid, NULL);
    if (task)
        tk_comm_set(&task->name, name);
    return task;
}

/* `line` is NULL for one that is no event. */
static bool make_record(tk_systrace_reader *reader, const tk_ftrace_line *line, tk_event *event)
{
    tk_arg *args = tk_arena_take(&reader->batch->arena, 7 * sizeof *args);
    if (!args)
        return false;
    event->phase = line ? TRACEKIT_PHASE_INSTANT : TRACEKIT_PHASE_METADATA;
    event->flags = TK_HAS_NAME | (line ? TK_HAS_TIME | TK_HAS_CATEGORY | TK_HAS_ARGS : 0);
    event->name = line ? line->kind : TK_STR("systrace_text");
    event->fields = args + 3;
    if (line) {
        count_kind(reader, line->kind);
        event->category = TK_STR("ftrace");
        event->args = args;
        event->fields[event->field_count++] = tk_arg_of_string(TK_STR("s"), TK_STR("g"));
    }
    for (tk_line_slot slot = 0; line && slot < TK_LINE_SLOTS; slot++) {
        tk_str key = tk_line_slot_key(line, slot);
        if (key.size && line->digits[slot].data)
            args[event->arg_count++] = tk_arg_of_int(key, line->values[slot]);
    }
    event->fields[event->field_count++] =
        tk_arg_of_string(TK_STR(TK_KIND_FIELD), TK_STR(TK_FTRACE_KIND));
    return true;
}

static bool make_event(tk_systrace_reader *reader, const tk_ftrace_line *line, tk_event *event)
{
    int64_t tid = line->values[TK_LINE_TID];
    event->time = line->values[TK_LINE_TIME];
    if (!name_task(reader, tid, line->task) ||
        !name_task(reader, line->values[TK_LINE_PREVIOUS],
                   tk_line_slot_name(line, TK_LINE_PREVIOUS)) ||
        !name_task(reader, line->values[TK_LINE_NEXT], tk_line_slot_name(line, TK_LINE_NEXT)))
        return false;
    tk_ftrace_task *task = tk_word_map_get(&reader->tasks, (uint64_t)tid, NULL);
    if (!task)
        return false;
    tk_atrace_mark mark;
    if (!tk_line_mark(line, task, &mark))
        return make_record(reader, line, event);
    event->tid = tk_id_of(tid);
    return tk_atrace_make_event(&mark, 2, event, &reader->batch->arena);
}

static bool add_line(tk_systrace_reader *reader, tk_str text)
{
    tk_event event;
    tk_ftrace_line line;
    tk_event_start(&event, reader->place);
    text = tk_arena_copy(&reader->batch->arena, text);
    if (!(tk_parse_ftrace_line(text, &line) ? make_event(reader, &line, &event)
                                            : make_record(reader, NULL, &event)))
        return false;
    event.fields[event.field_count++] = tk_arg_of_string(TK_STR(TK_LINE_FIELD), text);
    event.fields[event.field_count++] =
        tk_arg_of_uint(TK_STR(TK_LINE_NUMBER_FIELD), ++reader->lines);
    return TK_PUSH(reader->batch->events, event);
}

static bool add_names(tk_systrace_reader *reader)
{
    tk_arena *arena = &reader->batch->arena;
    size_t cursor = 0;
    uint64_t tid;
    for (const tk_ftrace_task *task; (task = tk_word_map_next(&reader->tasks, &cursor, &tid));) {
        if (!tid || !task->name.size)
            continue;
        tk_event event = {.phase = TRACEKIT_PHASE_METADATA,
                          .flags = TK_HAS_NAME,
                          .name = TK_STR("thread_name"),
                          .tid = tk_id_of((int64_t)tid)};
        if (task->pid)
            event.pid = tk_id_of(task->pid);
        tk_event_set_place(&event, reader->place);
        tk_str name = tk_arena_copy(arena, tk_comm_text(&task->name));
        tk_arg kind = tk_arg_of_string(TK_STR(TK_KIND_FIELD), TK_STR(TK_COMM_KIND));
        if (!tk_event_set_arg(&event, tk_arg_of_string(TK_STR("name"), name), arena) ||
            (!task->pid && !tk_event_set_field(&event, kind, arena)) ||
            !tk_event_set_field(
                &event, tk_arg_of_word(TK_STR(TK_LINE_FIELD), TRACEKIT_TYPE_NULL, 0), arena) ||
            !TK_PUSH(reader->batch->events, event))
            return false;
    }
    tk_word_map_free(&reader->tasks);
    return true;
}

static bool report_others(tk_systrace_reader *reader)
{
    if (!reader->kinds[0].count)
        return true;
    tk_buffer message = {.arena = &reader->batch->arena};
    const char *separator = "besides atrace marks, \"" TK_SYSTEM_MEMBER "\" holds lines that are "
                            "kept, but not counted as spans or counters: ";
    tk_comm_set(&reader->kinds[MOST_KINDS].name, TK_STR("others"));
    for (size_t index = 0; index <= MOST_KINDS && reader->kinds[index].count; index++) {
        const kind_count *kind = &reader->kinds[index];
        tk_buffer_printf(&message, "%s%llu ", separator, (unsigned long long)kind->count);
        tk_buffer_add_str(&message, tk_comm_text(&kind->name));
        separator = ", ";
    }
    memset(reader->kinds, 0, sizeof reader->kinds);
    tk_diagnostic others = {reader->others, reader->place, 1, reader->batch->events.count,
                            tk_buffer_terminate(&message)};
    return !message.failed && TK_PUSH(reader->batch->diagnostics, others);
}

static bool take_piece(tk_systrace_reader *reader, const tk_event *piece)
{
    tk_str text = tk_member_text(piece);
    bool is_first = !reader->in_member;
    bool is_last = !(piece->flags & TK_MEMBER_CONTINUES);
    reader->in_member = !is_last;
    if (is_first) {
        reader->is_text = text.size > 1 && text.data[0] == '"';
        reader->place = tk_event_place(piece);
        reader->escaped.size = reader->text.size = 0;
    }
    if (reader->is_text &&
        !unescape(reader, tk_str_of(text.data + is_first, text.size - is_first - is_last), is_last))
        return false;
    tk_str rest = tk_buffer_str(&reader->text);
    if (!reader->is_text || (is_first && !(reader->is_text = has_event(rest, is_last))))
        return TK_PUSH(reader->batch->events, *piece);
    for (tk_str line; (line = take_line(&rest, is_last)).size;) {
        if (!add_line(reader, line))
            return false;
    }
    tk_buffer_drop(&reader->text, reader->text.size - rest.size);
    return !is_last || (add_names(reader) && report_others(reader));
}

static bool is_piece(const tk_event *event)
{
    return event->phase == TRACEKIT_PHASE_MEMBER && TK_STR_IS(event->name, TK_SYSTEM_MEMBER);
}

tracekit_status tk_systrace_read(tk_systrace_reader *reader, tk_batch *batch, tk_error *error)
{
    size_t first = 0;
    while (first < batch->events.count && !is_piece(&batch->events.items[first]))
        first++;
    size_t count = batch->events.count - first;
    if (!count)
        return TRACEKIT_OK;
    reader->batch = batch;
    reader->budget.error = error;
    if (!TK_RESERVE(reader->given.events, count))
        return tk_fail_memory(error);
    const tk_event *given =
        memcpy(reader->given.events.items, batch->events.items + first, count * sizeof *given);
    batch->events.count = first;
    size_t diagnostics = batch->diagnostics.count;
    size_t next = 0;
    for (size_t index = 0; index <= count; index++) {
        /* Strict reading keeps the events before a fault, of which there are now more. */
        for (; next < diagnostics && batch->diagnostics.items[next].events_before <= first + index;
             next++) {
            if (index)
                batch->diagnostics.items[next].events_before = batch->events.count;
        }
        if (index < count && !(is_piece(&given[index]) ? take_piece(reader, &given[index])
                                                       : TK_PUSH(batch->events, given[index])))
            return tk_fail_memory(error);
    }
    if (reader->is_text && reader->text.size > reader->options->max_event_size)
        return tk_fail_event_size(error, reader->name, reader->place,
                                  reader->options->max_event_size);
    return batch->arena.failed ? tk_fail_memory(error) : TRACEKIT_OK;
}
