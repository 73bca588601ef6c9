#include "ops/repair/changes.h"

#include <stdio.h>

#include "base/time_text.h"
#include "model/notice.h"
#include "model/wall_clock.h"

static const char *const descriptions[TK_RULE_COUNT] = {
    [TK_RULE_MISSING_PHASE] = "gave a phase to an event that had none",
    [TK_RULE_MISSING_TIME] = "dropped an event that had no time",
    [TK_RULE_MISSING_ID] = "gave an id to an event that had none",
    [TK_RULE_FIELD_TYPE] = "made a mistyped value a string or an argument",
    [TK_RULE_NEGATIVE_DURATION] = "made a negative duration 0",
    [TK_RULE_MISSING_DURATION] = "let a complete event without a duration last to the trace's end",
    [TK_RULE_MISSING_THREAD] = "filled in a pid or tid",
    [TK_RULE_ARGS_NOT_OBJECT] = "made \"args\" an object",
    [TK_RULE_INSTANT_SCOPE] = "put an instant of unknown scope on its thread",
    [TK_RULE_UNKNOWN_PHASE] = "made an event of unknown phase an instant",
    [TK_RULE_LEGACY_PHASE] = "rewrote a legacy async phase",
    [TK_RULE_METADATA_VALUE] = "converted a name or sort index, or dropped an empty one",
    [TK_RULE_COUNTER_VALUE] = "made a counter's value a number, or dropped what stood for none",
    [TK_RULE_COUNTER_EMPTY] = "dropped a counter without values",
    [TK_RULE_COUNTER_ID] = "made a counter's id a string",
    [TK_RULE_NEGATIVE_TIME] = "made a negative time 0",
    [TK_RULE_LOST_EVENTS] = "replaced a full buffer's marker by \"events lost\"; they stay lost",
    [TK_RULE_SYSTEM_TRACE_OBJECT] = "renamed \"systemTraceEvents\" to \"systemTraceObject\"",
    [TK_RULE_WIDE_ID] = "renumbered a pid or tid that did not fit 32 bits",
    [TK_RULE_TID_ZERO] = "renumbered thread 0",
    [TK_RULE_ID_SPELLING] = "spelled a pid or tid as a number throughout",
    [TK_RULE_STRING_ID_NAME] = "made a pid or tid a number, so that its name shows",
    [TK_RULE_SPAN_UNCLOSED] =
        "closed an open span at the end of the trace, or of the span that passed it over",
    [TK_RULE_SPAN_STRAY_END] = "dropped an end that had no begin",
    [TK_RULE_SPAN_MISNAMED_END] = "named an end after its begin",
    [TK_RULE_SPAN_AMBIGUOUS_ORDER] =
        "paired a begin with its end in the order of the file, which changes its length",
    [TK_RULE_SPAN_OVERLAP] = "moved an overlapping span to a lane, with what it holds",
    [TK_RULE_SPAN_TOO_DEEP] = "moved a slice that lay too deep to a lane",
    [TK_RULE_JSON_TIE_ORDER] =
        "wrote a begin and its end as one complete event, or after its parent",
    [TK_RULE_FXT_TIE_ORDER] = "put a span after the parent or the end that has its time",
    [TK_RULE_ASYNC_UNCLOSED] = "closed an open async span at the trace's end",
    [TK_RULE_ASYNC_STRAY_END] = "dropped an async end that had no begin",
    [TK_RULE_ASYNC_MISNAMED_END] = "dropped an async end that had the name of no open span",
    [TK_RULE_ASYNC_END_CATEGORY] = "gave an async end the category of its begin",
    [TK_RULE_ASYNC_UNREADABLE_ID] = "rewrote an async id as a string or an integer",
    [TK_RULE_ASYNC_ID_SPELLING] = "spelled the id of an async end and of its begin alike",
    [TK_RULE_ASYNC_SCOPE] = "gave an async span an id that no other scope has",
    [TK_RULE_FLOW_NUMBER_FLAG] = "wrote the direction of a flow as true",
    [TK_RULE_FLOW_BACKWARDS] = "moved the end of a flow to just after its start, within its slice",
    [TK_RULE_ASYNC_OVERLAP] = "gave an overlapping async span an id of its own",
    [TK_RULE_FLOW_UNREADABLE_ID] = "rewrote a flow's id as a number, or in hexadecimal",
    [TK_RULE_FLOW_NO_DIRECTION] = "made a \"bind_id\" without a direction an argument",
    [TK_RULE_FLOW_NO_START] = "dropped a flow end that had no start, or made a step the start",
    [TK_RULE_FLOW_NO_END] = "dropped a flow start that led nowhere",
    [TK_RULE_FLOW_DUPLICATE_ID] = "gave a flow an id of its own",
    [TK_RULE_FLOW_OUTSIDE_SLICE] = "bound a flow event to its slice, or gave it one",
    [TK_RULE_PROFILE_NO_START] = "put a start before the chunks of a V8 profile",
    [TK_RULE_PROFILE_MISSING_NODE] = "defined the nodes that a V8 profile lacked",
    [TK_RULE_PROFILE_SAMPLE_COUNT] = "dropped V8 samples without a time, or times without a sample",
};

bool tk_can_be_ignored(tk_rule rule)
{
    if (rule <= TK_RULE_UNREADABLE)
        return tk_rule_of(rule)->is_left_in_event;
    return rule != TK_RULE_FXT_TIE_ORDER;
}

bool tk_is_cured_by_writing(const tk_fault *fault)
{
    return fault && fault->fix && !fault->is_left_in_event;
}

void tk_list_changes(const tk_changes *changes, int64_t shift, const tk_source *source)
{
    for (tk_rule rule = 0; rule < TK_RULE_COUNT; rule++) {
        if (!changes->counts[rule])
            continue;
        char message[256];
        tk_notice notice = {TRACEKIT_NOTICE_INFO,
                            NULL,
                            tracekit_rule_name(tk_rule_of(rule)),
                            descriptions[rule] ? descriptions[rule] : tk_rule_of(rule)->fix,
                            source->name,
                            changes->first[rule],
                            changes->counts[rule]};
        if (rule == TK_RULE_NEGATIVE_TIME && shift > 0) {
            snprintf(message, sizeof message, "shifted all times by +%s, so that none is negative",
                     tk_duration_text(shift).text);
            notice.message = message;
        } else if (rule == TK_RULE_FRACTIONAL_UNIX_TIME) {
            snprintf(message, sizeof message,
                     "shifted all times by %s, and declared the base in \"" TK_BASE_MEMBER "\"",
                     tk_duration_text(shift).text);
            notice.message = message;
        }
        tk_deliver_notice(&source->options, &notice);
    }
}
