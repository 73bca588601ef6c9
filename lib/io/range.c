#include "io/range.h"

#include <stdlib.h>

#include "io/codec.h"

/* The buffer has this much for stored bytes, and as much for decoded ones that are not wanted. */
#define STEP TK_KIB(64)

static tracekit_status from_plain(tk_layer *layer, tk_room *room, bool may_wait, tk_error *error)
{
    (void)may_wait;
    tk_range *range = (tk_range *)layer;
    size_t size = (size_t)TK_MIN(range->end - range->at, (uint64_t)(room->size - room->used));
    TK_TRY(tk_raw_input_read_at(range->raw, range->at, room->data + room->used, size, error));
    room->used += size;
    range->at += size;
    layer->ended = range->at == range->end;
    return TRACEKIT_OK;
}

static void go_to_frame(tk_range *range, size_t frame)
{
    range->frame = frame;
    range->at = range->table->starts[frame].plain;
    range->stored_at = range->table->starts[frame].stored;
    range->unread = TK_STR("");
    range->layer.ended = range->at >= range->end;
}

static void free_state(tk_range *range)
{
    if (range->state)
        tk_zstd.free_decompressor(range->state);
    range->state = NULL;
}

static void abandon_frame(tk_range *range)
{
    free_state(range);
    go_to_frame(range, range->frame + 1);
    range->ending = range->layer.ended ? TK_ENDED_DAMAGED : TK_ENDED_AT_GAP;
    range->layer.ended = true;
}

static tracekit_status fill(tk_range *range, uint64_t stored_end, tk_error *error)
{
    size_t size = (size_t)TK_MIN(stored_end - range->stored_at, (uint64_t)STEP);
    TK_TRY(tk_raw_input_read_at(range->raw, range->stored_at, range->buffer, size, error));
    range->stored_at += size;
    range->unread = tk_str_of(range->buffer, size);
    return TRACEKIT_OK;
}

/* Runs the codec once, into the room if the next bytes are wanted. */
static tracekit_status decode(tk_range *range, tk_room *room, tk_error *error)
{
    tk_frame_start next = range->table->starts[range->frame + 1];
    if (range->unread.size == 0)
        TK_TRY(fill(range, next.stored, error));
    uint64_t end = TK_MIN(range->end, next.plain);
    bool is_wanted = range->at >= range->start && range->at < end;
    tk_room out = {.data = range->buffer + STEP, .size = STEP};
    if (is_wanted)
        out = (tk_room){.data = room->data + room->used, .size = room->size - room->used};
    if (range->at < end)
        out.size = (size_t)TK_MIN((uint64_t)out.size, (is_wanted ? end : range->start) - range->at);

    bool had_input = range->unread.size > 0;
    tk_codec_step step = tk_zstd.decompress(range->state, &range->unread, &out);
    range->at += out.used;
    room->used += is_wanted ? out.used : 0;
    if (step == TK_CODEC_NO_MEMORY)
        return tk_fail_memory(error);
    bool is_spent = range->unread.size == 0 && range->stored_at == next.stored;
    bool goes_on =
        step == TK_CODEC_MORE ? had_input || out.used : step == TK_CODEC_DONE && !is_spent;
    if (step == TK_CODEC_DONE && is_spent && range->at == next.plain)
        go_to_frame(range, range->frame + 1);
    else if (!goes_on || range->at > next.plain)
        abandon_frame(range);
    return TRACEKIT_OK;
}

static tracekit_status from_frames(tk_layer *layer, tk_room *room, bool may_wait, tk_error *error)
{
    (void)may_wait;
    tk_range *range = (tk_range *)layer;
    range->buffer = range->buffer ? range->buffer : malloc(2 * STEP);
    range->state = range->state ? range->state : tk_zstd.new_decompressor();
    if (!range->buffer || !range->state)
        return tk_fail_memory(error);
    for (size_t before = room->used; room->used == before && !layer->ended;)
        TK_TRY(decode(range, room, error));
    return TRACEKIT_OK;
}

void tk_range_open(tk_range *range, const tk_raw_input *raw, const tk_seek_table *table,
                   uint64_t start, uint64_t end)
{
    *range = (tk_range){.layer.produce = table->starts ? from_frames : from_plain,
                        .raw = raw,
                        .table = table,
                        .start = start,
                        .end = end,
                        .at = start};
    if (table->starts)
        go_to_frame(range, tk_seek_table_find(table, start));
    range->layer.ended = start == end;
}

void tk_range_rewind(tk_range *range)
{
    tk_range_close(range);
    tk_range_open(range, range->raw, range->table, range->start, range->end);
}

bool tk_range_resume(tk_range *range)
{
    if (range->ending != TK_ENDED_AT_GAP)
        return false;
    range->ending = TK_ENDED_WHOLE;
    range->layer.ended = false;
    return true;
}

void tk_range_close(tk_range *range)
{
    free_state(range);
    free(range->buffer);
    tk_layer_reset(&range->layer);
}
