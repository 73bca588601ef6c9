#include "ops/merge/scheduling.h"

#include <inttypes.h>

#include "formats/atrace/lines.h"
#include "model/scheduling.h"

enum {
    MOST_CPUS = 1 << 16 /* that a record can name */
};

/* A tid that no input has had so far, or 0 if there is no memory. */
static int64_t unused_tid(tk_scheduling *scheduling, tk_processes *processes, tk_merge_input *input)
{
    uint64_t tid;
    do
        tid = (uint64_t)processes->next_pid++;
    while (tk_word_map_find(&scheduling->earlier, tid) || tk_word_map_find(&input->tids, tid));
    bool *is_scheduled = tk_word_map_get(&scheduling->earlier, tid, NULL);
    if (is_scheduled)
        *is_scheduled = true;
    return is_scheduled ? (int64_t)tid : 0;
}

/* The output's tid for one that is scheduled, or 0 if there is no memory. */
static int64_t schedule(tk_scheduling *scheduling, tk_processes *processes, tk_merge_input *input,
                        int64_t tid)
{
    int64_t *output = tk_word_map_get(&input->tids, (uint64_t)tid, NULL);
    if (output && !*output)
        *output = tk_word_map_find(&scheduling->earlier, (uint64_t)tid)
                      ? unused_tid(scheduling, processes, input)
                      : tid;
    return output ? *output : 0;
}

static void move_cpu(tk_scheduling *scheduling, const tk_merge_input *input, tk_arg *cpu)
{
    if (cpu && cpu->type == TRACEKIT_TYPE_INT && cpu->integer >= 0 && cpu->integer < MOST_CPUS) {
        cpu->integer += input->first_cpu;
        scheduling->cpu_count = TK_MAX(scheduling->cpu_count, cpu->integer + 1);
    }
}

/* The name of a thread without a process follows the thread. */
static bool move_comm(tk_scheduling *scheduling, tk_processes *processes, tk_merge_input *input,
                      tk_event *name)
{
    if (name->pid.kind != TK_ID_ABSENT || name->tid.kind != TK_ID_NUMBER || !name->tid.number)
        return true;
    name->tid.number = schedule(scheduling, processes, input, name->tid.number);
    return name->tid.number;
}

/* Viewers move a thread to the process that a line of ftrace text gives in its column. */
static bool move_pid_column(tk_processes *processes, tk_arg *text, tk_arena *arena)
{
    tk_ftrace_line line;
    if (!tk_parse_ftrace_line(tk_arg_string_or_empty(text), &line) || !line.values[TK_LINE_PID])
        return true;
    const tk_merged_process *process =
        tk_processes_get(processes, tk_id_of(line.values[TK_LINE_PID]));
    if (!process || !process->renumbered)
        return process;
    tk_str old = line.digits[TK_LINE_PID];
    size_t before = (size_t)(old.data - text->text.data);
    tk_buffer moved = {.arena = arena};
    tk_buffer_add(&moved, text->text.data, before);
    tk_buffer_printf(&moved, "%" PRId64, process->pid.number);
    tk_buffer_add(&moved, old.data + old.size, text->text.size - before - old.size);
    text->text = tk_buffer_str(&moved);
    return !moved.failed;
}

static bool schedule_own_thread(tk_scheduling *scheduling, tk_processes *processes,
                                tk_merge_input *input, const tk_event *event)
{
    bool has_thread =
        !tk_id_is_text(event->tid) && event->tid.kind != TK_ID_ABSENT && event->tid.number != 0;
    return !has_thread || schedule(scheduling, processes, input, event->tid.number);
}

bool tk_scheduling_separate(tk_scheduling *scheduling, tk_processes *processes,
                            tk_merge_input *input, tk_event *event, tk_arena *arena)
{
    tk_arg *line = TK_FIELD(event, TK_LINE_FIELD);
    if (line && !move_pid_column(processes, line, arena))
        return false;
    tk_scheduled threads[TK_MOST_SCHEDULED];
    size_t count = tk_scheduled_threads(event, threads);
    if (count == 0 && tk_is_comm(event))
        return move_comm(scheduling, processes, input, event);
    if (count == 0)
        return !tk_mark_origin(event) || schedule_own_thread(scheduling, processes, input, event);
    move_cpu(scheduling, input, TK_ARG(event, "cpu"));
    move_cpu(scheduling, input, TK_ARG(event, "cpu_id"));
    move_cpu(scheduling, input, TK_ARG(event, "target_cpu"));
    for (const tk_scheduled *thread = threads; thread < threads + count; thread++) {
        if (thread->pid) {
            const tk_merged_process *process =
                tk_processes_get(processes, tk_id_of(thread->pid->integer));
            if (!process)
                return false;
            thread->pid->integer = process->pid.number;
        }
        if (thread->tid->integer == 0)
            continue; /* any CPU's idle thread */
        thread->tid->integer = schedule(scheduling, processes, input, thread->tid->integer);
        if (thread->tid->integer == 0)
            return false;
    }
    /* The legacy record is an event of the outgoing thread. */
    return schedule_own_thread(scheduling, processes, input, event);
}

static bool note_thread(tk_scheduling *scheduling, tk_processes *processes, tk_merge_input *input,
                        tk_id pid, int64_t tid)
{
    const bool *is_scheduled = tk_word_map_find(&scheduling->earlier, (uint64_t)tid);
    if (is_scheduled && *is_scheduled && !schedule(scheduling, processes, input, tid))
        return false;
    int64_t output = tk_output_tid(input, tid);
    if (output == tid)
        return true;
    int64_t *moved = tk_threads_get(&scheduling->moved, pid, tk_id_of(tid));
    if (moved)
        *moved = output;
    return moved;
}

bool tk_scheduling_end_input(tk_scheduling *scheduling, tk_processes *processes,
                             tk_merge_input *input)
{
    const tk_threads *threads = &processes->input_threads;
    for (size_t index = 0; index < tk_threads_count(threads); index++) {
        const tk_merged_process *process = *(tk_merged_process **)tk_threads_at(threads, index);
        tk_id pid;
        tk_id tid;
        tk_threads_ids(threads, index, &pid, &tid);
        if (tk_id_is_text(tid) || tid.number == 0)
            continue;
        if (!note_thread(scheduling, processes, input, process->pid, tid.number) ||
            !tk_word_map_get(&scheduling->earlier, (uint64_t)tid.number, NULL))
            return false;
    }
    uint64_t tid;
    for (size_t cursor = 0; tk_word_map_next(&input->tids, &cursor, &tid);) {
        bool stays = tk_output_tid(input, (int64_t)tid) == (int64_t)tid;
        bool *is_scheduled = tk_word_map_get(&scheduling->earlier, tid, NULL);
        if (!is_scheduled)
            return false;
        *is_scheduled |= stays;
    }
    return true;
}

bool tk_scheduling_move_threads(tk_scheduling *scheduling, tk_batch *batch)
{
    for (size_t index = 0; tk_threads_count(&scheduling->moved) && index < batch->events.count;
         index++) {
        tk_event *event = &batch->events.items[index];
        if (!tk_has_process(event) ||
            (event->tid.kind == TK_ID_ABSENT && !tk_takes_pid_as_tid(event)))
            continue;
        const int64_t *tid =
            tk_threads_find(&scheduling->moved, tk_process_id(event), tk_thread_id(event));
        if (tid)
            event->tid = tk_id_of(*tid);
    }
    return !scheduling->moved.key.failed;
}

void tk_scheduling_free(tk_scheduling *scheduling)
{
    tk_word_map_free(&scheduling->earlier);
    tk_threads_free(&scheduling->moved);
}
