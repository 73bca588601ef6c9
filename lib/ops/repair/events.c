#include "ops/repair/events.h"

#include "base/number_parse.h"
#include "base/utf8.h"
#include "model/arg_text.h"
#include "model/edit.h"
#include "model/omissions.h"
#include "model/phase.h"
#include "model/threads.h"
#include "ops/validate/event_rules.h"
#include "timeline/links.h"

typedef struct fix_context {
    const tk_event_fixer *fixer;
    tk_arena *arena;
} fix_context;

/* Each fix returns whether the event stays. */
typedef bool fix_function(tk_event *event, const fix_context *context);

/* Null gives nothing. */
static tk_str text_of(const tk_arg *value, tk_arena *arena)
{
    if (value->type == TRACEKIT_TYPE_NULL)
        return TK_STR("");
    tk_buffer scratch = {0};
    tk_str text = tk_arena_copy(arena, tk_arg_text(value, &scratch));
    arena->failed |= scratch.failed;
    tk_buffer_free(&scratch);
    return text;
}

/* Takes every field of that key off the event, and returns the one that counts. */
static tk_arg take_field(tk_event *event, tk_str key)
{
    tk_arg field = *tk_find(event->fields, event->field_count, key);
    tk_event_remove_field(event, key);
    return field;
}

static void keep_as_arg(tk_event *event, tk_arg field, tk_arena *arena)
{
    if (field.type != TRACEKIT_TYPE_NULL && !tk_find(event->args, event->arg_count, field.key))
        tk_event_set_arg(event, field, arena);
}

static bool fix_args(tk_event *event, const fix_context *context)
{
    tk_arg value = take_field(event, TK_STR("args"));
    if (value.type != TRACEKIT_TYPE_JSON || !TK_STR_IS(value.text, "[]"))
        keep_as_arg(event, value, context->arena);
    return true;
}

static bool fix_field_types(tk_event *event, const fix_context *context)
{
    for (uint32_t index = 0; index < event->field_count;) {
        if (!tk_field_wants(&event->fields[index])) {
            index++;
            continue;
        }
        tk_arg field = take_field(event, event->fields[index].key);
        if (TK_STR_IS(field.key, "name")) {
            tk_set_name(event, text_of(&field, context->arena));
        } else if (TK_STR_IS(field.key, "cat")) {
            event->category = text_of(&field, context->arena);
            event->flags |= TK_HAS_CATEGORY;
        } else {
            keep_as_arg(event, field, context->arena);
        }
        index = 0;
    }
    return true;
}

static bool fix_missing_phase(tk_event *event, const fix_context *context)
{
    (void)context;
    const tk_arg *duration = TK_FIELD(event, "dur");
    event->phase = tk_metadata_key(event).size ? 'M' : 'i';
    if (duration && duration->type == TRACEKIT_TYPE_TIME) {
        event->phase = 'X';
        event->duration = take_field(event, TK_STR("dur")).integer;
        event->flags |= TK_HAS_DURATION;
    }
    return true;
}

static bool fix_unknown_phase(tk_event *event, const fix_context *context)
{
    keep_as_arg(
        event,
        tk_arg_of_string(TK_STR("ph"), tk_arena_copy(context->arena, tk_str_of(&event->phase, 1))),
        context->arena);
    event->phase = 'i';
    return true;
}

static bool fix_lost_events(tk_event *event, const fix_context *context)
{
    tk_event_remove_field(event, TK_STR(TK_KIND_FIELD));
    tk_set_name(event, TK_STR(TK_LOSS_NAME));
    if (context->fixer->has_time) {
        event->phase = 'i';
        event->time = context->fixer->time;
        event->flags |= TK_HAS_TIME;
        tk_event_set_field(event, tk_arg_of_string(TK_STR("s"), TK_STR("g")), context->arena);
    }
    return true;
}

static bool fix_duration(tk_event *event, const fix_context *context)
{
    (void)context;
    event->duration = event->flags & TK_HAS_DURATION ? 0 : TK_NEVER_ENDS;
    event->flags |= TK_HAS_DURATION;
    return true;
}

static bool fix_scope(tk_event *event, const fix_context *context)
{
    keep_as_arg(event, take_field(event, TK_STR("s")), context->arena);
    return true;
}

static bool fix_missing_thread(tk_event *event, const fix_context *context)
{
    (void)context;
    event->pid = tk_process_id(event);
    event->tid = tk_thread_id(event);
    return true;
}

static bool fix_missing_id(tk_event *event, const fix_context *context)
{
    uint64_t of_process = tk_made_up_id(tk_id_hash(tk_process_id(event), 0), 0);
    tk_set_id(event, TK_STR("id"), tk_is_async(event->phase) ? of_process : 0, context->arena);
    return true;
}

