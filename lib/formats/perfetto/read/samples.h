/* Stack samples, as P events whose "sf" is a frame of the member "stackFrames". */
#ifndef TK_FORMATS_PERFETTO_READ_SAMPLES_H
#define TK_FORMATS_PERFETTO_READ_SAMPLES_H

#include "formats/perfetto/read/reading.h"

void tk_pb_read_perf_sample(tk_pb_reading *reading, const tk_pb_packet *packet);
void tk_pb_read_streaming_profile(tk_pb_reading *reading, const tk_pb_packet *packet);

/* The innermost frame of a track event's call stack, or 0. */
uint64_t tk_pb_find_event_stack(tk_pb_reading *reading, const tk_pb_packet *packet);
void tk_pb_give_event_stack(tk_pb_reading *reading, const tk_pb_packet *packet, uint64_t frame,
                            int64_t time, int64_t pid, int64_t tid);

/* Gives the next piece of the member. Returns whether that is complete. */
bool tk_pb_give_frames(tk_pb_reading *reading);

#endif
