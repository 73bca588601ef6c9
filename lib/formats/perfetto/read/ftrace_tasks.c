/* An ftrace event has only a tid. Its process comes from a process tree or from a mark. */
#include "formats/atrace/marks.h"
#include "formats/perfetto/read/ftrace.h"
#include "formats/perfetto/read/metadata.h"

tk_ftrace_task *tk_pb_find_task(tk_pb_reading *reading, const tk_pb_packet *packet, uint64_t tid)
{
    tk_pb_ftrace *ftrace = TK_LIKELY(reading->ftrace) ? reading->ftrace : tk_pb_ftrace_of(reading);
    uint64_t key = (uint64_t)packet->machine_id << 32 | (uint32_t)tid;
    return ftrace ? tk_pb_check(reading, tk_word_map_get(&ftrace->tasks, key, NULL)) : NULL;
}

static void learn(tk_pb_reading *reading, const tk_pb_packet *packet, uint64_t tid, int32_t pid,
                  bool is_ahead)
{
    tk_ftrace_task *task = pid > 0 ? tk_pb_find_task(reading, packet, tid) : NULL;
    if (task && !(is_ahead && task->pid))
        task->pid = pid;
}

static void learn_from_event(tk_pb_reading *reading, const tk_pb_packet *packet, tk_str bytes)
{
    tk_pb_ftrace_event event;
    tk_atrace_mark mark;
    if (tk_pb_parse_ftrace_event(bytes, &event) &&
        event.message.tag == TK_PB_BYTES(TK_PB_FTRACE_PRINT) &&
        tk_atrace_parse(tk_pb_find_bytes(tk_pb_bytes(event.message), TK_PB_PRINT_TEXT), &mark) &&
        tk_atrace_is_on_thread(&mark))
        learn(reading, packet, event.tid, (int32_t)mark.pid, true);
}

void tk_pb_learn_pids(tk_pb_reading *reading, const tk_pb_packet *packet, bool is_ahead)
{
    bool is_tree = tk_pb_number(packet->payload) == TK_PB_PACKET_PROCESS_TREE;
    tk_pb_cursor fields = tk_pb_open(tk_pb_bytes(packet->payload));
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        bool is_process = field.tag == TK_PB_BYTES(TK_PB_TREE_PROCESSES);
        if (!is_tree && field.tag == TK_PB_BYTES(TK_PB_BUNDLE_EVENTS)) {
            learn_from_event(reading, packet, tk_pb_bytes(field));
        } else if (is_tree && (is_process || field.tag == TK_PB_BYTES(TK_PB_TREE_THREADS))) {
            uint64_t tid = tk_pb_find_varint(tk_pb_bytes(field), TK_PB_TREE_ID);
            uint64_t pid =
                is_process ? tid : tk_pb_find_varint(tk_pb_bytes(field), TK_PB_TREE_THREAD_PID);
            learn(reading, packet, tid, (int32_t)pid, is_ahead);
        }
    }
}

static void name_without_process(tk_pb_reading *reading, int64_t tid, tk_str name)
{
    tk_event *event = tk_pb_add_record(reading, TK_STR(TK_COMM_KIND), (tk_str){0}, 1);
    if (!event)
        return;
    event->name = TK_STR("thread_name");
    event->tid = tk_id_of(tid);
    event->args[event->arg_count++] =
        tk_arg_of_string(TK_STR("name"), tk_arena_copy(&reading->batch->arena, name));
}

void tk_pb_give_task_names(tk_pb_reading *reading)
{
    size_t cursor = 0;
    uint64_t key;
    for (const tk_ftrace_task *task;
         reading->ftrace && (task = tk_word_map_next(&reading->ftrace->tasks, &cursor, &key));) {
        tk_str name = tk_comm_text(&task->name);
        tk_pb_packet machine = {.machine_id = (uint32_t)(key >> 32)};
        while (!tk_utf8_is_valid(name))
            name.size--; /* the kernel has cut a character in two */
        if (task->pid)
            tk_pb_name_thread(reading, tk_pb_pid(&machine, (uint64_t)task->pid), (int32_t)key, name,
                              TK_PB_NAME_GUESSED);
        else if (name.size)
            name_without_process(reading, (int32_t)key, name);
    }
}