static bool fix_async_id(tk_event *event, const fix_context *context)
{
    tk_respell_id(event, context->arena);
    return true;
}

static bool fix_direction(tk_event *event, const fix_context *context)
{
    keep_as_arg(event, take_field(event, TK_STR("bind_id")), context->arena);
    return true;
}

/* A number that was in "id2" for the whole trace keeps its value, and so its partners in "id". */
static bool fix_flow_id(tk_event *event, const fix_context *context)
{
    tk_arg *id = tk_find(event->fields, event->field_count, tk_flow_id_key(event));
    if (id && id->type == TRACEKIT_TYPE_UINT) {
        *id = tk_arg_of_string(id->key, tk_hex_text(id->word, context->arena));
        return true;
    }
    tk_event bare = *event;
    bare.name = bare.category = TK_STR("");
    tk_link link = {0};
    if (tk_is_flow(event->phase))
        tk_flow_link(&bare, &link);
    else
        tk_bound_flow(&bare, &link);
    bool is_plain = !(link.number >> 53) && !(tk_is_flow(event->phase) && link.scope);
    tk_set_id(event, tk_flow_id_key(event),
              is_plain ? link.number : tk_made_up_id(tk_link_key(link), 0), context->arena);
    return true;
}

static bool fix_flow_flags(tk_event *event, const fix_context *context)
{
    (void)context;
    tk_arg *flags[] = {TK_FIELD(event, "flow_in"), TK_FIELD(event, "flow_out")};
    for (size_t index = 0; index < TK_COUNT(flags); index++) {
        if (flags[index] && !tk_type_has_text(flags[index]->type))
            *flags[index] =
                tk_arg_of_word(flags[index]->key, TRACEKIT_TYPE_BOOL, flags[index]->word != 0);
    }
    return true;
}

static bool fix_metadata(tk_event *event, const fix_context *context)
{
    tk_str key = tk_metadata_key(event);
    tk_arg *value = tk_find(event->args, event->arg_count, key);
    if (!value)
        return false;
    tk_str text = text_of(value, context->arena);
    if (TK_STR_IS(key, "name")) {
        *value = tk_arg_of_string(key, text);
        return text.size > 0;
    }
    *value = tk_arg_of_int(key, 0);
    return tk_parse_scaled(text, 0, &value->integer, NULL);
}

static bool fix_counter_values(tk_event *event, const fix_context *context)
{
    (void)context;
    uint32_t kept = 0;
    for (uint32_t index = 0; index < event->arg_count; index++) {
        tk_arg series = event->args[index];
        double value;
        if (tk_arg_is_replaced(event, index))
            continue;
        if (tk_is_plotted(&series, true))
            event->args[kept++] = series;
        else if (!tk_type_has_text(series.type) && series.type != TRACEKIT_TYPE_NULL)
            event->args[kept++] = tk_arg_of_uint(series.key, series.word);
        else if (tk_arg_number(&series, &value))
            event->args[kept++] =
                (tk_arg){.key = series.key, .real = value, .type = TRACEKIT_TYPE_DOUBLE};
    }
    event->arg_count = kept;
    return true;
}

static bool fix_counter_id(tk_event *event, const fix_context *context)
{
    tk_arg *id = TK_FIELD(event, "id");
    *id = tk_arg_of_string(id->key, text_of(id, context->arena));
    return true;
}

/* One fix can uncover another fault, whose fix therefore comes later. */
static const struct {
    tk_rule rule;
    fix_function *apply; /* NULL drops the event */
} fixes[] = {
    {TK_RULE_ARGS_NOT_OBJECT, fix_args},          {TK_RULE_FIELD_TYPE, fix_field_types},
    {TK_RULE_MISSING_PHASE, fix_missing_phase},   {TK_RULE_MISSING_TIME, NULL},
    {TK_RULE_UNKNOWN_PHASE, fix_unknown_phase},

    {TK_RULE_LOST_EVENTS, fix_lost_events},       {TK_RULE_NEGATIVE_DURATION, fix_duration},
    {TK_RULE_MISSING_DURATION, fix_duration},     {TK_RULE_INSTANT_SCOPE, fix_scope},
    {TK_RULE_MISSING_THREAD, fix_missing_thread}, {TK_RULE_MISSING_ID, fix_missing_id},
    {TK_RULE_FLOW_NO_DIRECTION, fix_direction},   {TK_RULE_FLOW_UNREADABLE_ID, fix_flow_id},
    {TK_RULE_FLOW_NUMBER_FLAG, fix_flow_flags},   {TK_RULE_METADATA_VALUE, fix_metadata},
    {TK_RULE_COUNTER_VALUE, fix_counter_values},  {TK_RULE_COUNTER_EMPTY, NULL},
    {TK_RULE_COUNTER_ID, fix_counter_id},         {TK_RULE_ASYNC_UNREADABLE_ID, fix_async_id},
};

