/* Packets that need no state and that only Perfetto understands, kept whole as events. */
#ifndef TK_FORMATS_PERFETTO_READ_PASSTHROUGH_H
#define TK_FORMATS_PERFETTO_READ_PASSTHROUGH_H

#include "formats/perfetto/private.h"
#include "formats/perfetto/read/reading.h"
#include "formats/perfetto/system.h"

/* Whether tracekit wrote the packet, with notes that give all that could be derived from it. */
static inline bool tk_pb_is_noted(const tk_pb_reading *reading, const tk_pb_packet *packet)
{
    return reading->reads_notes && packet->sequence_id == TK_PB_NATIVE_SEQUENCE;
}

/*
 * Adds an instant, or else metadata, of that kind, with room for `most_args` arguments. NULL if
 * there is no memory.
 */
TK_ALWAYS_INLINE tk_event *tk_pb_add_record(tk_pb_reading *reading, tk_str kind, tk_str category,
                                            size_t most_args)
{
    tk_arg *fields = tk_arena_take(&reading->batch->arena, (2 + most_args) * sizeof *fields);
    tk_event *event =
        fields ? tk_pb_add_event(reading, category.size ? 'i' : 'M') : tk_pb_check(reading, NULL);
    if (TK_UNLIKELY(!event))
        return NULL;
    event->flags = TK_HAS_NAME | TK_HAS_ARGS | (category.size ? TK_HAS_TIME | TK_HAS_CATEGORY : 0);
    event->category = category;
    event->args = fields + 2;
    event->fields = fields;
    if (category.size)
        fields[event->field_count++] = tk_arg_of_string(TK_STR("s"), TK_STR("g"));
    fields[event->field_count++] = tk_arg_of_string(TK_STR(TK_KIND_FIELD), kind);
    return event;
}

/* Copies the field that lies between two places of a cursor. */
static inline void tk_pb_copy_field(tk_buffer *bytes, const char *start, tk_pb_cursor after)
{
    tk_buffer_add(bytes, start, (size_t)(after.at - start));
}

/* Keeps the packet's payload, or counts it if that cannot be done. */
void tk_pb_pass_packet(tk_pb_reading *reading, const tk_pb_packet *packet);

/* Keeps these bytes as a payload that every cut needs. */
void tk_pb_pass_context(tk_pb_reading *reading, const tk_pb_packet *packet, uint32_t number,
                        tk_str bytes);

/* Keeps what the packet's snapshot says of the other clocks at that time of the trace. */
void tk_pb_pass_snapshot(tk_pb_reading *reading, const tk_pb_packet *packet, int64_t time);

#endif
