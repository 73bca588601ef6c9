/*
 * Which thread and process an event belongs to, and tables of state for each.
 *
 * "7" and 7 are one id. An absent pid is 0, and an absent tid is the main thread, whose tid is its
 * pid. A tid of 0 is a thread like any other.
 */
#ifndef TK_MODEL_THREADS_H
#define TK_MODEL_THREADS_H

#include <stddef.h>

#include "base/buffer.h"
#include "base/map.h"
#include "model/event.h"

static inline tk_id tk_process_id(const tk_event *event)
{
    return event->pid.kind == TK_ID_ABSENT ? tk_id_of(0) : event->pid;
}

static inline tk_id tk_thread_id(const tk_event *event)
{
    return event->tid.kind == TK_ID_ABSENT ? tk_process_id(event) : event->tid;
}

static inline uint64_t tk_id_hash(tk_id id, uint64_t seed)
{
    return tk_id_is_text(id) ? tk_hash_bytes(id.text, id.size, seed)
                             : tk_hash_pair((uint64_t)id.number, seed);
}

/* Stands for the event's thread in a table of words. */
static inline uint64_t tk_thread_hash(const tk_event *event, uint64_t seed)
{
    return tk_id_hash(tk_thread_id(event), tk_id_hash(tk_process_id(event), seed));
}

/* Compares the structs, for caches. Equal ids may differ here, and a text is not looked at. */
TK_ALWAYS_INLINE bool tk_same_bits(const tk_id *a, const tk_id *b)
{
    return tk_load64((const char *)a) == tk_load64((const char *)b) &&
           tk_load64((const char *)a + 8) == tk_load64((const char *)b + 8);
}

/* Adds the id's number or text as it is. */
void tk_add_id(tk_buffer *buffer, tk_id id);

enum {
    TK_RECENT_THREAD_BITS = 6
};

/* Start with TK_THREADS_OF. Values are zeroed at first and never move. */
typedef struct tk_threads {
    tk_map map;
    tk_buffer key;
    struct tk_recent_thread { /* numeric ids, as an event spells them */
        tk_id pid;
        tk_id tid;
        void *value;
    } recent[1 << TK_RECENT_THREAD_BITS];
} tk_threads;

#define TK_THREADS_OF(type) ((tk_threads){.map = {.value_size = sizeof(type)}})

/* The value for these ids, or NULL if there is no memory. */
void *tk_threads_get(tk_threads *table, tk_id pid, tk_id tid);

/* The value for these ids, or NULL if they have none (or there is no memory to look). */
void *tk_threads_find(tk_threads *table, tk_id pid, tk_id tid);

static inline struct tk_recent_thread *tk_recent_slot(tk_threads *table, const tk_id *pid,
                                                      const tk_id *tid)
{
    uint32_t mixed = ((uint32_t)pid->number * 3 + (uint32_t)tid->number) * 0x9e3779b1U;
    return &table->recent[mixed >> (32 - TK_RECENT_THREAD_BITS)];
}

/* The slow path of tk_thread_of. */
void *tk_threads_get_for(tk_threads *table, const tk_event *event);

/* The value for the event's thread, or NULL if there is no memory. */
TK_ALWAYS_INLINE void *tk_thread_of(tk_threads *table, const tk_event *event)
{
    const struct tk_recent_thread *recent = tk_recent_slot(table, &event->pid, &event->tid);
    if (TK_LIKELY(tk_same_bits(&recent->pid, &event->pid) &&
                  tk_same_bits(&recent->tid, &event->tid) && recent->value))
        return recent->value;
    return tk_threads_get_for(table, event);
}

/* Likewise for a table of processes, which must hold no threads. */
static inline void *tk_process_of(tk_threads *table, const tk_event *event)
{
    return tk_threads_get(table, tk_process_id(event), tk_id_of(0));
}

/* Entries in the order of their arrival. The ids point into the table. */
static inline size_t tk_threads_count(const tk_threads *table)
{
    return table->map.entries.count;
}

static inline void *tk_threads_at(const tk_threads *table, size_t index)
{
    return table->map.entries.items[index].value;
}

void tk_threads_ids(const tk_threads *table, size_t index, tk_id *pid, tk_id *tid);

/* Leaves the table empty and ready for use. */
void tk_threads_free(tk_threads *table);

#endif
