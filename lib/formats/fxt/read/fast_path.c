/*
 * The fast path: a valid event record, alone or after one note that names a simple shape. It leaves
 * anything else, untouched, to the rest of the decoder, which alone reports faults. It also leaves
 * the last record at hand, so reading byte by byte tests one against the other.
 */
#include "formats/fxt/read/fast_path.h"

#include "formats/shapes/apply.h"
#include "model/ahead.h"

/* Each take_ function returns the end of what it took, or NULL if that needs the slow path. */

static const char *take_other_string(tk_fxt_reading *reading, const char *at, const char *end,
                                     unsigned ref, tk_str *text)
{
    tk_fxt_record record = {.at = at, .end = end};
    *text = tk_fxt_other_string(reading, &record, ref);
    return record.is_broken || record.faults ? NULL : record.at;
}

/* Like tk_fxt_string, but with the place in a register. */
TK_ALWAYS_INLINE const char *take_string(tk_fxt_reading *reading, const char *at, const char *end,
                                         uint64_t ref, tk_str *text)
{
    if (ref == 0) {
        *text = TK_STR("");
        return at;
    }
    const tk_fxt_entry *entry = tk_fxt_entry_at(&reading->provider->strings, ref);
    if (TK_UNLIKELY(!entry || entry->batch != reading->batch_number))
        return take_other_string(reading, at, end, (unsigned)ref, text);
    *text = entry->own;
    text->data = entry->copy;
    return at;
}

TK_ALWAYS_INLINE const char *take_value(tk_fxt_reading *reading, const char *at, const char *end,
                                        uint64_t header, tk_arg *value)
{
    uint64_t type = tk_fxt_bits(header, 0, 4);
    uint32_t small = (uint32_t)(header >> 32);
    if (type == TK_FXT_ARG_STRING) {
        value->type = TRACEKIT_TYPE_STRING;
        return small >> 16 ? NULL : take_string(reading, at, end, small, &value->text);
    }
    if (type == TK_FXT_ARG_INT32 || type == TK_FXT_ARG_UINT32) {
        value->type = TRACEKIT_TYPE_INT;
        value->integer = type == TK_FXT_ARG_INT32 ? (int64_t)(int32_t)small : (int64_t)small;
        return at;
    }
    if (type == TK_FXT_ARG_NULL || type == TK_FXT_ARG_BOOL) {
        bool has_inline_key = header >> 16 & TK_FXT_INLINE_STRING; /* which may hide a fault */
        value->type = type == TK_FXT_ARG_BOOL ? TRACEKIT_TYPE_BOOL : TRACEKIT_TYPE_NULL;
        value->word = small;
        return small > (type == TK_FXT_ARG_BOOL) || has_inline_key ? NULL : at;
    }
    if (type > TK_FXT_ARG_BOOL || small || at == end)
        return NULL;
    value->word = tk_load64(at);
    value->type = tk_fxt_type_of_word(type, value->word);
    return at + 8;
}

TK_ALWAYS_INLINE const char *take_args(tk_fxt_reading *reading, const char *at, const char *end,
                                       tk_arg *arg, uint32_t count)
{
    for (; count--; arg++) {
        uint64_t header = tk_load64(at);
        const char *next = at + tk_fxt_short_size(header);
        if (TK_UNLIKELY(next == at || next > end) ||
            !(at = take_string(reading, at + 8, next, tk_fxt_bits(header, 16, 16), &arg->key)) ||
            take_value(reading, at, next, header, arg) != next)
            return NULL;
        at = next;
    }
    return at;
}

TK_ALWAYS_INLINE bool read_time(const tk_fxt_provider *provider, uint64_t ticks, int64_t *time)
{
    uint64_t nanoseconds = ticks;
    if (TK_UNLIKELY(provider->tick_rate != TK_FXT_NANOSECOND_RATE))
        nanoseconds = tk_fxt_nanoseconds(ticks, provider->tick_rate);
    *time = (int64_t)nanoseconds;
    return nanoseconds <= INT64_MAX;
}

