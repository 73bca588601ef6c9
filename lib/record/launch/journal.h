/*
 * The journal: one file to which all processes of a launch append their starts, execs and exits.
 *
 * Facts are kept apart from events because a child of vfork has no recorder, a flight recorder
 * would overwrite them, and a process that records nothing else then needs no file of its own.
 */
#ifndef TK_RECORD_LAUNCH_JOURNAL_H
#define TK_RECORD_LAUNCH_JOURNAL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#include "base/str.h"
#include "record/symbols/mapping.h"

#define TK_JOURNAL_NAME "journal"

enum {
    TK_FACT_MAGIC = 0x31a7f1c8, /* changes with the layout of tk_fact */
    TK_FACT_MAX_TEXT = 8192
};

typedef enum tk_fact_kind {
    TK_FACT_CLOCK,          /* wall_base */
    TK_FACT_BORN,           /* birth */
    TK_FACT_EXEC,           /* exec; the text is the path and the arguments, each with its NUL */
    TK_FACT_EXEC_FAILED,    /* takes back the last TK_FACT_EXEC */
    TK_FACT_LOADED,         /* birth.parent_pid; text as for TK_FACT_EXEC */
    TK_FACT_EXITED,         /* death, of the process that tells it */
    TK_FACT_REAPED,         /* death, of a child */
    TK_FACT_SHELL_OPENED,   /* shell: system or popen starts a child without our wrappers */
    TK_FACT_SHELL_CLOSED,   /* shell */
    TK_FACT_THREAD_STARTED, /* thread */
    TK_FACT_THREAD_NAMED,   /* the text is the name */
    TK_FACT_THREAD_ENDED,   /* the text is the name, if that is not the one that it inherited */
    TK_FACT_MAPPED,         /* mapping; the text is the path */
    TK_FACT_LOST,           /* the text says why the process could not record everything */
    TK_FACT_SANDBOXED,      /* it is about to filter its system calls, and records no more */
    TK_FACT_SANDBOX_FAILED, /* takes that back */
    TK_FACT_STACKS_SWITCHED /* among instrumented functions */
} tk_fact_kind;

typedef enum tk_birth {
    TK_BIRTH_UNSEEN,
    TK_BIRTH_FORK,
    TK_BIRTH_VFORK,
    TK_BIRTH_SPAWN,
    TK_BIRTH_SYSTEM,
    TK_BIRTH_POPEN,
    TK_BIRTH_THREAD
} tk_birth;

typedef struct tk_usage {
    int64_t user_time;
    int64_t system_time;
    int64_t peak_bytes; /* 0 if none of this is known */
} tk_usage;

typedef struct tk_birth_fact {
    int32_t parent_pid;
    int32_t parent_tid;
    tk_birth how;
    uint32_t parent_namespace; /* 0 for the child's own */
    int32_t outer_pid;         /* the child's pid there, if that is another namespace; or 0 */
} tk_birth_fact;

typedef struct tk_fact {
    uint32_t magic;
    uint16_t kind;
    uint16_t text_size; /* of the bytes that follow */
    int64_t time;
    int32_t pid;
    int32_t tid;
    union {
        tk_birth_fact birth;
        struct {
            bool is_followed; /* the new environment still asks for recording */
        } exec;
        struct {
            int32_t pid;
            int32_t status; /* as wait gives it */
            tk_usage usage;
        } death;
        struct {
            uint64_t key; /* pairs the two facts within a process */
            int32_t status;
            tk_birth how;
        } shell;
        struct {
            uint64_t routine;
            int32_t creator;
        } thread;
        tk_mapping mapping;
        int64_t wall_base;
    };
    uint32_t pid_namespace; /* of the ids here; 0 for that of the launch */
} tk_fact;

/* These three are async-signal-safe. */

/* Appends in one write, and holds no descriptor afterwards. False sets errno. */
bool tk_journal_append(const char *path, tk_fact fact, tk_str text);

/* The text of TK_FACT_EXEC, in `room`. What does not fit is cut, and then has no final NUL. */
tk_str tk_command_text(char room[TK_FACT_MAX_TEXT], const char *path, char *const argv[]);

tk_usage tk_usage_of(const struct rusage *usage);

#endif
