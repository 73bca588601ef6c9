/* Finding the next event after text that cannot be read, and after a hole. */
#define _GNU_SOURCE /* memmem */

#include "formats/json/reading.h"
#include "formats/json/values.h"

static const char *find_phase_key(const char *text, const char *end)
{
    return memmem(text, (size_t)(end - text), "\"ph\"", 4);
}

bool tk_json_has_phase_keys(tk_str text, unsigned count)
{
    for (const char *at = text.data; count > 0; count--, at++) {
        if (!(at = find_phase_key(at, text.data + text.size)))
            return false;
    }
    return true;
}

void tk_json_start_skipping(tk_json_reading *reading, tk_json_skip skip)
{
    skip.resume = reading->state;
    skip.start = tk_window_here(&reading->window);
    reading->skip = skip;
    reading->state = TK_JSON_SKIPPING;
}

static void stop_skipping(tk_json_reading *reading)
{
    const tk_json_skip *skip = &reading->skip;
    if (!skip->is_reported)
        tk_json_diagnose(reading,
                         skip->is_damage ? TK_JSON_FAULT(BROKEN_EVENT) : TK_JSON_FAULT(STRAY_TEXT),
                         skip->start);
    reading->is_damaged |= skip->is_damage;
    reading->state = skip->resume;
    reading->has_items = true;
    reading->comma_seen = false;
}

/* Whether the object that is next is an event or a trace, and not just a part of a broken event. */
static tk_json_step is_fresh_start(tk_json_reading *reading, bool *found)
{
    tk_json_window *window = &reading->window;
    tk_json_object kind;
    tk_json_step step = tk_json_probe(reading, &kind);
    *found = kind == TK_OBJECT_ENVELOPE;
    if (step != TK_STEP_DONE || kind != TK_OBJECT_EVENT)
        return step;
    size_t end;
    tk_recovery_result result = tk_json_parse_next(reading, &end);
    if (result == TK_RECOVERY_TOO_DEEP)
        return tk_json_fail_depth(reading, end);
    if (result == TK_RECOVERY_MORE && !window->text.final &&
        tk_window_left(window) <= reading->max_event_size)
        return TK_STEP_MORE;
    const tk_event *event = reading->parsed.events.items;
    *found = result == TK_RECOVERY_OK && event->phase &&
             (event->flags & (TK_HAS_TIME | TK_HAS_NAME) || event->pid.kind);
    return TK_STEP_DONE;
}

/*
 * Whether the bracket that is next ends the events, and not an array in a broken event. It does if
 * what follows reads as the rest of the object around them.
 */
static tk_json_step is_end_of_events(tk_json_reading *reading, bool *found)
{
    tk_json_window *window = &reading->window;
    tk_recovery *recovery = &reading->event_recovery;
    tk_recovery_input text = window->text;
    uint64_t offset = tk_window_here(window).offset;
    if (offset < reading->skip.no_end_before || (reading->in_lines && !reading->lacks_brackets))
        return TK_STEP_DONE;
    text.at++;
    tk_recovery_start_after_member(recovery);
    tk_recovery_result result = tk_recover_blanks(recovery, &text);
    bool has_members = result == TK_RECOVERY_OK;
    if (has_members && text.data[text.at] != ',' && text.data[text.at] != '}')
        return TK_STEP_DONE;
    for (; result == TK_RECOVERY_OK && recovery->depth &&
           text.at - window->text.at < TK_LONGEST_PROBE;
         recovery->out.size = 0)
        result = tk_recover_token(recovery, &text);
    if (recovery->depth == 0)
        result = tk_recover_blanks(recovery, &text);
    if (text.at - window->text.at >= TK_LONGEST_PROBE)
        *found = true;
    else if (result == TK_RECOVERY_MORE && !text.final)
        return TK_STEP_MORE;
    else if (result == TK_RECOVERY_MORE)
        *found = !has_members || recovery->depth == 0 || !window->hole;
    else
        *found = recovery->depth == 0 && !strchr(",]}", text.data[text.at]);
    reading->in_envelope |= *found && has_members;
    reading->skip.no_end_before = offset + (text.at - window->text.at);
    return TK_STEP_DONE;
}

