/*
 * The tokenizer's events. A file that includes this gets parse_range and advance_place, and first
 * defines for its processor:
 *
 *     const char *skip_plain(const char *at);      to the first byte that is not plain
 *     size_t count_line_breaks(const char *text, size_t size);
 */
#ifndef TK_FORMATS_JSON_RANGE_EVENTS_H
#define TK_FORMATS_JSON_RANGE_EVENTS_H

#include "formats/json/range_values.h"
#include "formats/json_syntax/faults.h"
#include "model/ahead.h"

enum {
    SLAB_ITEMS_FOR_ONE = 16,
    SLAB_ITEMS_FOR_MANY = 400
};

/* Lists are built where they stay: at the free end of a slab in the arena. */
typedef struct slab {
    tk_arg *first; /* of this event's list */
    tk_arg *next;
    tk_arg *end;
} slab;

/* Most ids repeat the previous one, so compare its digits and the next byte as one word. */
typedef struct recent_id {
    uint64_t text;
    uint64_t mask;
    size_t size;
    int64_t number;
} recent_id;

typedef struct parser {
    scanner scan;
    recent_id pid;
    recent_id tid;
    slab args;
    slab fields;
    size_t slab_items;
    tracekit_time_unit time_unit;
    bool too_many_args;
    bool unusual; /* the event needs tk_json_settle_event */
} parser;

static bool move_to_new_slab(parser *parse, slab *list)
{
    size_t count = list->first ? (size_t)(list->next - list->first) : 0;
    size_t capacity = TK_MIN(count * 4 + parse->slab_items, (size_t)TK_MOST_ARGS);
    parse->too_many_args = count == capacity;
    tk_arg *items =
        parse->too_many_args ? NULL : tk_arena_take(parse->scan.arena, capacity * sizeof *items);
    if (!items)
        return false;
    if (count)
        memcpy(items, list->first, count * sizeof *items);
    *list = (slab){items, items + count, items + capacity};
    return true;
}

TK_ALWAYS_INLINE tk_arg *add_item(parser *parse, slab *list)
{
    if (TK_UNLIKELY(list->next == list->end) && !move_to_new_slab(parse, list))
        return NULL;
    return list->next++;
}

TK_ALWAYS_INLINE const char *scan_field(parser *parse, const char *at, tk_str key)
{
    tk_arg *field = add_item(parse, &parse->fields);
    if (!field)
        return NULL;
    field->key = key;
    return scan_value(&parse->scan, at, 1, field);
}

/* Any member that the quick cases of scan_member have not taken, from its value on. */
static const char *scan_other_member(parser *parse, const char *at, tk_str key, tk_event *event)
{
    const char *end = scan_field(parse, at, key);
    if (!end || !tk_json_is_known_key(key))
        return end;
    parse->unusual = true;
    tk_str literal = tk_str_of(at, (size_t)(end - at));
    if (tk_json_take_known_key(event, parse->fields.next - 1, literal, parse->time_unit))
        parse->fields.next--;
    else if (tk_json_is_time_out_of_range(parse->fields.next - 1, literal, parse->time_unit))
        parse->scan.faults |= UINT64_C(1) << TK_FAULT_JSON_TIME_RANGE;
    return end;
}

static const char *scan_args(parser *parse, const char *at, tk_event *event)
{
    scanner *scan = &parse->scan;
    event->flags |= TK_HAS_ARGS;
    parse->args.next = parse->args.first;
    at = skip_space(scan, at + 1);
    if (*at == '}')
        return at + 1;
    for (;; at = skip_space(scan, at + 1)) {
        tk_arg *arg = add_item(parse, &parse->args);
        if (!arg || *at != '"' || !(at = scan_string(scan, at, &arg->key)) ||
            !(at = skip_colon(scan, at)) || !(at = scan_value(scan, at, 2, arg)))
            return NULL;
        at = skip_space(scan, at);
        if (*at != ',')
            return *at == '}' ? at + 1 : NULL;
    }
}

