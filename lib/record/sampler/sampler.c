#define _GNU_SOURCE
#include <tracekit/sampler.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "record/core/embed.h"
#include "record/core/system.h"
#include "record/core/variables.h"
#include "record/sampler/finder.h"
#include "record/sampler/guest.h"
#include "record/sampler/hits.h"
#include "record/sampler/store.h"
#include "record/sampler/timers.h"

static struct {
    pthread_mutex_t control; /* held while starting and stopping */
    atomic_bool is_running;
    bool is_hosted;
    tk_host host;
    tk_sample_store *store; /* under the timers' lock; NULL is an empty one, while stopped */
} sampler = {.control = PTHREAD_MUTEX_INITIALIZER};

static TK_THREAD_LOCAL _Atomic(const char *) activity;

static const char *current_activity(void)
{
    return atomic_load_explicit(&activity, memory_order_relaxed);
}

const char *tracekit_sampler_set_activity(const char *name)
{
    const char *before = current_activity();
    atomic_store_explicit(&activity, name, memory_order_relaxed);
    return before;
}

void tracekit_sampler_hit(const char *name, uint64_t count)
{
    if (name && (sampler.is_hosted || atomic_load(&sampler.is_running)))
        tk_hits_add(name, count);
}

static void take_sample(uint64_t address, unsigned periods)
{
    tk_sample_store *store = sampler.store;
    uint32_t node = 0;
    tracekit_string span;
    for (size_t depth = 0; tracekit_record_open_span(depth, NULL, &span); depth++)
        node = tk_store_enter(store, node, TK_NODE_SPAN, tk_str_of(span.data, span.size));
    const char *doing = current_activity();
    if (doing)
        node = tk_store_enter(store, node, TK_NODE_ACTIVITY, tk_str_from(doing));
    node = tk_store_enter(store, node, TK_NODE_ADDRESS,
                          tk_str_of((const char *)&address, sizeof address));
    store->nodes[node].weight += periods;
}

static tk_sample_store *replace_store(tk_sample_store *store)
{
    sigset_t saved;
    tk_timers_lock(&saved);
    tk_sample_store *before = sampler.store;
    sampler.store = store;
    tk_timers_unlock(&saved);
    return before;
}

static tracekit_status start(unsigned hertz)
{
    if (hertz == 0 || hertz > TK_MAX_SAMPLE_RATE || atomic_load(&sampler.is_running))
        return TRACEKIT_ERROR_USAGE;
    if (!sampler.store)
        free(replace_store(calloc(1, sizeof(tk_sample_store))));
    if (!sampler.store)
        return TRACEKIT_ERROR_MEMORY;
    if (!tk_timers_start(hertz, take_sample))
        return TRACEKIT_ERROR_IO;
    if (!tk_finder_start(hertz)) {
        tk_timers_stop();
        return TRACEKIT_ERROR_IO;
    }
    tk_record_hold_spans(tk_timers_join);
    atomic_store(&sampler.is_running, true);
    return TRACEKIT_OK;
}

tracekit_status tracekit_sampler_start(unsigned hertz)
{
    pthread_mutex_lock(&sampler.control);
    tracekit_status status = start(hertz);
    pthread_mutex_unlock(&sampler.control);
    return status;
}

void tracekit_sampler_stop(void)
{
    pthread_mutex_lock(&sampler.control);
    tk_timers_stop();
    if (atomic_exchange(&sampler.is_running, false)) {
        tk_finder_stop();
        tk_record_hold_spans(NULL);
    }
    pthread_mutex_unlock(&sampler.control);
}

void tracekit_sampler_reset(void)
{
    pthread_mutex_lock(&sampler.control);
    if (atomic_load(&sampler.is_running)) {
        sigset_t saved;
        tk_timers_lock(&saved);
        sampler.store->last_node = sampler.store->text_size = 0;
        sampler.store->nodes[0].weight = 0;
        memset(sampler.store->slots, 0, sizeof sampler.store->slots);
        tk_timers_unlock(&saved);
    } else {
        free(replace_store(NULL));
    }
    tk_hits_reset();
    pthread_mutex_unlock(&sampler.control);
}

tk_sample_store *tk_sampler_copy_store(void)
{
    tk_sample_store *copy = calloc(1, sizeof *copy);
    sigset_t saved;
    tk_timers_lock(&saved);
    const tk_sample_store *store = sampler.store;
    if (copy && store) {
        copy->last_node = store->last_node;
        memcpy(copy->nodes, store->nodes, (store->last_node + 1) * sizeof(tk_sample_node));
        memcpy(copy->text, store->text, store->text_size);
    }
    tk_timers_unlock(&saved);
    return copy;
}

/* A child starts stopped and empty. Its spans stay held, as the recorder may not be ready yet. */
static void start_afresh(void)
{
    pthread_mutex_init(&sampler.control, NULL);
    if ((sampler.store || sampler.is_hosted) && !tk_is_sandboxed) {
        tk_timers_forget();
        atomic_store(&sampler.is_running, false);
        tracekit_sampler_reset();
        tk_hits_take(NULL);
    }
}

__attribute__((constructor)) static void on_load(void)
{
    static const tk_guest guest = {current_activity, tk_hits_take};
    pthread_atfork(NULL, NULL, start_afresh);
    void *host = getenv(TK_SETTINGS_VARIABLE) ? dlsym(RTLD_DEFAULT, TK_HOST_SYMBOL) : NULL;
    memcpy(&sampler.host, &host, sizeof host);
    sampler.is_hosted = host && sampler.host(&guest);
}

/* No timer or thread may outlive its code. */
__attribute__((destructor)) static void on_unload(void)
{
    if (atomic_exchange(&sampler.is_running, false)) {
        tk_timers_stop();
        tk_finder_stop();
    }
    if (sampler.is_hosted)
        sampler.host(NULL);
}