/* The FXT writer plots a number in a string too, so a counter's values are checked as for JSON. */
static tk_rule_set faults_of(const tk_event_fixer *fixer, const tk_event *event)
{
    tk_rule_set faults = tk_event_faults(event, &fixer->viewer);
    tk_rule_set value = tk_rule_bit(TK_RULE_COUNTER_VALUE);
    return faults & value
               ? faults &
                     (~value | tk_event_faults(event, &(tk_viewer){.plots_numeric_strings = true}))
               : faults;
}

static bool fix_event(const tk_event_fixer *fixer, tk_event *event, tk_arena *arena)
{
    tk_rule_set faults = faults_of(fixer, event);
    for (size_t index = 0; faults && index < TK_COUNT(fixes) && !arena->failed; index++) {
        if (!(faults & tk_rule_bit(fixes[index].rule)) ||
            !tk_fix(fixer->changes, fixes[index].rule, event))
            continue;
        if (!fixes[index].apply || !fixes[index].apply(event, &(fix_context){fixer, arena}))
            return false;
        faults = faults_of(fixer, event);
    }
    return true;
}

static bool fix_text(tk_str *text, tk_arena *arena)
{
    if (TK_LIKELY(tk_utf8_is_valid(*text)))
        return false;
    char *start = tk_arena_take(arena, (size_t)text->size * 3);
    char *out = start;
    for (size_t at = 0; start && at < text->size;) {
        size_t length = tk_utf8_length(text->data + at, text->size - at);
        out = length ? tk_put_bytes(out, text->data + at, length)
                     : TK_PUT_LITERAL(out, TK_UTF8_REPLACEMENT);
        at += TK_MAX(length, 1);
    }
    *text = start ? tk_str_of(start, (size_t)(out - start)) : TK_STR("");
    return true;
}

static void fix_strings(tk_changes *changes, tk_rule rule, tk_event *event, tk_arena *arena)
{
    if (changes->ignored[rule])
        return;
    bool changed = fix_text(&event->name, arena);
    changed |= fix_text(&event->category, arena);
    for (tk_arg *arg = event->args; arg && arg < event->args + event->arg_count; arg++) {
        changed |= fix_text(&arg->key, arena);
        changed |= arg->type == TRACEKIT_TYPE_STRING && fix_text(&arg->text, arena);
    }
    if (changed)
        tk_fix(changes, rule, event);
}

/* The reader gives such an event the name that viewers misread. On flows the field is another. */
static void restore_name(tk_changes *changes, tk_event *event)
{
    const tk_arg *name = TK_FIELD(event, "fxt_name");
    if (name && name->type == TRACEKIT_TYPE_STRING && !tk_is_flow(event->phase) &&
        tk_fix(changes, tk_rule_number(tracekit_rule_find("fxt-too-many-arguments")), event))
        tk_set_name(event, take_field(event, name->key).text);
}

static void fix_member(tk_event_fixer *fixer, tk_event *piece)
{
    if (!fixer->inside_member)
        fixer->renames_member = tk_starts_system_object(piece) &&
                                tk_fix(fixer->changes, TK_RULE_SYSTEM_TRACE_OBJECT, piece);
    fixer->inside_member = piece->flags & TK_MEMBER_CONTINUES;
    if (fixer->renames_member)
        piece->name = TK_STR("systemTraceObject");
}

void tk_fix_events(tk_event_fixer *fixer, tk_batch *batch)
{
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        if (event->phase == TRACEKIT_PHASE_MEMBER) {
            fix_member(fixer, event);
        } else {
            restore_name(fixer->changes, event);
            if (fixer->invalid_utf8 != TK_RULE_COUNT)
                fix_strings(fixer->changes, fixer->invalid_utf8, event, &batch->arena);
            bool has_unreadable_time =
                !(event->flags & TK_HAS_TIME) && tk_has_unreadable_time(event);
            if (!fix_event(fixer, event, &batch->arena)) {
                fixer->unreadable_times += has_unreadable_time;
                continue;
            }
        }
        if (tk_event_is_timed(event)) {
            fixer->has_time = true;
            fixer->time = event->time;
        }
        batch->events.items[kept++] = *event;
    }
    batch->events.count = kept;
}
