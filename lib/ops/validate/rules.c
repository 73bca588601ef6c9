#include "ops/validate/rules.h"

#include <string.h>

#define RULE(rule, name_, severity_, cause_, cure_)                                                \
    [TK_RULE_##rule - TK_MOST_FAULTS] = {.name = (name_),                                          \
                                         .severity = TRACEKIT_SEVERITY_##severity_,                \
                                         .cause = (cause_),                                        \
                                         .cure = (cure_)}

static const tracekit_rule rules[TK_RULE_COUNT - TK_MOST_FAULTS] = {
    RULE(
        UNREADABLE, "unreadable", ERROR,
        "the input is missing, empty, of another format or beyond a limit",
        "raise the limit, or check that the producer ended and wrote a format that tracekit reads"),
    RULE(NO_EVENTS, "no-events", NOTE, "the trace holds no event with a time",
         "check that tracing was switched on, and flushed before the program ended"),
    RULE(MISSING_PHASE, "missing-phase", ERROR, "an event has no \"ph\"",
         "write \"ph\"; repair makes it a complete event if it has \"dur\", else an instant"),
    RULE(MISSING_TIME, "missing-time", ERROR, "an event other than metadata has no \"ts\"",
         "write \"ts\"; repair drops the event"),
    RULE(MISSING_ID, "missing-id", ERROR,
         "an async or flow event has no \"id\", so nothing pairs it",
         "write \"id\"; repair gives it one that pairs it by category and name, within its process "
         "if it is async"),
    RULE(FIELD_TYPE, "field-type", ERROR,
         "a standard key has a value of the wrong type or out of range",
         "correct the value; repair makes a name or category a string, and moves any other value "
         "to the arguments"),
    RULE(NEGATIVE_DURATION, "negative-duration", ERROR, "a complete event ends before it starts",
         "take both times from one monotonic clock; repair makes the duration 0"),
    RULE(MISSING_DURATION, "missing-duration", WARNING,
         "a complete event has no \"dur\", so viewers drop it",
         "end open spans before the trace is saved; repair lets it last to the end of the trace"),
    RULE(MISSING_THREAD, "missing-thread", WARNING,
         "an instant or async event lacks the pid or tid that Perfetto needs to place it",
         "write \"pid\" and \"tid\"; repair fills in pid 0 and the main thread"),
    RULE(MISSING_NAME, "missing-name", NOTE, "a span, instant or counter has no name",
         "name it, so that it can be found and grouped"),
    RULE(ARGS_NOT_OBJECT, "args-not-object", WARNING,
         "\"args\" is not an object, so viewers ignore it or refuse the file",
         "write an object or leave \"args\" out; repair makes the value an argument"),
    RULE(INSTANT_SCOPE, "instant-scope", WARNING,
         "the \"s\" of an instant is not \"t\", \"p\" or \"g\", so Perfetto drops it",
         "write one of the three; repair puts the instant on its thread"),
    RULE(UNKNOWN_PHASE, "unknown-phase", WARNING,
         "no viewer knows this phase, so the event is not shown",
         "write a standard phase; repair makes it an instant with the phase as an argument"),
    RULE(IGNORED_PHASE, "ignored-phase", NOTE,
         "Perfetto does not show objects, memory dumps, contexts, id links or clock syncs",
         "nothing is needed: tracekit keeps them, and chrome://tracing reads them"),
    RULE(LEGACY_PHASE, "legacy-phase", WARNING, "Perfetto drops the old async phases S, T, p and F",
         "write b, n and e, as repair does"),
    RULE(METADATA_VALUE, "metadata-value", WARNING,
         "a process or thread has a name that is empty or not a string, or a sort index that is "
         "not a number",
         "correct the value; repair converts it, or drops the event if it says nothing"),
    RULE(COUNTER_VALUE, "counter-value", WARNING,
         "a series of a counter has a value that viewers cannot plot",
         "write numbers; repair converts what stands for one, and drops other values"),
    RULE(COUNTER_EMPTY, "counter-empty", WARNING, "a counter has no series, so nothing is drawn",
         "give it a numeric argument; repair drops the event"),
    RULE(COUNTER_ID, "counter-id", WARNING,
         "Perfetto ignores a counter id that is a number, and draws all instances on one track",
         "write the id as a string, as repair does"),
    RULE(NEGATIVE_TIME, "negative-time", WARNING,
         "an event has a time before 0, so Perfetto drops it",
         "count from the earliest event; repair shifts all times"),
    RULE(STRAY_TIME, "stray-time", WARNING,
         "a few events lie far from all the others, so viewers show the rest as a sliver",
         "give them true times, or cut them off with filter --start or --end"),
    RULE(FRACTIONAL_UNIX_TIME, "fractional-unix-time", NOTE,
         "a time has more digits than a double holds, so viewers round it by up to 256 ns",
         "count from a recent base; for JSON output, repair subtracts one and declares it"),
    RULE(
        LOST_EVENTS, "lost-events", WARNING,
        "the producer's buffer was full, so events are missing",
        "record with a larger buffer or fewer categories; repair turns the marker into an instant"),
    RULE(SYSTEM_TRACE_OBJECT, "system-trace-object", WARNING,
         "\"systemTraceEvents\" is not a string, so Perfetto refuses the file",
         "convert from the original FXT; repair renames the member \"systemTraceObject\""),
    RULE(
        WIDE_ID, "wide-id", WARNING,
        "a pid or tid is not an unsigned 32-bit number, so viewers take it for another",
        "write small ids; repair renumbers it, and names it after the old id unless it has a name"),
    RULE(TID_ZERO, "tid-zero", WARNING,
         "a process has both tid 0 and a tid equal to its pid, which Perfetto fuses in JSON",
         "number threads from 1; repair renumbers thread 0"),
    RULE(ID_SPELLING, "id-spelling", NOTE,
         "a pid or tid is spelled both as a number and as a string, which Perfetto shows apart",
         "keep to one spelling; repair writes the number"),
    RULE(STRING_ID_NAME, "string-id-name", WARNING,
         "a process or thread has a name, but Perfetto calls it by its id, which is a string",
         "write the id as a number, as repair does"),
    RULE(SPAN_UNCLOSED, "span-unclosed", WARNING, "a begin has no end",
         "end open spans before the trace is saved; repair ends it with the trace, or with the "
         "span that passed it over"),
    RULE(SPAN_AMBIGUOUS_ORDER, "span-ambiguous-order", WARNING,
         "the order of the file gives a begin another end than time order, which viewers use",
         "write complete events, or name the ends; repair follows the file"),
    RULE(SPAN_STRAY_END, "span-stray-end", WARNING, "an end has no open begin on its thread",
         "end a span once, on the thread that began it; repair drops the end"),
    RULE(SPAN_MISNAMED_END, "span-misnamed-end", WARNING,
         "an end has another name or category than the innermost open begin, so Perfetto closes "
         "another span or none",
         "end spans from the innermost; repair parts spans that cross, and gives an end that "
         "matches no begin the name of the innermost"),
    RULE(FXT_MISNAMED_END, "fxt-misnamed-end", NOTE,
         "an end has another name than the innermost open begin, which it closes all the same",
         "check that no end is missing; repair treats it as span-misnamed-end"),
    RULE(SPAN_OVERLAP, "span-overlap", WARNING,
         "a span starts inside another of its thread and ends after it",
         "use async events for work that does not nest; repair moves the shorter span to a lane, a "
         "further thread"),
    RULE(SPAN_TOO_DEEP, "span-too-deep", WARNING,
         "a span lies inside 512 others, so Perfetto drops it",
         "look for ends that are missing; repair moves the span to a lane"),
    RULE(JSON_TIE_ORDER, "json-tie-order", WARNING,
         "a begin and end pair has length 0, starts with a complete event inside it, or comes "
         "before a parent that starts with it, and Perfetto misorders such ties",
         "write the pair as a complete event, as repair does for JSON output"),
    RULE(FXT_TIE_ORDER, "fxt-tie-order", WARNING,
         "a span comes after a child that starts with it, or its end after the next span, so "
         "Perfetto drops or misplaces it",
         "at equal times write ends, then spans from the outermost, as convert and repair do"),
    RULE(ASYNC_UNCLOSED, "async-unclosed", WARNING, "an async begin has no end",
         "end it with the same id and category; repair ends it with the trace"),
    RULE(ASYNC_STRAY_END, "async-stray-end", WARNING,
         "an async end has no open begin of its id and category",
         "repeat the id and category of the begin; repair drops the end"),
    RULE(ASYNC_MISNAMED_END, "async-misnamed-end", WARNING,
         "an async end has the name of no open begin of its id, so it closes nothing",
         "repeat the name of the begin; repair drops the end"),
    RULE(ASYNC_END_CATEGORY, "async-end-category", WARNING,
         "an async end lacks the category of its begin, so Perfetto leaves the span open",
         "repeat the category of the begin, as repair does"),
    RULE(ASYNC_UNREADABLE_ID, "async-unreadable-id", WARNING,
         "an async id is a fraction or a number from 2^63, which Perfetto does not take for an id",
         "write it as a string, as repair does"),
    RULE(ASYNC_ID_SPELLING, "async-id-spelling", WARNING,
         "an async end spells its id otherwise than its begin, so Perfetto leaves the span open",
         "keep to one spelling, as repair does"),
    RULE(ASYNC_SCOPE, "async-scope", WARNING,
         "only \"scope\" tells this async span from another that is open, and Perfetto ignores it",
         "give each scope ids of its own, as repair does"),
    RULE(ASYNC_OVERLAP, "async-overlap", WARNING,
         "an async span ends while a later one of its id is open, so Perfetto cuts that one short",
         "give operations that do not nest their own ids, as repair does"),
    RULE(FLOW_UNREADABLE_ID, "flow-unreadable-id", WARNING,
         "a flow has \"id2\", or an id that is neither an integer below 2^63 nor hexadecimal, so "
         "Perfetto drops it",
         "write an integer in \"id\"; repair spells a wide one in hexadecimal, and hashes any "
         "other id"),
    RULE(FLOW_NO_DIRECTION, "flow-no-direction", WARNING,
         "an event has \"bind_id\" but neither \"flow_in\" nor \"flow_out\"",
         "set one of them; repair moves \"bind_id\" to the arguments"),
    RULE(FLOW_NO_START, "flow-no-start", WARNING,
         "a flow step or end has no start before it, so no arrow is drawn",
         "start the flow with the same id, category and name; repair makes a step the start, and "
         "drops an end"),
    RULE(FLOW_NO_END, "flow-no-end", WARNING, "nothing follows a flow start, so no arrow is drawn",
         "end the flow with the same id, category and name, where a slice can take the end; repair "
         "drops the start"),
    RULE(FLOW_NUMBER_FLAG, "flow-number-flag", WARNING,
         "\"flow_in\" or \"flow_out\" is a number, so Perfetto draws no arrow",
         "write true, as repair does"),
    RULE(FLOW_BACKWARDS, "flow-backwards", WARNING,
         "a flow ends before it starts, so no arrow is drawn",
         "bring the threads onto one clock; repair moves the end later where its slice lasts long "
         "enough, and else keeps the flow as it is"),
    RULE(FLOW_DUPLICATE_ID, "flow-duplicate-id", WARNING,
         "a flow starts with the id of an earlier one, so its arrows start at the wrong slice",
         "give each flow an id of its own, as repair does"),
    RULE(FLOW_OUTSIDE_SLICE, "flow-outside-slice", WARNING,
         "a flow event has no slice to attach to, so its arrow is dropped or misplaced",
         "write it inside a span, after the span's begin; repair adds an instant to hold it"),
    RULE(RING_DROPPED_START, "ring-dropped-start", WARNING,
         "a flow or async span has no start, as the flight recorder's ring dropped the oldest "
         "events",
         "record with a larger ring to keep more"),
    RULE(PROFILE_NO_START, "profile-no-start", WARNING,
         "no \"Profile\" comes before this chunk of a V8 profile, so viewers drop its samples",
         "write the \"Profile\" first, with the same pid and id; repair moves it there, or makes "
         "one up from the first chunk"),
    RULE(PROFILE_MISSING_NODE, "profile-missing-node", WARNING,
         "a V8 profile refers to a node that it does not define, so viewers drop samples",
         "keep every chunk of a profile; repair adds the node as (unknown), or as the root"),
    RULE(PROFILE_SAMPLE_COUNT, "profile-sample-count", WARNING,
         "the samples of a V8 profile and their deltas differ in number, so Perfetto drops them",
         "write a delta for each sample; repair drops the surplus"),
};

