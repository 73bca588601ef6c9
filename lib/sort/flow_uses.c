#include "sort/flow_uses.h"

#include "base/wide.h"
#include "timeline/links.h"

/* What a use is to become. Until that is decided, it is a start, step or end, by its phase. */
typedef enum part {
    AS_START,
    AS_STEP,
    AS_END,
    AS_LAST, /* an end that closes its flow */
    AS_NEW_START,
    AS_NOTHING
} part;

/* A word of the list is a hash of the id, above its part. */
enum {
    PART_BITS = 3,
    PART_MASK = (1 << PART_BITS) - 1,
    MEMORY_PER_USE = 64,
    MOST_GUESSED = 1 << 18
};

/* What is known of an id so far. */
typedef struct id_state {
    uint64_t latest : 60; /* the place of its last step in the list */
    bool has_served : 1;  /* an earlier flow has had this id */
    bool is_open : 1;
    bool is_declared : 1; /* by a start of its own */
} id_state;

void tk_flow_uses_init(tk_flow_uses *uses, const tk_options *options)
{
    *uses = (tk_flow_uses){.new_ids = TK_WORD_MAP_OF(uint64_t)};
    tk_paged_array_init(&uses->list, options, &uses->error);
}

static bool is_use(const tk_event *event, tk_link *link)
{
    return TK_UNLIKELY(event->flags & TK_IS_FLOW_USE) && tk_flow_link(event, link);
}

static uint64_t *word_at(tk_flow_uses *uses, uint64_t index)
{
    return TK_PAGED_AT(&uses->list, uint64_t, index);
}

static void set_part(uint64_t *word, part given)
{
    *word = (*word & ~(uint64_t)PART_MASK) | given;
}

void tk_flow_uses_note(tk_flow_uses *uses, const tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_event *event = &batch->events.items[index];
        tk_link link;
        if (!is_use(event, &link))
            continue;
        uint64_t *word = word_at(uses, uses->count++);
        *word = tk_hash_pair(tk_link_key(link), 0);
        set_part(word, event->phase == TRACEKIT_PHASE_FLOW_BEGIN  ? AS_START
                       : event->phase == TRACEKIT_PHASE_FLOW_STEP ? AS_STEP
                                                                  : AS_END);
    }
}

/* A step is taken for the last of its flow, until another use shows that it is not. */
static part decide_use(tk_flow_uses *uses, id_state *id, uint64_t index, part noted)
{
    if (id->is_declared) {
        uses->second_starts += noted == AS_START;
        return noted == AS_START ? AS_NOTHING : noted;
    }
    if (noted == AS_START) {
        id->is_declared = true;
        return id->has_served ? AS_NEW_START : AS_START;
    }
    bool continues = id->is_open;
    if (continues) {
        uint64_t *before = word_at(uses, id->latest);
        set_part(before, (*before & PART_MASK) == AS_LAST ? AS_STEP
                         : id->has_served                 ? AS_NEW_START
                                                          : AS_START);
        id->has_served = true;
    }
    id->is_open = noted == AS_STEP;
    id->latest = index & (UINT64_MAX >> 4);
    return continues ? AS_LAST : AS_NOTHING;
}

/* Each round takes as many of the ids as fit in memory. */
tracekit_status tk_flow_uses_decide(tk_flow_uses *uses, tk_error *error)
{
    size_t memory = TK_MAX(uses->list.options->memory, TK_LEAST_TABLE_MEMORY);
    uint64_t rounds = uses->count / (memory / MEMORY_PER_USE) + 1;
    for (uint64_t round = 0; round < rounds && !uses->error.status; round++) {
        tk_word_map ids = TK_WORD_MAP_OF(id_state);
        for (uint64_t index = 0; index < uses->count && !uses->error.status; index++) {
            uint64_t word = *word_at(uses, index);
            if (tk_multiply(word & ~(uint64_t)PART_MASK, rounds).high != round)
                continue;
            id_state *id = tk_word_map_get(&ids, word >> PART_BITS, NULL);
            if (!id) {
                tk_fail_memory(&uses->error);
                break;
            }
            part decided = decide_use(uses, id, index, (part)(word & PART_MASK));
            set_part(word_at(uses, index), decided);
        }
        tk_word_map_free(&ids);
    }
    return tk_fail_like(error, &uses->error);
}

void tk_flow_uses_rewind(tk_flow_uses *uses)
{
    uses->given = 0;
    tk_word_map_free(&uses->new_ids);
}

/* Returns whether the event stays. */
static bool apply_part(tk_flow_uses *uses, tk_event *event, uint64_t key, tk_arena *arena)
{
    static const char phases[] = {
        [AS_START] = 's', [AS_STEP] = 't', [AS_END] = 'f', [AS_LAST] = 'f', [AS_NEW_START] = 's'};
    part decided = (part)(*word_at(uses, uses->given++) & PART_MASK);
    if (decided == AS_NOTHING)
        return false;
    event->phase = phases[decided];
    event->flags &= (uint16_t)~TK_IS_FLOW_USE;
    uint64_t *new_id = decided == AS_NEW_START ? tk_word_map_get(&uses->new_ids, key, NULL)
                                               : tk_word_map_find(&uses->new_ids, key);
    if (decided == AS_NEW_START && !new_id)
        tk_fail_memory(&uses->error);
    else if (decided == AS_NEW_START)
        *new_id = tk_made_up_id(key, uses->given);
    if (new_id)
        tk_set_id(event, TK_STR("id"), *new_id, arena);
    if (new_id && decided == AS_LAST)
        tk_word_map_remove(&uses->new_ids, new_id);
    if (decided == AS_LAST)
        tk_bind_to_enclosing(event, arena);
    return true;
}

tracekit_status tk_flow_uses_apply(tk_flow_uses *uses, tk_batch *batch, tk_error *error)
{
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_link link;
        if (is_use(event, &link) && !apply_part(uses, event, tk_link_key(link), &batch->arena))
            continue;
        if (batch->keys.count)
            batch->keys.items[kept] = batch->keys.items[index];
        batch->events.items[kept++] = *event;
    }
    batch->events.count = kept;
    batch->keys.count = TK_MIN(batch->keys.count, kept);
    return batch->arena.failed ? tk_fail_memory(error) : tk_fail_like(error, &uses->error);
}

void tk_flow_uses_free(tk_flow_uses *uses)
{
    tk_paged_array_free(&uses->list);
    tk_word_map_free(&uses->new_ids);
}

bool tk_guess_flow_starts(tk_word_map *open, tk_batch *batch)
{
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        tk_link link;
        if (!is_use(event, &link))
            continue;
        if (open->count >= MOST_GUESSED)
            tk_word_map_free(open);
        bool is_first;
        void *entry = tk_word_map_get(open, tk_link_key(link), &is_first);
        if (!entry)
            return false;
        if (event->phase == TRACEKIT_PHASE_FLOW_END)
            tk_word_map_remove(open, entry);
        else if (is_first)
            event->phase = TRACEKIT_PHASE_FLOW_BEGIN;
    }
    return true;
}
