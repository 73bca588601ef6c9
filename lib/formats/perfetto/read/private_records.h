/* The track events that tracekit writes, as the records that shapes apply to. */
#ifndef TK_FORMATS_PERFETTO_READ_PRIVATE_RECORDS_H
#define TK_FORMATS_PERFETTO_READ_PRIVATE_RECORDS_H

#include "formats/perfetto/read/private_tables.h"
#include "formats/shapes/apply.h"

typedef struct tk_pb_own_record {
    tk_pb_record_kind kind; /* 0 for one that tracekit does not write */
    uint64_t track;
    uint64_t name; /* these two are interned, or 0 */
    uint64_t category;
    uint64_t id;
    uint64_t time;
    uint64_t duration;
    uint64_t thread_time; /* these two are microseconds */
    uint64_t thread_duration;
    bool has_thread_time;
    tk_pb_field value; /* of a counter */
    uint32_t annotation_count;
    tk_str annotations; /* fields, among which they all are */
} tk_pb_own_record;

void tk_pb_parse_own_record(tk_pb_reading *reading, const tk_pb_packet *packet,
                            tk_pb_own_record *record);

TK_ALWAYS_INLINE tk_pb_record_kind tk_pb_kind_of_phase(uint64_t phase)
{
    static const unsigned char kinds[128] = {
        ['X'] = TK_PB_RECORD_COMPLETE,   ['b'] = TK_PB_RECORD_ASYNC_BEGIN,
        ['n'] = TK_PB_RECORD_ASYNC_STEP, ['e'] = TK_PB_RECORD_ASYNC_END,
        ['s'] = TK_PB_RECORD_FLOW_START, ['t'] = TK_PB_RECORD_FLOW_STEP,
        ['f'] = TK_PB_RECORD_FLOW_END};
    return phase < sizeof kinds ? kinds[phase] : 0;
}

/* Whether the record is a begin that the end of its span must follow. */
static inline bool tk_pb_is_split(const tk_pb_own_record *record, const tk_shape *shape)
{
    return record->kind == TK_PB_RECORD_BEGIN && (shape->flags & TK_HAS_DURATION);
}

/* Gives such a begin its durations. False if the other is not its end. */
static inline bool tk_pb_end_split(tk_pb_own_record *begin, const tk_pb_own_record *end)
{
    begin->duration = end->time - begin->time;
    begin->thread_duration = end->has_thread_time ? end->thread_time - begin->thread_time : 0;
    return end->kind == TK_PB_RECORD_END && end->track == begin->track;
}

/* The rest return false if a record or its note is broken, or there is no memory. */

/* Adds the event that the shape, which may be NULL, makes of the record. */
bool tk_pb_add_own_event(tk_pb_own_tables *tables, const tk_pb_own_record *record,
                         const tk_shape *shape, tk_str values);

/* Its steps, which the fast path shares. */

bool tk_pb_read_own_args(tk_pb_own_tables *tables, tk_str annotations, uint32_t count,
                         tk_event *event);
bool tk_pb_read_own_sample(tk_arena *arena, tk_pb_field value, const tk_event *model,
                           tk_event *event);

TK_ALWAYS_INLINE bool tk_pb_apply_shape(tk_pb_reading *reading, const tk_shape *shape, tk_str bytes,
                                        uint64_t id, tk_event *event)
{
    tk_arena *arena = &reading->batch->arena;
    tk_note_bytes values = tk_note_bytes_of(bytes.data, bytes.size);
    uint32_t count = shape->field_count;
    if (TK_UNLIKELY(shape->item_count != count)) {
        bool applies = tk_shape_apply(shape, values, id, event, arena);
        if (!reading->options->as_displayed)
            tk_event_forget_length(event);
        return applies;
    }
    if (count && !(event->fields = tk_arena_take(arena, count * sizeof(tk_arg))))
        return false;
    event->field_count = count;
    for (uint32_t index = 0; index < count; index++)
        tk_apply_field_item(&shape->items[index], &values, id, &event->fields[index], arena);
    tk_apply_shape_head(shape, event);
    return tk_note_is_used_up(&values);
}

TK_ALWAYS_INLINE void tk_pb_add_microseconds(tk_arg *field, uint64_t microseconds)
{
    if (field && field->type == TRACEKIT_TYPE_TIME)
        field->word += microseconds * 1000;
}

/* Fills an event that is all zeros but for its place. */
TK_ALWAYS_INLINE bool tk_pb_rebuild_event(tk_pb_own_tables *tables, const tk_pb_own_record *record,
                                          const tk_shape *shape, tk_str values, tk_event *event)
{
    tk_pb_reading *reading = tables->reading;
    const tk_event *model = tk_pb_model_of(tables, record->track);
    if (TK_UNLIKELY(!model))
        return false;
    event->time = (int64_t)record->time;
    event->duration = (int64_t)record->duration;
    event->pid = model->pid;
    event->tid = model->tid;
    if (record->name)
        event->name = tk_pb_interned_text(reading, tables->sequence, TK_PB_INTERNED_EVENT_NAMES,
                                          record->name);
    if (record->category)
        event->category = tk_pb_interned_text(reading, tables->sequence, TK_PB_INTERNED_CATEGORIES,
                                              record->category);
    bool has_args =
        record->kind == TK_PB_RECORD_COUNTER
            ? tk_pb_read_own_sample(&reading->batch->arena, record->value, model, event)
            : !record->annotation_count ||
                  tk_pb_read_own_args(tables, record->annotations, record->annotation_count, event);
    if (TK_UNLIKELY(!has_args || reading->lacks_value)) {
        reading->lacks_value = false;
        return false;
    }
    if (TK_UNLIKELY(!tk_pb_apply_shape(reading, shape, values, record->id, event)))
        return false;
    if (record->thread_time)
        tk_pb_add_microseconds(TK_FIELD(event, "tts"), record->thread_time);
    if (record->thread_duration)
        tk_pb_add_microseconds(TK_FIELD(event, "tdur"), record->thread_duration);
    return true;
}

/* private_fast_path.c: reads on while the file's packets are records that define nothing. */
void tk_pb_take_usual_records(tk_pb_own_tables *tables);

#endif