const char *tracekit_severity_name(tracekit_severity severity)
{
    static const char *const names[] = {"ignored", "note", "warning", "error"};
    return names[(unsigned)severity <= TRACEKIT_SEVERITY_ERROR ? severity : 0];
}

const tracekit_rule *tracekit_rule_at(size_t index)
{
    size_t own = index - tk_fault_count();
    return own < TK_COUNT(rules) ? &rules[own] : tk_fault_at(index);
}

const tracekit_rule *tk_rule_of(tk_rule number)
{
    return tracekit_rule_at(tk_rule_index(number));
}

tk_rule tk_rule_number(const tracekit_rule *rule)
{
    size_t index = 0;
    while (tracekit_rule_at(index) != rule)
        index++;
    return (tk_rule)(index + TK_MOST_FAULTS - tk_fault_count());
}

const tracekit_rule *tracekit_rule_find(const char *name)
{
    const tracekit_rule *rule;
    for (size_t index = 0; name && (rule = tracekit_rule_at(index)); index++) {
        if (strcmp(name, rule->name) == 0)
            return rule;
    }
    return NULL;
}

const char *tracekit_rule_name(const tracekit_rule *rule)
{
    return rule ? rule->name : "";
}

const char *tracekit_rule_cause(const tracekit_rule *rule)
{
    return rule ? rule->cause : "";
}

const char *tracekit_rule_cure(const tracekit_rule *rule)
{
    return rule ? rule->cure : "";
}

tracekit_severity tracekit_rule_severity(const tracekit_rule *rule)
{
    return rule ? rule->severity : TRACEKIT_SEVERITY_IGNORED;
}
