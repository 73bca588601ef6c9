/* The display mapping: the packets that show each event best. */
#ifndef TK_FORMATS_PERFETTO_WRITE_DISPLAY_H
#define TK_FORMATS_PERFETTO_WRITE_DISPLAY_H

#include "formats/perfetto/write/native.h"
#include "formats/perfetto/write/records.h"
#include "formats/perfetto/write/samples.h"

typedef struct tk_pb_display {
    tk_pb_output output;
    tk_pb_tracks tracks;
    tk_pb_records records;
    tk_pb_native native;
    tk_pb_samples samples;
    tk_word_map flow_labels; /* of the flow ends that wait for a slice, by their scope */
    tk_arena label_text;
    bool sorted;
    bool in_member;
} tk_pb_display;

/* `display` is all zeros. The options are borrowed. */
void tk_pb_display_start(tk_pb_display *display, bool sorted, const tk_options *options);

/* Writes to `output.out`; with no events, all that it holds back. False if there is no memory. */
bool tk_pb_display_events(tk_pb_display *display, const tk_event *events, size_t count);

void tk_pb_display_free(tk_pb_display *display);

#endif
