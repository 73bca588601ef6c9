/* Objects that the fast path left: classifying and recovering them. */
#include "base/json_text.h"
#include "formats/json/reading.h"
#include "formats/json/values.h"

/* The faults that missing bytes can pass for. */
#define MAY_JOIN_EVENTS                                                                            \
    (UINT64_C(1) << TK_FAULT_JSON_KEY_QUOTE | UINT64_C(1) << TK_FAULT_JSON_RAW_QUOTE |             \
     UINT64_C(1) << TK_FAULT_JSON_MISSING_COMMA | UINT64_C(1) << TK_FAULT_JSON_STRAY_COMMA |       \
     UINT64_C(1) << TK_FAULT_JSON_DECIMAL_COMMA | UINT64_C(1) << TK_FAULT_JSON_LOOSE_SYNTAX)

enum {
    MOST_EVENT_KEYS = 32
};

static bool is_among_events(const tk_json_reading *reading)
{
    return reading->state == TK_JSON_IN_ARRAY || reading->state == TK_JSON_SKIPPING ||
           reading->in_lines;
}

tk_json_step tk_json_probe(tk_json_reading *reading, tk_json_object *kind)
{
    tk_recovery *recovery = &reading->event_recovery;
    tk_recovery_input text = reading->window.text;
    tk_recovery_start(recovery);
    recovery->streaming = true;
    bool has_keys = false;
    *kind = TK_OBJECT_OTHER;
    bool has_other_keys = false;
    while (text.at - reading->window.text.at < TK_LONGEST_PROBE) {
        recovery->out.size = 0;
        tk_recovery_result result = tk_recover_token(recovery, &text);
        if (result == TK_RECOVERY_MORE && !text.final &&
            text.at - reading->window.text.at < TK_LONGEST_PROBE)
            return TK_STEP_MORE;
        if (result != TK_RECOVERY_OK)
            break;
        if (recovery->depth == 0) {
            *kind = has_keys ? *kind : TK_OBJECT_EVENT;
            return TK_STEP_DONE;
        }
        if (recovery->depth > 1 || !recovery->just_read_key)
            continue;
        tk_str key = tk_recovery_key(recovery);
        /* Among events the fast path takes any valid object with a phase, so this does too. */
        if (TK_STR_IS(key, "\"traceEvents\""))
            *kind = TK_OBJECT_ENVELOPE;
        else if (*kind == TK_OBJECT_ENVELOPE ? TK_STR_IS(key, "\"ph\"") && !recovery->faults
                                             : TK_STR_IS(key, "\"ph\"") || TK_STR_IS(key, "\"ts\""))
            *kind = TK_OBJECT_EVENT;
        if (*kind == (is_among_events(reading) ? TK_OBJECT_EVENT : TK_OBJECT_ENVELOPE))
            return TK_STEP_DONE;
        has_keys = true;
        has_other_keys |= !tk_json_is_event_key(tk_str_of(key.data + 1, key.size - 2));
    }
    /* If the deciding key is too far ahead, decide by the keys before it. */
    if (has_keys && !has_other_keys)
        *kind = TK_OBJECT_EVENT;
    return recovery->out.failed ? tk_json_fail_memory(reading) : TK_STEP_DONE;
}

static bool parse(tk_json_reading *reading, tk_json_range *range)
{
    tk_batch_clear(&reading->parsed);
    if (!reading->window.tokenizer->parse(range, &reading->parsed))
        tk_fail_memory(reading->error);
    if (range->too_many_args && range->lead != TK_LEAD_SEPARATOR)
        tk_fail_at(reading->error, TRACEKIT_ERROR_LIMIT, reading->name,
                   tk_window_here(&reading->window),
                   "an event has more arguments or keys than the limit of %d", TK_MOST_ARGS);
    return reading->parsed.events.count > 0;
}

static tk_json_range range_here(tk_json_reading *reading, tk_json_lead lead)
{
    return (tk_json_range){.text = tk_window_next(&reading->window),
                           .lead = lead,
                           .max_event_size = reading->max_event_size,
                           .time_unit = reading->time_unit,
                           .place = tk_window_here(&reading->window)};
}

