#include "ops/repair/retime.h"

#include "base/number_format.h"
#include "model/system_trace.h"
#include "ops/validate/event_rules.h"

#define SECOND INT64_C(1000000000)

void tk_retimer_note(tk_retimer *retimer, const tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_MEMBER)
        tk_wall_clock_read(&retimer->clock, event);
    if (!tk_event_is_timed(event))
        return;
    int64_t end = tk_event_known_end(event);
    if (!retimer->has_times || event->time < retimer->first) {
        retimer->first = event->time;
        retimer->first_place = tk_event_place(event);
    }
    retimer->last = retimer->has_times ? TK_MAX(retimer->last, end) : end;
    retimer->has_fractions |= tk_is_fractional_unix_time(event->time);
    retimer->has_times = true;
}

/* A time far before all the others is damage, and a shift by that much would only ruin the rest. */
static int64_t shift_to_zero(const tk_retimer *retimer)
{
    int64_t shift = tk_subtract_clamped(0, retimer->first);
    bool is_plausible =
        retimer->last < 0 || (shift < TK_COARSE_TIME && retimer->last <= INT64_MAX - shift);
    return is_plausible ? shift : 0;
}

void tk_retimer_plan(tk_retimer *retimer, tk_changes *changes, const tk_viewer *viewer)
{
    bool lifts = !changes->ignored[TK_RULE_NEGATIVE_TIME];
    bool rebases = viewer->rounds_times && retimer->has_fractions && retimer->first >= SECOND &&
                   !changes->ignored[TK_RULE_FRACTIONAL_UNIX_TIME];
    retimer->floor = lifts ? 0 : INT64_MIN;
    retimer->closes_spans = !changes->ignored[TK_RULE_SPAN_UNCLOSED];
    if (lifts && retimer->first < 0) {
        retimer->shift = shift_to_zero(retimer);
        tk_count_change(changes, TK_RULE_NEGATIVE_TIME, retimer->first_place, 1);
    } else if (rebases) {
        retimer->shift = retimer->first % SECOND - retimer->first;
        tk_count_change(changes, TK_RULE_FRACTIONAL_UNIX_TIME, TK_NOWHERE, 1);
    }
    int64_t base;
    bool has_base = tk_wall_clock_base(&retimer->clock, retimer->first, retimer->last, &base);
    retimer->declares_base = retimer->shift != 0 && (has_base || rebases);
    retimer->base = tk_subtract_clamped(base, retimer->shift);
}

static int64_t new_time(const tk_retimer *retimer, int64_t time)
{
    int64_t shifted = tk_add_clamped(time, retimer->shift);
    return TK_MAX(shifted, retimer->floor);
}

int64_t tk_retimer_end(const tk_retimer *retimer)
{
    return new_time(retimer, retimer->last);
}

bool tk_retimer_replaces(const tk_retimer *retimer, const tk_event *piece)
{
    return retimer->declares_base && TK_STR_IS(piece->name, TK_BASE_MEMBER);
}

void tk_retime(const tk_retimer *retimer, tk_event *event)
{
    if (tk_is_packet_metadata(event) && (event->flags & TK_HAS_TIME)) {
        event->time = tk_add_clamped(event->time, retimer->shift);
        return;
    }
    /* Many producers give metadata the time 0, which means nothing. */
    if (!(event->flags & TK_HAS_TIME) ||
        (event->phase == TRACEKIT_PHASE_METADATA && event->time == 0))
        return;
    int64_t start = new_time(retimer, event->time);
    bool stays_open =
        event->phase == 'B' && event->duration == TK_NEVER_ENDS && !retimer->closes_spans;
    if (event->phase == 'B' && event->duration == TK_NEVER_ENDS && !stays_open)
        event->flags |= TK_PASSED_OVER;
    if (event->duration > 0 && !stays_open) {
        int64_t end = tk_event_end(event);
        event->duration = tk_subtract_clamped(new_time(retimer, TK_MIN(end, retimer->last)), start);
    }
    event->time = start;
}

bool tk_retimer_declare(const tk_retimer *retimer, tk_batch *batch)
{
    char digits[TK_NUMBER_MAX];
    tk_str text = tk_str_of(digits, (size_t)(tk_put_int(digits, retimer->base) - digits));
    return !retimer->declares_base ||
           tk_batch_add_member(batch, TK_STR(TK_BASE_MEMBER), text, false);
}
