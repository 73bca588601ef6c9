/* The object around the events, whose other members may be too large to hold. */
#include "formats/json/reading.h"
#include "formats/json_syntax/member.h"
#include "model/system_trace.h"

static const struct {
    const char *key;
    const char *format;
} other_formats[] = {
    {"nodes", "a graph, or a .cpuprofile without call frames"},
    {"snapshot", "a V8 heap snapshot"},
    {"profiles", "a speedscope profile"},
    {"libs", "a Firefox profile"},
    {"resourceSpans", "an OpenTelemetry trace"},
    {"log", "an HTTP archive (.har)"},
};

void tk_json_start_members(tk_json_reading *reading)
{
    tk_recovery_start(&reading->member_recovery);
    reading->member_recovery.streaming = true;
    reading->in_member = false;
    reading->state = TK_JSON_IN_MEMBERS;
}

void tk_json_resume_members(tk_json_reading *reading)
{
    tk_json_start_members(reading);
    tk_recovery_start_after_member(&reading->member_recovery);
}

static void take_key(tk_json_reading *reading)
{
    tk_str quoted = tk_recovery_key(&reading->member_recovery);
    reading->member_key.size = 0;
    char *at = tk_buffer_room(&reading->member_key, quoted.size);
    if (!at) {
        tk_fail_memory(reading->error);
        return;
    }
    tk_buffer_commit(&reading->member_key,
                     tk_put_json_unescaped(at, tk_str_of(quoted.data + 1, quoted.size - 2)));
    tk_str key = tk_buffer_str(&reading->member_key);
    reading->has_system_text |= TK_STR_IS(key, TK_SYSTEM_MEMBER);
    reading->is_trace |= reading->has_system_text || TK_STR_IS(key, "stackFrames");
    for (size_t index = 0; index < TK_COUNT(other_formats) && !reading->other_format; index++) {
        if (tk_str_equal(key, tk_str_from(other_formats[index].key)))
            reading->other_format = other_formats[index].format;
    }
    reading->member_place = tk_window_here(&reading->window);
    reading->member_faults_seen = 0;
}

static tk_json_step emit(tk_json_reading *reading, bool complete)
{
    size_t events = reading->batch->events.count;
    reading->member_has_text |= reading->member_recovery.out.size > 0;
    if (!tk_emit_member(&reading->member_recovery, tk_buffer_str(&reading->member_key),
                        reading->member_place, complete, reading->batch))
        return tk_json_fail_memory(reading);
    if (reading->batch->events.count > events)
        reading->member_place = tk_window_here(&reading->window);
    reading->in_member = !complete;
    return TK_STEP_DONE;
}

tk_json_step tk_json_close_member(tk_json_reading *reading)
{
    if (!reading->in_member || !reading->member_has_text)
        return TK_STEP_DONE;
    tk_recovery_close_to(&reading->member_recovery, 1);
    return emit(reading, true);
}

/* After the colon: the events go to the decoder, and any other value becomes a member. */
static tk_json_step start_value(tk_json_reading *reading)
{
    if (tk_json_skip_blanks(reading) != TK_STEP_DONE)
        return TK_STEP_MORE;
    bool is_events = TK_STR_IS(tk_buffer_str(&reading->member_key), "traceEvents");
    char first = *tk_window_next(&reading->window);
    if (is_events && first == '[' && !reading->in_members_event) {
        reading->is_trace = true;
        reading->window.text.at++;
        tk_json_start_array(reading);
        return TK_STEP_DONE;
    }
    if (is_events && first == '{' && !reading->in_members_event) {
        tk_json_object kind;
        tk_json_step step = tk_json_probe(reading, &kind);
        if (step != TK_STEP_DONE)
            return step;
        if (kind == TK_OBJECT_ENVELOPE) {
            tk_json_diagnose_here(reading, TK_FAULT_JSON_NESTED_EVENTS);
            reading->inner_envelopes++;
            tk_json_start_members(reading);
            return TK_STEP_DONE;
        }
    }
    if (is_events && first == 'n') {
        reading->is_trace = true; /* Go writes an empty list as null */
    } else if (is_events && !reading->is_trace) {
        tk_fail_at(reading->error, TRACEKIT_ERROR_NOT_A_TRACE, reading->name,
                   tk_window_here(&reading->window), "\"traceEvents\" is not an array");
        return TK_STEP_FAILED;
    }
    reading->member_recovery.out.size = 0;
    reading->in_member = true;
    reading->member_has_text = false;
    reading->member_has_events = false;
    return TK_STEP_DONE;
}

tk_json_step tk_json_leave_members(tk_json_reading *reading)
{
    tk_json_step step = tk_json_close_member(reading);
    if (reading->in_members_event)
        reading->state = reading->after_members_event;
    else
        tk_json_start_array(reading);
    reading->in_members_event = false;
    return step;
}

static tk_json_step give_up(tk_json_reading *reading)
{
    bool events_go_on = reading->is_trace && !reading->in_member && !reading->in_members_event &&
                        *tk_window_next(&reading->window) == '{';
    tk_json_step step = tk_json_leave_members(reading);
    if (events_go_on)
        tk_json_diagnose_here(reading, TK_FAULT_JSON_STRAY_TEXT);
    else
        tk_json_start_skipping(reading, (tk_json_skip){.is_damage = true});
    return step;
}

tk_json_step tk_json_step_members(tk_json_reading *reading)
{
    tk_recovery *recovery = &reading->member_recovery;
    if (recovery->depth == 1 && recovery->expect == TK_EXPECT_VALUE && !reading->in_member)
        return start_value(reading);
    if (!reading->in_member)
        recovery->out.size = 0;

    recovery->faults = 0;
    tk_recovery_result result = tk_recover_token(recovery, &reading->window.text);
    if (recovery->out.failed)
        return tk_json_fail_memory(reading);
    tk_json_diagnose_recovered(reading, recovery, recovery->faults & ~reading->member_faults_seen);
    reading->member_faults_seen |= recovery->faults;
    if (recovery->just_read_key && recovery->depth > 2)
        reading->member_has_events |= TK_STR_IS(tk_recovery_key(recovery), "\"ph\"");
    if (result == TK_RECOVERY_TOO_DEEP)
        return tk_json_fail_depth(reading, reading->window.text.at);
    if (reading->in_member &&
        emit(reading, tk_recovery_is_after_value(recovery, 1)) != TK_STEP_DONE)
        return TK_STEP_FAILED;
    if (result != TK_RECOVERY_OK)
        return result == TK_RECOVERY_MORE ? TK_STEP_MORE : give_up(reading);

    if (recovery->depth == 1 && recovery->just_read_key)
        take_key(reading);
    if (recovery->depth == 0 && reading->inner_envelopes && !reading->in_members_event) {
        reading->inner_envelopes--;
        tk_json_resume_members(reading);
    } else if (recovery->depth == 0) {
        reading->state = reading->in_members_event ? TK_JSON_AFTER_MEMBERS_EVENT : TK_JSON_AT_TOP;
        reading->in_envelope &= reading->in_members_event;
        reading->in_members_event = false;
    }
    return TK_STEP_DONE;
}

tk_json_step tk_json_step_after_members_event(tk_json_reading *reading)
{
    if (tk_json_skip_blanks(reading) != TK_STEP_DONE)
        return TK_STEP_MORE;
    reading->state = reading->after_members_event;
    if (*tk_window_next(&reading->window) == '}')
        reading->window.text.at++;
    else
        tk_json_start_skipping(reading, (tk_json_skip){.is_damage = true});
    return TK_STEP_DONE;
}