TK_ALWAYS_INLINE const char *scan_phase(parser *parse, const char *at, tk_event *event)
{
    if (TK_UNLIKELY(at[0] != '"' || at[2] != '"' || !tk_is_phase(at[1])))
        return scan_other_member(parse, at, TK_STR("ph"), event);
    event->phase = at[1];
    return at + 3;
}

TK_ALWAYS_INLINE const char *scan_text(parser *parse, const char *at, tk_str key, tk_event *event,
                                       tk_str *text, uint16_t flag)
{
    if (TK_UNLIKELY(*at != '"'))
        return scan_other_member(parse, at, key, event);
    event->flags |= flag;
    return scan_string(&parse->scan, at, text);
}

TK_ALWAYS_INLINE const char *scan_id(parser *parse, const char *at, tk_str key, tk_event *event,
                                     tk_id *id, recent_id *last)
{
    uint64_t text = tk_load64(at);
    if (TK_LIKELY((text & last->mask) == last->text)) {
        *id = tk_id_of(last->number);
        return at + last->size;
    }
    uint64_t number;
    const char *end = scan_natural(at, &number);
    if (TK_UNLIKELY(!end))
        return scan_other_member(parse, at, key, event);
    *id = tk_id_of((int64_t)number);
    size_t size = (size_t)(end - at);
    if (size < 8) {
        uint64_t mask = UINT64_MAX >> (56 - 8 * size);
        *last = (recent_id){text & mask, mask, size, id->number};
    }
    return end;
}

TK_ALWAYS_INLINE const char *scan_time(parser *parse, const char *at, tk_str key, tk_event *event,
                                       int64_t *time, uint16_t flag)
{
    const char *end = event->flags & flag ? NULL : scan_simple_time(at, time);
    if (TK_UNLIKELY(!end))
        return scan_other_member(parse, at, key, event);
    event->flags |= flag;
    return end;
}

TK_ALWAYS_INLINE const char *scan_time_field(parser *parse, const char *at, tk_str key,
                                             tk_event *event)
{
    int64_t time;
    const char *end = scan_simple_time(at, &time);
    tk_arg *field = end ? add_item(parse, &parse->fields) : NULL;
    if (TK_UNLIKELY(!field))
        return scan_other_member(parse, at, key, event);
    field->key = key;
    field->integer = time;
    field->type = TRACEKIT_TYPE_TIME;
    return end;
}

/* Whether the key is next; if so it moves on to the value, or to NULL. `quoted` ends in a colon. */
TK_ALWAYS_INLINE bool take_key(parser *parse, const char **at, tk_str quoted)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * quoted.size);
    uint64_t difference = tk_load64(*at) ^ tk_load64(quoted.data);
    if (TK_LIKELY(!(difference & mask)) && TK_LIKELY((unsigned char)(*at)[quoted.size] > ' ')) {
        *at += quoted.size;
        return true;
    }
    if (difference & mask >> 8)
        return false;
    *at = skip_colon(&parse->scan, *at + quoted.size - 1);
    return true;
}

#define TAKE_KEY(name) take_key(parse, &at, tk_str_of("\"" name "\":\0\0\0", sizeof(name) + 2))

static const char *scan_any_member(parser *parse, const char *at, tk_event *event)
{
    tk_str key;
    if (*at != '"' || !(at = scan_string(&parse->scan, at, &key)) ||
        !(at = skip_colon(&parse->scan, at)))
        return NULL;
    if (*at == '{' && TK_STR_IS(key, "args"))
        return scan_args(parse, at, event);
    return scan_other_member(parse, at, key, event);
}

