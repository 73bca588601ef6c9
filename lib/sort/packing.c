#include "sort/packing.h"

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

TK_ALWAYS_INLINE tk_str take_text(const char **at, const tk_packer *packer, tk_arena *copy_to)
{
    uint64_t code = tk_unpack_number(at);
    if (code & 1)
        return packer->values.entries.items[code >> 1].key;
    tk_str text = tk_str_of(*at, code >> 1);
    *at += text.size;
    return copy_to ? tk_arena_copy(copy_to, text) : text;
}

TK_ALWAYS_INLINE char *put_id(char *at, tk_id id)
{
    *at++ = (char)id.kind;
    return tk_id_is_text(id) ? put_text(at, tk_id_text(id)) : put_number(at, (uint64_t)id.number);
}

TK_ALWAYS_INLINE tk_id take_id(const char **at, const tk_packer *packer, tk_arena *copy_to)
{
    tk_id id = {.kind = (tk_id_kind)(*at)[0]};
    ++*at;
    if (tk_id_is_text(id)) {
        tk_str text = take_text(at, packer, copy_to);
        id.text = text.data;
        id.size = text.size;
    } else {
        id.number = (int64_t)tk_unpack_number(at);
    }
    return id;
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

static const char *take_unnumbered(const tk_unpacker *block, const char *at,
                                   const tk_packer *packer, tk_event *event, tk_arena *arena)
{
    tk_arena *copy_to = block->is_transient ? arena : NULL;
    *event = (tk_event){.phase = block->phase, .flags = (uint16_t)block->flags};
    event->name = take_text(&at, packer, copy_to);
    event->category = take_text(&at, packer, copy_to);
    event->arg_count = (uint32_t)tk_unpack_number(&at);
    event->field_count = (uint32_t)tk_unpack_number(&at);
    size_t count = (size_t)event->arg_count + event->field_count;
    event->args = tk_arena_take(arena, count * sizeof(tk_arg));
    for (size_t index = 0; event->args && index < count; index++) {
        event->args[index].key = take_text(&at, packer, copy_to);
        event->args[index].type = (tracekit_type)*at++;
    }
    return event->args ? at : NULL;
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
static inline bool repeats(tk_id id, tk_id before)
{
    return id.number == before.number && id.kind == before.kind && !tk_id_is_text(id);
}

static inline char *put_step(char *at, uint64_t value, uint64_t before)
{
    return put_number(at, tk_zigzag((int64_t)(value - before)));
}

static inline uint64_t take_step(const char **at, uint64_t before)
{
    return before + (uint64_t)tk_unzigzag(tk_unpack_number(at));
}

void tk_pack(tk_packer *packer, const tk_event *event, const uint64_t *key, tk_buffer *block)
{
    tk_packing_state *state = &packer->state;
    const tk_signature *signature = tk_signature_of(&packer->signatures, event);
    char *at = tk_buffer_room(block, room_for(event, signature));
    if (TK_UNLIKELY(!at))
        return;
    unsigned marks = (event->flags & TK_SORT_FLAGS) | event->tie;
    bool has_serial = event->duration && !(event->flags & TK_HAS_DURATION);
    bool new_ids = !repeats(event->pid, state->pid) || !repeats(event->tid, state->tid);
    uint64_t code = signature ? (uint64_t)(signature->number + 1) << TK_PACKED_EXTRA_BITS : 0;
    at = put_number(at, code | (new_ids ? TK_PACKED_IDS : 0) |
                            (packer->keeps_places ? TK_PACKED_PLACE : 0) |
                            (key ? TK_PACKED_KEY : 0) | (has_serial ? TK_PACKED_SERIAL : 0) |
                            (marks ? TK_PACKED_MARKS : 0));
    if (TK_UNLIKELY(!signature)) {
        *at = event->phase;
        at = put_number(at + 1, event->flags & ~(unsigned)TK_SORT_FLAGS);
    }
    at = put_number(at, (uint64_t)event->time - (uint64_t)state->time);
    state->time = event->time;
    if (event->flags & TK_HAS_DURATION)
        at = put_number(at, (uint64_t)event->duration);
    if (TK_UNLIKELY(key)) {
        at = put_step(at, *key, state->key);
        state->key = *key;
    }
    if (new_ids) {
        at = put_id(put_id(at, event->pid), event->tid);
        state->pid = event->pid;
        state->tid = event->tid;
    }
    if (TK_LIKELY(signature)) {
        at = put_values(packer, at, event->args, event->arg_count, signature->own);
        at = put_values(packer, at, event->fields, event->field_count,
                        (int8_t *)signature->own + event->arg_count);
    } else {
        at = put_unnumbered(packer, at, event);
    }
    if (packer->keeps_places) {
        at = put_step(at, event->offset, state->place.offset);
        at = put_step(at, event->line, state->place.line);
        at = put_step(at, event->column, state->place.column);
        state->place = tk_event_place(event);
    }
    if (has_serial) {
        at = put_step(at, (uint64_t)event->duration, state->serial);
        state->serial = (uint64_t)event->duration;
    }
    tk_buffer_commit(block, TK_UNLIKELY(marks) ? put_number(at, marks) : at);
}

bool tk_unpack_rest(tk_unpacker *block, const tk_packer *packer, tk_event *event, tk_arena *arena)
{
    tk_packing_state *state = &block->state;
    tk_arena *copy_to = block->is_transient ? arena : NULL;
    const char *at = block->at;
    if (block->extras & TK_PACKED_IDS) {
        state->pid = take_id(&at, packer, copy_to);
        state->tid = take_id(&at, packer, copy_to);
    }
    if (TK_LIKELY(block->signature))
        *event = block->signature->event;
    else if (!(at = take_unnumbered(block, at, packer, event, arena)))
        return false;
    event->time = state->time;
    event->duration = block->duration;
    event->pid = state->pid;
    event->tid = state->tid;

    size_t count = (size_t)event->arg_count + event->field_count;
    const tk_arg *keys = event->args;
    tk_arg *list =
        count && block->signature ? tk_arena_take(arena, count * sizeof *list) : event->args;
    if (TK_UNLIKELY(!list))
        return false;
    event->args = list;
    event->fields = list + event->arg_count;
    for (size_t index = 0; index < count; index++) {
        list[index].key = keys[index].key;
        list[index].type = keys[index].type;
        if (tk_type_has_text(keys[index].type))
            list[index].text = take_text(&at, packer, copy_to);
        else
            list[index].word = tk_unpack_number(&at);
    }
    if (block->extras & TK_PACKED_PLACE) {
        event->offset = state->place.offset = take_step(&at, state->place.offset);
        event->line = state->place.line = (uint32_t)take_step(&at, state->place.line);
        event->column = state->place.column = take_step(&at, state->place.column);
    }
    uint64_t serial = 0;
    if (block->extras & TK_PACKED_SERIAL)
        serial = state->serial = take_step(&at, state->serial);
    if (TK_UNLIKELY(block->extras & TK_PACKED_MARKS)) {
        uint64_t marks = tk_unpack_number(&at);
        event->tie = (uint8_t)marks;
        event->flags |= (uint16_t)(marks & TK_SORT_FLAGS);
    }
    if (serial && (block->keeps_serials || (event->flags & TK_MEASURED)))
        event->duration = (int64_t)serial;
    block->at = at;
    return true;
}

void tk_packer_free(tk_packer *packer)
{
    tk_signatures_free(&packer->signatures);
    tk_map_free(&packer->values);
}
