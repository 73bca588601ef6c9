/* Objects that the fast path left: classifying and recovering them, and skipping broken ones. */
#include "formats/json/reading.h"
#include "formats/json/values.h"

enum {
    LONGEST_PROBE = 1024 * 1024
};

static bool is_event_key(tk_str quoted)
{
    tk_str key = tk_str_of(quoted.data + 1, quoted.size - 2);
    return tk_json_is_known_key(key) || TK_STR_IS(key, "id");
}

static bool is_among_events(const tk_json_reading *reading)
{
    return reading->state == TK_JSON_IN_ARRAY || reading->in_lines;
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
    while (text.at - reading->window.text.at < LONGEST_PROBE) {
        recovery->out.size = 0;
        tk_recovery_result result = tk_recover_token(recovery, &text);
        if (result == TK_RECOVERY_MORE && !text.final &&
            text.at - reading->window.text.at < LONGEST_PROBE)
            return TK_STEP_HUNGRY;
        if (result != TK_RECOVERY_OK)
            break;
        if (recovery->depth == 0) {
            *kind = has_keys ? *kind : TK_OBJECT_EVENT;
            return TK_STEP_DONE;
        }
        if (recovery->depth > 1 || !recovery->just_read_key)
            continue;
        tk_str key = tk_recovery_key(recovery);
        if (TK_STR_IS(key, "\"traceEvents\"")) {
            *kind = TK_OBJECT_ENVELOPE;
            return TK_STEP_DONE;
        }
        if (TK_STR_IS(key, "\"ph\"") || TK_STR_IS(key, "\"ts\""))
            *kind = TK_OBJECT_EVENT;
        if (*kind == TK_OBJECT_EVENT && is_among_events(reading))
            return TK_STEP_DONE;
        has_keys = true;
        has_other_keys |= !is_event_key(key);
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
                           .place = tk_window_here(&reading->window)};
}

/* Puts the event that is next in `parsed`, and its end in `*end`. It takes nothing yet. */
static tk_recovery_result parse_next(tk_json_reading *reading, size_t *end)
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
        return false;
    tk_batch *batch = reading->batch;
    tk_diagnostic all = {TK_JSON_FAULT(MISSING_COMMA), tk_event_place(events->events.items),
                         events->events.count, batch == events ? 0 : batch->events.count};
    if (!TK_PUSH(batch->diagnostics, all))
        tk_fail_memory(reading->error);
    return true;
}

static void note_item(tk_json_reading *reading)
{
    if (reading->state == TK_JSON_IN_ARRAY && reading->has_items && !reading->comma_seen)
        tk_json_diagnose_here(reading, TK_FAULT_JSON_MISSING_COMMA);
    if (reading->state == TK_JSON_AT_TOP && !reading->in_lines) {
        if (reading->is_trace && reading->documents)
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
            return TK_STEP_HUNGRY;
    }

    tk_json_object kind;
    tk_json_step step = tk_json_probe(reading, &kind);
    if (step != TK_STEP_DONE)
        return step;
    if (kind == TK_OBJECT_ENVELOPE || (kind == TK_OBJECT_OTHER && !is_among_events(reading)))
        return take_envelope(reading, kind);

    size_t end;
    tk_recovery_result result = parse_next(reading, &end);
    if (result == TK_RECOVERY_OK)
        return take_event(reading, end);
    if (result == TK_RECOVERY_TOO_DEEP)
        return tk_json_fail_depth(reading, end);
    if (result == TK_RECOVERY_MORE && tk_window_left(window) > reading->max_event_size)
        return tk_json_fail_size(reading);
    if (result == TK_RECOVERY_MORE && !window->text.final)
        return TK_STEP_HUNGRY;
    if (result == TK_RECOVERY_BROKEN && !reading->is_trace && kind == TK_OBJECT_OTHER)
        return tk_json_fail_format(reading);
    note_item(reading);
    reading->is_trace = true;
    tk_json_start_skipping(
        reading, (tk_json_skip){.from_event = true, .from_cut = result == TK_RECOVERY_MORE});
    window->text.at++;
    return TK_STEP_DONE;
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
    bool lost = skip->from_event || skip->from_member || skip->passed_brace;
    tk_json_diagnose(reading, lost ? TK_JSON_FAULT(BROKEN_EVENT) : TK_JSON_FAULT(STRAY_TEXT),
                     skip->start);
    reading->state = skip->resume;
    reading->has_items = true;
    reading->comma_seen = false;
}

/* Takes the object that is next if it is an event, and not just a part of the broken one. */
static tk_json_step try_to_resume(tk_json_reading *reading, bool *resumed)
{
    const tk_json_skip *skip = &reading->skip;
    if (skip->from_cut && skip->previous != '\n')
        return TK_STEP_DONE;
    size_t end;
    tk_recovery_result result = parse_next(reading, &end);
    if (result == TK_RECOVERY_TOO_DEEP)
        return tk_json_fail_depth(reading, end);
    if (result == TK_RECOVERY_MORE && !reading->window.text.final)
        return TK_STEP_HUNGRY;
    if (result != TK_RECOVERY_OK)
        return TK_STEP_DONE;
    const tk_event *event = reading->parsed.events.items;
    if (!event->phase || !((event->flags & TK_HAS_TIME) || event->pid.kind))
        return TK_STEP_DONE;
    *resumed = true;
    stop_skipping(reading);
    reading->comma_seen = true;
    return take_event(reading, end);
}

/* Whether skipping ends before this byte, other than at an event. */
static bool ends_skip(tk_json_skip *skip, char byte)
{
    if (skip->resume == TK_JSON_AT_TOP && !skip->from_event && (byte == '[' || byte == '{'))
        return true;
    skip->passed_brace |= byte == '}' && skip->resume == TK_JSON_IN_ARRAY;
    skip->brackets += byte == '[';
    if (byte != ']')
        return false;
    if (skip->brackets == 0)
        return skip->resume == TK_JSON_IN_ARRAY && !skip->from_member && !skip->from_cut;
    skip->brackets--;
    return false;
}

tk_json_step tk_json_step_skipping(tk_json_reading *reading)
{
    tk_json_skip *skip = &reading->skip;
    tk_recovery_input *text = &reading->window.text;
    for (; text->at < text->size; skip->previous = text->data[text->at++]) {
        if (ends_skip(skip, text->data[text->at])) {
            stop_skipping(reading);
            return TK_STEP_DONE;
        }
        bool resumed = false;
        tk_json_step step =
            text->data[text->at] == '{' ? try_to_resume(reading, &resumed) : TK_STEP_DONE;
        if (resumed || step != TK_STEP_DONE)
            return step;
    }
    if (!text->final)
        return TK_STEP_HUNGRY;
    if (skip->from_cut)
        tk_json_diagnose(reading, TK_FAULT(TRUNCATED), skip->start);
    else
        stop_skipping(reading);
    reading->state = TK_JSON_AT_TOP;
    return TK_STEP_DONE;
}
