/* The one sequence that is written: its packets, its clock, its interned text and its notes. */
#ifndef TK_FORMATS_PERFETTO_WRITE_SEQUENCE_H
#define TK_FORMATS_PERFETTO_WRITE_SEQUENCE_H

#include "base/map.h"
#include "formats/display/repeats.h"
#include "formats/perfetto/private.h"
#include "formats/perfetto/write/wire.h"
#include "formats/shapes/build.h"

enum {
    TK_PB_LONGEST_LABEL = 1024 * 1024 /* of a name or a category, as it is shown */
};

typedef struct tk_pb_output {
    tk_buffer *out; /* any failed allocation sets its `failed` */
    bool is_plain;
    bool is_padded;
    size_t summed; /* of `out`: what is in `crc` already, or before the section */
    uint32_t crc;

    /* A section starts with a packet that clears all that follows here. */
    uint32_t section; /* from 1 */
    int64_t events_left;
    size_t table_bytes;
    int64_t clock;
    int64_t latest_snapshot;         /* viewers refuse an earlier one after it */
    tk_map texts[TK_PB_TEXT_TABLES]; /* names lead to their current shapes */
    tk_pb_current_shapes unnamed;
    tk_map shapes; /* to their parsed form, once that is asked for */

    tk_shaper shaper;
    tk_buffer interned; /* these two go into the packet that is closed next */
    tk_buffer note;
    tk_repeats values;
} tk_pb_output;

/* `output` is all zeros. */
void tk_pb_output_start(tk_pb_output *output, bool is_plain);
bool tk_pb_output_failed(const tk_pb_output *output);
void tk_pb_output_free(tk_pb_output *output);

/* Packets are added between these two calls. Outside them, the buffer may be emptied. */
void tk_pb_resume_output(tk_pb_output *output, tk_buffer *out);
void tk_pb_pause_output(tk_pb_output *output);

/* Seals the section before, if there is one. The last section is the caller's to seal. */
void tk_pb_start_section(tk_pb_output *output);
void tk_pb_seal_section(tk_pb_output *output);

/* Counts an event. Sections bound the tables, and what a reader loses to damage. */
static inline bool tk_pb_section_is_over(tk_pb_output *output)
{
    return --output->events_left < 0;
}

/* Counts something that each section must define anew, and of which a reader keeps `size` bytes. */
void tk_pb_count_definition(tk_pb_output *output, size_t size);

/* Returns where the packet's fields go, with `room` bytes for them; or NULL. */
TK_ALWAYS_INLINE char *tk_pb_open_packet(tk_pb_output *output, size_t room)
{
    char *at = tk_buffer_room(output->out, room + 6 * TK_PB_FIELD_ROOM);
    if (TK_UNLIKELY(!at))
        return NULL;
    at = tk_pb_put_open(at, TK_PB_TRACE_PACKET);
    return tk_pb_put_number(at, TK_PB_PACKET_SEQUENCE_ID, TK_PB_OWN_SEQUENCE);
}

/* A time that needs no state. A track event with nothing else that does is for display only. */
static inline char *tk_pb_put_absolute_time(char *at, int64_t time)
{
    at = tk_pb_put_number(at, TK_PB_PACKET_TIMESTAMP, (uint64_t)time);
    return tk_pb_put_number(at, TK_PB_PACKET_CLOCK_ID, TK_PB_BOOTTIME);
}

/* The time, which is not negative, of a packet that needs the sequence's state. */
TK_ALWAYS_INLINE char *tk_pb_put_time(tk_pb_output *output, char *at, int64_t time)
{
    at = tk_pb_put_number(at, TK_PB_PACKET_SEQUENCE_FLAGS, TK_PB_SEQUENCE_NEEDS_STATE);
    if (TK_UNLIKELY(time < output->clock))
        return tk_pb_put_absolute_time(at, time);
    at = tk_pb_put_number(at, TK_PB_PACKET_TIMESTAMP, (uint64_t)(time - output->clock));
    output->clock = time;
    return at;
}

TK_ALWAYS_INLINE void tk_pb_close_bare_packet(tk_pb_output *output, char *end)
{
    char *start = tk_pb_put_open(output->out->data + output->out->size, TK_PB_TRACE_PACKET);
    tk_buffer_commit(output->out, tk_pb_put_close(start, end));
}

char *tk_pb_put_extras(tk_pb_output *output, const char *end);

/* Likewise, with the interned text and the note that wait for a packet. */
TK_ALWAYS_INLINE void tk_pb_close_packet(tk_pb_output *output, char *end)
{
    if (!(output->interned.size | output->note.size) || (end = tk_pb_put_extras(output, end)))
        tk_pb_close_bare_packet(output, end);
}

uint32_t tk_pb_define_text(tk_pb_output *output, tk_pb_text_table table, tk_str text);

/* The text's id; 0 only if there is no memory. It may be called while a packet is open. */
TK_ALWAYS_INLINE uint32_t tk_pb_intern(tk_pb_output *output, tk_pb_text_table table, tk_str text)
{
    text.hash = tk_str_hash(text);
    uint32_t iid = tk_map_index(&output->texts[table], text, text.hash) + 1;
    return TK_LIKELY(iid) ? iid : tk_pb_define_text(output, table, text);
}

static inline tk_pb_current_shapes *tk_pb_shapes_of_name(tk_pb_output *output, uint32_t iid)
{
    return iid ? output->texts[TK_PB_TEXT_NAMES].entries.items[iid - 1].value : &output->unnamed;
}

/* These two make the note from `shaper`, before its packet is opened. */

/* For a track event. Returns the index of the shape, or 0 if it has none. */
uint32_t tk_pb_note_event(tk_pb_output *output, uint16_t *current);
void tk_pb_note_track(tk_pb_output *output);

/* The shape of an index other than 0, which lasts as long as the section; or NULL. */
const tk_shape *tk_pb_noted_shape(tk_pb_output *output, uint32_t index);

/* For what viewers are not shown. */
void tk_pb_write_alone(tk_pb_output *output, const tk_event *event);
void tk_pb_write_member(tk_pb_output *output, const tk_event *piece, bool is_first);

#endif
