/* A span for each program and thread, and a flow from where it was started. */
#include <signal.h>
#include <sys/wait.h>

#include "model/recorded.h"
#include "record/launch/assemble.h"
#include "record/launch/program.h"

static const char *const birth_names[] = {
    [TK_BIRTH_UNSEEN] = "spawn",          [TK_BIRTH_FORK] = "fork",     [TK_BIRTH_VFORK] = "vfork",
    [TK_BIRTH_SPAWN] = "posix_spawn",     [TK_BIRTH_SYSTEM] = "system", [TK_BIRTH_POPEN] = "popen",
    [TK_BIRTH_THREAD] = "pthread_create",
};

/* The text with a NUL, until the assembly's buffer is next used. */
static const char *terminated(tk_assembly *assembly, tk_str text)
{
    assembly->text.size = 0;
    tk_buffer_add_str(&assembly->text, text);
    tk_buffer_add_byte(&assembly->text, '\0');
    return assembly->text.failed ? "" : assembly->text.data;
}

static const char *category_of(const tk_launch_task *task)
{
    return task == task->program ? "process" : "thread";
}

static tracekit_draft *add_span(tk_assembly *assembly, const tk_launch_task *task, const char *name,
                                int64_t start, int64_t end)
{
    assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
    return tracekit_writer_span(assembly->writer, category_of(task), name, start, end - start);
}

static void add_flow(tk_assembly *assembly, const tk_launch_task *task, int phase, int64_t time)
{
    const char *name = task->earlier ? "exec" : birth_names[task->how];
    tracekit_draft *flow =
        tracekit_writer_event(assembly->writer, phase, category_of(task), name, time);
    tracekit_draft_set_id(flow, tk_hash_pair((uint64_t)task->tid, (uint64_t)task->start) >> 11);
    if (phase == TRACEKIT_PHASE_FLOW_END)
        tracekit_draft_set_field(flow, "bp", "\"e\"");
    assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
}

/* A flow needs a span to start from, and one of a nanosecond nests in whatever is open. */
static void add_flow_to_task(tk_assembly *assembly, const tk_launch_task *task)
{
    if (task->earlier) {
        add_flow(assembly, task, TRACEKIT_PHASE_FLOW_BEGIN, task->earlier->end - 1);
    } else if (task->parent_pid) {
        tracekit_writer_set_thread(assembly->writer, task->parent_pid, task->parent_tid);
        tracekit_draft_add_int(
            add_span(assembly, task, birth_names[task->how], task->start - 1, task->start), "child",
            task->tid);
        add_flow(assembly, task, TRACEKIT_PHASE_FLOW_BEGIN, task->start - 1);
        tracekit_writer_set_thread(assembly->writer, task->pid, task->tid);
    } else {
        return;
    }
    add_flow(assembly, task, TRACEKIT_PHASE_FLOW_END, task->start);
}

/* NULL for a signal without one. libc has no portable call for this. */
static const char *signal_name(int number)
{
#define NAME(name) [SIG##name] = #name
    static const char *const names[] = {
        NAME(HUP),    NAME(INT),  NAME(QUIT),  NAME(ILL),  NAME(TRAP), NAME(ABRT),
        NAME(BUS),    NAME(FPE),  NAME(KILL),  NAME(USR1), NAME(SEGV), NAME(USR2),
        NAME(PIPE),   NAME(ALRM), NAME(TERM),  NAME(CHLD), NAME(CONT), NAME(STOP),
        NAME(TSTP),   NAME(TTIN), NAME(TTOU),  NAME(URG),  NAME(XCPU), NAME(XFSZ),
        NAME(VTALRM), NAME(PROF), NAME(WINCH), NAME(POLL), NAME(PWR),  NAME(SYS)};
#undef NAME
    return (size_t)number < TK_COUNT(names) ? names[number] : NULL;
}

static void add_status(tracekit_draft *span, int status)
{
    if (!WIFSIGNALED(status)) {
        tracekit_draft_add_int(span, "exit_status", WEXITSTATUS(status));
        return;
    }
    tracekit_draft_add_int(span, "signal", WTERMSIG(status));
    const char *name = signal_name(WTERMSIG(status));
    if (name)
        tracekit_draft_add_string(span, "signal_name", name);
}

