#include "sort/packing.h"

#include "model/threads.h"

enum {
    SHORTEST_SHARED = 9,
    LONGEST_SHARED = 8 * 1024,
    ENTRY_COST = sizeof(tk_map_entry) + 4 * sizeof(tk_map_slot),
    NUMBER_ROOM = 9,
    FIXED_ROOM = 24 * NUMBER_ROOM,
    /* Looking up values that never repeat costs a cache miss each, so a score decides. */
    BEST_SCORE = 100,
    WORST_SCORE = -64,
    RETRY_SCORE = -127,
};

TK_ALWAYS_INLINE char *put_number(char *at, uint64_t value)
{
    size_t size = (size_t)(63 ^ __builtin_clzll(value | 1)) / 8 + 1;
    *at = (char)size;
    tk_put64(at + 1, value);
    return at + 1 + size;
}

/* An even number gives the size of the bytes after it, and an odd one a shared value. */
TK_ALWAYS_INLINE char *put_text(char *at, tk_str text)
{
    return tk_put_bytes(put_number(at, (uint64_t)text.size << 1), text.data, text.size);
}

static char *put_shared(tk_packer *packer, char *at, tk_str text, int8_t *score)
{
    text.hash = tk_str_hash(text);
    uint32_t entry = tk_map_index(&packer->values, text, text.hash);
    int change = entry == TK_MAP_ABSENT ? -1 : 4;
    *score = (int8_t)TK_MIN(TK_MAX(*score, WORST_SCORE) + change, BEST_SCORE);
    size_t cost = text.size + (size_t)ENTRY_COST;
    if (entry == TK_MAP_ABSENT && packer->value_room >= cost) {
        packer->value_room -= cost;
        entry = tk_map_add(&packer->values, text);
    }
    return entry == TK_MAP_ABSENT ? put_text(at, text) : put_number(at, (uint64_t)entry << 1 | 1);
}

TK_ALWAYS_INLINE char *put_value_text(tk_packer *packer, char *at, tk_str text, int8_t *score)
{
    if (!score || text.size < SHORTEST_SHARED || text.size > LONGEST_SHARED ||
        (*score < WORST_SCORE && --*score > RETRY_SCORE))
        return put_text(at, text);
    return put_shared(packer, at, text, score);
}

TK_ALWAYS_INLINE char *put_id(char *at, tk_id id)
{
    *at++ = (char)id.kind;
    return tk_id_is_text(id) ? put_text(at, tk_id_text(id)) : put_number(at, (uint64_t)id.number);
}

TK_ALWAYS_INLINE char *put_values(tk_packer *packer, char *at, const tk_arg *list, uint32_t count,
                                  int8_t *scores)
{
    for (uint32_t index = 0; index < count; index++) {
        const tk_arg *item = &list[index];
        at = tk_type_has_text(item->type)
                 ? put_value_text(packer, at, item->text, scores ? &scores[index] : NULL)
                 : put_number(at, item->word);
    }
    return at;
}

static char *put_keys(char *at, const tk_arg *list, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++) {
        at = put_text(at, list[index].key);
        *at++ = (char)list[index].type;
    }
    return at;
}

static char *put_unnumbered(tk_packer *packer, char *at, const tk_event *event)
{
    at = put_text(put_text(at, event->name), event->category);
    at = put_number(put_number(at, event->arg_count), event->field_count);
    at = put_keys(put_keys(at, event->args, event->arg_count), event->fields, event->field_count);
    at = put_values(packer, at, event->args, event->arg_count, NULL);
    return put_values(packer, at, event->fields, event->field_count, NULL);
}

TK_ALWAYS_INLINE size_t list_room(const tk_arg *list, uint32_t count)
{
    size_t room = 0;
    for (const tk_arg *item = list; count--; item++)
        room += 1 + 2 * (size_t)NUMBER_ROOM + item->key.size +
                (tk_type_has_text(item->type) ? item->text.size : 0);
    return room;
}

TK_ALWAYS_INLINE size_t room_for(const tk_event *event, const tk_signature *signature)
{
    size_t room = (size_t)FIXED_ROOM + event->pid.size + event->tid.size;
    if (TK_LIKELY(signature && !signature->has_texts))
        return room + (size_t)NUMBER_ROOM * (event->arg_count + event->field_count);
    return room + event->name.size + event->category.size +
           list_room(event->args, event->arg_count) + list_room(event->fields, event->field_count);
}

