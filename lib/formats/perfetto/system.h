/*
 * The events that stand for ftrace events and for whole packets, which the reader makes and the
 * writer turns back. tracekit-perfetto(5) specifies them.
 */
#ifndef TK_FORMATS_PERFETTO_SYSTEM_H
#define TK_FORMATS_PERFETTO_SYSTEM_H

#include "formats/atrace/tasks.h"
#include "formats/perfetto/fields.h"
#include "model/system_trace.h"

/* The further fields of an atrace mark, which most lack. */
#define TK_PB_MARK_TEXT_FIELD "atrace_text"
#define TK_PB_MARK_FLAGS_FIELD "atrace_flags"
#define TK_PB_MARK_IP_FIELD "atrace_ip"

/* These come from a bundle itself. */
#define TK_PB_FTRACE_START "ftrace_start"
#define TK_PB_FTRACE_LOSS "ftrace_loss"

enum {
    TK_PB_MOST_FTRACE_FIELDS = 7,
    TK_PB_NAME_ROOM = 48
};

/* FtraceEventBundle, and the values of its clock */
enum {
    TK_PB_BUNDLE_CPU = 1,
    TK_PB_BUNDLE_EVENTS = 2,
    TK_PB_BUNDLE_LOST_EVENTS = 3,
    TK_PB_BUNDLE_COMPACT = 4,
    TK_PB_BUNDLE_CLOCK = 5,
    TK_PB_BUNDLE_FTRACE_TIME = 6,
    TK_PB_BUNDLE_BOOT_TIME = 7,
    TK_PB_BUNDLE_OLD_START = 9,
    TK_PB_BUNDLE_START = 10,
    /* tracekit's own */
    TK_PB_BUNDLE_FOLLOWS_GAP = 20000, /* who runs on the CPU is unknown */
    TK_PB_BUNDLE_LOSS_TIME = 20001,   /* which is otherwise that of the first event */

    TK_PB_FTRACE_CLOCK_RAW = 4,
    TK_PB_MONOTONIC_RAW = 5
};

/* FtraceEvent, and the fields of a print, a switch and a waking */
enum {
    TK_PB_FTRACE_TIME = 1,
    TK_PB_FTRACE_TID = 2,
    TK_PB_FTRACE_PRINT = 3,
    TK_PB_FTRACE_SWITCH = 4,
    TK_PB_FTRACE_FLAGS = 5,
    TK_PB_FTRACE_WAKING = 20,

    TK_PB_PRINT_IP = 1,
    TK_PB_PRINT_TEXT = 2,
    /* tracekit's own */
    TK_PB_PRINT_PID = 20000, /* of a mark whose text gives none */
    TK_PB_PRINT_CPU = 20001, /* of a mark that is in another CPU's bundle */

    TK_PB_PREV_COMM = 1,
    TK_PB_PREV_PID = 2,
    TK_PB_PREV_PRIO = 3,
    TK_PB_PREV_STATE = 4,
    TK_PB_NEXT_COMM = 5,
    TK_PB_NEXT_PID = 6,
    TK_PB_NEXT_PRIO = 7,

    TK_PB_WAKING_COMM = 1,
    TK_PB_WAKING_PID = 2,
    TK_PB_WAKING_PRIO = 3,
    TK_PB_WAKING_CPU = 5
};

/* CompactSched: parallel lists, and the names that they index */
enum {
    TK_PB_SWITCH_TIMES = 1,
    TK_PB_SWITCH_STATES = 2,
    TK_PB_SWITCH_PIDS = 3,
    TK_PB_SWITCH_PRIOS = 4,
    TK_PB_COMPACT_NAMES = 5,
    TK_PB_SWITCH_COMMS = 6,
    TK_PB_WAKING_TIMES = 7,
    TK_PB_WAKING_PIDS = 8,
    TK_PB_WAKING_CPUS = 9,
    TK_PB_WAKING_PRIOS = 10,
    TK_PB_WAKING_COMMS = 11,
    TK_PB_WAKING_FLAGS = 12,
    TK_PB_COMPACT_LISTS
};

