#include "ops/validate/event_rules.h"

#include "base/number_parse.h"
#include "model/omissions.h"
#include "model/phase.h"
#include "model/system_trace.h"
#include "timeline/links.h"
#include "timeline/role.h"

static bool holds_time(const tk_arg *field)
{
    int64_t time;
    return field->type == TRACEKIT_TYPE_TIME ||
           (field->type == TRACEKIT_TYPE_STRING && tk_parse_scaled(field->text, 3, &time, NULL));
}

/* Viewers take "args":null for no arguments. */
static bool is_odd_args(const tk_arg *field)
{
    return field && field->type != TRACEKIT_TYPE_NULL && TK_STR_IS(field->key, "args");
}

static bool is_container(const tk_arg *value)
{
    return value->type == TRACEKIT_TYPE_JSON &&
           (value->text.data[0] == '{' || value->text.data[0] == '[');
}

/* "ph", "name", "cat", "pid" and "tid" are among the fields only if their values do not fit. */
const char *tk_field_wants(const tk_arg *field)
{
    tk_str key = field->key;
    if (field->type == TRACEKIT_TYPE_TIME || key.size < 2 || key.size > 5)
        return NULL;
    if (TK_STR_IS(key, "id"))
        return is_container(field) || field->type == TRACEKIT_TYPE_BOOL ? "a number or a string"
                                                                        : NULL;
    if (TK_STR_IS(key, "bp") || TK_STR_IS(key, "scope"))
        return field->type == TRACEKIT_TYPE_STRING ? NULL : "a string";
    if (TK_STR_IS(key, "id2"))
        return is_container(field) ? NULL : "an object";
    if (TK_STR_IS(key, "ts") || TK_STR_IS(key, "dur") || TK_STR_IS(key, "tts") ||
        TK_STR_IS(key, "tdur"))
        return holds_time(field) ? NULL : "a number of microseconds, within 292 years of 0";
    if (TK_STR_IS(key, "name") || TK_STR_IS(key, "cat"))
        return "a string";
    if (TK_STR_IS(key, "pid") || TK_STR_IS(key, "tid"))
        return "a number or a string";
    return TK_STR_IS(key, "ph") ? "a string of one character" : NULL;
}

bool tk_is_plotted(const tk_arg *series, bool plots_numeric_strings)
{
    double value;
    switch (series->type) {
    case TRACEKIT_TYPE_INT:
    case TRACEKIT_TYPE_UINT:
    case TRACEKIT_TYPE_DOUBLE:
        return true;
    case TRACEKIT_TYPE_STRING:
    case TRACEKIT_TYPE_JSON:
        return plots_numeric_strings &&
               (tk_arg_number(series, &value) || TK_STR_IS(series->text, "NaN") ||
                TK_STR_IS(series->text, "Infinity") || TK_STR_IS(series->text, "-Infinity"));
    default:
        return false;
    }
}

tk_str tk_metadata_key(const tk_event *event)
{
    if (TK_STR_IS(event->name, "thread_name") || TK_STR_IS(event->name, "process_name"))
        return TK_STR("name");
    if (TK_STR_IS(event->name, "thread_sort_index") || TK_STR_IS(event->name, "process_sort_index"))
        return TK_STR("sort_index");
    return TK_STR("");
}

static bool is_readable_flow_id(const tk_arg *id, const tk_viewer *viewer)
{
    uint64_t number;
    if (id->type == TRACEKIT_TYPE_STRING)
        return tk_parse_hex(id->text, &number);
    return id->type == TRACEKIT_TYPE_INT ||
           (id->type == TRACEKIT_TYPE_UINT && !viewer->reads_ids_as_text);
}

static bool is_number(const tk_arg *flag)
{
    return flag && !tk_type_has_text(flag->type) && flag->type != TRACEKIT_TYPE_BOOL && flag->word;
}

