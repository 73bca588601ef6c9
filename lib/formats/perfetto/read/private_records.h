/* The track events that tracekit writes, as the records that shapes apply to. */
#ifndef TK_FORMATS_PERFETTO_READ_PRIVATE_RECORDS_H
#define TK_FORMATS_PERFETTO_READ_PRIVATE_RECORDS_H

#include "formats/perfetto/private.h"
#include "formats/perfetto/read/sequences.h"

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

/*
 * Makes the event that the record shows, given the `track`'s note; then `shape` is applied to it.
 * False if they do not fit together, or there is no memory.
 */
bool tk_pb_rebuild_event(tk_pb_reading *reading, tk_pb_sequence *sequence,
                         const tk_pb_own_record *record, const tk_event *track,
                         const tk_shape *shape, tk_str values, tk_event *event);

#endif
