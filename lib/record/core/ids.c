#include "record/core/ids.h"

#include <tracekit/record.h>

#include "record/core/clock.h"
#include "record/core/system.h"

enum {
    /* With the 22 bits of a pid, an id is exact in the doubles that viewers read JSON into. */
    SERIAL_BITS = 31
};

static uint64_t id_prefix;
static uint32_t last_serial;

/* A pid returns after exec and after reuse, so its serial numbers start from the time. */
static TK_NEVER_INLINE uint64_t choose_id_prefix(void)
{
    tk_locked locked;
    tk_lock(&locked);
    if (!id_prefix) {
        TK_STORE(last_serial, (uint32_t)(tk_system_time(CLOCK_MONOTONIC) / 128));
        TK_PUBLISH(id_prefix, (uint64_t)tk_own_pid() << SERIAL_BITS);
    }
    uint64_t prefix = id_prefix;
    tk_unlock(&locked);
    return prefix;
}

uint64_t tracekit_record_new_id(void)
{
    uint64_t prefix = TK_ACQUIRE(id_prefix);
    if (TK_UNLIKELY(!prefix))
        prefix = choose_id_prefix();
    uint32_t serial = __atomic_add_fetch(&last_serial, 1, __ATOMIC_RELAXED);
    return prefix | serial % (UINT64_C(1) << SERIAL_BITS);
}

void tk_ids_forget(void)
{
    TK_STORE(id_prefix, 0);
}
