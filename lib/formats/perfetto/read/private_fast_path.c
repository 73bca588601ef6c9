/*
 * The fast path through tracekit's own records. It expects the fields in the writer's order, and
 * leaves any other packet to the rest of the decoder. It checks where a message ends only after
 * reading it, and so needs bytes to spare; input that comes in small reads never takes it.
 */
#include "formats/perfetto/read/private_records.h"
#include "model/ahead.h"

enum {
    SPARE_BYTES = 256 /* more than the longest run of fields between two checks */
};

typedef struct usual_packet {
    const char *end;
    bool needs_state;
    bool is_absolute;
    tk_pb_own_record record;
    tk_note_bytes note; /* all zeros if there is none */
} usual_packet;

/* Steps over a tag, or another number below 2^21, if it is there. */
TK_ALWAYS_INLINE bool skip(const char **at, uint32_t number)
{
    char bytes[TK_VARINT_MAX];
    size_t size = (size_t)(tk_put_varint(bytes, number) - bytes);
    if (memcmp(*at, bytes, size) != 0)
        return false;
    *at += size;
    return true;
}

/* One that is too long is left unread, where no tag of the writer's matches it. */
TK_ALWAYS_INLINE uint64_t take_number(const char **at)
{
    uint64_t value;
    const char *end = tk_pb_take_varint(*at, *at + TK_VARINT_MAX, &value);
    if (TK_UNLIKELY(!end))
        return UINT64_MAX;
    *at = end;
    return value;
}

TK_ALWAYS_INLINE bool take_legacy(const char **at, tk_pb_own_record *record)
{
    uint64_t size = take_number(at);
    const char *start = *at;
    if (skip(at, TK_PB_VARINT(TK_PB_LEGACY_PHASE)))
        record->kind = tk_pb_kind_of_phase(take_number(at));
    if (skip(at, TK_PB_VARINT(TK_PB_LEGACY_DURATION_US))) {
        record->duration = take_number(at) * 1000;
        if (skip(at, TK_PB_VARINT(TK_PB_LEGACY_THREAD_DURATION_US)))
            record->thread_duration = take_number(at);
    } else if (skip(at, TK_PB_VARINT(TK_PB_LEGACY_ID))) {
        record->id = take_number(at);
        if (skip(at, TK_PB_VARINT(TK_PB_LEGACY_BIND_TO_ENCLOSING)))
            take_number(at);
    }
    return (uint64_t)(*at - start) == size;
}

TK_ALWAYS_INLINE bool take_track_event(const char *at, const char *end, tk_pb_own_record *record)
{
    if (TK_UNLIKELY(!skip(&at, TK_PB_VARINT(TK_PB_EVENT_TRACK_UUID))))
        return false;
    record->track = take_number(&at);
    if (skip(&at, TK_PB_VARINT(TK_PB_EVENT_TYPE))) {
        unsigned char type = (unsigned char)*at++;
        record->kind = type < TK_PB_RECORD_COUNTER ? (tk_pb_record_kind)type : 0;
    } else if (!skip(&at, TK_PB_BYTES(TK_PB_EVENT_LEGACY)) || !take_legacy(&at, record)) {
        return false;
    }
    if (skip(&at, TK_PB_VARINT(TK_PB_EVENT_THREAD_TIME_US))) {
        record->has_thread_time = true;
        record->thread_time = take_number(&at);
    }
    if (skip(&at, TK_PB_VARINT(TK_PB_EVENT_NAME_IID)))
        record->name = take_number(&at);
    if (skip(&at, TK_PB_VARINT(TK_PB_EVENT_CATEGORY_IIDS)))
        record->category = take_number(&at);
    record->annotations = tk_str_of(at, (size_t)(end - at));
    while (at < end && skip(&at, TK_PB_BYTES(TK_PB_EVENT_ANNOTATIONS))) {
        uint64_t size = take_number(&at);
        if (TK_UNLIKELY(at > end || size > (uint64_t)(end - at)))
            return false;
        at += size;
        record->annotation_count++;
    }
    return at == end && record->kind;
}