/* After bad syntax, a repeated standard key means that damage has joined two events. */
static bool is_fused(tk_str recovered)
{
    tk_str seen[MOST_EVENT_KEYS];
    size_t count = 0;
    tk_str key;
    tk_str value;
    for (size_t cursor = 0; tk_json_next_member(recovered, &cursor, &key, &value);) {
        for (size_t index = 0; index < count; index++) {
            if (tk_str_equal(seen[index], key))
                return true;
        }
        if (count < TK_COUNT(seen) && tk_json_is_event_key(key))
            seen[count++] = key;
    }
    return false;
}

tk_recovery_result tk_json_parse_next(tk_json_reading *reading, size_t *end)
{
    tk_recovery *recovery = &reading->event_recovery;
    tk_recovery_start(recovery);
    tk_recovery_input text = reading->window.text;
    tk_json_range range = range_here(reading, TK_LEAD_EVENT);
    if (parse(reading, &range)) {
        *end = text.at + range.parsed;
        return TK_RECOVERY_OK;
    }
    if (reading->error->status)
        return TK_RECOVERY_BROKEN;
    recovery->in_event = true;
    recovery->is_standard_key = tk_json_is_event_key;
    tk_recovery_result result;
    do {
        result = tk_recover_token(recovery, &text);
    } while (result == TK_RECOVERY_OK && recovery->depth);
    *end = text.at;
    if (result != TK_RECOVERY_OK)
        return result;
    if (!tk_buffer_terminate(&recovery->out) || recovery->out.failed) {
        tk_fail_memory(reading->error);
        return TK_RECOVERY_BROKEN;
    }
    if ((recovery->faults & MAY_JOIN_EVENTS) && is_fused(tk_buffer_str(&recovery->out)))
        return TK_RECOVERY_BROKEN;
    range = range_here(reading, TK_LEAD_RECOVERED);
    range.text = recovery->out.data;
    range.max_event_size = SIZE_MAX;
    return parse(reading, &range) ? TK_RECOVERY_OK : TK_RECOVERY_BROKEN;
}

static void keep_parsed(tk_json_reading *reading)
{
    tk_batch *batch = reading->batch;
    for (size_t index = 0; index < reading->parsed.diagnostics.count; index++) {
        tk_diagnostic diagnostic = reading->parsed.diagnostics.items[index];
        diagnostic.events_before += batch->events.count;
        if (!TK_PUSH(batch->diagnostics, diagnostic))
            tk_fail_memory(reading->error);
    }
    for (size_t index = 0; index < reading->parsed.events.count; index++) {
        if (!tk_batch_add_copy(batch, &reading->parsed.events.items[index]))
            tk_fail_memory(reading->error);
    }
}

bool tk_json_accept_separators(tk_json_reading *reading, bool commas, const tk_batch *events)
{
    if (events->events.count == 0)
        return false;
    if (commas == (reading->state == TK_JSON_IN_ARRAY))
        return true;
    if (commas)
        return reading->lacks_brackets;
    tk_batch *batch = reading->batch;
    tk_diagnostic all = {TK_JSON_FAULT(MISSING_COMMA), tk_event_place(events->events.items),
                         events->events.count, batch == events ? 0 : batch->events.count, NULL};
    if (!TK_PUSH(batch->diagnostics, all))
        tk_fail_memory(reading->error);
    return true;
}

static void note_item(tk_json_reading *reading)
{
    if (reading->state == TK_JSON_IN_ARRAY && reading->has_items && !reading->comma_seen)
        tk_json_diagnose_here(reading, TK_FAULT_JSON_MISSING_COMMA);
    if (reading->state == TK_JSON_AT_TOP && !reading->in_lines) {
        if (reading->is_trace && reading->documents && !reading->is_damaged)
            tk_json_diagnose_here(reading, TK_FAULT_JSON_CONCATENATED);
        reading->in_lines = true;
    }
    reading->has_items = true;
    reading->comma_seen = false;
    reading->opened_in_a_row = 0;
}

static bool is_filler(const tk_event *event)
{
    return !event->phase && !event->flags && !event->pid.kind && !event->tid.kind &&
           !event->field_count;
}

static bool looks_like_event(const tk_event *event)
{
    return event->phase || (event->flags & TK_HAS_TIME) || TK_FIELD(event, "ph");
}