/* At equal times, Perfetto takes the parts of a bundle in this order. */
typedef enum tk_pb_bundle_part {
    TK_PB_PART_SWITCHES,
    TK_PB_PART_WAKINGS,
    TK_PB_PART_EVENTS,
    TK_PB_BUNDLE_PARTS
} tk_pb_bundle_part;

/* The payloads that are taken apart, and their fields */
enum {
    TK_PB_PACKET_ANDROID_LOG = 39,
    TK_PB_PACKET_POWER_RAILS = 40,
    TK_PB_PACKET_GPU_COUNTERS = 52,
    TK_PB_PACKET_SERVICE_EVENT = 69,

    TK_PB_LOG_EVENTS = 1,
    TK_PB_LOG_TIME = 5,
    TK_PB_RAIL_ENERGY = 2,
    TK_PB_ENERGY_TIME_MS = 2,
    TK_PB_COUNTER_DESCRIPTORS = 1, /* of power rails and of GPU counters */
    TK_PB_SERVICE_STARTED = 2,
    TK_PB_SERVICE_FLUSHED = 3,
    TK_PB_SERVICE_READ = 4
};

/* A type of ftrace event. One with `keys` has its fields as arguments; others have bytes. */
typedef struct tk_pb_ftrace_type {
    uint32_t number;
    uint8_t texts;  /* a bit for the number of each field that is a string */
    uint8_t symbol; /* the field that is an interned kernel symbol, or 0 */
    tk_str name;
    const tk_str *keys; /* by the number of the field; empty for one that it lacks */
} tk_pb_ftrace_type;

/* NULL for a type without a name. */
const tk_pb_ftrace_type *tk_pb_ftrace_type_of(uint64_t number);
const tk_pb_ftrace_type *tk_pb_ftrace_type_named(tk_str name);

/* The name of such a type, in `room`. */
tk_str tk_pb_unnamed_ftrace_type(uint64_t number, char room[TK_PB_NAME_ROOM]);

/* The arguments of an ftrace event. */
typedef struct tk_pb_ftrace_values {
    const tk_arg *tid; /* these are NULL where they are absent */
    const tk_arg *flags;
    const tk_arg *fields[TK_PB_MOST_FTRACE_FIELDS + 1];
} tk_pb_ftrace_values;

/* The thread that a CPU runs, which compact scheduling leaves out of the events that follow. */
typedef struct tk_pb_running {
    bool is_known;
    int64_t tid;
    int64_t priority;
    tk_comm name;
} tk_pb_running;

/* Takes the three last fields of a switch, which may be NULL. */
static inline void tk_pb_run(tk_pb_running *running, const tk_arg *name, const tk_arg *tid,
                             const tk_arg *priority)
{
    running->is_known = name && tid && priority && name->text.size <= sizeof running->name.text;
    if (!running->is_known)
        return;
    running->tid = tid->integer;
    running->priority = priority->integer;
    tk_comm_set(&running->name, name->text);
}

typedef enum tk_pb_carriage {
    TK_PB_TIMED,   /* an instant, if its packet has a time and needs no state */
    TK_PB_SAMPLED, /* likewise, but it is known to need none, whatever its flags say */
    TK_PB_CONTEXT, /* metadata, which every cut keeps */
    TK_PB_LAYOUT,  /* it tells of the file's layout or extent, and goes with the file */
    TK_PB_NOT_CARRIED
} tk_pb_carriage;

typedef struct tk_pb_payload_type {
    uint32_t number;
    tk_pb_carriage carriage;
    const char *name; /* may be NULL */
} tk_pb_payload_type;

tk_pb_payload_type tk_pb_payload_type_of(uint32_t number);

/* The name of the event for such a packet, in `room`. */
tk_str tk_pb_packet_name(uint32_t number, bool is_metadata, char room[TK_PB_NAME_ROOM]);

#endif
