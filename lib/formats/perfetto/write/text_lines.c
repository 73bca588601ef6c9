#include "formats/perfetto/write/text_lines.h"

#include "base/number_parse.h"
#include "formats/atrace/lines.h"

/* The bits of a task's state in Linux 4.4, which Perfetto assumes where a trace names no kernel. */
static bool parse_state(tk_str letters, int64_t *state)
{
    static const char bits[] = "SDTtXZxKWPN+";
    *state = 0;
    for (uint32_t index = 0; index < letters.size; index++) {
        char letter = letters.data[index];
        const char *bit = memchr(bits, letter, sizeof bits - 1);
        if (bit)
            *state |= 1 << (bit - bits);
        else if (letter == 'I')
            *state |= 1 << 1 | 1 << 10; /* D and N */
        else if (letter != 'R' && letter != '|')
            return false;
    }
    return letters.size;
}

/* Where "KEY=" starts a word, or else the size of the text. */
static size_t find_key(tk_str text, tk_str key)
{
    for (size_t at = 0; key.size && at + key.size < text.size; at++) {
        if ((at == 0 || text.data[at - 1] == ' ') && text.data[at + key.size] == '=' &&
            memcmp(text.data + at, key.data, key.size) == 0)
            return at;
    }
    return text.size;
}

/* A name may hold spaces, and so lasts until the next key. Other values are one word. */
static bool parse_field(const tk_pb_ftrace_type *type, unsigned number, tk_str rest, tk_arg *value)
{
    if (type->texts >> number & 1) {
        size_t end = find_key(rest, type->keys[number + 1]);
        *value = tk_arg_of_string(TK_STR(""), tk_str_of(rest.data, end - (end > 0)));
        return end < rest.size;
    }
    const char *space = memchr(rest.data, ' ', rest.size);
    tk_str word = space ? tk_str_of(rest.data, (size_t)(space - rest.data)) : rest;
    *value = tk_arg_of_int(TK_STR(""), 0);
    if (type->number == TK_PB_FTRACE_SWITCH && number == TK_PB_PREV_STATE)
        return parse_state(word, &value->integer);
    while (word.size > 1 && word.data[0] == '0')
        word = tk_str_of(word.data + 1, word.size - 1);
    return tk_parse_int(word, &value->integer);
}

static const tk_arg *int_arg(const tk_event *event, tk_str key)
{
    const tk_arg *arg = tk_find(event->args, event->arg_count, key);
    return arg && arg->type == TRACEKIT_TYPE_INT ? arg : NULL;
}

/* A merge renumbers the event's arguments and not its text, so those come first. */
static bool parse_fields(const tk_event *event, const tk_pb_ftrace_type *type, tk_str rest,
                         tk_pb_text_line *line)
{
    for (unsigned number = 1; number <= TK_PB_MOST_FTRACE_FIELDS; number++) {
        tk_str key = type->keys[number];
        size_t start = find_key(rest, key) + key.size + 1;
        if (!key.size || (start > rest.size && TK_STR_IS(key, "success")))
            continue; /* newer kernels leave that out */
        if (start > rest.size)
            return false;
        rest = tk_str_of(rest.data + start, rest.size - start);
        if (!parse_field(type, number, rest, &line->parsed[number]))
            return false;
        const tk_arg *own = type->texts >> number & 1 ? NULL : int_arg(event, key);
        line->values.fields[number] = own ? own : &line->parsed[number];
    }
    return true;
}

/* The text of these types has the keys and the order of their messages. */
static bool is_shown(const tk_pb_ftrace_type *type)
{
    return type->keys && !type->symbol &&
           (tk_str_starts_with(type->name, TK_STR("sched_")) ||
            tk_str_starts_with(type->name, TK_STR("cpu_")));
}

bool tk_pb_parse_text_line(const tk_event *event, tk_pb_text_line *line)
{
    const tk_pb_ftrace_type *type = tk_pb_ftrace_type_named(event->name);
    const tk_arg *cpu = int_arg(event, TK_STR("cpu"));
    tk_ftrace_line text;
    if (!type || !is_shown(type) || !cpu || cpu->word > UINT32_MAX ||
        event->phase != TRACEKIT_PHASE_INSTANT || !(event->flags & TK_HAS_TIME) ||
        event->time < 0 ||
        !tk_parse_ftrace_line(tk_arg_string_or_empty(TK_FIELD(event, TK_LINE_FIELD)), &text) ||
        text.body.size > TK_KIB(4))
        return false;
    *line = (tk_pb_text_line){type->number, (uint32_t)cpu->word,
                              .values.tid = int_arg(event, TK_STR("tid"))};
    return parse_fields(event, type, text.body, line);
}