/* The common keys are matched whole, so the processor runs ahead without waiting for a scan. */
TK_ALWAYS_INLINE const char *scan_member(parser *parse, const char *at, tk_event *event)
{
    switch (at[1]) {
    case 'p':
        if (TAKE_KEY("ph"))
            return at ? scan_phase(parse, at, event) : NULL;
        if (TAKE_KEY("pid"))
            return at ? scan_id(parse, at, TK_STR("pid"), event, &event->pid, &parse->pid) : NULL;
        break;
    case 't':
        if (TAKE_KEY("ts"))
            return at ? scan_time(parse, at, TK_STR("ts"), event, &event->time, TK_HAS_TIME) : NULL;
        if (TAKE_KEY("tid"))
            return at ? scan_id(parse, at, TK_STR("tid"), event, &event->tid, &parse->tid) : NULL;
        if (TAKE_KEY("tts"))
            return at ? scan_time_field(parse, at, TK_STR("tts"), event) : NULL;
        if (TAKE_KEY("tdur"))
            return at ? scan_time_field(parse, at, TK_STR("tdur"), event) : NULL;
        break;
    case 'n':
        if (TAKE_KEY("name"))
            return at ? scan_text(parse, at, TK_STR("name"), event, &event->name, TK_HAS_NAME)
                      : NULL;
        break;
    case 'c':
        if (TAKE_KEY("cat"))
            return at ? scan_text(parse, at, TK_STR("cat"), event, &event->category,
                                  TK_HAS_CATEGORY)
                      : NULL;
        break;
    case 'd':
        if (TAKE_KEY("dur"))
            return at ? scan_time(parse, at, TK_STR("dur"), event, &event->duration,
                                  TK_HAS_DURATION)
                      : NULL;
        break;
    case 'a':
        if (!TAKE_KEY("args"))
            break;
        if (at && *at == '{')
            return scan_args(parse, at, event);
        return at ? scan_other_member(parse, at, TK_STR("args"), event) : NULL;
    case 'i':
        if (TAKE_KEY("id"))
            return at ? scan_field(parse, at, TK_STR("id")) : NULL;
        break;
    default:
        break;
    }
    return scan_any_member(parse, at, event);
}

TK_ALWAYS_INLINE void close_list(slab *list, tk_arg **items, uint32_t *count)
{
    if (list->next != list->first) {
        tk_expect_more_lists(list->first);
        *items = list->first;
        *count = (uint32_t)(list->next - list->first);
        list->first = list->next;
    }
}

TK_ALWAYS_INLINE bool move_duration_to_fields(parser *parse, tk_event *event)
{
    tk_arg *field = add_item(parse, &parse->fields);
    if (TK_UNLIKELY(!field))
        return false;
    field->key = TK_STR("dur");
    field->integer = event->duration;
    field->type = TRACEKIT_TYPE_TIME;
    if (TK_UNLIKELY(event->flags & TK_QUOTED_DURATION))
        tk_json_quote_time(field, parse->scan.arena);
    event->duration = 0;
    event->flags &= (uint16_t) ~(TK_HAS_DURATION | TK_QUOTED_DURATION);
    return true;
}

TK_ALWAYS_INLINE const char *scan_event(parser *parse, const char *at, tk_event *event,
                                        bool in_microseconds)
{
    at = skip_space(&parse->scan, at + 1);
    if (TK_LIKELY(*at != '}')) {
        for (;; at = skip_space(&parse->scan, at + 1)) {
            at =
                in_microseconds ? scan_member(parse, at, event) : scan_any_member(parse, at, event);
            if (TK_UNLIKELY(!at))
                return NULL;
            if (*at != ',' && *(at = skip_space(&parse->scan, at)) != ',')
                break;
        }
        if (TK_UNLIKELY(*at != '}'))
            return NULL;
    }
    if ((event->flags & TK_HAS_DURATION) && event->phase != TRACEKIT_PHASE_COMPLETE &&
        !move_duration_to_fields(parse, event))
        return NULL;
    close_list(&parse->args, &event->args, &event->arg_count);
    close_list(&parse->fields, &event->fields, &event->field_count);
    if (TK_UNLIKELY(parse->unusual)) {
        parse->unusual = false;
        tk_json_settle_event(event, parse->scan.arena);
    }
    return at + 1;
}

