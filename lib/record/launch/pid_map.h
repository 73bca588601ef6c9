/*
 * One id for each process and thread of a launch, whichever pid namespace it is in.
 *
 * A process whose parent is in another namespace has the pid that the parent knows it by. The
 * others there get ids above every real pid.
 */
#ifndef TK_RECORD_LAUNCH_PID_MAP_H
#define TK_RECORD_LAUNCH_PID_MAP_H

#include "base/arena.h"
#include "base/word_map.h"
#include "record/launch/journal.h"

/* All zeros is an empty map. Running out of memory sets `arena.failed`. */
typedef struct tk_pid_map {
    uint32_t own_namespace;
    int32_t made_count;
    tk_word_map bindings;
    tk_arena arena;
} tk_pid_map;

/* Rewrites the ids of a fact. Facts must come in the order of their times. */
void tk_pid_map_apply(tk_pid_map *map, tk_fact *fact);

/* The namespace in the name of a file PID-NAMESPACE..., or 0 if that is the launch's own. */
uint32_t tk_pid_map_namespace_of(const tk_pid_map *map, const char *path);

/* The id that stood for `pid` of that namespace at that time, or `pid` if no fact told of it. */
int64_t tk_pid_map_find(const tk_pid_map *map, uint32_t pid_namespace, int64_t pid, int64_t time);

void tk_pid_map_free(tk_pid_map *map);

#endif
