/* Writing track events, each with the note that turns it back into the event that it shows. */
#ifndef TK_FORMATS_PERFETTO_WRITE_RECORDS_H
#define TK_FORMATS_PERFETTO_WRITE_RECORDS_H

#include "formats/perfetto/write/tracks.h"
#include "model/signatures.h"

/* What viewers are shown, besides the event's arguments and thread time. */
typedef struct tk_pb_record {
    tk_pb_record_kind kind;
    bool is_split;          /* a begin that the end of its span follows at once */
    bool is_passed_over;    /* a begin without an end, which is drawn with a length */
    bool binds_enclosing;   /* of a flow's end */
    uint8_t flow_direction; /* of the flow that it carries, or 0 */
    const tk_pb_shown_track *track;
    int64_t time;   /* these two are not negative */
    int64_t length; /* of a complete event, in whole microseconds, or of a split span */
    tk_str name;
    tk_str category;
    uint64_t id; /* of an async event or a flow */
    uint64_t bind_id;
} tk_pb_record;

typedef struct tk_pb_records {
    tk_pb_output *output;
    tk_signatures signatures; /* with how the last event of each was written */
} tk_pb_records;

void tk_pb_records_start(tk_pb_records *records, tk_pb_output *output);

/* At each new section, and at the end. */
void tk_pb_records_clear(tk_pb_records *records);

/* `link` is how the record's id holds the event's, or NULL. */
void tk_pb_write_record(tk_pb_records *records, const tk_event *event, const tk_pb_record *record,
                        const tk_link *link);

/* `value` is the event's argument of that index as it is plotted: an INT or a DOUBLE. */
void tk_pb_write_sample(tk_pb_records *records, const tk_event *event, const tk_pb_record *record,
                        uint32_t index, const tk_arg *value);

/* Writes a record for display only. `value` is NULL but for a counter. */
void tk_pb_write_hidden(tk_pb_output *output, const tk_pb_record *record, const tk_arg *value);

#endif
