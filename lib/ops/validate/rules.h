/* The rules: first the faults that readers meet, then these. */
#ifndef TK_OPS_VALIDATE_RULES_H
#define TK_OPS_VALIDATE_RULES_H

#include <stdbool.h>
#include <stdint.h>

#include <tracekit/validate.h>

#include "formats/table.h"

/* The faults have the numbers just below these. */
typedef enum tk_rule {
    TK_RULE_UNREADABLE = TK_MOST_FAULTS,
    TK_RULE_NO_EVENTS,
    TK_RULE_MISSING_PHASE,
    TK_RULE_MISSING_TIME,
    TK_RULE_MISSING_ID,
    TK_RULE_FIELD_TYPE,
    TK_RULE_NEGATIVE_DURATION,
    TK_RULE_MISSING_DURATION,
    TK_RULE_MISSING_THREAD,
    TK_RULE_MISSING_NAME,
    TK_RULE_ARGS_NOT_OBJECT,
    TK_RULE_INSTANT_SCOPE,
    TK_RULE_UNKNOWN_PHASE,
    TK_RULE_IGNORED_PHASE,
    TK_RULE_LEGACY_PHASE,
    TK_RULE_METADATA_VALUE,
    TK_RULE_COUNTER_VALUE,
    TK_RULE_COUNTER_EMPTY,
    TK_RULE_COUNTER_ID,
    TK_RULE_NEGATIVE_TIME,
    TK_RULE_STRAY_TIME,
    TK_RULE_FRACTIONAL_UNIX_TIME,
    TK_RULE_LOST_EVENTS,
    TK_RULE_SYSTEM_TRACE_OBJECT,
    TK_RULE_WIDE_ID,
    TK_RULE_TID_ZERO,
    TK_RULE_ID_SPELLING,
    TK_RULE_STRING_ID_NAME,
    TK_RULE_SPAN_UNCLOSED,
    TK_RULE_SPAN_AMBIGUOUS_ORDER,
    TK_RULE_SPAN_STRAY_END,
    TK_RULE_SPAN_MISNAMED_END,
    TK_RULE_FXT_MISNAMED_END,
    TK_RULE_SPAN_OVERLAP,
    TK_RULE_SPAN_TOO_DEEP,
    TK_RULE_JSON_TIE_ORDER,
    TK_RULE_FXT_TIE_ORDER,
    TK_RULE_ASYNC_UNCLOSED,
    TK_RULE_ASYNC_STRAY_END,
    TK_RULE_ASYNC_MISNAMED_END,
    TK_RULE_ASYNC_END_CATEGORY,
    TK_RULE_ASYNC_UNREADABLE_ID,
    TK_RULE_ASYNC_ID_SPELLING,
    TK_RULE_ASYNC_SCOPE,
    TK_RULE_ASYNC_OVERLAP,
    TK_RULE_FLOW_UNREADABLE_ID,
    TK_RULE_FLOW_NO_DIRECTION,
    TK_RULE_FLOW_NO_START,
    TK_RULE_FLOW_NO_END,
    TK_RULE_FLOW_NUMBER_FLAG,
    TK_RULE_FLOW_BACKWARDS,
    TK_RULE_FLOW_DUPLICATE_ID,
    TK_RULE_FLOW_OUTSIDE_SLICE,
    TK_RULE_RING_DROPPED_START,
    TK_RULE_PROFILE_NO_START,
    TK_RULE_PROFILE_MISSING_NODE,
    TK_RULE_PROFILE_SAMPLE_COUNT,
    TK_RULE_COUNT
} tk_rule;

/* A set of the rules above; the readers' faults are in none. */
typedef uint64_t tk_rule_set;

_Static_assert(TK_RULE_COUNT - TK_RULE_UNREADABLE <= 64, "a set of rules is one word");

static inline tk_rule_set tk_rule_bit(tk_rule rule)
{
    return (tk_rule_set)1 << (rule - TK_RULE_UNREADABLE);
}

/* The set of that rule alone if it is tripped, else the empty set. */
#define TK_RULE_IF(name, tripped) ((tripped) ? tk_rule_bit(TK_RULE_##name) : 0)

/* NULL for a number that no rule has. */
const tracekit_rule *tk_rule_of(tk_rule number);
tk_rule tk_rule_number(const tracekit_rule *rule);

/* As tracekit_rule_at counts. */
static inline size_t tk_rule_index(tk_rule number)
{
    return number + tk_fault_count() - TK_MOST_FAULTS;
}

#endif
