#include "sort/packing.h"

enum {
    LONGEST_SHARED_STRING = 8 * 1024,
    ENTRY_COST = sizeof(tk_map_entry) + 4 * sizeof(tk_map_slot),
    MOST_FIXED_BYTES = 16 * TK_VARINT_MAX,
};

static TK_NEVER_INLINE uint32_t share(tk_packer *packer, tk_str text, size_t room_to_leave)
{
    size_t cost = text.size + (size_t)ENTRY_COST;
    if (packer->dictionary_room < cost + room_to_leave)
        return TK_MAP_ABSENT;
    packer->dictionary_room -= cost;
    return tk_map_add(&packer->dictionary, text);
}

/* An odd varint gives an entry of the dictionary, and an even one the size of the bytes after it.
 */
TK_ALWAYS_INLINE char *put_string(tk_packer *packer, char *at, tk_str text, size_t room_to_leave)
{
    if (TK_LIKELY(text.size <= LONGEST_SHARED_STRING)) {
        text.hash = tk_str_hash(text);
        uint32_t entry = tk_map_index(&packer->dictionary, text, text.hash);
        if (TK_LIKELY(entry != TK_MAP_ABSENT) ||
            (entry = share(packer, text, room_to_leave)) != TK_MAP_ABSENT)
            return tk_put_varint(at, (uint64_t)entry << 1 | 1);
    }
    return tk_put_bytes(tk_put_varint(at, (uint64_t)text.size << 1), text.data, text.size);
}

TK_ALWAYS_INLINE tk_str take_string(const char **at, const tk_map *dictionary, tk_arena *copy_to)
{
    uint64_t code = tk_take_varint(at);
    if (TK_LIKELY(code & 1))
        return dictionary->entries.items[code >> 1].key;
    tk_str text = tk_str_of(*at, code >> 1);
    *at += text.size;
    return copy_to ? tk_arena_copy(copy_to, text) : text;
}

static char *put_id(tk_packer *packer, char *at, tk_id id)
{
    *at++ = (char)id.kind;
    if (tk_id_is_text(id))
        return put_string(packer, at, tk_id_text(id), 0);
    return tk_put_varint(at, tk_zigzag(id.number));
}

static inline tk_id take_id(const char **at, const tk_map *dictionary, tk_arena *copy_to)
{
    tk_id id = {.kind = (tk_id_kind) * (*at)++};
    if (tk_id_is_text(id)) {
        tk_str text = take_string(at, dictionary, copy_to);
        id.text = text.data;
        id.size = text.size;
    } else {
        id.number = tk_unzigzag(tk_take_varint(at));
    }
    return id;
}

static char *put_list(tk_packer *packer, char *at, const tk_arg *list, uint32_t count)
{
    at = tk_put_varint(at, count);
    for (const tk_arg *item = list; count--; item++) {
        at = put_string(packer, at, item->key, 0);
        *at++ = (char)item->type;
        if (tk_type_has_text(item->type))
            at = put_string(packer, at, item->text, packer->room_for_names);
        else if (item->type == TRACEKIT_TYPE_DOUBLE)
            at = tk_put64(at, item->word);
        else
            at = tk_put_varint(at, tk_zigzag(item->integer));
    }
    return at;
}

static const char *take_list(const char *at, const tk_map *dictionary, tk_arena *arena,
                             tk_arena *copy_to, tk_arg **list, uint32_t *count)
{
    uint32_t left = (uint32_t)tk_take_varint(&at);
    *list = tk_arena_take(arena, left * sizeof **list);
    *count = *list ? left : 0;
    tk_arg unkept;
    for (uint32_t index = 0; index < left; index++) {
        tk_arg *item = TK_LIKELY(*list) ? *list + index : &unkept;
        item->key = take_string(&at, dictionary, copy_to);
        item->type = (tracekit_type)*at++;
        if (tk_type_has_text(item->type)) {
            item->text = take_string(&at, dictionary, copy_to);
        } else if (item->type == TRACEKIT_TYPE_DOUBLE) {
            item->word = tk_load64(at);
            at += 8;
        } else {
            item->integer = tk_unzigzag(tk_take_varint(&at));
        }
    }
    return at;
}

static inline size_t list_room(const tk_arg *list, uint32_t count)
{
    size_t room = 0;
    for (const tk_arg *item = list; count--; item++) {
        room += 1 + 2 * (size_t)TK_VARINT_MAX + item->key.size;
        room += tk_type_has_text(item->type) ? item->text.size : 0;
    }
    return room;
}

