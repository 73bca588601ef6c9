#include "record/launch/process_tree.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "record/launch/program.h"

/* A call of system or popen, and the child that it turned out to have started. */
typedef struct tk_shell {
    const tk_fact *opened;
    int32_t child;
    struct tk_shell *next;
} tk_shell;

/* The journal being played back. Running out of memory shows in the tree's arena. */
typedef struct replay {
    tk_process_tree *tree;
    tk_word_map latest;   /* from a tid to its tk_launch_task * */
    tk_launch_task spare; /* stands in for a task that there was no memory for */
} replay;

static tk_launch_task *latest(replay *play, int32_t tid)
{
    tk_launch_task **task = tk_word_map_find(&play->latest, (uint64_t)tid);
    return task ? *task : NULL;
}

static tk_launch_task *running(replay *play, int32_t tid)
{
    tk_launch_task *task = latest(play, tid);
    return task && task->exit_state == TK_EXIT_RUNNING ? task : NULL;
}

static void finish(tk_launch_task *task, tk_exit_state exit_state, int64_t time)
{
    task->exit_state = exit_state;
    task->end = TK_MAX(time, task->start + 1);
}

static tk_launch_task *add_task(replay *play, int32_t pid, int32_t tid, int64_t start)
{
    tk_launch_task *before = latest(play, tid);
    if (before) {
        before->limit = TK_MIN(before->limit, start);
        if (before->exit_state == TK_EXIT_RUNNING)
            before->exit_state = TK_EXIT_UNSEEN;
    }
    tk_launch_task *task = tk_arena_take(&play->tree->arena, sizeof *task);
    tk_launch_task **slot = task ? tk_word_map_get(&play->latest, (uint64_t)tid, NULL) : NULL;
    if (slot && TK_PUSH(play->tree->tasks, task)) {
        *slot = task;
    } else {
        play->tree->arena.failed = true;
        task = &play->spare;
    }
    *task = (tk_launch_task){.pid = pid, .tid = tid, .start = start, .end = start + 1};
    task->limit = INT64_MAX;
    task->program = task;
    return task;
}

static tk_launch_task *add_child(replay *play, const tk_fact *birth)
{
    tk_launch_task *child = add_task(play, birth->pid, birth->pid, birth->time + 1);
    tk_launch_task *parent = latest(play, birth->birth.parent_pid);
    child->is_copy = child->is_loaded = true;
    if (parent) {
        child->parent_pid = parent->pid;
        child->parent_tid = birth->birth.parent_tid;
        child->how = TK_MIN(birth->birth.how, TK_BIRTH_THREAD);
        child->command = parent->exec ? parent->exec->text : parent->command;
        /* With an exec pending, the child is that of a program that was not entered. */
        parent->is_copy = parent->is_copy && parent->exec;
    }
    return child;
}

/* A copy that does nothing but exec gets no span of its own. */
static tk_launch_task *replace(replay *play, tk_launch_task *old, int64_t time, tk_str command)
{
    tk_launch_task *task = old;
    old->exec = NULL;
    if (!old->is_copy) {
        finish(old, TK_EXIT_REPLACED, time);
        task = add_task(play, old->pid, old->pid, old->end);
        task->earlier = old;
        task->parent_pid = old->parent_pid;
        task->children = old->children;
    }
    task->command = command;
    task->exec_time = time;
    task->is_copy = task->is_loaded = false;
    task->is_followed = true;
    return task;
}

/* Takes the task's last exec, if it has one, to have succeeded. */
static tk_launch_task *confirm_exec(replay *play, tk_launch_task *task)
{
    const tk_entry *exec = task ? task->exec : NULL;
    if (!exec)
        return task;
    task = replace(play, task, exec->fact.time, exec->text);
    task->is_followed = exec->fact.exec.is_followed;
    return task;
}

/* A process that no one announced comes from system, popen, or a program that we cannot enter. */
static tk_launch_task *add_unannounced(replay *play, const tk_fact *loaded)
{
    tk_fact birth = *loaded;
    birth.birth.parent_tid = birth.birth.parent_pid;
    tk_launch_task *parent = latest(play, birth.birth.parent_pid);
    tk_shell *oldest = NULL;
    for (tk_shell *shell = parent ? parent->shells : NULL; shell; shell = shell->next) {
        if (!shell->child)
            oldest = shell;
    }
    if (oldest) {
        oldest->child = birth.pid;
        birth.time = oldest->opened->time;
        birth.birth.parent_tid = oldest->opened->tid;
        birth.birth.how = oldest->opened->shell.how;
    }
    return add_child(play, &birth);
}

static void on_loaded(replay *play, const tk_entry *entry)
{
    tk_launch_task *task = running(play, entry->fact.pid);
    bool announced = task && task->exec && !tk_command_hides(task->exec->text, entry->text);
    task = task ? confirm_exec(play, task) : add_unannounced(play, &entry->fact);
    if (!announced)
        task = replace(play, task, entry->fact.time, entry->text);
    task->is_loaded = true;
}

