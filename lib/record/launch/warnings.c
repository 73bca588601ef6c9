/* Saying what a recording lacks, once for each reason. */
#include <stdio.h>

#include "model/notice.h"
#include "record/launch/assemble.h"
#include "record/launch/program.h"

enum {
    MOST_REASONS = 8 /* further ones count with the last */
};

typedef struct warning {
    const char *rule;
    tk_str (*reason)(const tk_launch_task *program); /* empty if it does not apply */
    const char *before;
    const char *after;
} warning;

/* The programs that have one reason, and the first as an example. */
typedef struct group {
    const tk_launch_task *first;
    tk_str reason;
    size_t count;
} group;

static tk_str why_not_entered(const tk_launch_task *program)
{
    const char *obstacle = tk_launch_task_obstacle(program);
    return tk_str_from(obstacle ? obstacle : "");
}

static tk_str why_running(const tk_launch_task *program)
{
    return tk_str_from(program->exit_state == TK_EXIT_RUNNING ? "still running" : "");
}

static tk_str why_incomplete(const tk_launch_task *program)
{
    return program->loss;
}

static tk_str why_stopped(const tk_launch_task *program)
{
    return tk_str_from(program->sandbox_time ? "it set a seccomp filter" : "");
}

static tk_str why_misnested(const tk_launch_task *program)
{
    return tk_str_from(program->has_switched_stacks ? "it switched stacks, as fibers do" : "");
}

static void warn(const tk_assembly *assembly, const warning *kind)
{
    group groups[MOST_REASONS] = {{0}};
    for (size_t i = 0; i < assembly->tree.tasks.count; i++) {
        const tk_launch_task *task = assembly->tree.tasks.items[i];
        tk_str reason = task == task->program ? kind->reason(task) : TK_STR("");
        if (!reason.size)
            continue;
        group *same = groups;
        while (same < groups + MOST_REASONS - 1 && same->count &&
               !tk_str_equal(same->reason, reason))
            same++;
        if (!same->count || task->start < same->first->start)
            *same = (group){task, reason, same->count};
        same->count++;
    }
    for (const group *each = groups; each < groups + MOST_REASONS && each->count; each++) {
        char others[48] = "";
        if (each->count > 1)
            (void)snprintf(others, sizeof others, " (and %zu more)", each->count - 1);
        tk_notify(assembly->options, TRACEKIT_NOTICE_WARNING, kind->rule, NULL, "%.*s%s: %s%.*s%s",
                  TK_STR_ARGS(tk_command_name(each->first->command)), others, kind->before,
                  TK_STR_ARGS(each->reason), kind->after);
    }
}

void tk_assembly_warn(const tk_assembly *assembly)
{
    static const warning kinds[] = {
        {"record-not-entered", why_not_entered, "",
         ", so the trace has its span but not its threads, calls or samples"},
        {"record-still-running", why_running, "", "; what it does from now on is not in the trace"},
        {"record-events-lost", why_incomplete, "the recording is incomplete: ", ""},
        {"record-sandboxed", why_stopped, "",
         ", so recording stopped there, for its later children too"},
        {"record-stacks-switched", why_misnested, "",
         ", so the lengths and nesting of its function calls may be wrong"},
    };
    for (size_t i = 0; i < TK_COUNT(kinds); i++)
        warn(assembly, &kinds[i]);
    if (assembly->tree.facts.torn || assembly->misses_processes)
        tk_notify(assembly->options, TRACEKIT_NOTICE_WARNING, "record-events-lost", NULL,
                  "some processes are missing or incomplete, as they could not write to %s",
                  tk_temp_dir(assembly->options));
}
