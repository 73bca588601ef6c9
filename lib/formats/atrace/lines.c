#include "formats/atrace/lines.h"

#include "base/number_parse.h"

static tk_str between(const char *start, const char *end)
{
    return tk_str_of(start, (size_t)(end - start));
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && tk_is_digit(*at))
        at++;
    return at;
}

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && *at == ' ')
        at++;
    return at;
}

static const char *skip_word(const char *at, const char *end)
{
    while (at < end && *at != ' ')
        at++;
    return at;
}

static const char *back_over(const char *start, const char *at, char low, char high)
{
    while (at > start && at[-1] >= low && at[-1] <= high)
        at--;
    return at;
}

static bool take_number(tk_ftrace_line *line, tk_line_slot slot, tk_str digits)
{
    if (!digits.size || digits.size > 9)
        return false;
    line->digits[slot] = digits;
    line->values[slot] = 0;
    for (uint32_t index = 0; index < digits.size; index++)
        line->values[slot] = line->values[slot] * 10 + (digits.data[index] - '0');
    return true;
}

/* A task's name may hold anything, so what comes before the CPU is read from its end. */
static bool parse_task(const char *start, const char *at, tk_ftrace_line *line)
{
    at = back_over(start, at, ' ', ' ');
    if (at > start && at[-1] == ')') {
        const char *pid = back_over(start, --at, '0', '9');
        take_number(line, TK_LINE_PID, between(pid, at));
        at = back_over(start, back_over(start, pid, '-', '-'), ' ', ' ');
        if (at == start || at[-1] != '(')
            return false;
        at = back_over(start, at - 1, ' ', ' ');
    }
    const char *tid = back_over(start, at, '0', '9');
    if (tid == start || tid[-1] != '-')
        return false;
    line->task = between(skip_spaces(start, tid - 1), tid - 1);
    return take_number(line, TK_LINE_TID, between(tid, at));
}

static bool parse_event(const char *at, const char *end, tk_ftrace_line *line)
{
    at = skip_spaces(at, end);
    const char *after = skip_word(at, end);
    if (after > at && after[-1] != ':') {
        at = skip_spaces(after, end);
        after = skip_word(at, end);
    }
    const char *point = skip_digits(at, after);
    if (point == at || after - point < 3 || *point != '.' || after[-1] != ':' ||
        skip_digits(point + 1, after) != after - 1)
        return false;
    line->digits[TK_LINE_TIME] = between(at, after - 1);
    at = skip_spaces(after, end);
    after = skip_word(at, end);
    line->kind = between(at, after > at && after[-1] == ':' ? after - 1 : after);
    line->body = between(skip_spaces(after, end), end);
    return line->kind.size &&
           tk_parse_scaled(line->digits[TK_LINE_TIME], 9, &line->values[TK_LINE_TIME], NULL);
}

/* The end of the first such text, or NULL. */
static const char *find(const char *at, const char *end, tk_str text)
{
    for (; (at = memchr(at, text.data[0], (size_t)(end - at))); at++) {
        if (tk_str_starts_with(between(at, end), text))
            return at + text.size;
    }
    return NULL;
}

static const char *take_keyed(tk_ftrace_line *line, tk_line_slot slot, const char *at, tk_str key)
{
    const char *end = line->body.data + line->body.size;
    at = at ? find(at, end, key) : NULL;
    return at && take_number(line, slot, between(at, skip_digits(at, end))) ? at : NULL;
}

static void parse_scheduling(tk_ftrace_line *line)
{
    const char *at = line->body.data;
    if (TK_STR_IS(line->kind, "sched_switch"))
        take_keyed(line, TK_LINE_NEXT, take_keyed(line, TK_LINE_PREVIOUS, at, TK_STR(" prev_pid=")),
                   TK_STR(" next_pid="));
    else if (line->body.size && tk_str_starts_with(line->kind, TK_STR("sched_")))
        take_keyed(line, TK_LINE_NEXT, at - 1, TK_STR(" pid="));
}

bool tk_parse_ftrace_line(tk_str text, tk_ftrace_line *line)
{
    if (!text.size || text.data[0] == '#')
        return false;
    const char *end = text.data + text.size;
    while (end > text.data && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    for (const char *cpu = text.data; (cpu = find(cpu, end, TK_STR("[")));) {
        const char *after = skip_digits(cpu, end);
        *line = (tk_ftrace_line){0};
        if (after < end && *after == ']' && take_number(line, TK_LINE_CPU, between(cpu, after)) &&
            parse_task(text.data, cpu - 1, line) && parse_event(after + 1, end, line)) {
            parse_scheduling(line);
            /* systrace makes these up, with the time 0. */
            return !tk_str_starts_with(line->body, TK_STR("trace_event_clock_sync:"));
        }
    }
    return false;
}

bool tk_line_mark(const tk_ftrace_line *line, tk_ftrace_task *task, tk_atrace_mark *mark)
{
    task->pid = task->pid ? task->pid : line->values[TK_LINE_PID];
    if (!tk_line_is_print(line) || !tk_atrace_parse(line->body, mark))
        return false;
    if (tk_atrace_is_on_thread(mark))
        tk_task_settle_pid(task, line->values[TK_LINE_TID], mark);
    else if (!task->pid)
        task->pid = mark->pid;
    return true;
}

tk_str tk_line_slot_key(const tk_ftrace_line *line, tk_line_slot slot)
{
    bool is_switch = line->digits[TK_LINE_PREVIOUS].data;
    switch (slot) {
    case TK_LINE_CPU:
        return TK_STR("cpu");
    case TK_LINE_TID:
        return is_switch ? TK_STR("") : TK_STR("tid");
    case TK_LINE_PREVIOUS:
        return TK_STR("prev_pid");
    case TK_LINE_NEXT:
        return is_switch ? TK_STR("next_pid") : TK_STR("pid");
    default:
        return TK_STR("");
    }
}

tk_str tk_line_slot_name(const tk_ftrace_line *line, tk_line_slot slot)
{
    if (!line->digits[TK_LINE_PREVIOUS].data || !line->digits[slot].data)
        return TK_STR("");
    const char *end = line->digits[slot].data - strlen(" prev_pid=");
    const char *name = find(line->body.data, end,
                            slot == TK_LINE_NEXT ? TK_STR("next_comm=") : TK_STR("prev_comm="));
    return name ? between(name, end) : TK_STR("");
}
