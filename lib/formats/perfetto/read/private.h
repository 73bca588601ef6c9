/* Reading what tracekit wrote: the private field is folded in, and what is for display goes. */
#ifndef TK_FORMATS_PERFETTO_READ_PRIVATE_H
#define TK_FORMATS_PERFETTO_READ_PRIVATE_H

#include "formats/perfetto/read/reading.h"

bool tk_pb_take_private(tk_pb_reading *reading, const tk_pb_packet *packet, bool has_state);

/* Takes each packet once it has entered its sequence. True if nothing more is to be read of it. */
static inline bool tk_pb_read_private(tk_pb_reading *reading, const tk_pb_packet *packet,
                                      bool has_state)
{
    return (reading->section || packet->private_data.data) &&
           tk_pb_take_private(reading, packet, has_state);
}

/* Between packets, if there is a section: takes as many as it can by a fast path. */
void tk_pb_read_own_records(tk_pb_reading *reading);

/* At the end of the input. Returns whether that has cut a section short. */
bool tk_pb_end_private(tk_pb_reading *reading);

void tk_pb_free_private(tk_pb_reading *reading);

#endif
