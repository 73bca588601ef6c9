#include "ops/validate/rules.h"

#include <string.h>

#define FAULT(fault, severity, cure)                                                               \
    [TK_FAULT_##fault] = {NULL, NULL, cure, TRACEKIT_SEVERITY_##severity, false}
#define EVENT_FAULT(fault, severity, cure)                                                         \
    [TK_FAULT_##fault] = {NULL, NULL, cure, TRACEKIT_SEVERITY_##severity, true}
#define RULE(rule, name, severity, cause, cure)                                                    \
    [TK_RULE_##rule] = {name, cause, cure, TRACEKIT_SEVERITY_##severity, false}

const tracekit_rule tk_rules[TK_RULE_COUNT] = {
    FAULT(TRUNCATED, ERROR, "let the producer close the trace, and check for a full disk"),
    FAULT(COMPRESSION_DAMAGED, ERROR, "copy the file again, in binary mode"),
    FAULT(TRAILING_BYTES, ERROR, "write nothing else to the file, and truncate it before reuse"),
    EVENT_FAULT(INVALID_UTF8, ERROR, "write UTF-8, and cut long strings between characters"),
    FAULT(JSON_BYTE_ORDER_MARK, WARNING, "save the file as UTF-8 without a byte order mark"),
    FAULT(JSON_LEADING_EMPTY, WARNING, "put the filler last, or wrap the array in an object"),
    EVENT_FAULT(JSON_SURROGATE_PAIR, WARNING,
                "write the character as UTF-8; in Python, pass ensure_ascii=False"),
    EVENT_FAULT(JSON_LONE_SURROGATE, ERROR, "cut long strings between characters"),
    FAULT(JSON_NULL_EVENT, ERROR, "leave absent events out"),
    FAULT(JSON_STRAY_COMMA, ERROR, "write a comma only between two values"),
    FAULT(JSON_TRAILING_COMMA, ERROR, "write the comma before each value but the first"),
    FAULT(JSON_MISSING_COMMA, ERROR,
          "write a comma between values, under a lock if threads share the file"),
    FAULT(JSON_CONCATENATED, ERROR,
          "write one file for each run, and join them with tracekit merge"),
    EVENT_FAULT(JSON_BAD_ESCAPE, ERROR, "double each backslash in a string"),
    EVENT_FAULT(JSON_RAW_QUOTE, ERROR, "put a backslash before each quote in a string"),
    EVENT_FAULT(JSON_CONTROL_BYTE, ERROR, "escape the bytes below 0x20 in a string"),
    EVENT_FAULT(JSON_DECIMAL_COMMA, ERROR, "format numbers in the C locale"),
    EVENT_FAULT(JSON_NONFINITE, ERROR, "write such a value as a string, or leave it out"),
    FAULT(JSON_LOOSE_SYNTAX, ERROR, "write the trace with a JSON library"),
    FAULT(JSON_STRAY_TEXT, ERROR, "keep the program's other output out of the trace file"),
    FAULT(JSON_BROKEN_EVENT, ERROR,
          "write each event whole, under a lock if threads share the file"),
    FAULT(FXT_BIG_ENDIAN, WARNING, "write little-endian words"),
    FAULT(FXT_RESERVED_BITS, WARNING,
          "write 0 there, since a later revision may give them a meaning"),
    FAULT(FXT_UNKNOWN_RECORD, NOTE, "put private data in blob records of type 1"),
    EVENT_FAULT(FXT_UNKNOWN_ARGUMENT, NOTE, "write a standard type, such as a string"),
    FAULT(FXT_LARGE_RECORD, WARNING, "split the payload among blob records"),
    EVENT_FAULT(FXT_INVALID_UTF8, ERROR,
                "write UTF-8, and cut long strings between characters; repair puts U+FFFD for each "
                "bad byte"),
    FAULT(FXT_ZERO_SIZE, ERROR, "write only the used part of a buffer"),
    EVENT_FAULT(FXT_WRONG_SIZE, ERROR, "count every word of an inline string in both sizes"),
    FAULT(FXT_BROKEN_RECORD, ERROR,
          "check the sizes that the producer writes; a record holds 4095 words"),
    EVENT_FAULT(FXT_UNDEFINED_STRING, ERROR,
                "write a string record before its first use, and again after each provider info"),
    EVENT_FAULT(FXT_UNDEFINED_THREAD, ERROR,
                "write a thread record before its first use, and again after each provider info"),
    FAULT(FXT_UNDEFINED_PROVIDER, ERROR, "write provider info before the provider's first section"),
    FAULT(FXT_PROVIDER_NAME, ERROR, "give the length in bytes"),
    EVENT_FAULT(FXT_MISPLACED_BOOL, ERROR, "put the value in bit 32 of the argument's header"),
    EVENT_FAULT(FXT_TOO_MANY_ARGUMENTS, ERROR,
                "write at most 15 arguments; repair gives the event its true name"),
    EVENT_FAULT(FXT_SWAPPED_COUNTER, ERROR, "write the counter's id after its arguments"),
    FAULT(FXT_EARLY_TICK_RATE, WARNING, "write the initialization record after provider info"),
    FAULT(FXT_ZERO_TICK_RATE, ERROR, "measure the rate before writing it"),
    EVENT_FAULT(FXT_TIME_OVERFLOW, ERROR, "check the tick rate, and write no negative tick count"),
    FAULT(FXT_UNKNOWN_VERSION, NOTE, "upgrade tracekit"),
    FAULT(FXT_BROKEN_NOTE, ERROR, "copy the file again, or convert it again from its source"),

    RULE(UNREADABLE, "unreadable", ERROR,
         "the input is missing, empty, of another format or beyond a limit",
         "check that the producer ran to its end and wrote Chrome JSON or FXT"),
    RULE(NO_EVENTS, "no-events", NOTE, "the trace holds no event with a time",
         "check that tracing was switched on, and flushed before the program ended"),
    RULE(MISSING_PHASE, "missing-phase", ERROR, "an event has no \"ph\"",
         "write \"ph\"; repair makes it a complete event if it has \"dur\", else an instant"),
    RULE(MISSING_TIME, "missing-time", ERROR, "an event other than metadata has no \"ts\"",
         "write \"ts\"; repair drops the event"),
    RULE(MISSING_ID, "missing-id", ERROR,
         "an async or flow event has no \"id\", so nothing pairs it",
         "write \"id\"; repair gives it id 0, which pairs it by category and name"),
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
         "\"args\" is no object, so viewers ignore it or refuse the file",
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
         "a process or thread has a name that is empty or no string, or a sort index that is no "
         "number",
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
    RULE(FRACTIONAL_UNIX_TIME, "fractional-unix-time", NOTE,
         "a time has more digits than a double holds, so viewers round it by up to 256 ns",
         "count from a recent base; for JSON output, repair subtracts one and declares it"),
    RULE(
        LOST_EVENTS, "lost-events", WARNING,
        "the producer's buffer was full, so events are missing",
        "record with a larger buffer or fewer categories; repair turns the marker into an instant"),
    RULE(SYSTEM_TRACE_OBJECT, "system-trace-object", WARNING,
         "\"systemTraceEvents\" is no string, so Perfetto refuses the file",
         "convert from the original FXT; repair renames the member \"systemTraceObject\""),
    RULE(
        WIDE_ID, "wide-id", WARNING,
        "a pid or tid is no unsigned 32-bit number, so viewers take it for another",
        "write small ids; repair renumbers it, and names it after the old id unless it has a name"),
    RULE(TID_ZERO, "tid-zero", WARNING,
         "a process has both tid 0 and a tid equal to its pid, which Perfetto fuses in JSON",
         "number threads from 1; repair renumbers thread 0"),
    RULE(ID_SPELLING, "id-spelling", NOTE,
         "a pid or tid is spelled both as a number and as a string, which Perfetto shows apart",
         "keep to one spelling; repair writes the number"),
    RULE(SPAN_UNCLOSED, "span-unclosed", WARNING, "a begin has no end",
         "end open spans before the trace is saved; repair ends it with the trace"),
    RULE(SPAN_STRAY_END, "span-stray-end", WARNING, "an end has no open begin on its thread",
         "end a span once, on the thread that began it; repair drops the end"),
    RULE(SPAN_MISNAMED_END, "span-misnamed-end", WARNING,
         "an end has another name or category than the innermost open begin, so Perfetto closes "
         "another span or none",
         "end spans from the innermost; repair gives the end its begin's name, and keeps its own "
         "as an argument"),
    RULE(FXT_MISNAMED_END, "fxt-misnamed-end", NOTE,
         "an end has another name than the innermost open begin, which it closes all the same",
         "check that no end is missing; repair treats it as span-misnamed-end"),
    RULE(SPAN_OVERLAP, "span-overlap", WARNING,
         "a span starts inside another of its thread and ends after it",
         "use async events for work that does not nest; repair moves the span to a lane, a further "
         "thread"),
    RULE(SPAN_TOO_DEEP, "span-too-deep", WARNING,
         "a span lies inside 512 others, so Perfetto drops it",
         "look for ends that are missing; repair moves the span to a lane"),
    RULE(JSON_TIE_ORDER, "json-tie-order", WARNING,
         "a begin and end pair has length 0, or starts with a complete event inside it, and "
         "Perfetto reorders such ties",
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
         "an async end has the name of no open begin of its id, so Perfetto leaves the span open",
         "repeat the name of the begin; repair does, and keeps the end's own as an argument"),
    RULE(ASYNC_OVERLAP, "async-overlap", WARNING,
         "an async span ends while a later one of its id is open, so Perfetto cuts that one short",
         "give operations that do not nest their own ids, as repair does"),
    RULE(FLOW_UNREADABLE_ID, "flow-unreadable-id", WARNING,
         "a flow has \"id2\", or an id that is neither an integer nor hexadecimal, so Perfetto "
         "drops it",
         "write an integer in \"id\"; repair writes a hash of the id"),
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
    RULE(FLOW_DUPLICATE_ID, "flow-duplicate-id", WARNING,
         "a flow starts with the id of an earlier one, so its arrows start at the wrong slice",
         "give each flow an id of its own, as repair does"),
    RULE(FLOW_OUTSIDE_SLICE, "flow-outside-slice", WARNING,
         "a flow event has no slice to attach to, so its arrow is dropped or misplaced",
         "write it inside a span, after the span's begin; repair adds an instant to hold it"),
};

const char *tracekit_severity_name(tracekit_severity severity)
{
    static const char *const names[] = {"ignored", "note", "warning", "error"};
    return names[(unsigned)severity <= TRACEKIT_SEVERITY_ERROR ? severity : 0];
}

const tracekit_rule *tracekit_rule_at(size_t index)
{
    return index < TK_RULE_COUNT ? &tk_rules[index] : NULL;
}

const tracekit_rule *tracekit_rule_find(const char *name)
{
    for (size_t index = 0; name && index < TK_RULE_COUNT; index++) {
        if (strcmp(name, tracekit_rule_name(&tk_rules[index])) == 0)
            return &tk_rules[index];
    }
    return NULL;
}

const char *tracekit_rule_name(const tracekit_rule *rule)
{
    if (!rule)
        return "";
    return rule->name ? rule->name : tk_faults[tk_rule_number(rule)].name;
}

const char *tracekit_rule_cause(const tracekit_rule *rule)
{
    if (!rule)
        return "";
    return rule->cause ? rule->cause : tk_faults[tk_rule_number(rule)].message;
}

/* A reader's fault that the table lacks is an error, so that it cannot pass unseen. */
const char *tracekit_rule_cure(const tracekit_rule *rule)
{
    if (!rule)
        return "";
    return rule->cure ? rule->cure : "correct the producer";
}

tracekit_severity tracekit_rule_severity(const tracekit_rule *rule)
{
    if (!rule)
        return TRACEKIT_SEVERITY_IGNORED;
    return rule->cure ? rule->severity : TRACEKIT_SEVERITY_ERROR;
}