static void on_exited(tk_launch_task *task, const tk_fact *fact)
{
    finish(task, TK_EXIT_ENDED, fact->time);
    task->status = fact->death.status;
    task->usage = fact->death.usage;
    task->has_status = true;
}

/* The status that the parent saw wins: a process can still crash while it exits. */
static tk_launch_task *reap(replay *play, int32_t pid, int status, int64_t time)
{
    tk_launch_task *task = confirm_exec(play, latest(play, pid));
    if (!task || task->program != task || task->limit != INT64_MAX)
        return NULL;
    if (task->exit_state == TK_EXIT_RUNNING)
        finish(task, TK_EXIT_ENDED, time);
    task->limit = time;
    task->status = status;
    task->has_status = true;
    return task;
}

/* What wait reports includes the children that the process has waited for in turn. */
static void on_reaped(replay *play, const tk_fact *fact)
{
    tk_usage usage = fact->death.usage;
    tk_launch_task *parent = latest(play, fact->pid);
    if (parent) {
        parent->children.user_time += usage.user_time;
        parent->children.system_time += usage.system_time;
    }
    tk_launch_task *task = reap(play, fact->death.pid, fact->death.status, fact->time);
    if (task && !task->usage.peak_bytes) {
        usage.user_time = TK_MAX(usage.user_time - task->children.user_time, 0);
        usage.system_time = TK_MAX(usage.system_time - task->children.system_time, 0);
        task->usage = usage;
    }
}

static void on_shell_opened(replay *play, tk_launch_task *task, const tk_fact *fact)
{
    tk_shell *shell = tk_arena_take(&play->tree->arena, sizeof *shell);
    if (shell) {
        *shell = (tk_shell){.opened = fact, .next = task->shells};
        task->shells = shell;
    }
}

static void on_shell_closed(replay *play, tk_launch_task *task, const tk_fact *fact)
{
    for (tk_shell **link = &task->shells; *link; link = &(*link)->next) {
        tk_shell *shell = *link;
        if (shell->opened->shell.key == fact->shell.key) {
            *link = shell->next;
            if (shell->child && fact->shell.status != -1)
                reap(play, shell->child, fact->shell.status, fact->time);
            return;
        }
    }
}

static void on_thread_started(replay *play, tk_launch_task *program, const tk_fact *fact)
{
    tk_launch_task *thread = add_task(play, fact->pid, fact->tid, fact->time + 1);
    thread->program = program;
    thread->routine = fact->thread.routine;
    thread->parent_pid = fact->pid;
    thread->parent_tid = fact->thread.creator;
    thread->how = TK_BIRTH_THREAD;
    program->is_copy = false;
}

static void on_thread_fact(tk_launch_task *thread, const tk_entry *entry)
{
    if (!thread || thread->pid != entry->fact.pid)
        return;
    if (entry->text.size)
        thread->thread_name = entry->text;
    if (entry->fact.kind == TK_FACT_THREAD_ENDED)
        finish(thread, TK_EXIT_ENDED, entry->fact.time);
}

static void on_mapped(replay *play, tk_launch_task *task, const tk_entry *entry)
{
    const tk_mapping *added = &entry->fact.mapping;
    for (const tk_mapped *mapped = task->mapped; mapped; mapped = mapped->earlier) {
        const tk_mapping *old = &mapped->entry->fact.mapping;
        if (old->start >= added->end || added->start >= old->end)
            continue;
        if (memcmp(old, added, sizeof *old) == 0)
            return;
        task->is_remapped = true;
        break;
    }
    tk_mapped *mapped = tk_arena_take(&play->tree->arena, sizeof *mapped);
    if (mapped) {
        *mapped = (tk_mapped){entry, task->mapped};
        task->mapped = mapped;
    }
    task->is_copy = false;
}

/* A fact that a process tells about itself. */
static void apply_to(replay *play, tk_launch_task *task, const tk_entry *entry)
{
    const tk_fact *fact = &entry->fact;
    tk_launch_task_extend(task, fact->time);
    switch (fact->kind) {
    case TK_FACT_EXEC:
        task->exec = entry;
        break;
    case TK_FACT_EXEC_FAILED:
        task->exec = NULL;
        break;
    case TK_FACT_EXITED:
        on_exited(task, fact);
        break;
    case TK_FACT_SHELL_OPENED:
        on_shell_opened(play, task, fact);
        break;
    case TK_FACT_SHELL_CLOSED:
        on_shell_closed(play, task, fact);
        break;
    case TK_FACT_THREAD_STARTED:
        on_thread_started(play, task, fact);
        break;
    case TK_FACT_THREAD_NAMED:
    case TK_FACT_THREAD_ENDED:
        on_thread_fact(running(play, fact->tid), entry);
        break;
    case TK_FACT_MAPPED:
        on_mapped(play, task, entry);
        break;
    case TK_FACT_LOST:
        task->loss = entry->text;
        break;
    case TK_FACT_SANDBOXED:
    case TK_FACT_SANDBOX_FAILED:
        task->sandbox_time = fact->kind == TK_FACT_SANDBOXED ? fact->time : 0;
        break;
    case TK_FACT_STACKS_SWITCHED:
        task->has_switched_stacks = true;
        break;
    default:
        break;
    }
}