/* Text ids always count as new, since the text that the state would point to does not last. */
TK_ALWAYS_INLINE bool repeats_ids(const tk_event *event, const tk_packing_state *state)
{
    return tk_same_bits(&event->pid, &state->pid) && tk_same_bits(&event->tid, &state->tid) &&
           !state->has_text_ids;
}

static inline char *put_step(char *at, uint64_t value, uint64_t before)
{
    return put_number(at, tk_zigzag((int64_t)(value - before)));
}

TK_ALWAYS_INLINE void pack(tk_packer *packer, const tk_event *event, const uint64_t *key,
                           tk_buffer *block)
{
    tk_packing_state *state = &packer->state;
    const tk_signature *signature = tk_signature_of(&packer->signatures, event);
    char *at = tk_buffer_room(block, room_for(event, signature));
    if (TK_UNLIKELY(!at))
        return;
    unsigned marks = (event->flags & TK_SORT_FLAGS) | event->tie;

    bool new_ids = !repeats_ids(event, state);
    uint64_t code = signature ? (uint64_t)(signature->number + 1) << TK_PACKED_EXTRA_BITS : 0;
    at = put_number(at, code | (new_ids ? TK_PACKED_IDS : 0) |
                            (packer->keeps_places ? TK_PACKED_PLACE : 0) |
                            (key ? TK_PACKED_KEY : 0) | (event->duration ? TK_PACKED_DURATION : 0) |
                            (marks ? TK_PACKED_MARKS : 0));
    if (TK_UNLIKELY(!signature)) {
        *at = event->phase;
        at = put_number(at + 1, event->flags & ~(unsigned)TK_SORT_FLAGS);
    }
    at = put_number(at, (uint64_t)event->time - (uint64_t)state->time);
    state->time = event->time;
    if (event->duration)
        at = put_number(at, (uint64_t)event->duration);
    if (TK_UNLIKELY(key)) {
        at = put_step(at, *key, state->key);
        state->key = *key;
    }
    if (new_ids) {
        at = put_id(put_id(at, event->pid), event->tid);
        state->pid = event->pid;
        state->tid = event->tid;
        state->has_text_ids = tk_id_is_text(event->pid) || tk_id_is_text(event->tid);
    }
    if (TK_UNLIKELY(!signature)) {
        at = put_unnumbered(packer, at, event);
    } else if (signature->print.counts) {
        at = put_values(packer, at, event->args, event->arg_count, signature->own);
        at = put_values(packer, at, event->fields, event->field_count,
                        (int8_t *)signature->own + event->arg_count);
    }
    if (packer->keeps_places) {
        at = put_step(at, event->offset, state->place.offset);
        at = put_step(at, event->line, state->place.line);
        at = put_step(at, event->column, state->place.column);
        state->place = tk_event_place(event);
    }

    tk_buffer_commit(block, TK_UNLIKELY(marks) ? put_number(at, marks) : at);
}

size_t tk_pack(tk_packer *packer, const tk_batch *batch, const tk_sort_key *order, size_t count,
               tk_buffer *block)
{
    static const uint8_t holds[256] = {
        ['B'] = TK_HOLDS_PAIRS, ['E'] = TK_HOLDS_PAIRS, ['b'] = TK_HOLDS_ASYNC,
        ['e'] = TK_HOLDS_ASYNC, ['S'] = TK_HOLDS_ASYNC, ['F'] = TK_HOLDS_ASYNC};
    const tk_event *events = batch->events.items;
    const uint64_t *keys = batch->keys.count ? batch->keys.items : NULL;
    size_t packed = 0;
    for (; packed < count && block->size < TK_BLOCK_SIZE; packed++) {
        size_t at = order[packed].position;
        pack(packer, &events[at], TK_UNLIKELY(keys) ? &keys[at] : NULL, block);
        packer->state.holds |= holds[(unsigned char)events[at].phase];
    }
    return packed;
}

void tk_packer_free(tk_packer *packer)
{
    tk_signatures_free(&packer->signatures);
    tk_map_free(&packer->values);
}