static tk_rule_set bound_flow_faults(const tk_event *event, const tk_arg *id,
                                     const tk_viewer *viewer)
{
    tk_link link;
    if (!tk_may_carry_flow(event->phase))
        return 0;
    if (!tk_bound_flow(event, &link))
        return tk_rule_bit(TK_RULE_FLOW_NO_DIRECTION);
    return TK_RULE_IF(FLOW_UNREADABLE_ID, !is_readable_flow_id(id, viewer)) |
           TK_RULE_IF(FLOW_NUMBER_FLAG,
                      viewer->needs_bool_flow_flags && (is_number(TK_FIELD(event, "flow_in")) ||
                                                        is_number(TK_FIELD(event, "flow_out"))));
}

static tk_rule_set field_faults(const tk_event *event, const tk_viewer *viewer)
{
    tk_rule_set faults = 0;
    const tk_arg *bind_id = NULL; /* of a key that repeats, the last counts */
    for (uint32_t index = 0; index < event->field_count; index++) {
        const tk_arg *field = &event->fields[index];
        if (field->type == TRACEKIT_TYPE_TIME)
            continue;
        if (TK_STR_IS(field->key, "bind_id"))
            bind_id = field;
        faults |= TK_RULE_IF(ARGS_NOT_OBJECT, is_odd_args(field));
        faults |= TK_RULE_IF(FIELD_TYPE, tk_field_wants(field));
    }
    return bind_id ? faults | bound_flow_faults(event, bind_id, viewer) : faults;
}

static tk_rule_set name_faults(const tk_event *event)
{
    return TK_RULE_IF(MISSING_NAME, !event->name.size && !TK_FIELD(event, "name"));
}

static tk_rule_set complete_faults(const tk_event *event)
{
    if (TK_UNLIKELY(!(event->flags & TK_HAS_DURATION)))
        return TK_RULE_IF(MISSING_DURATION, !TK_FIELD(event, "dur"));
    return TK_RULE_IF(NEGATIVE_DURATION, event->duration < 0);
}

static tk_rule_set instant_faults(const tk_event *event)
{
    const tk_arg *scope = TK_FIELD(event, "s");
    bool has_pid = event->pid.kind != TK_ID_ABSENT;
    if (!scope || tk_arg_is_string(scope, TK_STR("t")))
        return TK_RULE_IF(MISSING_THREAD, event->tid.kind == TK_ID_ABSENT);
    if (tk_arg_is_string(scope, TK_STR("p")))
        return TK_RULE_IF(MISSING_THREAD, !has_pid);
    return TK_RULE_IF(INSTANT_SCOPE, !tk_arg_is_string(scope, TK_STR("g")));
}

static tk_rule_set counter_faults(const tk_event *event, const tk_viewer *viewer)
{
    tk_rule_set faults =
        TK_RULE_IF(COUNTER_EMPTY, !event->arg_count && !is_odd_args(TK_FIELD(event, "args")));
    for (uint32_t index = 0; index < event->arg_count; index++)
        faults |= TK_RULE_IF(COUNTER_VALUE,
                             !tk_is_plotted(&event->args[index], viewer->plots_numeric_strings));
    const tk_arg *id = viewer->ignores_numeric_counter_ids ? TK_FIELD(event, "id") : NULL;
    return faults | TK_RULE_IF(COUNTER_ID, id && !tk_type_has_text(id->type) && id->word != 0);
}

static const tk_arg *plain_id(const tk_event *event)
{
    const tk_arg *id = TK_FIELD(event, "id");
    return id && id->type != TRACEKIT_TYPE_NULL ? id : NULL;
}

