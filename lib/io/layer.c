#include "io/layer.h"

#define PEEK_STEP TK_KIB(64)

static size_t held(const tk_layer *layer)
{
    return layer->ahead.size - layer->taken;
}

tracekit_status tk_layer_read(tk_layer *layer, tk_room *room, bool may_wait, tk_error *error)
{
    size_t start = room->used;
    size_t ready = TK_MIN(held(layer), room->size - room->used);
    if (ready) {
        memcpy(room->data + room->used, layer->ahead.data + layer->taken, ready);
        layer->taken += ready;
        room->used += ready;
    }
    while (room->used < room->size && !layer->ended) {
        size_t before = room->used;
        TK_TRY(layer->produce(layer, room, may_wait && before == start, error));
        if (room->used == before)
            break;
    }
    return TRACEKIT_OK;
}

tracekit_status tk_layer_peek(tk_layer *layer, size_t size, bool may_wait, tk_str *bytes,
                              tk_error *error)
{
    *bytes = TK_STR("");
    while (held(layer) < size && !layer->ended) {
        if (layer->taken >= 2 * layer->history) {
            tk_buffer_drop(&layer->ahead, layer->taken - layer->history);
            layer->taken = layer->history;
        }
        tk_room room = {.size = TK_MAX(size - held(layer), PEEK_STEP)};
        room.data = tk_buffer_room(&layer->ahead, room.size);
        if (!room.data)
            return tk_fail_memory(error);
        TK_TRY(layer->produce(layer, &room, may_wait, error));
        layer->ahead.size += room.used;
        if (room.used == 0)
            break;
    }
    if (held(layer))
        *bytes = tk_str_of(layer->ahead.data + layer->taken, held(layer));
    return TRACEKIT_OK;
}

void tk_layer_reset(tk_layer *layer)
{
    tk_buffer_free(&layer->ahead);
    layer->taken = 0;
    layer->ended = false;
}
