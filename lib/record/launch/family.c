#include "record/launch/family.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "record/launch/program.h"

/* A call of system or popen, and the child that it turned out to have started. */
typedef struct tk_shell {
    const tk_fact *opened;
    int32_t child;
    struct tk_shell *next;
} tk_shell;

/* The journal being played back. Running out of memory shows in the family's arena. */
typedef struct replay {
    tk_family *family;
    tk_word_map latest; /* from a tid to its tk_life * */
    tk_life spare;      /* stands in for a life that there was no memory for */
} replay;

static tk_life *latest(replay *play, int32_t tid)
{
    tk_life **life = tk_word_map_find(&play->latest, (uint64_t)tid);
    return life ? *life : NULL;
}

static tk_life *running(replay *play, int32_t tid)
{
    tk_life *life = latest(play, tid);
    return life && life->fate == TK_FATE_RUNNING ? life : NULL;
}

static void finish(tk_life *life, tk_fate fate, int64_t time)
{
    life->fate = fate;
    life->end = TK_MAX(time, life->start + 1);
}

static tk_life *add_life(replay *play, int32_t pid, int32_t tid, int64_t start)
{
    tk_life *before = latest(play, tid);
    if (before) {
        before->limit = TK_MIN(before->limit, start);
        if (before->fate == TK_FATE_RUNNING)
            before->fate = TK_FATE_UNSEEN;
    }
    tk_life *life = tk_arena_take(&play->family->arena, sizeof *life);
    tk_life **slot = life ? tk_word_map_get(&play->latest, (uint64_t)tid, NULL) : NULL;
    if (slot && TK_PUSH(play->family->lives, life)) {
        *slot = life;
    } else {
        play->family->arena.failed = true;
        life = &play->spare;
    }
    *life = (tk_life){.pid = pid, .tid = tid, .start = start, .end = start + 1};
    life->limit = INT64_MAX;
    life->program = life;
    return life;
}

static tk_life *add_child(replay *play, const tk_fact *birth)
{
    tk_life *child = add_life(play, birth->pid, birth->pid, birth->time + 1);
    tk_life *parent = latest(play, birth->birth.parent_pid);
    child->is_copy = child->is_loaded = true;
    if (parent) {
        child->parent_pid = parent->pid;
        child->parent_tid = birth->birth.parent_tid;
        child->how = TK_MIN(birth->birth.how, TK_BIRTH_THREAD);
        child->command = parent->exec ? parent->exec->text : parent->command;
        parent->is_copy = false;
    }
    return child;
}

/* A copy that does nothing but exec gets no span of its own. */
static tk_life *replace(replay *play, tk_life *old, int64_t time, tk_str command)
{
    tk_life *life = old;
    old->exec = NULL;
    if (!old->is_copy) {
        finish(old, TK_FATE_REPLACED, time);
        life = add_life(play, old->pid, old->pid, old->end);
        life->earlier = old;
        life->parent_pid = old->parent_pid;
        life->children = old->children;
    }
    life->command = command;
    life->exec_time = time;
    life->is_copy = life->is_loaded = false;
    life->is_followed = true;
    return life;
}

/* Takes the life's last exec, if it has one, to have succeeded. */
static tk_life *settle(replay *play, tk_life *life)
{
    const tk_entry *exec = life ? life->exec : NULL;
    if (!exec)
        return life;
    life = replace(play, life, exec->fact.time, exec->text);
    life->is_followed = exec->fact.exec.is_followed;
    return life;
}

/* A process that no one announced comes from system, popen, or a program that we cannot enter. */
static tk_life *add_stranger(replay *play, const tk_fact *loaded)
{
    tk_fact birth = *loaded;
    birth.birth.parent_tid = birth.birth.parent_pid;
    tk_life *parent = latest(play, birth.birth.parent_pid);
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
    tk_life *life = running(play, entry->fact.pid);
    bool announced = life && life->exec && !tk_command_hides(life->exec->text, entry->text);
    life = life ? settle(play, life) : add_stranger(play, &entry->fact);
    if (!announced)
        life = replace(play, life, entry->fact.time, entry->text);
    life->is_loaded = true;
}

