#include "timeline/flows.h"

#include "model/threads.h"

enum {
    MOST_WALKED = 1024 /* of the flows of one id, in search of a process's own */
};

typedef struct open_flow {
    struct open_flow *next;
    /* These two are kept by the first of a queue. */
    struct open_flow *last;
    struct open_flow *unstepped; /* the first that no step has followed */
    uint64_t latest;             /* point */
    uint64_t new_id;
    uint32_t process;
    bool has_stepped;
} open_flow;

/* What is kept of an id that is not open: a point's number, above one of these. */
typedef enum ending {
    ENDED,       /* further arrows leave that point */
    ENDED_FREED, /* likewise, and the id can serve again */
    LONE_STEP,
    LONE_END,
    ENDINGS
} ending;

void tk_flows_init(tk_flows *flows, tk_budget *budget)
{
    tk_word_map words = TK_WORD_MAP_WITHIN(budget, uint64_t);
    *flows = (tk_flows){.open = TK_WORD_MAP_WITHIN(budget, open_flow *),
                        .ended = {words, words},
                        .new_ids = words,
                        .pool = {sizeof(open_flow), .budget = budget}};
}

static const uint64_t *find_ended(const tk_flows *flows, uint64_t key)
{
    const uint64_t *ended = tk_word_map_find(&flows->ended[0], key);
    return ended ? ended : tk_word_map_find(&flows->ended[1], key);
}

static bool keep_ended(tk_flows *flows, uint64_t key, uint64_t point, ending how, uint64_t new_id)
{
    if (flows->most_ended && flows->ended[0].count >= flows->most_ended) {
        tk_word_map older = flows->ended[1];
        flows->ended[1] = flows->ended[0];
        tk_word_map_clear(&older);
        flows->ended[0] = older;
        if (flows->new_ids.count >= flows->most_ended)
            tk_word_map_free(&flows->new_ids);
    }
    uint64_t *id = new_id ? tk_word_map_get(&flows->new_ids, key, NULL)
                          : tk_word_map_find(&flows->new_ids, key);
    uint64_t *ended = tk_word_map_get(&flows->ended[0], key, NULL);
    if (id)
        *id = new_id;
    if (ended)
        *ended = point * ENDINGS + how;
    return ended && (id || !new_id);
}

static open_flow *enqueue(tk_flows *flows, uint64_t key, const tk_flow_point *point,
                          uint32_t process)
{
    open_flow *flow = tk_pool_take(&flows->pool);
    open_flow **queue = flow ? tk_word_map_get(&flows->open, key, NULL) : NULL;
    if (!queue)
        return NULL;
    *flow = (open_flow){.latest = point->number, .new_id = point->new_id, .process = process};
    open_flow *first = *queue ? *queue : flow;
    *(*queue ? &first->last->next : queue) = flow;
    first->last = flow;
    first->unstepped = first->unstepped ? first->unstepped : flow;
    return flow;
}

static void mark_stepped(open_flow *first, open_flow *flow)
{
    flow->has_stepped = true;
    while (first->unstepped && first->unstepped->has_stepped)
        first->unstepped = first->unstepped->next;
}

/* `flow` is among the first MOST_WALKED. */
static void dequeue(tk_flows *flows, open_flow **queue, open_flow *flow)
{
    open_flow *first = *queue;
    mark_stepped(first, flow);
    if (flow != first) {
        open_flow *before = first;
        while (before->next != flow)
            before = before->next;
        before->next = flow->next;
        first->last = first->last == flow ? before : first->last;
    } else if (flow->next) {
        *queue = flow->next;
        flow->next->last = flow->last;
        flow->next->unstepped = flow->unstepped;
    } else {
        tk_word_map_remove(&flows->open, queue);
    }
    tk_pool_release(&flows->pool, flow);
}

static open_flow *first_of_process(open_flow *flow, uint32_t process)
{
    for (int left = MOST_WALKED; flow && left > 0; flow = flow->next, left--) {
        if (flow->process == process)
            return flow;
    }
    return NULL;
}