/* Text ids always count as new, since the text that the state would point to does not last. */
static inline bool repeats(tk_id id, tk_id before)
{
    return id.number == before.number && id.kind == before.kind && !tk_id_is_text(id);
}

static inline char *put_step(char *at, uint64_t value, uint64_t before)
{
    return tk_put_varint(at, tk_zigzag((int64_t)(value - before)));
}

static inline uint64_t take_step(const char **at, uint64_t before)
{
    return before + (uint64_t)tk_unzigzag(tk_take_varint(at));
}

bool tk_pack(tk_packer *packer, const tk_event *event, tk_buffer *block)
{
    tk_packing_state *state = &packer->state;
    size_t room = (size_t)MOST_FIXED_BYTES + event->name.size + event->category.size +
                  event->pid.size + event->tid.size + list_room(event->args, event->arg_count) +
                  list_room(event->fields, event->field_count);
    char *at = tk_buffer_room(block, room);
    if (TK_UNLIKELY(!at))
        return false;

    bool new_ids = !repeats(event->pid, state->pid) || !repeats(event->tid, state->tid);
    unsigned flags = (event->flags & ~(unsigned)TK_MEASURED) | (new_ids ? TK_PACKED_NEW_IDS : 0) |
                     (event->field_count ? TK_PACKED_FIELDS : 0) |
                     (packer->keeps_places ? TK_PACKED_PLACE : 0);
    at[0] = event->phase;
    at[1] = (char)flags;
    at[2] = (char)(flags >> 8);
    at = tk_put_varint(at + 3, (uint64_t)event->time - (uint64_t)state->time);
    state->time = event->time;
    if (flags & TK_HAS_DURATION)
        at = tk_put_varint(at, tk_zigzag(event->duration));
    if (new_ids) {
        at = put_id(packer, put_id(packer, at, event->pid), event->tid);
        state->pid = event->pid;
        state->tid = event->tid;
    }
    if (flags & TK_HAS_NAME)
        at = put_string(packer, at, event->name, 0);
    if (flags & TK_HAS_CATEGORY)
        at = put_string(packer, at, event->category, 0);
    if (flags & TK_HAS_ARGS)
        at = put_list(packer, at, event->args, event->arg_count);
    if (flags & TK_PACKED_FIELDS)
        at = put_list(packer, at, event->fields, event->field_count);
    if (flags & TK_PACKED_PLACE) {
        at = put_step(at, event->offset, state->place.offset);
        at = put_step(at, event->line, state->place.line);
        at = put_step(at, event->column, state->place.column);
        state->place = tk_event_place(event);
    }
    tk_buffer_commit(block, at);
    return new_ids;
}

void tk_unpack_rest(tk_unpacker *block, const tk_map *dictionary, tk_event *event, tk_arena *arena)
{
    tk_packing_state *state = &block->state;
    tk_arena *copy_to = block->is_transient ? arena : NULL;
    const char *at = block->at;
    unsigned flags = block->flags;
    tk_event_start(event, (tk_place){0});
    event->phase = block->phase;
    event->flags = (uint16_t)(flags & ~(unsigned)TK_PACKED_FLAGS);
    event->time = state->time;
    event->duration = block->duration;
    if (flags & TK_PACKED_NEW_IDS) {
        state->pid = take_id(&at, dictionary, copy_to);
        state->tid = take_id(&at, dictionary, copy_to);
    }
    event->pid = state->pid;
    event->tid = state->tid;
    if (flags & TK_HAS_NAME)
        event->name = take_string(&at, dictionary, copy_to);
    if (flags & TK_HAS_CATEGORY)
        event->category = take_string(&at, dictionary, copy_to);
    if (flags & TK_HAS_ARGS)
        at = take_list(at, dictionary, arena, copy_to, &event->args, &event->arg_count);
    if (flags & TK_PACKED_FIELDS)
        at = take_list(at, dictionary, arena, copy_to, &event->fields, &event->field_count);
    if (flags & TK_PACKED_PLACE) {
        event->offset = state->place.offset = take_step(&at, state->place.offset);
        event->line = state->place.line = (uint32_t)take_step(&at, state->place.line);
        event->column = state->place.column = take_step(&at, state->place.column);
    }
    block->at = at;
}
