/* Bundles of ftrace events, and what they and the process tree tell of threads. */
#ifndef TK_FORMATS_PERFETTO_READ_FTRACE_H
#define TK_FORMATS_PERFETTO_READ_FTRACE_H

#include "formats/perfetto/read/passthrough.h"

/* An event of a bundle's list. */
typedef struct tk_pb_ftrace_event {
    tk_str bytes;
    uint64_t time;
    uint64_t tid;
    uint64_t flags;
    bool has_flags;
    uint32_t message_count; /* of the fields besides those, of which there should be one */
    tk_pb_field message;
} tk_pb_ftrace_event;

typedef struct tk_pb_cpu {
    tk_pb_running running;
    uint64_t gaps; /* as many as there were before its last bundle */
    bool has_started;
} tk_pb_cpu;

/* What ties the clock of an old kernel's events to boot time, from `since` on. */
typedef struct tk_pb_ftrace_offset {
    uint64_t since;
    uint64_t offset;
} tk_pb_ftrace_offset;

typedef struct tk_pb_ftrace {
    tk_word_map tasks; /* by tid, with the machine as in a pid */
    tk_word_map cpus;
    tk_pb_ftrace_offset offsets[2]; /* the latest, and the one before */

    /* The bundle at hand, which may fill several batches. */
    bool is_open;
    bool names_tasks;
    tk_pb_packet packet;
    uint32_t cpu_number;
    uint64_t clock;
    tk_pb_cpu *cpu;
    bool has_next[TK_PB_BUNDLE_PARTS];
    uint64_t next_time[TK_PB_BUNDLE_PARTS];
    tk_pb_cursor events;
    tk_pb_ftrace_event event;
    tk_pb_list lists[TK_PB_COMPACT_LISTS];
    TK_ARRAY(tk_pb_field) names;
} tk_pb_ftrace;

/* ftrace.c */

/* Reads the bundle until the batch is full. The next packet must wait while it `is_open`. */
void tk_pb_read_bundle(tk_pb_reading *reading, const tk_pb_packet *packet);
void tk_pb_resume_bundle(tk_pb_reading *reading);

/* NULL if there is no memory. */
tk_pb_ftrace *tk_pb_ftrace_of(tk_pb_reading *reading);
void tk_pb_free_ftrace(tk_pb_reading *reading);

/* ftrace_events.c: these give the bundle's next event of a part. False if it is broken. */
bool tk_pb_give_compact_switch(tk_pb_reading *reading, int64_t time);
bool tk_pb_give_compact_waking(tk_pb_reading *reading, int64_t time);
bool tk_pb_give_ftrace_event(tk_pb_reading *reading, int64_t time);

/* An instant of the bundle's CPU, with room for all arguments; or NULL. */
tk_event *tk_pb_add_ftrace_record(tk_pb_reading *reading, tk_str name, int64_t time);

bool tk_pb_parse_ftrace_event(tk_str bytes, tk_pb_ftrace_event *event);

/* ftrace_tasks.c */

/* It lasts until the next call. NULL if there is no memory. */
tk_ftrace_task *tk_pb_find_task(tk_pb_reading *reading, const tk_pb_packet *packet, uint64_t tid);

/* Takes the pids of threads from a process tree, or from a bundle that lies further on. */
void tk_pb_learn_pids(tk_pb_reading *reading, const tk_pb_packet *packet, bool is_ahead);

/* At the end, when the pids are known: names the threads that only the scheduler has named. */
void tk_pb_give_task_names(tk_pb_reading *reading);

#endif
