/* A span for each program and thread, and an arrow from where it was started. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/wait.h>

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

static const char *category_of(const tk_life *life)
{
    return life == life->program ? "process" : "thread";
}

static tracekit_draft *add_span(tk_assembly *assembly, const tk_life *life, const char *name,
                                int64_t start, int64_t end)
{
    assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
    return tracekit_writer_span(assembly->writer, category_of(life), name, start, end - start);
}

static void add_flow(tk_assembly *assembly, const tk_life *life, int phase, int64_t time)
{
    const char *name = life->earlier ? "exec" : birth_names[life->how];
    tracekit_draft *flow =
        tracekit_writer_event(assembly->writer, phase, category_of(life), name, time);
    tracekit_draft_set_id(flow, tk_hash_pair((uint64_t)life->tid, (uint64_t)life->start) >> 11);
    if (phase == TRACEKIT_PHASE_FLOW_END)
        tracekit_draft_set_field(flow, "bp", "\"e\"");
    assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
}

/* An arrow needs a span to start from, and one of a nanosecond nests in whatever is open. */
static void add_arrow(tk_assembly *assembly, const tk_life *life)
{
    if (life->earlier) {
        add_flow(assembly, life, TRACEKIT_PHASE_FLOW_BEGIN, life->earlier->end - 1);
    } else if (life->parent_pid) {
        tracekit_writer_set_thread(assembly->writer, life->parent_pid, life->parent_tid);
        tracekit_draft_add_int(
            add_span(assembly, life, birth_names[life->how], life->start - 1, life->start), "child",
            life->tid);
        add_flow(assembly, life, TRACEKIT_PHASE_FLOW_BEGIN, life->start - 1);
        tracekit_writer_set_thread(assembly->writer, life->pid, life->tid);
    } else {
        return;
    }
    add_flow(assembly, life, TRACEKIT_PHASE_FLOW_END, life->start);
}

static void add_status(tracekit_draft *span, int status)
{
    if (!WIFSIGNALED(status)) {
        tracekit_draft_add_int(span, "exit_status", WEXITSTATUS(status));
        return;
    }
    tracekit_draft_add_int(span, "signal", WTERMSIG(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    if (name)
        tracekit_draft_add_string(span, "signal_name", name);
}

static void add_outcome(tracekit_draft *span, const tk_life *life)
{
    if (life->fate == TK_FATE_RUNNING || life->fate == TK_FATE_UNSEEN)
        tracekit_draft_add_bool(span, "unfinished", true);
    if (life->has_status)
        add_status(span, life->status);
    if (life->usage.peak_bytes) {
        tracekit_draft_add_int(span, "cpu_user_ns", life->usage.user_time);
        tracekit_draft_add_int(span, "cpu_system_ns", life->usage.system_time);
        tracekit_draft_add_int(span, "peak_memory_bytes", life->usage.peak_bytes);
    }
    const char *obstacle = tk_life_obstacle(life);
    if (obstacle)
        tracekit_draft_add_string(span, "not_entered", obstacle);
}

static void name_thread(tk_assembly *assembly, tk_str name)
{
    tracekit_writer_name_thread(assembly->writer, terminated(assembly, name));
    assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
}

/* A process has the name of the last program that it ran. */
static void add_program(tk_assembly *assembly, const tk_life *life)
{
    tk_str name = tk_command_name(life->command);
    if (life->fate != TK_FATE_REPLACED) {
        assembly->totals[TRACEKIT_TOTAL_PROCESSES]++;
        assembly->totals[TRACEKIT_TOTAL_THREADS]++;
        assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
        tk_str given = life->process_name;
        tracekit_writer_name_process(assembly->writer,
                                     terminated(assembly, given.size ? given : name));
        name_thread(assembly, life->thread_name.size ? life->thread_name : name);
    }
    tracekit_draft *span =
        add_span(assembly, life, terminated(assembly, name), life->start, tk_life_end(life));
    assembly->text.size = 0;
    tk_add_command_line(&assembly->text, life->command);
    tracekit_draft_add_text(span, "command", assembly->text.data, assembly->text.size);
    if (life->parent_pid)
        tracekit_draft_add_int(span, "parent", life->parent_pid);
    add_outcome(span, life);
}

/* A thread without a name of its own goes by the function that it runs. */
static void add_thread(tk_assembly *assembly, const tk_life *life)
{
    tk_str routine =
        tk_assembly_function(assembly, life->program, life->routine, life->start, true);
    tk_str name = life->thread_name.size ? life->thread_name : routine;
    assembly->totals[TRACEKIT_TOTAL_THREADS]++;
    name_thread(assembly, name);
    tracekit_draft *span =
        add_span(assembly, life, terminated(assembly, name), life->start, tk_life_end(life));
    tracekit_draft_add_text(span, "routine", routine.data, routine.size);
}

void tk_assemble_lives(tk_assembly *assembly)
{
    const tk_family *family = &assembly->family;
    int64_t end = family->start;
    for (size_t i = 0; i < family->lives.count; i++) {
        const tk_life *life = family->lives.items[i];
        tracekit_writer_set_thread(assembly->writer, life->pid, life->tid);
        if (life == life->program)
            add_program(assembly, life);
        else
            add_thread(assembly, life);
        end = TK_MAX(end, tk_life_end(life));
    }
    for (size_t i = 0; i < family->lives.count; i++) {
        const tk_life *life = family->lives.items[i];
        tracekit_writer_set_thread(assembly->writer, life->pid, life->tid);
        add_arrow(assembly, life);
    }
    assembly->totals[TRACEKIT_TOTAL_NANOSECONDS] = (uint64_t)(end - family->start);
}
