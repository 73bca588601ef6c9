#include "ops/merge/inner_times.h"

#include "base/number_format.h"
#include "base/number_parse.h"

#define NOTE "\0time"

void tk_note_inner_time(tk_event *event, tk_arena *arena)
{
    tk_event_set_field(event, tk_arg_of_int(TK_STR(NOTE), event->time), arena);
}

bool tk_arg_as_time(const tk_arg *arg, int64_t *time)
{
    char digits[TK_NUMBER_MAX];
    if (!arg)
        return false;
    if (arg->type == TRACEKIT_TYPE_INT)
        return !__builtin_mul_overflow(arg->integer, 1000, time);
    if (arg->type == TRACEKIT_TYPE_DOUBLE)
        return tk_parse_scaled(
            tk_str_of(digits, (size_t)(tk_put_double(digits, arg->real) - digits)), 3, time, NULL);
    return tk_type_has_text(arg->type) && tk_parse_scaled(arg->text, 3, time, NULL);
}

static void shift_issue_time(tk_event *event, int64_t shift, tk_arena *arena)
{
    tk_arg *issued = TK_ARG(event, "issue_ts");
    int64_t time;
    if (!tk_arg_as_time(issued, &time))
        return;
    char digits[TK_NUMBER_MAX];
    char *end = tk_put_microseconds(digits, tk_add_clamped(time, shift));
    tk_str text = tk_str_of(digits, (size_t)(end - digits));
    int64_t whole;
    /* As text, a fraction keeps digits that a double would lose. */
    *issued = tk_parse_int(text, &whole)
                  ? tk_arg_of_int(issued->key, whole)
                  : tk_arg_of_text(issued->key, TRACEKIT_TYPE_JSON, tk_arena_copy(arena, text));
}

void tk_shift_inner_time(tk_event *event, int64_t shift, tk_arena *arena)
{
    if (shift != 0 && event->phase == 'c')
        shift_issue_time(event, shift, arena);
    else
        tk_v8_shift(event, shift, arena);
}

void tk_shift_inner_times(tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        const tk_arg *note = tk_may_have_inner_time(event) ? TK_FIELD(event, NOTE) : NULL;
        if (!note)
            continue;
        int64_t shift = tk_subtract_clamped(event->time, note->integer);
        tk_event_remove_field(event, TK_STR(NOTE));
        tk_shift_inner_time(event, shift, &batch->arena);
    }
}
