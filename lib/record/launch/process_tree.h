/* The processes and threads of a launch, as the journal records them. */
#ifndef TK_RECORD_LAUNCH_PROCESS_TREE_H
#define TK_RECORD_LAUNCH_PROCESS_TREE_H

#include "base/arena.h"
#include "base/word_map.h"
#include "record/launch/facts.h"
#include "record/launch/pid_map.h"

typedef enum tk_exit_state {
    TK_EXIT_RUNNING, /* when the recording ended */
    TK_EXIT_ENDED,
    TK_EXIT_REPLACED, /* by exec */
    TK_EXIT_UNSEEN    /* it has ended, at an unknown time */
} tk_exit_state;

typedef struct tk_mapped {
    const tk_entry *entry;
    struct tk_mapped *earlier;
} tk_mapped;

/* What one span shows: a thread, or a process for as long as it runs one program. */
typedef struct tk_launch_task {
    int32_t pid;
    int32_t tid;
    int64_t start;
    int64_t end;   /* events that come later push it on, as far as `limit` */
    int64_t limit; /* when it was surely over */
    tk_exit_state exit_state;
    tk_str thread_name;

    /* Where the flow to it starts, a nanosecond before it. */
    int32_t parent_pid;
    int32_t parent_tid;
    tk_birth how;

    struct tk_launch_task *program; /* itself, unless it is a thread */
    uint64_t routine;               /* of a thread */

    /* The rest is for programs. */
    tk_str command;                 /* as in TK_FACT_EXEC */
    struct tk_launch_task *earlier; /* the program that it replaced */
    const tk_entry *exec;           /* an exec that has neither failed nor been seen to succeed */
    bool is_copy;                   /* of its parent, and it has not yet done anything of its own */
    bool is_loaded;                 /* the preloaded library ran in it */
    bool is_followed;               /* its environment asked for that */
    bool has_status;
    int status;
    tk_str loss;          /* why it could not record everything */
    int64_t sandbox_time; /* when a seccomp filter ended its recording, or 0 */
    bool has_switched_stacks;
    tk_str process_name;
    int64_t exec_time; /* later than the start, where it began as a copy */
    tk_usage usage;
    tk_usage children;
    tk_mapped *mapped;
    bool is_remapped; /* some address has belonged to two files */
    struct tk_shell *shells;
} tk_launch_task;

/* All zeros is an empty tree. */
typedef struct tk_process_tree {
    tk_facts facts;
    tk_pid_map pids;
    tk_arena arena;
    TK_ARRAY(tk_launch_task *) tasks; /* by tid, then by start */
    int64_t start;
    int64_t end;
    int64_t wall_base;
} tk_process_tree;

tracekit_status tk_process_tree_read(tk_process_tree *tree, const char *journal, tk_error *error);

/* The latest task of that thread to have started by that time, or NULL. */
tk_launch_task *tk_process_tree_find(const tk_process_tree *tree, int64_t tid, int64_t time);

/* Notes that the task was still running at that time. */
void tk_launch_task_extend(tk_launch_task *task, int64_t time);

/* A thread that was not seen to end does so with its program. */
int64_t tk_launch_task_end(const tk_launch_task *task);

/* Why the preloaded library did not run in the program, or NULL. */
const char *tk_launch_task_obstacle(const tk_launch_task *program);

/* The TK_FACT_MAPPED that held an address of the program at that time, or NULL. */
const tk_entry *tk_launch_task_mapping(const tk_launch_task *program, uint64_t address,
                                       int64_t time);

void tk_process_tree_free(tk_process_tree *tree);

#endif
