/* One readable line for an event: time, thread, phase, category, name, duration, and the rest. */
#include "base/utf8.h"
#include "model/threads.h"
#include "model/value_text.h"

enum {
    TIME_WIDTH = 16,
    LONGEST_MEMBER_TEXT = 400
};

/* Microseconds with three decimals, so that a column of times lines up and filter takes them. */
static void add_time(tk_buffer *line, const tk_event *event)
{
    char text[2 * TK_NUMBER_MAX] = "-";
    char *end = text + 1;
    if (event->flags & TK_HAS_TIME) {
        end = tk_put_microseconds(text, event->time);
        const char *point = memchr(text, '.', (size_t)(end - text));
        size_t written = point ? (size_t)(end - point) : 0;
        memcpy(end, &".000us"[written], sizeof ".000us" - written);
        end += sizeof ".000us" - 1 - written;
    }
    for (ptrdiff_t width = end - text; width < TIME_WIDTH; width++)
        tk_buffer_add_byte(line, ' ');
    tk_buffer_add(line, text, (size_t)(end - text));
}

static void add_id(tk_buffer *line, char before, tk_id id)
{
    tk_buffer_add_byte(line, before);
    if (id.kind == TK_ID_ABSENT)
        tk_buffer_add_byte(line, '-');
    else
        tk_add_id(line, id);
}

static void add_list(tk_buffer *line, const char *before, const tk_arg *list, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        tk_buffer_add_text(line, before);
        tk_buffer_add_str(line, list[index].key);
        tk_buffer_add_byte(line, '=');
        tk_add_value(line, &list[index]);
        if (list[index].type == TRACEKIT_TYPE_TIME)
            tk_buffer_add_text(line, "us");
    }
}

static void add_member(tk_buffer *line, const tk_event *member)
{
    tk_str text = tk_member_text(member);
    tk_str shown = tk_utf8_prefix(text, LONGEST_MEMBER_TEXT);
    tk_buffer_add_text(line, " member ");
    tk_buffer_add_str(line, member->name);
    tk_buffer_add_byte(line, '=');
    tk_buffer_add_str(line, shown);
    if (shown.size < text.size || (member->flags & TK_MEMBER_CONTINUES))
        tk_buffer_printf(line, "... (%zu bytes)", (size_t)text.size);
}

static void add_event(tk_buffer *line, const tk_event *event)
{
    add_id(line, ' ', event->pid);
    add_id(line, ':', event->tid);
    tk_buffer_add_byte(line, ' ');
    tk_buffer_add_byte(line, event->phase ? event->phase : '?');
    if (event->category.size) {
        tk_buffer_add_text(line, " [");
        tk_buffer_add_str(line, event->category);
        tk_buffer_add_byte(line, ']');
    }
    if (event->name.size) {
        tk_buffer_add_byte(line, ' ');
        tk_buffer_add_str(line, event->name);
    }
    if (event->flags & TK_HAS_DURATION) {
        char text[TK_NUMBER_MAX];
        tk_buffer_add_text(line, " (");
        tk_buffer_add(line, text, (size_t)(tk_put_duration(text, event->duration) - text));
        tk_buffer_add_byte(line, ')');
    }
    add_list(line, " ", event->args, event->arg_count);
    add_list(line, " .", event->fields, event->field_count);
}

size_t tracekit_event_describe(const tracekit_event *event, char *line, size_t size)
{
    tk_buffer raw = {0};
    tk_buffer safe = {0};
    tk_buffer_room(&raw, 256);
    add_time(&raw, event);
    if (event->phase == TRACEKIT_PHASE_MEMBER)
        add_member(&raw, event);
    else
        add_event(&raw, event);
    tk_add_printable(&safe, tk_buffer_str(&raw));
    size_t length = raw.failed ? 0 : safe.size;
    if (size) {
        tk_str shown = tk_utf8_prefix(tk_str_of(safe.data, length), size - 1);
        *tk_put_bytes(line, shown.data, shown.size) = '\0';
    }
    tk_buffer_free(&raw);
    tk_buffer_free(&safe);
    return length;
}
