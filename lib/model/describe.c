/* One readable line for an event: time, thread, phase, category, name, duration, and the rest. */
#include "base/printable.h"
#include "base/utf8.h"
#include "model/value_text.h"

/* Long text goes in pieces, so that nothing is allocated. Base64 needs a multiple of 3. */
enum {
    TIME_WIDTH = 16,
    LONGEST_MEMBER_TEXT = 400,
    PIECE = 192
};

typedef struct line {
    char *text;
    size_t room; /* without the NUL */
    size_t written;
    size_t length; /* that it would have */
    tk_text_state state;
} line;

static void add_safe(line *out, const char *start, const char *end)
{
    tk_str text = tk_str_of(start, (size_t)(end - start));
    if (out->written == out->length && out->written < out->room) {
        tk_str fits = tk_utf8_prefix(text, out->room - out->written);
        tk_put_bytes(out->text + out->written, fits.data, fits.size);
        out->written += fits.size;
    }
    out->length += text.size;
}

static void add_word(line *out, const char *word)
{
    add_safe(out, word, word + strlen(word));
    out->state = TK_TEXT_PLAIN;
}

static tk_str take_piece(tk_str *text, bool is_utf8)
{
    tk_str piece = is_utf8 ? tk_utf8_prefix(*text, PIECE)
                           : tk_str_of(text->data, TK_MIN(text->size, (uint32_t)PIECE));
    *text = tk_str_of(text->data + piece.size, text->size - piece.size);
    return piece;
}

static void add_text(line *out, tk_str text)
{
    for (char safe[4 * PIECE]; text.size;)
        add_safe(out, safe, tk_put_printable(safe, take_piece(&text, true), &out->state));
}

static void add_value(line *out, const tk_arg *value)
{
    char text[6 * PIECE + TK_NUMBER_MAX];
    size_t replaced = 0;
    if (value->type == TRACEKIT_TYPE_JSON) {
        add_text(out, value->text);
    } else if (tk_type_has_text(value->type)) {
        add_word(out, "\"");
        tk_arg piece = *value;
        for (tk_str rest = value->text; rest.size;) {
            piece.text = take_piece(&rest, value->type == TRACEKIT_TYPE_STRING);
            add_text(out, tk_str_of(text + 1,
                                    (size_t)(tk_put_value(text, &piece, &replaced) - text) - 2));
        }
        add_word(out, "\"");
    } else {
        add_safe(out, text, tk_put_value(text, value, &replaced));
        add_word(out, value->type == TRACEKIT_TYPE_TIME ? "us" : "");
    }
}

/* Microseconds with three decimals, so that a column of times lines up and filter takes them. */
static void add_time(line *out, const tk_event *event)
{
    char text[TIME_WIDTH + 2 * TK_NUMBER_MAX];
    char *start = (char *)memset(text, ' ', TIME_WIDTH) + TIME_WIDTH;
    char *end = TK_PUT_LITERAL(start, "-");
    if (event->flags & TK_HAS_TIME) {
        end = tk_put_microseconds(start, event->time);
        const char *point = memchr(start, '.', (size_t)(end - start));
        size_t written = point ? (size_t)(end - point) : 0;
        memcpy(end, &".000us"[written], sizeof ".000us" - written);
        end += sizeof ".000us" - 1 - written;
    }
    add_safe(out, TK_MIN(start, end - TIME_WIDTH), end);
}

static void add_id(line *out, const char *before, tk_id id)
{
    char digits[TK_NUMBER_MAX];
    add_word(out, before);
    if (tk_id_is_text(id))
        add_text(out, tk_id_text(id));
    else
        add_safe(out, digits,
                 id.kind ? tk_put_int(digits, id.number) : TK_PUT_LITERAL(digits, "-"));
}

static void add_framed(line *out, const char *before, tk_str text, const char *after)
{
    add_word(out, before);
    add_text(out, text);
    add_word(out, after);
}

static void add_list(line *out, const char *before, const tk_arg *list, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        add_framed(out, before, list[index].key, "=");
        add_value(out, &list[index]);
    }
}

static void add_member(line *out, const tk_event *member)
{
    char digits[TK_NUMBER_MAX];
    tk_str text = tk_member_text(member);
    tk_str shown = tk_utf8_prefix(text, LONGEST_MEMBER_TEXT);
    add_framed(out, " member ", member->name, "=");
    add_text(out, shown);
    if (shown.size < text.size || (member->flags & TK_MEMBER_CONTINUES))
        add_framed(out, "... (",
                   tk_str_of(digits, (size_t)(tk_put_uint(digits, text.size) - digits)), " bytes)");
}

static void add_event(line *out, const tk_event *event)
{
    char text[TK_NUMBER_MAX];
    add_id(out, " ", event->pid);
    add_id(out, ":", event->tid);
    add_framed(out, " ", event->phase ? tk_str_of(&event->phase, 1) : TK_STR("?"), "");
    if (event->category.size)
        add_framed(out, " [", event->category, "]");
    if (event->name.size)
        add_framed(out, " ", event->name, "");
    if (event->flags & TK_HAS_DURATION)
        add_framed(out, " (",
                   tk_str_of(text, (size_t)(tk_put_duration(text, event->duration) - text)), ")");
    add_list(out, " ", event->args, event->arg_count);
    add_list(out, " .", event->fields, event->field_count);
}

size_t tracekit_event_describe(const tracekit_event *event, char *text, size_t size)
{
    line out = {.text = text, .room = size ? size - 1 : 0};
    add_time(&out, event);
    if (event->phase == TRACEKIT_PHASE_MEMBER)
        add_member(&out, event);
    else
        add_event(&out, event);
    if (size)
        text[out.written] = '\0';
    return out.length;
}
