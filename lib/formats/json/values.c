#include "formats/json/values.h"

#include "base/base64.h"
#include "base/json_text.h"
#include "base/number_format.h"
#include "base/number_parse.h"

bool tk_json_is_known_key(tk_str key)
{
    switch (key.size) {
    case 2:
        return TK_STR_IS(key, "ph") || TK_STR_IS(key, "ts");
    case 3:
        return TK_STR_IS(key, "pid") || TK_STR_IS(key, "tid") || TK_STR_IS(key, "dur") ||
               TK_STR_IS(key, "cat") || TK_STR_IS(key, "tts");
    case 4:
        return TK_STR_IS(key, "name") || TK_STR_IS(key, "args") || TK_STR_IS(key, "tdur");
    default:
        return TK_STR_IS(key, TK_JSON_TYPES_FIELD);
    }
}

static bool is_number(tk_str literal)
{
    return literal.data[0] == '-' || tk_is_digit(literal.data[0]);
}

static bool take_id(tk_id *id, const tk_arg *member, tk_str literal)
{
    int64_t number;
    bool exact;
    *id = (tk_id){0};
    if (member->type == TRACEKIT_TYPE_STRING)
        *id = tk_id_of_string(member->text);
    else if (is_number(literal) && tk_parse_scaled(literal, 0, &number, &exact) && exact)
        *id = tk_id_of(number);
    else if (is_number(literal))
        *id = (tk_id){.text = literal.data, .size = literal.size, .kind = TK_ID_UNQUOTED};
    return id->kind != TK_ID_ABSENT;
}

static bool take_text(tk_event *event, tk_str *text, uint16_t flag, const tk_arg *member)
{
    bool fits = member->type == TRACEKIT_TYPE_STRING;
    *text = fits ? member->text : (tk_str){0};
    event->flags = fits ? event->flags | flag : event->flags & (uint16_t)~flag;
    return fits;
}

bool tk_json_parse_time(tk_str text, tracekit_time_unit unit, int64_t *time)
{
    static const int scales[] = {[TRACEKIT_TIME_UNIT_NS] = 0,
                                 [TRACEKIT_TIME_UNIT_US] = 3,
                                 [TRACEKIT_TIME_UNIT_MS] = 6,
                                 [TRACEKIT_TIME_UNIT_S] = 9};
    return tk_parse_scaled(text, scales[unit], time, NULL);
}

bool tk_json_is_time_out_of_range(const tk_arg *member, tk_str literal, tracekit_time_unit unit)
{
    tk_str text = member->type == TRACEKIT_TYPE_STRING ? member->text : literal;
    double number;
    int64_t time;
    return TK_STR_IS(member->key, "ts") && tk_parse_double(text, &number) &&
           !tk_json_parse_time(text, unit, &time);
}

static bool take_time(tk_event *event, int64_t *time, uint16_t present, uint16_t quoted,
                      const tk_arg *member, tk_str literal, tracekit_time_unit unit)
{
    bool is_string = member->type == TRACEKIT_TYPE_STRING;
    event->flags &= (uint16_t) ~(present | quoted);
    if (!tk_json_parse_time(is_string ? member->text : literal, unit, time)) {
        *time = 0;
        return false;
    }
    event->flags |= present | (is_string ? quoted : 0);
    char canonical[TK_NUMBER_MAX];
    size_t size = (size_t)(tk_put_microseconds(canonical, *time) - canonical);
    return !is_string || unit != TRACEKIT_TIME_UNIT_US ||
           tk_str_equal(member->text, tk_str_of(canonical, size));
}

bool tk_json_take_known_key(tk_event *event, tk_arg *member, tk_str literal,
                            tracekit_time_unit unit)
{
    tk_str key = member->key;
    if (TK_STR_IS(key, "pid") || TK_STR_IS(key, "tid"))
        return take_id(key.data[0] == 'p' ? &event->pid : &event->tid, member, literal);
    if (TK_STR_IS(key, "ts"))
        return take_time(event, &event->time, TK_HAS_TIME, TK_QUOTED_TIME, member, literal, unit);
    if (TK_STR_IS(key, "dur"))
        return take_time(event, &event->duration, TK_HAS_DURATION, TK_QUOTED_DURATION, member,
                         literal, unit);
    if (TK_STR_IS(key, "name"))
        return take_text(event, &event->name, TK_HAS_NAME, member);
    if (TK_STR_IS(key, "cat"))
        return take_text(event, &event->category, TK_HAS_CATEGORY, member);
    if (TK_STR_IS(key, "ph")) {
        tk_str letter = tk_arg_string_or_empty(member);
        bool fits = letter.size == 1 && tk_is_phase(letter.data[0]);
        event->phase = (char)(fits ? letter.data[0] : TRACEKIT_PHASE_NONE);
        return fits;
    }
    int64_t time;
    if (TK_STR_IS(key, "args"))
        event->flags &= (uint16_t)~TK_HAS_ARGS;
    else if (!TK_STR_IS(key, TK_JSON_TYPES_FIELD) && tk_json_parse_time(literal, unit, &time))
        *member = tk_arg_of_word(key, TRACEKIT_TYPE_TIME, (uint64_t)time);
    return false;
}

bool tk_json_spells_time(const tk_arg *field, int64_t time)
{
    int64_t spelled;
    return field->type == TRACEKIT_TYPE_STRING && tk_parse_scaled(field->text, 3, &spelled, NULL) &&
           spelled == time;
}

void tk_json_quote_time(tk_arg *field, tk_arena *arena)
{
    char *text = tk_arena_take(arena, TK_NUMBER_MAX);
    if (text)
        *field = tk_arg_of_string(
            field->key,
            tk_str_of(text, (size_t)(tk_put_microseconds(text, field->integer) - text)));
}