static void add_outcome(tracekit_draft *span, const tk_launch_task *task)
{
    if (task->exit_state == TK_EXIT_RUNNING || task->exit_state == TK_EXIT_UNSEEN)
        tracekit_draft_add_bool(span, "unfinished", true);
    if (task->has_status)
        add_status(span, task->status);
    if (task->usage.peak_bytes) {
        tracekit_draft_add_int(span, "cpu_user_ns", task->usage.user_time);
        tracekit_draft_add_int(span, "cpu_system_ns", task->usage.system_time);
        tracekit_draft_add_int(span, "peak_memory_bytes", task->usage.peak_bytes);
    }
    const char *obstacle = tk_launch_task_obstacle(task);
    if (task->sandbox_time)
        tracekit_draft_add_int(span, "sandboxed_after_ns", task->sandbox_time - task->start);
    if (obstacle)
        tracekit_draft_add_string(span, "not_entered", obstacle);
}

static void name_thread(tk_assembly *assembly, tk_str name)
{
    tracekit_writer_name_thread(assembly->writer, terminated(assembly, name));
    assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
}

/* A process has the name of the last program that it ran. */
static void add_program(tk_assembly *assembly, const tk_launch_task *task)
{
    tk_str name = tk_command_name(task->command);
    if (task->exit_state != TK_EXIT_REPLACED) {
        assembly->totals[TRACEKIT_TOTAL_PROCESSES]++;
        assembly->totals[TRACEKIT_TOTAL_THREADS]++;
        assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
        tk_str given = task->process_name;
        tracekit_writer_name_process(assembly->writer,
                                     terminated(assembly, given.size ? given : name));
        name_thread(assembly, task->thread_name.size ? task->thread_name : name);
    }
    tracekit_draft *span =
        add_span(assembly, task, terminated(assembly, name), task->start, tk_launch_task_end(task));
    assembly->text.size = 0;
    tk_add_command_line(&assembly->text, task->command);
    tracekit_draft_add_text(span, "command", assembly->text.data, assembly->text.size);
    if (task->parent_pid)
        tracekit_draft_add_int(span, "parent", task->parent_pid);
    add_outcome(span, task);
}

/* A thread without a name of its own goes by the function that it runs. */
static void add_thread(tk_assembly *assembly, const tk_launch_task *task)
{
    tk_str routine =
        tk_assembly_function(assembly, task->program, task->routine, task->start, true);
    tk_str name = task->thread_name.size ? task->thread_name : routine;
    assembly->totals[TRACEKIT_TOTAL_THREADS]++;
    name_thread(assembly, name);
    tracekit_draft *span =
        add_span(assembly, task, terminated(assembly, name), task->start, tk_launch_task_end(task));
    tracekit_draft_add_text(span, "routine", routine.data, routine.size);
}

/* Whoever reads the trace later must learn of a loss that no process could write down. */
static void add_loss_notice(tk_assembly *assembly)
{
    const tk_process_tree *tree = &assembly->tree;
    bool is_incomplete = tree->facts.torn || assembly->misses_processes;
    for (size_t i = 0; i < tree->tasks.count; i++)
        is_incomplete |= tree->tasks.items[i]->loss.size != 0;
    if (!is_incomplete || assembly->has_loss_notice)
        return;
    tracekit_draft *notice = tracekit_writer_event(assembly->writer, TRACEKIT_PHASE_INSTANT,
                                                   TK_LOSS_CATEGORY, TK_LOSS_NAME, tree->start);
    tracekit_draft_set_field(notice, "s", "\"g\"");
    assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
}

void tk_assemble_tasks(tk_assembly *assembly)
{
    const tk_process_tree *tree = &assembly->tree;
    int64_t end = tree->start;
    for (size_t i = 0; i < tree->tasks.count; i++) {
        const tk_launch_task *task = tree->tasks.items[i];
        tracekit_writer_set_thread(assembly->writer, task->pid, task->tid);
        if (task == task->program)
            add_program(assembly, task);
        else
            add_thread(assembly, task);
        end = TK_MAX(end, tk_launch_task_end(task));
    }
    for (size_t i = 0; i < tree->tasks.count; i++) {
        const tk_launch_task *task = tree->tasks.items[i];
        tracekit_writer_set_thread(assembly->writer, task->pid, task->tid);
        add_flow_to_task(assembly, task);
    }
    add_loss_notice(assembly);
    assembly->totals[TRACEKIT_TOTAL_NANOSECONDS] = (uint64_t)(end - tree->start);
}