TK_ALWAYS_INLINE const char *take_thread(const tk_fxt_reading *reading, const char *at,
                                         const char *end, uint64_t ref, tk_event *event)
{
    if (TK_LIKELY(tk_fxt_has_thread(reading, ref))) {
        const tk_fxt_thread *thread = &reading->provider->threads.items[ref];
        event->pid = tk_id_of((int64_t)thread->pid);
        event->tid = tk_id_of((int64_t)thread->tid);
        return at;
    }
    if (ref || end - at < 16 || event->phase == TRACEKIT_PHASE_COUNTER) /* see events.c */
        return NULL;
    event->pid = tk_id_of((int64_t)tk_load64(at));
    event->tid = tk_id_of((int64_t)tk_load64(at + 8));
    return at + 16;
}

/* The record from after its header up to its last word, if it has one. */
TK_ALWAYS_INLINE bool read_body(tk_fxt_reading *reading, const char *at, const char *end,
                                uint64_t header, tk_event *event)
{
    if (TK_UNLIKELY(end - at < 8 || !read_time(reading->provider, tk_load64(at), &event->time)) ||
        !(at = take_thread(reading, at + 8, end, tk_fxt_bits(header, 24, 8), event)) ||
        !(at = take_string(reading, at, end, tk_fxt_bits(header, 32, 16), &event->category)) ||
        !(at = take_string(reading, at, end, header >> 48, &event->name)))
        return false;
    event->args = NULL;
    event->arg_count = (uint32_t)tk_fxt_bits(header, 20, 4);
    if (event->arg_count == 0)
        return at == end;
    event->args = tk_arena_take(&reading->batch->arena, event->arg_count * sizeof(tk_arg));
    return event->args && take_args(reading, at, end, event->args, event->arg_count) == end;
}

TK_ALWAYS_INLINE bool read_nested_args(const tk_shape *shape, bool as_displayed, tk_event *event)
{
    if (shape->arg_items > event->arg_count)
        return false;
    for (unsigned left = shape->simple.nested_args; left; left &= left - 1) {
        tk_arg *arg = &event->args[__builtin_ctz(left)];
        if (arg->type != TRACEKIT_TYPE_STRING || !tk_is_readable_json(arg->text, false))
            return false;
        if (!as_displayed)
            arg->type = TRACEKIT_TYPE_JSON;
    }
    return true;
}

/* Where the event is to be given as it is displayed, this only checks the note. */
TK_ALWAYS_INLINE bool apply_shape(tk_fxt_reading *reading, const tk_shape *shape,
                                  tk_note_bytes values, uint64_t last_word, tk_event *event)
{
    bool as_displayed = reading->options->as_displayed;
    tk_arena *arena = &reading->batch->arena;
    int64_t duration = event->duration;
    if (TK_UNLIKELY(shape->gives_length) && (duration = tk_unzigzag(tk_note_varint(&values))) < 0)
        return false;
    tk_arg *fields = NULL;
    if (shape->field_count && !(fields = tk_arena_take(arena, shape->field_count * sizeof *fields)))
        return false;
    const tk_shape_item *item = shape->simple.fields;
    for (tk_arg *field = fields; item < shape->simple.fields + shape->field_count; item++)
        tk_apply_field_item(item, &values, last_word, field++, arena);
    if (!tk_note_is_used_up(&values) ||
        (shape->arg_items && !read_nested_args(shape, as_displayed, event)))
        return false;
    if (as_displayed)
        return true;
    event->duration = duration;
    event->fields = fields;
    event->field_count = shape->field_count;
    if (shape->simple.pid)
        tk_apply_id_item(shape->simple.pid, &event->pid);
    if (shape->simple.tid)
        tk_apply_id_item(shape->simple.tid, &event->tid);
    tk_apply_shape_head(shape, event);
    tk_fxt_settle_length(reading, event);
    return true;
}