static tk_rule_set async_faults(const tk_event *event, const tk_viewer *viewer)
{
    tk_async_link link;
    if (tk_is_thread_state(event))
        return 0;
    return TK_RULE_IF(MISSING_ID, !plain_id(event) && !tk_async_link_of(event, &link)) |
           TK_RULE_IF(MISSING_THREAD, event->pid.kind == TK_ID_ABSENT) |
           TK_RULE_IF(ASYNC_UNREADABLE_ID,
                      viewer->reads_ids_as_text && tk_id_is_odd_number(event)) |
           TK_RULE_IF(LEGACY_PHASE, tk_is_legacy_async(event->phase));
}

static tk_rule_set flow_faults(const tk_event *event, const tk_viewer *viewer)
{
    tk_link link;
    const tk_arg *id = plain_id(event);
    if (id)
        return TK_RULE_IF(FLOW_UNREADABLE_ID,
                          viewer->needs_numeric_flow_ids && !is_readable_flow_id(id, viewer));
    if (!tk_flow_link(event, &link))
        return tk_rule_bit(TK_RULE_MISSING_ID);
    return TK_RULE_IF(FLOW_UNREADABLE_ID, viewer->needs_numeric_flow_ids);
}

static tk_rule_set metadata_faults(const tk_event *event, const tk_viewer *viewer)
{
    tk_str key = tk_metadata_key(event);
    if (!key.size)
        return TK_RULE_IF(LOST_EVENTS, tk_marks_overflow(event));
    const tk_arg *value = tk_find(event->args, event->arg_count, key);
    bool fits = TK_STR_IS(key, "name") ? tk_arg_string_or_empty(value).size > 0
                                       : value && (value->type == TRACEKIT_TYPE_INT ||
                                                   value->type == TRACEKIT_TYPE_DOUBLE);
    return TK_RULE_IF(METADATA_VALUE, viewer->checks_metadata_types && !fits);
}

static tk_rule_set rare_phase_faults(const tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_NONE)
        return TK_RULE_IF(MISSING_PHASE, !TK_FIELD(event, "ph"));
    if (strchr("NODcvV()=", event->phase))
        return tk_rule_bit(TK_RULE_IGNORED_PHASE);
    return TK_RULE_IF(UNKNOWN_PHASE, event->phase != 'P');
}

static tk_rule_set phase_faults(const tk_event *event, const tk_viewer *viewer)
{
    switch (tk_modern_phase(event->phase)) {
    case 'B':
        return name_faults(event);
    case 'E':
        return 0;
    case 'X':
        return name_faults(event) | complete_faults(event);
    case 'i':
        return name_faults(event) | (viewer->checks_instant_scope ? instant_faults(event) : 0);
    case 'C':
        return name_faults(event) | counter_faults(event, viewer);
    case 'b':
        return name_faults(event) | async_faults(event, viewer);
    case 'n':
    case 'e':
        return async_faults(event, viewer);
    case 's':
    case 't':
    case 'f':
        return flow_faults(event, viewer);
    case 'M':
        return metadata_faults(event, viewer);
    default:
        return rare_phase_faults(event);
    }
}

static tk_rule_set time_faults(const tk_event *event, const tk_viewer *viewer)
{
    bool is_metadata = event->phase == TRACEKIT_PHASE_METADATA;
    if (!(event->flags & TK_HAS_TIME))
        return TK_RULE_IF(MISSING_TIME, !is_metadata && !TK_FIELD(event, "ts"));
    return TK_RULE_IF(NEGATIVE_TIME, event->time < 0 && !tk_is_packet_metadata(event)) |
           TK_RULE_IF(FRACTIONAL_UNIX_TIME, viewer->rounds_times && !is_metadata &&
                                                tk_is_fractional_unix_time(event->time));
}

tk_rule_set tk_event_faults(const tk_event *event, const tk_viewer *viewer)
{
    tk_rule_set faults = phase_faults(event, viewer);
    if (TK_UNLIKELY(!(event->flags & TK_HAS_TIME) || (uint64_t)event->time >= TK_COARSE_TIME))
        faults |= time_faults(event, viewer);
    return event->field_count ? faults | field_faults(event, viewer) : faults;
}