/* A packet must end by `limit`, and counts only if another follows it, as in framing.c. */
TK_ALWAYS_INLINE bool take_packet(const char *at, const char *limit, usual_packet *packet)
{
    if (TK_UNLIKELY(!skip(&at, TK_PB_PACKET_TAG)))
        return false;
    uint64_t size = take_number(&at);
    if (TK_UNLIKELY(at > limit || size > (uint64_t)(limit - at) || at[size] != TK_PB_PACKET_TAG))
        return false;
    const char *end = at + size;
    *packet = (usual_packet){.end = end};
    if (TK_UNLIKELY(!skip(&at, TK_PB_VARINT(TK_PB_PACKET_SEQUENCE_ID)) ||
                    !skip(&at, TK_PB_OWN_SEQUENCE)))
        return false;
    packet->needs_state = skip(&at, TK_PB_VARINT(TK_PB_PACKET_SEQUENCE_FLAGS));
    if (TK_UNLIKELY((packet->needs_state && !skip(&at, TK_PB_SEQUENCE_NEEDS_STATE)) ||
                    !skip(&at, TK_PB_VARINT(TK_PB_PACKET_TIMESTAMP))))
        return false;
    packet->record.time = take_number(&at);
    packet->is_absolute = skip(&at, TK_PB_VARINT(TK_PB_PACKET_CLOCK_ID));
    if (TK_UNLIKELY((packet->is_absolute && !skip(&at, TK_PB_BOOTTIME)) ||
                    !skip(&at, TK_PB_BYTES(TK_PB_PACKET_TRACK_EVENT))))
        return false;
    size = take_number(&at);
    if (TK_UNLIKELY(at > end || size > (uint64_t)(end - at) ||
                    !take_track_event(at, at + size, &packet->record)))
        return false;
    at += size;
    if (TK_LIKELY(at == end) || !skip(&at, TK_PB_BYTES(TK_PB_PACKET_PRIVATE)))
        return at == end;
    size = take_number(&at);
    packet->note = (tk_note_bytes){at, end, false};
    return at < end && size == (uint64_t)(end - at);
}

/* Returns the end of the event's packets; or NULL, and then nothing has changed. */
TK_ALWAYS_INLINE const char *take_event(tk_pb_own_tables *tables, const char *at, const char *limit,
                                        uint64_t *clock, tk_event *event)
{
    usual_packet packet;
    tk_pb_own_record *record = &packet.record;
    if (TK_UNLIKELY(!take_packet(at, limit, &packet) || !packet.needs_state ||
                    record->name >= tables->current.count))
        return NULL;
    uint16_t *current = &tables->current.items[record->name].of_kind[record->kind];
    uint64_t index = *current;
    if (TK_UNLIKELY(packet.note.at)) {
        uint64_t head = tk_note_varint(&packet.note);
        index = head >> TK_PB_NOTE_INDEX_SHIFT;
        if (head != (index << TK_PB_NOTE_INDEX_SHIFT | TK_PB_NOTE_DESCRIBE))
            return NULL;
    }
    const tk_shape *shape = tk_pb_shape_at(tables, index);
    if (TK_UNLIKELY(!shape))
        return NULL;
    record->time += packet.is_absolute ? 0 : *clock;
    if (tk_pb_is_split(record, shape)) {
        usual_packet end;
        if (!take_packet(packet.end, limit, &end) || end.needs_state || !end.is_absolute ||
            end.note.at || !tk_pb_end_split(record, &end.record))
            return NULL;
        event->offset += (uint64_t)(packet.end - at);
        packet.end = end.end;
    }
    if (TK_UNLIKELY(!tk_pb_rebuild_event(tables, record, shape, tk_note_rest(&packet.note), event)))
        return NULL;
    if (TK_LIKELY(!packet.is_absolute))
        *clock = record->time;
    if (TK_UNLIKELY(packet.note.at) && !shape->takes_values)
        *current = (uint16_t)index;
    return packet.end;
}

/* The sequence's clock, if it and the sequence are as the writer leaves them; or NULL. */
static tk_pb_sequence_clock *usual_clock(const tk_pb_reading *reading, tk_pb_sequence *sequence)
{
    tk_pb_sequence_clock *clock = sequence->clocks.items;
    bool is_usual = sequence->key == TK_PB_OWN_SEQUENCE && sequence->gaps == reading->gaps &&
                    sequence->is_valid && !sequence->may_lack_values && sequence->clocks.count &&
                    clock->id == sequence->default_clock && clock->is_incremental &&
                    clock->unit == 1 && clock->offset == 0;
    return is_usual ? clock : NULL;
}

void tk_pb_take_usual_records(tk_pb_own_tables *tables)
{
    tk_pb_reading *reading = tables->reading;
    tk_batch *batch = reading->batch;
    tk_pb_framer *framer = &reading->framer;
    tk_pb_window *window = &framer->file;
    tk_pb_sequence_clock *clock = usual_clock(reading, tables->sequence);
    size_t left = TK_MIN(window->bytes.size - window->at, reading->options->max_event_size);
    if (!clock || framer->codec || framer->is_lost || left <= SPARE_BYTES)
        return;
    const char *at = window->bytes.data + window->at;
    const char *limit = at + left - SPARE_BYTES;
    uint64_t offset = framer->offset + window->at;
    /* The decoder takes one more packet before it sees that the batch is full. */
    size_t most = TK_MIN(batch->events.capacity, (size_t)TK_BATCH_EVENTS - 1);
    while (batch->events.count < most && batch->arena.size < TK_BATCH_BYTES) {
        tk_event *event = &batch->events.items[batch->events.count];
        tk_expect_more_events(event);
        tk_event_start(event, (tk_place){.offset = offset});
        const char *end = take_event(tables, at, limit, &clock->last, event);
        if (!end)
            break;
        offset += (uint64_t)(end - at);
        at = end;
        batch->events.count++;
    }
    window->at = (size_t)(at - window->bytes.data);
}
