/* A piece as a source: its share of the buckets. */
#include "ops/cut/ends.h"
#include "ops/cut/trim_members.h"
#include "ops/cut/window.h"
#include "ops/split/splitter.h"
#include "sort/sort.h"

typedef struct piece_source {
    tk_source base;
    tk_splitter *splitter;
    uint32_t index;
    tk_end_keeper ends;
} piece_source;

static bool clips(const tk_splitter *splitter)
{
    return splitter->clip && tk_splits_in_time(splitter);
}

/* Leaves `held_at` at the first event of that piece or a later one. */
static tracekit_status skip_to(tk_splitter *splitter, uint32_t index)
{
    for (tk_batch *held = &splitter->held;; splitter->held_at++) {
        if (splitter->held_at == held->events.count) {
            splitter->held_at = 0;
            TK_TRY(tk_pull(&splitter->base, held));
        }
        if (tk_piece_of(held, splitter->held_at) >= index)
            return TRACEKIT_OK;
    }
}

static tracekit_status take_share(tk_splitter *splitter, uint32_t index, tk_batch *batch)
{
    TK_TRY(skip_to(splitter, index));
    tk_batch *held = &splitter->held;
    if (splitter->held_at == 0 && tk_piece_of(held, held->events.count - 1) == index) {
        tk_batch_swap(batch, held);
        batch->keys.count = 0;
        return TRACEKIT_OK;
    }
    for (; splitter->held_at < held->events.count; splitter->held_at++) {
        const tk_event *event = &held->events.items[splitter->held_at];
        if (tk_piece_of(held, splitter->held_at) != index)
            break;
        if (!tk_batch_add_copy(batch, event))
            return tk_fail_memory(&splitter->base.error);
    }
    return batch->events.count ? TRACEKIT_OK : TRACEKIT_EOF;
}

/* GPU work that has followed its launch may lie wholly after the piece's time. */
static void clip(const tk_splitter *splitter, uint32_t index, tk_batch *batch)
{
    const tk_piece *piece = &splitter->pieces.items[index];
    tk_interval time = {index > 0 ? piece->start : INT64_MIN,
                        index + 1 < splitter->pieces.count ? piece[1].start : INT64_MAX};
    if (splitter->mode == TK_SPLIT_EACH)
        time = (tk_interval){piece->start, piece->end};
    for (size_t at = 0; at < batch->events.count; at++) {
        tk_event *event = &batch->events.items[at];
        if (!splitter->streams.count ||
            !tk_word_map_find(&splitter->streams, tk_thread_hash(event, 0)))
            tk_window_clip((tk_window){&time, 1}, event);
    }
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    tk_splitter *splitter = ((piece_source *)source)->splitter;
    uint32_t index = ((piece_source *)source)->index;
    if (index + 1 != splitter->dealt)
        return tk_fail(&source->error, TRACEKIT_ERROR_USAGE,
                       "%s: a piece cannot be read once the next was asked for", source->name);
    tracekit_status status = take_share(splitter, index, batch);
    TK_TRY(tk_fail_like(&source->error, &splitter->base.error));

    TK_TRY(tk_keep_ends(&((piece_source *)source)->ends, batch));
    if (clips(splitter))
        clip(splitter, index, batch);
    return status;
}

static tracekit_format format(tk_source *source)
{
    return tracekit_source_format(&((piece_source *)source)->splitter->base);
}

static void release(tk_source *source)
{
    tk_timeline_free(&((piece_source *)source)->ends.timeline);
}

tk_source *tk_split_deal(tk_splitter *splitter)
{
    static const tk_source_class class = {.pull = pull, .release = release, .format = format};
    piece_source *piece = tk_source_new(&class, sizeof *piece, &splitter->base.options);
    tk_source *source = NULL;
    if (piece) {
        piece->splitter = splitter;
        piece->index = splitter->dealt++;
        piece->base.name = splitter->base.name;
        piece->base.sorted = !clips(splitter);
        piece->base.clipped = clips(splitter) || splitter->base.clipped;
        tk_end_keeper_init(&piece->ends, &piece->base);
        /* The other two sorts have the budget. */
        piece->base.options.memory /= 4;
        piece->base.options.progress_handler = NULL;
        tk_source_inherit(&piece->base, &splitter->base);
        source = &piece->base;
        if (splitter->samples.unpacked) {
            source->sorted = false; /* the sort below takes the place of the packer's own */
            source = tk_pack_samples(
                source, (tk_packing){.store = &splitter->samples,
                                     .moves_chunks = splitter->mode == TK_SPLIT_BY_THREAD});
        }
        source = tk_store_is_empty(&splitter->members)
                     ? tracekit_sort(source)
                     : tk_trim_members(tk_sort_with(source, 0), &splitter->members);
    }
    if (!source)
        tk_fail_memory(&splitter->base.error);
    return source;
}
