/*
 * libtracekit-preload.so, which `tracekit record` loads into every process.
 *
 * It needs libc alone, and has a hidden recorder of its own, so it never meets the program's
 * libraries. A wrapper may run in a signal handler or in a child of vfork: it allocates nothing,
 * keeps no descriptor, and leaves errno as the wrapped call set it.
 */
#ifndef TK_RECORD_PRELOAD_PRELOAD_H
#define TK_RECORD_PRELOAD_PRELOAD_H

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "record/core/clock.h"
#include "record/core/system.h"
#include "record/launch/journal.h"
#include "record/launch/settings.h"

#define TK_EXPORT __attribute__((visibility("default")))

/* All zeros while there is no launch. A sandbox switches it off again. */
typedef struct tk_preload_state {
    bool is_on;
    atomic_bool records_functions;
    atomic_bool has_recorder;
    pid_t pid; /* a child of vfork still has its parent's here */
    uint32_t pid_namespace;
    tk_clock clock;
    uint64_t ring_size;
    uint64_t settings[TK_SETTING_COUNT];
    char folder[PATH_MAX];
    char journal[PATH_MAX];
} tk_preload_state;

extern tk_preload_state tk_preload;

/* Whether there is a launch. The constructors of other libraries run first, so this may start. */
bool tk_preload_is_on(void);

/* Most processes record no event, and so never touch these pages. */
void tk_preload_start_recorder(void);

static inline int64_t tk_preload_now(void)
{
    return tk_clock_now(&tk_preload.clock);
}

/* Appends to the journal and keeps errno. A time, pid or tid of 0 stands for the present one. */
void tk_tell(tk_fact fact, tk_str text);

/* A child of vfork or clone has to ask the kernel. */
uint32_t tk_pid_namespace_of(pid_t own_pid);

/* Tells why the process could not record everything. */
void tk_tell_loss(const char *reason);

/* The definition that a wrapper hides. All are looked up at the start, while that is safe. */
typedef struct tk_next {
    const char *name;
    void *_Atomic function;
} tk_next;

void *tk_next_function(tk_next *next);

#define TK_NEXT(name)                                                                              \
    (__extension__({                                                                               \
        static tk_next next_ __attribute__((section("tk_nexts"), used)) = {#name, NULL};           \
        void *function_ = atomic_load_explicit(&next_.function, memory_order_relaxed);             \
        (__typeof__(&name))(function_ ? function_ : tk_next_function(&next_));                     \
    }))

/* addresses.c: tells the journal which file an address is in, unless it already knows. */
void tk_explain_address(uint64_t address);
void tk_forget_addresses(void);
extern atomic_uint tk_address_generation; /* grows when what was explained is forgotten */

/* "0x..." with a NUL. */
enum {
    TK_ADDRESS_NAME_SIZE = 20
};
void tk_name_address(char name[TK_ADDRESS_NAME_SIZE], uint64_t address);

/* processes.c */
void tk_processes_start(void);

/* Lets the journal know of a child of vfork or clone. Returns whether this process is one. */
bool tk_announce_if_vforked(void);

/*
 * child_environment.c: an environment that asks for recording may need a change before it is passed
 * on. The first gives the bytes that this takes, or 0. The second returns what to pass.
 */
size_t tk_child_environment_size(char *const environment[]);
char *const *tk_child_environment(char *const environment[], void *room, size_t size);
bool tk_is_followed(char *const environment[]);

/* privileges.c: goes around a call after which the folder may be out of reach. */
typedef struct tk_change {
    bool has_marked;
    uint32_t pid_namespace; /* /proc may be gone afterwards */
} tk_change;

tk_change tk_before_change(void);
void tk_after_change(tk_change change);

/* threads.c: a child of vfork shares the tid with the thread that made it. */
extern TK_THREAD_LOCAL pid_t tk_known_tid;
void tk_threads_start(void);
void tk_tell_thread_name(pid_t tid, const char *name);

/* functions.c: drops the open calls of a thread that ends, or of the child of a fork. */
void tk_functions_forget(bool is_ending);

/* samples.c */
void tk_samples_start(void);
void tk_samples_restart(void);
void tk_samples_flush(void);
void tk_samples_stop(void);

/* As a thread or the process ends: tells if it has kept its samples out. */
void tk_samples_check_thread(void);

#endif
