#include "record/sampler/hits.h"

#include <stdatomic.h>

#include "base/utf8.h"
#include "record/sampler/timers.h"

enum {
    MAX_COUNTERS = 1024,
    SLOTS = 2 * MAX_COUNTERS,
    MAX_NAME = 119
};

typedef struct counter {
    _Atomic uint64_t count;
    _Atomic uint64_t at_reset;
    _Atomic uint64_t at_take;
    uint32_t size;
    char name[MAX_NAME + 1];
} counter;

static counter counters[MAX_COUNTERS];
static atomic_size_t counter_count;
static _Atomic uint16_t slots[SLOTS]; /* a counter's index plus 1, or 0 for a free slot */

/* The name's counter, or NULL and the slot where it belongs. */
static counter *find(tk_str name, size_t *slot)
{
    for (*slot = tk_str_hash(name) % SLOTS;; *slot = (*slot + 1) % SLOTS) {
        uint16_t number = atomic_load(&slots[*slot]);
        if (!number)
            return NULL;
        counter *found = &counters[number - 1];
        if (tk_str_equal(name, tk_str_of(found->name, found->size)))
            return found;
    }
}

/* The last counter takes all names that found no room. */
static counter *add_counter(tk_str name)
{
    sigset_t saved;
    tk_timers_lock(&saved);
    size_t slot = 0;
    size_t index = atomic_load(&counter_count);
    counter *found = find(name, &slot);
    if (!found && index < MAX_COUNTERS) {
        bool is_last = index == MAX_COUNTERS - 1;
        name = is_last ? TK_STR("[other]") : name;
        found = &counters[index];
        found->size = name.size;
        memcpy(found->name, name.data, name.size);
        atomic_store(&counter_count, index + 1);
        if (!is_last)
            atomic_store(&slots[slot], (uint16_t)(index + 1));
    }
    tk_timers_unlock(&saved);
    return found ? found : &counters[MAX_COUNTERS - 1];
}

void tk_hits_add(const char *name, uint64_t count)
{
    tk_str cut = tk_utf8_prefix(tk_str_from(name), MAX_NAME);
    size_t slot = 0;
    counter *found = find(cut, &slot);
    if (!found) {
        bool is_full = atomic_load(&counter_count) == MAX_COUNTERS;
        found = is_full ? &counters[MAX_COUNTERS - 1] : add_counter(cut);
    }
    atomic_fetch_add_explicit(&found->count, count, memory_order_relaxed);
}

bool tk_hits_get(size_t index, const char **name, uint64_t *count)
{
    if (index >= atomic_load(&counter_count))
        return false;
    uint64_t at_reset = atomic_load(&counters[index].at_reset);
    *name = counters[index].name;
    *count = atomic_load(&counters[index].count) - at_reset;
    return true;
}

void tk_hits_reset(void)
{
    for (size_t i = 0; i < atomic_load(&counter_count); i++)
        atomic_store(&counters[i].at_reset, atomic_load(&counters[i].count));
}

void tk_hits_take(void (*report)(const char *name, uint64_t count))
{
    for (size_t i = 0; i < atomic_load(&counter_count); i++) {
        uint64_t count = atomic_load(&counters[i].count);
        uint64_t before = atomic_exchange(&counters[i].at_take, count);
        if (report && count > before)
            report(counters[i].name, count - before);
    }
}