/* A log line may hold brackets, but closes none that it has not opened. */
static tk_json_step pass_byte(tk_json_reading *reading, bool *stopped)
{
    tk_json_skip *skip = &reading->skip;
    char byte = *tk_window_next(&reading->window);
    bool at_top = skip->resume == TK_JSON_AT_TOP;
    tk_json_step step = TK_STEP_DONE;
    if (byte == '{')
        step = is_fresh_start(reading, stopped);
    else if (byte == ']' && skip->depth == 0 && !skip->from_cut && (skip->is_damage || !at_top))
        step = is_end_of_events(reading, stopped);
    if (step != TK_STEP_DONE)
        return step;

    if (*stopped && byte == ']') {
        skip->resume = TK_JSON_IN_ARRAY;
    } else if (byte == '{' || byte == '[') {
        *stopped |= at_top && !skip->is_damage && reading->is_trace && skip->depth == 0 &&
                    skip->previous != ':' && skip->previous != ',';
        skip->depth += !skip->is_damage;
    } else if (byte == '}' || byte == ']') {
        skip->is_damage |= byte == '}' && (skip->depth == 0 || !at_top);
        skip->depth = skip->is_damage ? 0 : skip->depth - (skip->depth > 0);
    }
    if (!tk_json_is_space(byte))
        skip->previous = byte;
    if (*stopped) {
        stop_skipping(reading);
        reading->comma_seen = byte == '{';
    }
    return TK_STEP_DONE;
}

tk_json_step tk_json_step_skipping(tk_json_reading *reading)
{
    tk_json_window *window = &reading->window;
    for (; tk_window_left(window); window->text.at++) {
        if (!reading->is_trace && !reading->is_damaged &&
            tk_window_here(window).offset > TK_LONGEST_PROBE)
            return tk_json_fail_format(reading);
        bool stopped = false;
        tk_json_step step = pass_byte(reading, &stopped);
        if (stopped || step != TK_STEP_DONE)
            return step;
    }
    if (!window->text.final || window->hole)
        return TK_STEP_MORE;
    if (reading->skip.from_cut)
        tk_json_diagnose(reading, TK_FAULT(TRUNCATED), reading->skip.start);
    else
        stop_skipping(reading);
    reading->state = TK_JSON_AT_TOP;
    return TK_STEP_DONE;
}

void tk_json_skip_damage(tk_json_reading *reading)
{
    tk_json_start_skipping(reading, (tk_json_skip){.is_damage = true, .is_reported = true});
    reading->is_damaged = true;
}

/* Whether a whole document has been read, and nothing after it. */
static bool is_closed(const tk_json_reading *reading)
{
    return reading->state == TK_JSON_AT_TOP && !reading->in_lines &&
           tk_window_left(&reading->window) == 0;
}

tracekit_status tk_json_cross_hole(tk_json_reading *reading)
{
    tk_json_window *window = &reading->window;
    bool was_closed = is_closed(reading);
    bool is_gap = window->hole == TK_HOLE_GAP;
    window->text.at = window->text.size;
    tk_place place = tk_window_here(window);
    TK_TRY(tk_window_cross_hole(window, reading->error));
    reading->needs_more = false;

    /* Zeros up to the end are the unused part of a preallocated file. */
    if (!is_gap && tk_window_left(window) == 0 && !window->hole) {
        if (was_closed)
            tk_json_diagnose(reading, TK_JSON_FAULT(STRAY_TEXT), place);
        reading->is_cut =
            !was_closed && !(reading->state == TK_JSON_SKIPPING && reading->skip.from_cut);
        return reading->error->status;
    }
    if (reading->state == TK_JSON_SKIPPING)
        reading->state = reading->skip.resume;
    else if (reading->state == TK_JSON_AFTER_MEMBERS_EVENT)
        reading->state = reading->after_members_event;
    else if (reading->state == TK_JSON_IN_MEMBERS)
        tk_json_leave_members(reading);
    tk_json_diagnose(reading, is_gap ? TK_FAULT(COMPRESSION_DAMAGED) : TK_FAULT(HOLE), place);
    tk_json_skip_damage(reading);
    return reading->error->status;
}