TK_ALWAYS_INLINE tk_place place_of(const tk_json_range *range, const scanner *scan, const char *at)
{
    uint64_t distance = (uint64_t)(at - range->text);
    uint64_t column =
        scan->last_break ? (uint64_t)(at - scan->last_break) : range->place.column + distance;
    return (tk_place){range->place.offset + distance, column, scan->line};
}

static void advance_place(tk_place *place, const char *text, size_t size)
{
    size_t breaks = count_line_breaks(text, size);
    place->offset += size;
    place->column += size;
    if (breaks) {
        place->line += (uint32_t)breaks;
        for (place->column = 1; text[size - place->column] != '\n';)
            place->column++;
    }
}

/* The decoder must look at these itself: filler, an envelope, or members among the events. */
TK_ALWAYS_INLINE bool needs_decoder(const tk_event *event)
{
    return event->phase == TRACEKIT_PHASE_NONE ||
           tk_event_is_metadata(event, TK_STR(TK_JSON_MEMBERS_EVENT));
}

static bool note_faults(scanner *scan, const char *start, tk_place event_place, tk_batch *batch)
{
    for (; scan->faults; scan->faults &= scan->faults - 1) {
        int fault = __builtin_ctzll(scan->faults);
        tk_place place = event_place;
        if (fault == TK_FAULT_JSON_SURROGATE_PAIR)
            advance_place(&place, start, (size_t)(scan->pair - start));
        if (!tk_batch_diagnose(batch, &tk_json_faults[fault], place))
            return false;
    }
    scan->pair = NULL;
    return true;
}

TK_ALWAYS_INLINE bool parse_events(tk_json_range *range, tk_batch *batch, bool in_microseconds)
{
    parser parse = {.scan = {.arena = &batch->arena,
                             .line = range->place.line,
                             .recovered = range->lead == TK_LEAD_RECOVERED},
                    .pid.text = 1,
                    .tid.text = 1}; /* which nothing matches under a mask of 0 */
    scanner *scan = &parse.scan;
    parse.time_unit = range->time_unit;
    bool many = range->lead == TK_LEAD_SEPARATOR;
    parse.slab_items = many ? SLAB_ITEMS_FOR_MANY : SLAB_ITEMS_FOR_ONE;
    const char *done = range->text;
    scanner at_done = *scan;
    range->commas = many && *skip_space(&at_done, done) == ',';
    do {
        at_done.line = scan->line;
        at_done.last_break = scan->last_break;
        const char *start = skip_space(scan, done);
        if (range->commas && *start++ != ',')
            break;
        start = skip_space(scan, start);
        if (*start != '{')
            break;
        if (!TK_RESERVE(batch->events, 1))
            return false;
        tk_event *event = &batch->events.items[batch->events.count];
        tk_place place = place_of(range, scan, start);
        tk_expect_more_events(event);
        tk_event_start(event, place);
        const char *end = scan_event(&parse, start, event, in_microseconds);
        if (!end || (size_t)(end - start) > range->max_event_size || (many && needs_decoder(event)))
            break;
        if (TK_UNLIKELY(scan->faults) && !note_faults(scan, start, place, batch))
            return false;
        batch->events.count++;
        done = end;
        if (!many)
            at_done = *scan;
    } while (many);
    range->parsed = (size_t)(done - range->text);
    range->too_many_args = parse.too_many_args;
    range->place = place_of(range, &at_done, done);
    return !batch->arena.failed;
}

/* The shortcuts for standard keys know only microseconds, so that they need not ask. */
TK_NEVER_INLINE static bool parse_in_other_unit(tk_json_range *range, tk_batch *batch)
{
    return parse_events(range, batch, false);
}

static bool parse_range(tk_json_range *range, tk_batch *batch)
{
    return range->time_unit == TRACEKIT_TIME_UNIT_US ? parse_events(range, batch, true)
                                                     : parse_in_other_unit(range, batch);
}

#endif
