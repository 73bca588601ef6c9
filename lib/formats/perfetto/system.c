#include "formats/perfetto/system.h"

#include <stdio.h>

/* clang-format off */
#define K TK_STR_INIT
#define KEYS(...) (const tk_str[TK_PB_MOST_FTRACE_FIELDS + 1]){{0}, __VA_ARGS__}
#define WAKEUP KEYS(K("comm"), K("pid"), K("prio"), K("success"), K("target_cpu"))
#define NAMED(number, name) {number, 0, 0, K(name), NULL}

/* The commonest come first. Files hold these names and keys, so they cannot change. */
static const tk_pb_ftrace_type ftrace_types[] = {
    {TK_PB_FTRACE_SWITCH, 1 << TK_PB_PREV_COMM | 1 << TK_PB_NEXT_COMM, 0, K("sched_switch"),
     KEYS(K("prev_comm"), K("prev_pid"), K("prev_prio"), K("prev_state"), K("next_comm"),
          K("next_pid"), K("next_prio"))},
    {TK_PB_FTRACE_WAKING, 1 << 1, 0, K("sched_waking"), WAKEUP},
    {TK_PB_FTRACE_PRINT, 1 << 2, 0, K("print"), KEYS(K("ip"), K("buf"))},
    {13, 0, 0, K("cpu_idle"), KEYS(K("state"), K("cpu_id"))},
    {11, 0, 0, K("cpu_frequency"), KEYS(K("state"), K("cpu_id"))},
    {17, 1 << 1, 0, K("sched_wakeup"), WAKEUP},
    {18, 0, 2, K("sched_blocked_reason"), KEYS(K("pid"), K("caller"), K("io_wait"))},
    {114, 1 << 1, 0, K("sched_wakeup_new"), WAKEUP},
    {57, 0, 2, K("workqueue_execute_end"), KEYS(K("work"), K("function"))},
    {58, 0, 2, K("workqueue_execute_start"), KEYS(K("work"), K("function"))},
    {59, 0, 2, K("workqueue_queue_work"),
     KEYS(K("work"), K("function"), K("workqueue"), K("req_cpu"), K("target_cpu"))},
    {235, 1 << 2, 0, K("task_newtask"), KEYS(K("pid"), K("comm"), K("clone_flags"), K("oom_score_adj"))},
    {236, 1 << 2 | 1 << 3, 0, K("task_rename"),
     KEYS(K("pid"), K("oldcomm"), K("newcomm"), K("oom_score_adj"))},
    {437, 0, 2, K("funcgraph_entry"), KEYS(K("depth"), K("func"))},
    {438, 0, 3, K("funcgraph_exit"), KEYS(K("calltime"), K("depth"), K("func"), K("overrun"), K("rettime"))},
    NAMED(50, "binder_transaction"), NAMED(51, "binder_transaction_received"),
    NAMED(313, "rss_stat"), NAMED(329, "sys_enter"), NAMED(330, "sys_exit"),
    NAMED(24, "softirq_entry"), NAMED(25, "softirq_exit"), NAMED(26, "softirq_raise"),
    NAMED(36, "irq_handler_entry"), NAMED(37, "irq_handler_exit"),
    NAMED(12, "cpu_frequency_limits"), NAMED(16, "clock_set_rate"), NAMED(19, "sched_cpu_hotplug"),
    NAMED(52, "binder_set_priority"), NAMED(53, "binder_lock"), NAMED(54, "binder_locked"),
    NAMED(55, "binder_unlock"), NAMED(323, "binder_transaction_alloc_buf"),
    NAMED(485, "binder_command"), NAMED(486, "binder_return"),
    NAMED(56, "workqueue_activate_work"), NAMED(113, "suspend_resume"),
    NAMED(237, "sched_process_exec"), NAMED(238, "sched_process_exit"),
    NAMED(239, "sched_process_fork"), NAMED(240, "sched_process_free"),
    NAMED(326, "oom_score_adj_update"), NAMED(332, "gpu_frequency"), NAMED(340, "gpu_mem_total"),
    NAMED(341, "thermal_temperature"),
};