static void on_exited(tk_life *life, const tk_fact *fact)
{
    finish(life, TK_FATE_ENDED, fact->time);
    life->status = fact->death.status;
    life->usage = fact->death.usage;
    life->has_status = true;
}

/* The parent has the last word on the status: a process can still crash while it exits. */
static tk_life *bury(replay *play, int32_t pid, int status, int64_t time)
{
    tk_life *life = settle(play, latest(play, pid));
    if (!life || life->program != life || life->limit != INT64_MAX)
        return NULL;
    if (life->fate == TK_FATE_RUNNING)
        finish(life, TK_FATE_ENDED, time);
    life->limit = time;
    life->status = status;
    life->has_status = true;
    return life;
}

/* What wait reports includes the children that the process has waited for in turn. */
static void on_reaped(replay *play, const tk_fact *fact)
{
    tk_usage usage = fact->death.usage;
    tk_life *parent = latest(play, fact->pid);
    if (parent) {
        parent->children.user_time += usage.user_time;
        parent->children.system_time += usage.system_time;
    }
    tk_life *life = bury(play, fact->death.pid, fact->death.status, fact->time);
    if (life && !life->usage.peak_bytes) {
        usage.user_time = TK_MAX(usage.user_time - life->children.user_time, 0);
        usage.system_time = TK_MAX(usage.system_time - life->children.system_time, 0);
        life->usage = usage;
    }
}

static void on_shell_opened(replay *play, tk_life *life, const tk_fact *fact)
{
    tk_shell *shell = tk_arena_take(&play->family->arena, sizeof *shell);
    if (shell) {
        *shell = (tk_shell){.opened = fact, .next = life->shells};
        life->shells = shell;
    }
}

static void on_shell_closed(replay *play, tk_life *life, const tk_fact *fact)
{
    for (tk_shell **link = &life->shells; *link; link = &(*link)->next) {
        tk_shell *shell = *link;
        if (shell->opened->shell.key == fact->shell.key) {
            *link = shell->next;
            if (shell->child && fact->shell.status != -1)
                bury(play, shell->child, fact->shell.status, fact->time);
            return;
        }
    }
}

static void on_thread_started(replay *play, tk_life *program, const tk_fact *fact)
{
    tk_life *thread = add_life(play, fact->pid, fact->tid, fact->time + 1);
    thread->program = program;
    thread->routine = fact->thread.routine;
    thread->parent_pid = fact->pid;
    thread->parent_tid = fact->thread.creator;
    thread->how = TK_BIRTH_THREAD;
    program->is_copy = false;
}

static void on_thread_fact(tk_life *thread, const tk_entry *entry)
{
    if (!thread || thread->pid != entry->fact.pid)
        return;
    if (entry->text.size)
        thread->thread_name = entry->text;
    if (entry->fact.kind == TK_FACT_THREAD_ENDED)
        finish(thread, TK_FATE_ENDED, entry->fact.time);
}

static void on_mapped(replay *play, tk_life *life, const tk_entry *entry)
{
    const tk_mapping *added = &entry->fact.mapping;
    for (const tk_mapped *mapped = life->mapped; mapped; mapped = mapped->earlier) {
        const tk_mapping *old = &mapped->entry->fact.mapping;
        if (old->start >= added->end || added->start >= old->end)
            continue;
        if (memcmp(old, added, sizeof *old) == 0)
            return;
        life->is_remapped = true;
        break;
    }
    tk_mapped *mapped = tk_arena_take(&play->family->arena, sizeof *mapped);
    if (mapped) {
        *mapped = (tk_mapped){entry, life->mapped};
        life->mapped = mapped;
    }
    life->is_copy = false;
}

/* A fact that a process tells about itself. */
static void apply_to(replay *play, tk_life *life, const tk_entry *entry)
{
    const tk_fact *fact = &entry->fact;
    tk_life_extend(life, fact->time);
    switch (fact->kind) {
    case TK_FACT_EXEC:
        life->exec = entry;
        break;
    case TK_FACT_EXEC_FAILED:
        life->exec = NULL;
        break;
    case TK_FACT_EXITED:
        on_exited(life, fact);
        break;
    case TK_FACT_SHELL_OPENED:
        on_shell_opened(play, life, fact);
        break;
    case TK_FACT_SHELL_CLOSED:
        on_shell_closed(play, life, fact);
        break;
    case TK_FACT_THREAD_STARTED:
        on_thread_started(play, life, fact);
        break;
    case TK_FACT_THREAD_NAMED:
    case TK_FACT_THREAD_ENDED:
        on_thread_fact(running(play, fact->tid), entry);
        break;
    case TK_FACT_MAPPED:
        on_mapped(play, life, entry);
        break;
    case TK_FACT_LOST:
        life->loss = entry->text;
        break;
    default:
        break;
    }
}