/* Some producers end no flow, so a step goes to a start that has had none, or else to the last. */
static open_flow *choose(open_flow *first, uint32_t process, bool is_step)
{
    open_flow *own = first_of_process(is_step ? first->unstepped : first, process);
    if (own || !is_step)
        return own ? own : first;
    if (first->last->process == process)
        return first->last;
    own = first_of_process(first, process);
    return first->unstepped ? first->unstepped : own ? own : first->last;
}

static bool start_flow(tk_flows *flows, tk_flow_point *point, uint64_t key, uint32_t process)
{
    if (flows->most_open && tk_pool_count(&flows->pool) >= flows->most_open &&
        !flows->pool.unused) {
        tk_word_map_free(&flows->open);
        tk_pool_free(&flows->pool);
    }
    open_flow **queue = tk_word_map_find(&flows->open, key);
    const uint64_t *ended = queue ? NULL : find_ended(flows, key);
    bool needs_id = queue;
    if (queue) {
        point->reuse = first_of_process(*queue, process) ? TK_ID_IS_OPEN : TK_ID_IS_OPEN_ELSEWHERE;
    } else if (ended && *ended % ENDINGS >= LONE_STEP) {
        point->early = *ended / ENDINGS;
    } else if (ended) {
        point->reuse = TK_ID_HAS_ENDED;
        needs_id = *ended % ENDINGS == ENDED;
    }
    point->new_id = needs_id ? tk_made_up_id(key, point->number) : 0;
    return enqueue(flows, key, point, process);
}

static ending ending_of(const tk_flows *flows, const tk_flow_point *end)
{
    return flows->ends_free_ids && !end->waits && !end->new_id ? ENDED_FREED : ENDED;
}

/* A step or end of an id that is not open. */
static bool continue_ended(tk_flows *flows, tk_flow_point *point, uint64_t key, uint32_t process)
{
    const uint64_t *ended = find_ended(flows, key);
    bool is_step = point->phase == 't';
    if (!ended || *ended % ENDINGS == LONE_END)
        return keep_ended(flows, key, point->number, is_step ? LONE_STEP : LONE_END, 0);
    point->from = *ended / ENDINGS;
    point->fans_out = *ended % ENDINGS != LONE_STEP;
    const uint64_t *new_id = tk_word_map_find(&flows->new_ids, key);
    point->new_id = new_id ? *new_id : 0;
    if (point->fans_out && flows->parts_fan_outs)
        point->new_id = tk_made_up_id(key, point->number);
    if (is_step)
        return enqueue(flows, key, point, process);
    return point->fans_out || keep_ended(flows, key, point->from, ending_of(flows, point), 0);
}

bool tk_flows_add(tk_flows *flows, tk_flow_point *point, tk_id pid)
{
    uint64_t key = tk_link_key(point->link);
    uint32_t process = (uint32_t)tk_id_hash(pid, 0);
    point->number = ++flows->count;
    if (point->phase == 's')
        return start_flow(flows, point, key, process);
    open_flow **queue = tk_word_map_find(&flows->open, key);
    if (!queue)
        return continue_ended(flows, point, key, process);
    open_flow *flow = choose(*queue, process, point->phase == 't');
    point->from = flow->latest;
    point->new_id = flow->new_id;
    if (point->phase == 't') {
        flow->latest = point->number;
        mark_stepped(*queue, flow);
        return true;
    }
    dequeue(flows, queue, flow);
    return keep_ended(flows, key, point->from, ending_of(flows, point), point->new_id);
}

void tk_flows_prefetch(const tk_flows *flows, const tk_event *flow)
{
    tk_link link;
    if (tk_flow_link(flow, &link)) {
        tk_word_map_prefetch(&flows->open, tk_link_key(link));
        tk_word_map_prefetch(&flows->ended[0], tk_link_key(link));
        tk_word_map_prefetch(&flows->ended[1], tk_link_key(link));
    }
}

void tk_flows_free(tk_flows *flows)
{
    tk_word_map_free(&flows->open);
    tk_word_map_free(&flows->ended[0]);
    tk_word_map_free(&flows->ended[1]);
    tk_word_map_free(&flows->new_ids);
    tk_pool_free(&flows->pool);
    flows->count = 0;
}