static const tk_pb_payload_type payload_types[] = {
    {76, TK_PB_SAMPLED, "frame_timeline"},
    {7, TK_PB_SAMPLED, "system_counters"},
    {9, TK_PB_SAMPLED, "process_counters"},
    {38, TK_PB_SAMPLED, "battery"},
    {TK_PB_PACKET_ANDROID_LOG, TK_PB_SAMPLED, "android_log"},
    {TK_PB_PACKET_POWER_RAILS, TK_PB_SAMPLED, "power_rails"},
    {TK_PB_PACKET_GPU_COUNTERS, TK_PB_TIMED, "gpu_counters"},
    {53, TK_PB_TIMED, "gpu_render_stage"},
    {73, TK_PB_SAMPLED, "memory_dump"},

    {TK_PB_PACKET_FTRACE_EVENTS, TK_PB_CONTEXT, "ftrace_descriptors"},
    {TK_PB_PACKET_PROCESS_TREE, TK_PB_CONTEXT, "process_tree"},
    {TK_PB_PACKET_CLOCK_SNAPSHOT, TK_PB_CONTEXT, "clocks"},
    {TK_PB_PACKET_TRACE_CONFIG, TK_PB_CONTEXT, "config"},
    {34, TK_PB_CONTEXT, "ftrace_stats"},
    {35, TK_PB_CONTEXT, "trace_stats"},
    {45, TK_PB_CONTEXT, "system_info"},
    {47, TK_PB_CONTEXT, "packages"},
    {51, TK_PB_CONTEXT, "chrome_metadata"},
    {61, TK_PB_CONTEXT, "module_symbols"},
    {64, TK_PB_CONTEXT, "deobfuscation"},
    {67, TK_PB_CONTEXT, "cpu_info"},
    {TK_PB_PACKET_SERVICE_EVENT, TK_PB_CONTEXT, "service_event"},
    {89, TK_PB_CONTEXT, "uuid"},

    {TK_PB_PACKET_SYNC_MARKER, TK_PB_LAYOUT, NULL},
    {90, TK_PB_LAYOUT, NULL},  /* the range of interest */
    {124, TK_PB_LAYOUT, NULL}, /* which sequences came from where */

    {0, TK_PB_NOT_CARRIED, "top-level field"},
    {TK_PB_PACKET_CHROME_EVENTS, TK_PB_NOT_CARRIED, "embedded JSON or ftrace text"},
    {37, TK_PB_NOT_CARRIED, "heap profile"},
    {56, TK_PB_NOT_CARRIED, "heap graph"},
    {135, TK_PB_NOT_CARRIED, "stack sample"},
    {TK_PB_PACKET_COMPRESSED_DEFLATE, TK_PB_NOT_CARRIED, "twice deflated"},
    {TK_PB_PACKET_COMPRESSED_ZSTD, TK_PB_NOT_CARRIED, "twice compressed"},
};

/* The reader makes other events of these. */
static const uint32_t read_fields[] = {
    TK_PB_PACKET_TRACK_EVENT, TK_PB_PACKET_INTERNED_DATA, TK_PB_PACKET_PROCESS_DESCRIPTOR,
    TK_PB_PACKET_THREAD_DESCRIPTOR, TK_PB_PACKET_STREAMING_PROFILE, TK_PB_PACKET_DEFAULTS,
    TK_PB_PACKET_TRACK_DESCRIPTOR, TK_PB_PACKET_PERF_SAMPLE, TK_PB_PACKET_EXTENSION_DESCRIPTOR,
    TK_PB_PACKET_TRACE_ATTRIBUTES, TK_PB_PACKET_PRIVATE};
/* clang-format on */

const tk_pb_ftrace_type *tk_pb_ftrace_type_of(uint64_t number)
{
    for (size_t index = 0; index < TK_COUNT(ftrace_types); index++) {
        if (ftrace_types[index].number == number)
            return &ftrace_types[index];
    }
    return NULL;
}

const tk_pb_ftrace_type *tk_pb_ftrace_type_named(tk_str name)
{
    for (size_t index = 0; index < TK_COUNT(ftrace_types); index++) {
        if (tk_str_equal(ftrace_types[index].name, name))
            return &ftrace_types[index];
    }
    return NULL;
}

tk_str tk_pb_unnamed_ftrace_type(uint64_t number, char room[TK_PB_NAME_ROOM])
{
    int size = snprintf(room, TK_PB_NAME_ROOM, "ftrace_%llu", (unsigned long long)number);
    return tk_str_of(room, (size_t)size);
}

tk_pb_payload_type tk_pb_payload_type_of(uint32_t number)
{
    for (size_t index = 0; index < TK_COUNT(payload_types); index++) {
        if (payload_types[index].number == number)
            return payload_types[index];
    }
    bool is_read = false;
    for (size_t index = 0; index < TK_COUNT(read_fields); index++)
        is_read |= read_fields[index] == number;
    return (tk_pb_payload_type){number, is_read ? TK_PB_NOT_CARRIED : TK_PB_TIMED, NULL};
}

tk_str tk_pb_packet_name(uint32_t number, bool is_metadata, char room[TK_PB_NAME_ROOM])
{
    const char *prefix = is_metadata ? "perfetto_" : "";
    const char *name = tk_pb_payload_type_of(number).name;
    int size = name ? snprintf(room, TK_PB_NAME_ROOM, "%s%s", prefix, name)
                    : snprintf(room, TK_PB_NAME_ROOM, "%spacket_%u", prefix, (unsigned)number);
    return tk_str_of(room, (size_t)size);
}
