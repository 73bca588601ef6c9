/* Reading back what packing.h describes. It is inline in the merger's loop. */
#ifndef TK_SORT_UNPACKING_H
#define TK_SORT_UNPACKING_H

#include "sort/packing.h"

/* Reads a block. The state's time and the members after it are those of the last head read. */
typedef struct tk_unpacker {
    const char *at;
    const char *end;
    bool is_transient;  /* the block will be overwritten, so strings are copied out */
    bool keeps_serials; /* see timeline/file_order.h */
    tk_packing_state state;
    const tk_signature *signature;
    int64_t duration;
    unsigned flags;
    char phase;
    unsigned extras;
} tk_unpacker;

/* A number is a count of bytes and those bytes, which takes no loop and no branch. */
TK_ALWAYS_INLINE uint64_t tk_unpack_number(const char **at)
{
    unsigned size = (unsigned char)**at;
    uint64_t word = tk_load64(*at + 1);
    *at += 1 + size;
    return word & UINT64_MAX >> (64 - 8 * size);
}

TK_ALWAYS_INLINE void tk_unpack_head(tk_unpacker *block, const tk_packer *packer)
{
    const char *at = block->at;
    uint64_t code = tk_unpack_number(&at);
    block->extras = code % (1 << TK_PACKED_EXTRA_BITS);
    code >>= TK_PACKED_EXTRA_BITS;
    block->signature = code ? packer->signatures.list.items[code - 1] : NULL;
    if (TK_LIKELY(block->signature)) {
        block->phase = block->signature->event.phase;
        block->flags = block->signature->event.flags;
    } else {
        block->phase = *at++;
        block->flags = (unsigned)tk_unpack_number(&at);
    }
    block->state.time = (int64_t)((uint64_t)block->state.time + tk_unpack_number(&at));
    block->duration = block->extras & TK_PACKED_DURATION ? (int64_t)tk_unpack_number(&at) : 0;
    if (TK_UNLIKELY(block->extras & TK_PACKED_KEY))
        block->state.key += (uint64_t)tk_unzigzag(tk_unpack_number(&at));
    block->at = at;
}

TK_ALWAYS_INLINE tk_str tk_unpack_text(const char **at, const tk_packer *packer, tk_arena *copy_to)
{
    uint64_t code = tk_unpack_number(at);
    if (code & 1)
        return packer->values.entries.items[code >> 1].key;
    tk_str text = tk_str_of(*at, (size_t)(code >> 1));
    *at += text.size;
    return copy_to ? tk_arena_copy(copy_to, text) : text;
}

TK_ALWAYS_INLINE tk_id tk_unpack_id(const char **at, const tk_packer *packer, tk_arena *copy_to)
{
    tk_id id = {.kind = (tk_id_kind)(*at)[0]};
    ++*at;
    if (tk_id_is_text(id)) {
        tk_str text = tk_unpack_text(at, packer, copy_to);
        id.text = text.data;
        id.size = text.size;
    } else {
        id.number = (int64_t)tk_unpack_number(at);
    }
    return id;
}

static inline uint64_t tk_unpack_step(const char **at, uint64_t before)
{
    return before + (uint64_t)tk_unzigzag(tk_unpack_number(at));
}

static inline const char *tk_unpack_unnumbered(const tk_unpacker *block, const char *at,
                                               const tk_packer *packer, tk_event *event,
                                               tk_arena *arena)
{
    tk_arena *copy_to = block->is_transient ? arena : NULL;
    *event = (tk_event){.phase = block->phase, .flags = (uint16_t)block->flags};
    event->name = tk_unpack_text(&at, packer, copy_to);
    event->category = tk_unpack_text(&at, packer, copy_to);
    event->arg_count = (uint32_t)tk_unpack_number(&at);
    event->field_count = (uint32_t)tk_unpack_number(&at);
    size_t count = (size_t)event->arg_count + event->field_count;
    event->args = tk_arena_take(arena, count * sizeof(tk_arg));
    for (size_t index = 0; event->args && index < count; index++) {
        event->args[index].key = tk_unpack_text(&at, packer, copy_to);
        event->args[index].type = (tracekit_type)*at++;
    }
    return event->args ? at : NULL;
}

/* Reads the rest of that event. False if there is no memory. */
TK_ALWAYS_INLINE bool tk_unpack_rest(tk_unpacker *block, const tk_packer *packer, tk_event *event,
                                     tk_arena *arena)
{
    tk_packing_state *state = &block->state;
    tk_arena *copy_to = block->is_transient ? arena : NULL;
    const char *at = block->at;
    if (block->extras & TK_PACKED_IDS) {
        state->pid = tk_unpack_id(&at, packer, copy_to);
        state->tid = tk_unpack_id(&at, packer, copy_to);
    }
    if (TK_LIKELY(block->signature))
        *event = block->signature->event;
    else if (!(at = tk_unpack_unnumbered(block, at, packer, event, arena)))
        return false;
    event->time = state->time;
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
            list[index].text = tk_unpack_text(&at, packer, copy_to);
        else
            list[index].word = tk_unpack_number(&at);
    }
    if (block->extras & TK_PACKED_PLACE) {
        event->offset = state->place.offset = tk_unpack_step(&at, state->place.offset);
        event->line = state->place.line = (uint32_t)tk_unpack_step(&at, state->place.line);
        event->column = state->place.column = tk_unpack_step(&at, state->place.column);
    }

    if (TK_UNLIKELY(block->extras & TK_PACKED_MARKS)) {
        uint64_t marks = tk_unpack_number(&at);
        event->tie = (uint8_t)marks;
        event->flags |= (uint16_t)(marks & TK_SORT_FLAGS);
    }
    if ((event->flags & (TK_HAS_DURATION | TK_MEASURED)) || block->keeps_serials)
        event->duration = block->duration;
    block->at = at;
    return true;
}

#endif