static void apply(replay *play, const tk_entry *entry)
{
    tk_launch_task *task = latest(play, entry->fact.pid);
    if (entry->fact.kind == TK_FACT_CLOCK)
        play->tree->wall_base = entry->fact.wall_base;
    else if (entry->fact.kind == TK_FACT_BORN)
        add_child(play, &entry->fact);
    else if (entry->fact.kind == TK_FACT_LOADED)
        on_loaded(play, entry);
    else if (entry->fact.kind == TK_FACT_REAPED)
        on_reaped(play, &entry->fact);
    else if (task)
        apply_to(play, task, entry);
}

static void close_running(replay *play)
{
    tk_process_tree *tree = play->tree;
    for (size_t i = 0; i < tree->tasks.count; i++) {
        tk_launch_task *task = tree->tasks.items[i];
        if (task != task->program || confirm_exec(play, task) != task ||
            task->exit_state != TK_EXIT_RUNNING)
            continue;
        if (!tk_process_is_alive(task->pid))
            task->exit_state = TK_EXIT_UNSEEN;
        else
            tk_launch_task_extend(task, tree->end);
    }
}

static int compare_tasks(const void *left, const void *right)
{
    const tk_launch_task *a = *(tk_launch_task *const *)left;
    const tk_launch_task *b = *(tk_launch_task *const *)right;
    if (a->tid != b->tid)
        return a->tid < b->tid ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

tracekit_status tk_process_tree_read(tk_process_tree *tree, const char *journal, tk_error *error)
{
    TK_TRY(tk_facts_read(&tree->facts, journal, error));
    size_t count = tree->facts.entries.count;
    if (count == 0)
        return TRACEKIT_OK;
    tree->start = tree->facts.entries.items[0].fact.time;
    tree->end = TK_LAST(tree->facts.entries).fact.time;

    replay play = {.tree = tree, .latest = TK_WORD_MAP_OF(tk_launch_task *)};
    for (size_t i = 0; i < count && !tree->arena.failed; i++) {
        tk_pid_map_apply(&tree->pids, &tree->facts.entries.items[i].fact);
        apply(&play, &tree->facts.entries.items[i]);
    }
    close_running(&play);
    tk_word_map_free(&play.latest);
    if (tree->arena.failed || tree->pids.arena.failed)
        return tk_fail_memory(error);
    if (tree->tasks.count)
        qsort(tree->tasks.items, tree->tasks.count, sizeof(tk_launch_task *), compare_tasks);
    return TRACEKIT_OK;
}

tk_launch_task *tk_process_tree_find(const tk_process_tree *tree, int64_t tid, int64_t time)
{
    size_t low = 0;
    size_t high = tree->tasks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const tk_launch_task *task = tree->tasks.items[middle];
        if (task->tid < tid || (task->tid == tid && task->start <= time))
            low = middle + 1;
        else
            high = middle;
    }
    return low && tree->tasks.items[low - 1]->tid == tid ? tree->tasks.items[low - 1] : NULL;
}

static void push_end(tk_launch_task *task, int64_t time)
{
    int64_t after = tk_add_clamped(time, 1);
    task->end = TK_MAX(task->end, TK_MIN(after, task->limit));
}

void tk_launch_task_extend(tk_launch_task *task, int64_t time)
{
    push_end(task, time);
    push_end(task->program, time);
}

int64_t tk_launch_task_end(const tk_launch_task *task)
{
    return task->exit_state == TK_EXIT_RUNNING ? TK_MAX(task->end, task->program->end) : task->end;
}

const char *tk_launch_task_obstacle(const tk_launch_task *program)
{
    if (program->is_loaded)
        return NULL;
    if (!program->is_followed)
        return "its environment was cleared or replaced";
    const char *obstacle = tk_command_obstacle(program->command);
    bool was_killed = program->has_status && WIFSIGNALED(program->status);
    return obstacle || was_killed ? obstacle : "it did not load the preloaded library";
}

const tk_entry *tk_launch_task_mapping(const tk_launch_task *program, uint64_t address,
                                       int64_t time)
{
    const tk_entry *found = NULL;
    for (const tk_mapped *mapped = program->mapped; mapped; mapped = mapped->earlier) {
        if (!tk_mapping_holds(&mapped->entry->fact.mapping, address))
            continue;
        found = mapped->entry;
        if (found->fact.time <= time)
            break;
    }
    return found;
}

void tk_process_tree_free(tk_process_tree *tree)
{
    tk_facts_free(&tree->facts);
    tk_pid_map_free(&tree->pids);
    tk_arena_free(&tree->arena);
    free(tree->tasks.items);
}