TK_ALWAYS_INLINE const char *take_record(tk_fxt_reading *reading, const char *at, uint64_t header,
                                         uint64_t index, tk_note_bytes values, tk_event *event,
                                         uint64_t type)
{
    const char *end = at + tk_fxt_short_size(header);
    bool has_last_word = tk_fxt_has_last_word(type);
    uint64_t last_word = has_last_word ? tk_load64(end - 8) : 0;
    event->phase = TK_FXT_PHASES[type];
    event->duration = 0;
    event->fields = NULL;
    event->field_count = 0;
    if (!read_body(reading, at + 8, end - (has_last_word ? 8 : 0), header, event))
        return NULL;
    if (type == TK_FXT_COMPLETE) {
        if (TK_UNLIKELY(!read_time(reading->provider, last_word, &event->duration)))
            return NULL;
        event->duration -= event->time;
    }

    bool has_note = index != TK_WITHOUT_NOTE;
    if (!has_note)
        index = reading->current_shapes[type].index;
    const tk_shape *shape = index ? tk_fxt_shape_at(reading, index) : NULL;
    if (index &&
        !(shape && shape->is_simple && apply_shape(reading, shape, values, last_word, event)))
        return NULL;
    if (has_note && (!shape || !shape->takes_values))
        tk_fxt_set_current(reading, type, index);
    if (!shape || reading->options->as_displayed) {
        event->flags = tk_fxt_plain_flags(type, event->name, event->category, event->arg_count);
        if (type < TK_FXT_BEGIN || type > TK_FXT_COMPLETE)
            tk_fxt_add_plain_fields(reading, event, last_word);
    }
    return end;
}

/* Records must end before `limit`, where there is one more word. */
TK_ALWAYS_INLINE const char *take_event(tk_fxt_reading *reading, const char *at, const char *limit,
                                        tk_event *event)
{
    uint64_t header = tk_load64(at);
    uint64_t index = TK_WITHOUT_NOTE;
    tk_note_bytes values = {0};
    if (tk_fxt_bits(header, 0, 4) == TK_FXT_BLOB) {
        if (tk_fxt_short_size(header) > (size_t)(limit - at) ||
            !(at = tk_fxt_take_short_note(reading, at, header, &index, &values)))
            return NULL;
        header = tk_load64(at);
    }
    uint64_t type = tk_fxt_bits(header, 16, 4);
    if (TK_UNLIKELY(tk_fxt_bits(header, 0, 4) != TK_FXT_EVENT || type >= TK_FXT_EVENT_TYPES ||
                    tk_fxt_short_size(header) > (size_t)(limit - at) ||
                    tk_fxt_short_size(header) < 16))
        return NULL;
    /* Spans get a short path each. */
    if (type == TK_FXT_COMPLETE)
        return take_record(reading, at, header, index, values, event, TK_FXT_COMPLETE);
    if (type == TK_FXT_BEGIN)
        return take_record(reading, at, header, index, values, event, TK_FXT_BEGIN);
    if (type == TK_FXT_END)
        return take_record(reading, at, header, index, values, event, TK_FXT_END);
    return take_record(reading, at, header, index, values, event, type);
}

void tk_fxt_take_fast(tk_fxt_reading *reading)
{
    tk_batch *batch = reading->batch;
    if (!tk_fxt_is_between_events(reading) || tk_batch_is_full(batch) ||
        !TK_RESERVE(batch->events, TK_BATCH_EVENTS - batch->events.count))
        return;
    const char *start = reading->bytes.data;
    const char *limit = start + reading->bytes.size - 8;
    const char *at = start + reading->at;
    uint64_t offset = reading->group_offset;
    tk_event *event = batch->events.items + batch->events.count;
    const tk_event *last = batch->events.items + TK_BATCH_EVENTS;
    for (const char *end; event < last && batch->arena.size < TK_BATCH_BYTES &&
                          (end = take_event(reading, at, limit, event));
         event++) {
        tk_expect_more_events(event);
        if (event->arg_count | event->field_count)
            tk_expect_more_lists(batch->arena.next);
        tk_event_set_place(event, (tk_place){.offset = offset});
        at = end;
        offset = reading->offset + (uint64_t)(at - start);
    }
    batch->events.count = (size_t)(event - batch->events.items);
    reading->at = (size_t)(at - start);
    reading->group_offset = offset;
}