static void apply(replay *play, const tk_entry *entry)
{
    tk_life *life = latest(play, entry->fact.pid);
    if (entry->fact.kind == TK_FACT_CLOCK)
        play->family->wall_base = entry->fact.wall_base;
    else if (entry->fact.kind == TK_FACT_BORN)
        add_child(play, &entry->fact);
    else if (entry->fact.kind == TK_FACT_LOADED)
        on_loaded(play, entry);
    else if (entry->fact.kind == TK_FACT_REAPED)
        on_reaped(play, &entry->fact);
    else if (life)
        apply_to(play, life, entry);
}

static void close_running(replay *play)
{
    tk_family *family = play->family;
    for (size_t i = 0; i < family->lives.count; i++) {
        tk_life *life = family->lives.items[i];
        if (life != life->program || settle(play, life) != life || life->fate != TK_FATE_RUNNING)
            continue;
        if (!tk_process_is_alive(life->pid))
            life->fate = TK_FATE_UNSEEN;
        else
            tk_life_extend(life, family->end);
    }
}

static int compare_lives(const void *left, const void *right)
{
    const tk_life *a = *(tk_life *const *)left;
    const tk_life *b = *(tk_life *const *)right;
    if (a->tid != b->tid)
        return a->tid < b->tid ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

tracekit_status tk_family_read(tk_family *family, const char *journal, tk_error *error)
{
    TK_TRY(tk_facts_read(&family->facts, journal, error));
    size_t count = family->facts.entries.count;
    if (count == 0)
        return TRACEKIT_OK;
    family->start = family->facts.entries.items[0].fact.time;
    family->end = TK_LAST(family->facts.entries).fact.time;

    replay play = {.family = family, .latest = TK_WORD_MAP_OF(tk_life *)};
    for (size_t i = 0; i < count && !family->arena.failed; i++)
        apply(&play, &family->facts.entries.items[i]);
    close_running(&play);
    tk_word_map_free(&play.latest);
    if (family->arena.failed)
        return tk_fail_memory(error);
    if (family->lives.count)
        qsort(family->lives.items, family->lives.count, sizeof(tk_life *), compare_lives);
    return TRACEKIT_OK;
}

tk_life *tk_family_find(const tk_family *family, int64_t tid, int64_t time)
{
    size_t low = 0;
    size_t high = family->lives.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const tk_life *life = family->lives.items[middle];
        if (life->tid < tid || (life->tid == tid && life->start <= time))
            low = middle + 1;
        else
            high = middle;
    }
    return low && family->lives.items[low - 1]->tid == tid ? family->lives.items[low - 1] : NULL;
}

static void push_end(tk_life *life, int64_t time)
{
    int64_t after = tk_add_clamped(time, 1);
    life->end = TK_MAX(life->end, TK_MIN(after, life->limit));
}

void tk_life_extend(tk_life *life, int64_t time)
{
    push_end(life, time);
    push_end(life->program, time);
}

int64_t tk_life_end(const tk_life *life)
{
    return life->fate == TK_FATE_RUNNING ? TK_MAX(life->end, life->program->end) : life->end;
}

const char *tk_life_obstacle(const tk_life *program)
{
    if (program->is_loaded)
        return NULL;
    if (!program->is_followed)
        return "its environment was cleared or replaced";
    const char *obstacle = tk_command_obstacle(program->command);
    bool died_young = program->has_status && WIFSIGNALED(program->status);
    return obstacle || died_young ? obstacle : "it did not load the preloaded library";
}

const tk_entry *tk_life_mapping(const tk_life *program, uint64_t address, int64_t time)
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

void tk_family_free(tk_family *family)
{
    tk_facts_free(&family->facts);
    tk_arena_free(&family->arena);
    free(family->lives.items);
}