/* Keeps one field of a time's key at most: the last, or the spelling of the time that counts. */
static void settle_time(tk_event *event, tk_str key, bool present, bool quoted, int64_t time)
{
    tk_arg *last = tk_find(event->fields, event->field_count, key);
    if (!last)
        return;
    tk_arg kept = *last;
    tk_arg *before = tk_find(event->fields, (uint32_t)(last - event->fields), key);
    int64_t moved;
    if (before && kept.type == TRACEKIT_TYPE_STRING &&
        tk_parse_scaled(kept.text, 3, &moved, NULL) && tk_json_spells_time(before, moved))
        kept = *before;
    tk_event_remove_field(event, key);
    if (!present || (quoted && tk_json_spells_time(&kept, time)))
        event->fields[event->field_count++] = kept;
}

const char *tk_json_type_name(tracekit_type type)
{
    switch (type) {
    case TRACEKIT_TYPE_POINTER:
        return "pointer";
    case TRACEKIT_TYPE_KOID:
        return "koid";
    case TRACEKIT_TYPE_BLOB:
        return "blob";
    default:
        return NULL;
    }
}

/* Gives an argument the named type, if it is spelled exactly as the writer spells that type. */
static bool retype(tk_arg *arg, tk_str quoted_type, tk_arena *arena)
{
    tk_str text = tk_arg_string_or_empty(arg);
    if (TK_STR_IS(quoted_type, "\"koid\"")) {
        bool fits = arg->type == TRACEKIT_TYPE_UINT ||
                    (arg->type == TRACEKIT_TYPE_INT && arg->integer >= 0);
        arg->type = TRACEKIT_TYPE_KOID;
        return fits;
    }
    if (TK_STR_IS(quoted_type, "\"pointer\"")) {
        char canonical[TK_NUMBER_MAX] = "0x";
        arg->type = TRACEKIT_TYPE_POINTER;
        return tk_parse_hex(text, &arg->word) &&
               tk_str_equal(text,
                            tk_str_of(canonical,
                                      (size_t)(tk_put_hex(canonical + 2, arg->word) - canonical)));
    }
    if (!TK_STR_IS(quoted_type, "\"blob\"") || arg->type != TRACEKIT_TYPE_STRING)
        return false;
    char *bytes = tk_arena_take(arena, text.size);
    char *end = bytes ? tk_put_unbase64(bytes, text) : NULL;
    if (end)
        *arg =
            tk_arg_of_text(arg->key, TRACEKIT_TYPE_BLOB, tk_str_of(bytes, (size_t)(end - bytes)));
    return end != NULL;
}

static bool retype_all(tk_arg *args, uint32_t count, tk_str types, tk_arena *arena)
{
    tk_str key;
    tk_str type;
    size_t cursor = 0;
    uint32_t next = 0;
    bool is_typed = false;
    while (tk_json_next_member(types, &cursor, &key, &type)) {
        char *name = tk_arena_take(arena, key.size);
        if (!name)
            return false;
        key = tk_str_of(name, (size_t)(tk_put_json_unescaped(name, key) - name));
        /* The search goes round from the last match, so keys in the same order cost nothing. */
        uint32_t tried = 0;
        while (tried < TK_MIN(count, 1024U) && !tk_str_equal(args[(next + tried) % count].key, key))
            tried++;
        is_typed = !TK_STR_IS(type, "null"); /* that passes over a key which comes again */
        if (tried == TK_MIN(count, 1024U) ||
            (is_typed && !retype(&args[(next + tried) % count], type, arena)))
            return false;
        next = (next + tried + 1) % count;
    }
    return is_typed;
}

/* All or nothing: a field that does not fit the arguments stays an ordinary field. */
static void apply_types(tk_event *event, tk_arena *arena)
{
    const tk_arg *types = TK_FIELD(event, TK_JSON_TYPES_FIELD);
    if (!types || types->type != TRACEKIT_TYPE_JSON || event->arg_count == 0)
        return;
    tk_arg *args = tk_arena_take(arena, event->arg_count * sizeof *args);
    if (!args)
        return;
    memcpy(args, event->args, event->arg_count * sizeof *args);
    if (retype_all(args, event->arg_count, types->text, arena)) {
        event->args = args;
        tk_event_remove_field(event, TK_STR(TK_JSON_TYPES_FIELD));
    }
}

void tk_json_settle_event(tk_event *event, tk_arena *arena)
{
    if (!(event->flags & TK_HAS_ARGS))
        event->arg_count = 0;
    if (event->field_count == 0)
        return;
    if (event->phase)
        tk_event_remove_field(event, TK_STR("ph"));
    if (event->pid.kind)
        tk_event_remove_field(event, TK_STR("pid"));
    if (event->tid.kind)
        tk_event_remove_field(event, TK_STR("tid"));
    if (event->flags & TK_HAS_NAME)
        tk_event_remove_field(event, TK_STR("name"));
    if (event->flags & TK_HAS_CATEGORY)
        tk_event_remove_field(event, TK_STR("cat"));
    if (event->flags & TK_HAS_ARGS)
        tk_event_remove_field(event, TK_STR("args"));
    settle_time(event, TK_STR("ts"), event->flags & TK_HAS_TIME, event->flags & TK_QUOTED_TIME,
                event->time);
    settle_time(event, TK_STR("dur"), event->flags & TK_HAS_DURATION,
                event->flags & TK_QUOTED_DURATION, event->duration);
    apply_types(event, arena);
}
