/* What a trace says of its processes and threads, and of itself. */
#ifndef TK_FORMATS_PERFETTO_READ_METADATA_H
#define TK_FORMATS_PERFETTO_READ_METADATA_H

#include "formats/perfetto/read/reading.h"

/* A name does not replace one of a higher rank. */
typedef enum tk_pb_name_rank {
    TK_PB_NAME_GUESSED,
    TK_PB_NAME_OF_COMMAND,
    TK_PB_NAME_GIVEN
} tk_pb_name_rank;

/* What a track's descriptor adds to the descriptor of its thread or process. */
typedef struct tk_pb_owner {
    int64_t pid;
    int64_t tid;
    tk_str track_name;
    tk_str chrome;
    bool has_rank;
    int32_t rank;
} tk_pb_owner;

/* A key of `subjects`. */
static inline uint64_t tk_pb_subject(tk_str what, int64_t pid, uint64_t within)
{
    return tk_hash_bytes(what.data, what.size, tk_hash_pair((uint64_t)pid, within));
}

/* names.c: these give a metadata event where a value is new. An empty name says nothing. */
void tk_pb_name_process(tk_pb_reading *reading, int64_t pid, tk_str name, tk_pb_name_rank rank);
void tk_pb_name_thread(tk_pb_reading *reading, int64_t pid, int64_t tid, tk_str name,
                       tk_pb_name_rank rank);
void tk_pb_rank_thread(tk_pb_reading *reading, int64_t pid, int64_t tid, int32_t rank);
void tk_pb_describe_process(tk_pb_reading *reading, tk_str descriptor, const tk_pb_owner *owner);

/* It also becomes the sequence's thread. */
void tk_pb_describe_thread(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str descriptor,
                           const tk_pb_owner *owner);
void tk_pb_read_old_descriptor(tk_pb_reading *reading, const tk_pb_packet *packet);
void tk_pb_read_process_tree(tk_pb_reading *reading, const tk_pb_packet *packet);

/* Adds the strings of a repeated field, with a comma before each but at the start. */
void tk_pb_join(tk_buffer *text, tk_str message, uint32_t number);

/* members.c: all of these go into one top-level member, which is given at the end. */
void tk_pb_read_chrome_events(tk_pb_reading *reading, tk_str bundle);
void tk_pb_read_attributes(tk_pb_reading *reading, tk_str attributes);
void tk_pb_give_metadata(tk_pb_reading *reading);

/* Adds the next piece of a member, at the place that the reading has reached. */
void tk_pb_give_member(tk_pb_reading *reading, tk_str key, tk_str text, bool continues);

#endif
