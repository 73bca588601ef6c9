#include "record/launch/pid_map.h"

#include <stdlib.h>

#include "base/text_parts.h"

enum {
    FIRST_MADE_ID = 1 << 22 /* Linux's PID_MAX_LIMIT */
};

/* The kernel gives the number of a namespace that has ended to the next. */
typedef struct binding {
    int64_t since;
    int32_t id;
    struct binding *earlier;
} binding;

static uint64_t key_of(uint32_t pid_namespace, int64_t pid)
{
    return (uint64_t)pid_namespace << 32 | (uint32_t)pid;
}

static bool is_foreign(const tk_pid_map *map, uint32_t pid_namespace)
{
    return pid_namespace && pid_namespace != map->own_namespace;
}

static void bind(tk_pid_map *map, uint32_t pid_namespace, int32_t pid, int32_t id, int64_t time)
{
    if (!map->bindings.slot_words)
        map->bindings = TK_WORD_MAP_OF(binding *);
    binding *made = tk_arena_take(&map->arena, sizeof *made);
    binding **slot =
        made ? tk_word_map_get(&map->bindings, key_of(pid_namespace, pid), NULL) : NULL;
    if (slot) {
        *made = (binding){time, id, *slot};
        *slot = made;
    }
    map->arena.failed |= !slot;
}

static const binding *latest(const tk_pid_map *map, uint32_t pid_namespace, int64_t pid)
{
    binding *const *slot = map->bindings.count && pid == (int32_t)pid
                               ? tk_word_map_find(&map->bindings, key_of(pid_namespace, pid))
                               : NULL;
    return slot ? *slot : NULL;
}

static void rewrite(tk_pid_map *map, uint32_t pid_namespace, int32_t *pid)
{
    if (!*pid || !is_foreign(map, pid_namespace))
        return;
    const binding *known = latest(map, pid_namespace, *pid);
    int32_t id = known ? known->id : FIRST_MADE_ID + map->made_count++;
    if (!known)
        bind(map, pid_namespace, *pid, id, INT64_MIN);
    *pid = id;
}

static void rewrite_birth(tk_pid_map *map, tk_fact *fact)
{
    tk_birth_fact *birth = &fact->birth;
    uint32_t outer = birth->parent_namespace ? birth->parent_namespace : fact->pid_namespace;
    rewrite(map, outer, &birth->parent_pid);
    rewrite(map, outer, &birth->parent_tid);
    rewrite(map, outer, &birth->outer_pid);
    if (birth->outer_pid)
        bind(map, fact->pid_namespace, fact->pid, birth->outer_pid, fact->time);
}

void tk_pid_map_apply(tk_pid_map *map, tk_fact *fact)
{
    if (fact->kind == TK_FACT_CLOCK)
        map->own_namespace = fact->pid_namespace;
    else if (fact->kind == TK_FACT_BORN || fact->kind == TK_FACT_LOADED)
        rewrite_birth(map, fact);
    else if (fact->kind == TK_FACT_REAPED)
        rewrite(map, fact->pid_namespace, &fact->death.pid);
    else if (fact->kind == TK_FACT_THREAD_STARTED)
        rewrite(map, fact->pid_namespace, &fact->thread.creator);
    rewrite(map, fact->pid_namespace, &fact->pid);
    rewrite(map, fact->pid_namespace, &fact->tid);
}

uint32_t tk_pid_map_namespace_of(const tk_pid_map *map, const char *path)
{
    const char *dash = strchr(tk_base_name(tk_str_from(path)).data, '-');
    uint32_t pid_namespace = dash ? (uint32_t)strtoul(dash + 1, NULL, 10) : 0;
    return is_foreign(map, pid_namespace) ? pid_namespace : 0;
}

int64_t tk_pid_map_find(const tk_pid_map *map, uint32_t pid_namespace, int64_t pid, int64_t time)
{
    const binding *found = latest(map, pid_namespace, pid);
    while (found && found->since > time && found->earlier)
        found = found->earlier;
    return found ? found->id : pid;
}

void tk_pid_map_free(tk_pid_map *map)
{
    tk_word_map_free(&map->bindings);
    tk_arena_free(&map->arena);
}