/* Takes the event in `parsed`, and with it the valid ones that follow. */
static tk_json_step take_event(tk_json_reading *reading, size_t end)
{
    tk_json_window *window = &reading->window;
    const tk_event *event = reading->parsed.events.items;
    if (end - window->text.at > reading->max_event_size)
        return tk_json_fail_size(reading);
    if (!is_filler(event) && !reading->is_trace && !looks_like_event(event))
        return tk_json_fail_format(reading);
    bool leads = reading->state == TK_JSON_IN_ARRAY && !reading->has_items && !reading->in_envelope;
    note_item(reading);
    tk_json_diagnose_recovered(reading, &reading->event_recovery, reading->event_recovery.faults);
    if (is_filler(event)) {
        if (leads)
            tk_json_diagnose_here(reading, TK_FAULT_JSON_LEADING_EMPTY);
        window->text.at = end;
        return TK_STEP_DONE;
    }
    reading->is_trace = true;
    keep_parsed(reading);
    window->text.at = end;

    tk_json_range range = range_here(reading, TK_LEAD_SEPARATOR);
    if (tk_window_left(window) < TK_MIB(1) && parse(reading, &range) &&
        tk_json_accept_separators(reading, range.commas, &reading->parsed)) {
        keep_parsed(reading);
        window->text.at += range.parsed;
    }
    return TK_STEP_DONE;
}

static tk_json_step take_members_event(tk_json_reading *reading)
{
    note_item(reading);
    reading->window.text.at += sizeof TK_JSON_MEMBERS_START - 1;
    reading->is_trace = true;
    reading->in_members_event = true;
    reading->after_members_event = reading->state;
    tk_json_start_members(reading);
    return TK_STEP_DONE;
}

static tk_json_step take_envelope(tk_json_reading *reading, tk_json_object kind)
{
    if (!reading->is_trace && reading->documents && kind == TK_OBJECT_OTHER)
        return tk_json_fail_format(reading);
    if (reading->documents++ || reading->in_lines)
        tk_json_diagnose_here(reading, TK_FAULT_JSON_CONCATENATED);
    reading->in_lines = false;
    reading->in_envelope = true;
    reading->inner_envelopes = 0;
    tk_json_start_members(reading);
    return TK_STEP_DONE;
}

tk_json_step tk_json_take_object(tk_json_reading *reading)
{
    tk_json_window *window = &reading->window;
    tk_str members_start = TK_STR(TK_JSON_MEMBERS_START "{");
    size_t shared = TK_MIN(tk_window_left(window), (size_t)members_start.size);
    if (memcmp(tk_window_next(window), members_start.data, shared) == 0) {
        if (shared == members_start.size)
            return take_members_event(reading);
        if (!window->text.final)
            return TK_STEP_MORE;
    }

    tk_json_object kind;
    tk_json_step step = tk_json_probe(reading, &kind);
    if (step != TK_STEP_DONE)
        return step;
    if (kind == TK_OBJECT_ENVELOPE || (kind == TK_OBJECT_OTHER && !is_among_events(reading)))
        return take_envelope(reading, kind);

    size_t end;
    tk_recovery_result result = tk_json_parse_next(reading, &end);
    if (result == TK_RECOVERY_OK)
        return take_event(reading, end);
    if (result == TK_RECOVERY_TOO_DEEP)
        return tk_json_fail_depth(reading, end);
    /* An event that has lost its end takes in those that follow. */
    bool is_huge = result == TK_RECOVERY_MORE && tk_window_left(window) > reading->max_event_size;
    if (is_huge &&
        !tk_json_has_phase_keys(tk_str_of(tk_window_next(window), reading->max_event_size), 2))
        return tk_json_fail_size(reading);
    if (result == TK_RECOVERY_MORE && !window->text.final && !is_huge)
        return TK_STEP_MORE;
    note_item(reading);
    reading->is_trace |= result == TK_RECOVERY_MORE || kind == TK_OBJECT_EVENT;
    tk_json_start_skipping(
        reading,
        (tk_json_skip){.is_damage = true, .from_cut = result == TK_RECOVERY_MORE && !is_huge});
    window->text.at++;
    return TK_STEP_DONE;
}
