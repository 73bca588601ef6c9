#include "io/compressor.h"

#include <stdlib.h>

#include "base/workers.h"

/* Besides a block for each thread, one is being filled and one waits for an idle thread. */
enum {
    SPARE_BLOCKS = 2
};

typedef struct block_job {
    tk_job job;
    const tk_codec *codec;
    tk_block block;
    bool failed;
} block_job;

struct tk_compressor {
    const tk_codec *codec;
    tk_raw_output *raw;
    tk_workers workers;
    tk_buffer trailer;
    bool has_parts;
    size_t ended_count; /* of blocks; the next in the ring is being filled */
    size_t ring_size;
    block_job ring[];
};

static void run(tk_job *job)
{
    block_job *work = (block_job *)job;
    work->failed = !work->codec->compress(&work->block);
    work->block.done = work->block.bytes.size;
}

tracekit_status tk_compressor_new(const tk_codec *codec, int level, unsigned jobs,
                                  tk_raw_output *raw, tk_compressor **compressor, tk_error *error)
{
    if (level < 0 || level > codec->highest_level)
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "%s has no level %d: choose from 1 to %d",
                       codec->name, level, codec->highest_level);
    size_t ring_size =
        jobs > 1 ? TK_MIN((size_t)jobs + SPARE_BLOCKS, codec->most_blocks(level)) : 1;
    tk_compressor *made = calloc(1, sizeof *made + ring_size * sizeof *made->ring);
    if (!made)
        return tk_fail_memory(error);
    made->codec = codec;
    made->raw = raw;
    made->ring_size = ring_size;
    tk_workers_init(&made->workers, ring_size > 1 ? jobs : 0);
    for (size_t index = 0; index < ring_size; index++)
        made->ring[index] = (block_job){.job.run = run, .codec = codec, .block.level = level};
    made->ring->block.is_first = true;
    *compressor = made;
    return TRACEKIT_OK;
}

static block_job *current(tk_compressor *compressor)
{
    return &compressor->ring[compressor->ended_count % compressor->ring_size];
}

static tracekit_status write_block(tk_compressor *compressor, block_job *work, tk_error *error)
{
    tk_block *block = &work->block;
    if (work->failed)
        return tk_fail_memory(error);
    TK_TRY(tk_raw_output_write(compressor->raw, block->stored.data + block->written,
                               block->stored.size - block->written, error));
    block->written = block->stored.size;
    if (block->goal != TK_CODEC_FLUSH)
        compressor->codec->add_to_trailer(&compressor->trailer, block);
    return compressor->trailer.failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

/* Writes the blocks that are done, and waits until at most `most_left` are not. */
static tracekit_status write_blocks(tk_compressor *compressor, size_t most_left, tk_error *error)
{
    tk_workers *workers = &compressor->workers;
    for (tk_job *job; (job = tk_workers_take(workers, workers->count > most_left));)
        TK_TRY(write_block(compressor, (block_job *)job, error));
    return TRACEKIT_OK;
}

/* Hands the block to the workers, and starts the next with the end of its bytes. */
static tracekit_status end_block(tk_compressor *compressor, tk_error *error)
{
    block_job *ended = current(compressor);
    tk_str bytes = tk_buffer_str(&ended->block.bytes);
    ended->block.goal = TK_CODEC_END_BLOCK;
    tk_workers_add(&compressor->workers, &ended->job);
    compressor->ended_count++;
    TK_TRY(write_blocks(compressor, compressor->ring_size - 1, error));

    tk_block *next = &current(compressor)->block;
    size_t history = compressor->codec->history_size;
    next->bytes.size = next->stored.size = next->written = 0;
    /* In a ring of one, the bytes are still there, and do not overlap their new place. */
    tk_buffer_add(&next->bytes, bytes.data + bytes.size - history, history);
    next->start = next->done = history;
    next->is_first = false;
    return next->bytes.failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

/* The caller would only wait for the last block, so it compresses that itself. */
static tracekit_status drain(tk_compressor *compressor, tk_codec_goal goal, tk_error *error)
{
    block_job *work = current(compressor);
    work->block.goal = goal;
    run(&work->job);
    TK_TRY(write_blocks(compressor, 0, error));
    return write_block(compressor, work, error);
}

tracekit_status tk_compressor_write(tk_compressor *compressor, tk_str bytes, tk_error *error)
{
    for (size_t done = 0; done < bytes.size;) {
        tk_block *block = &current(compressor)->block;
        size_t room = block->start + compressor->codec->block_size - block->bytes.size;
        size_t size = TK_MIN(bytes.size - done, room);
        tk_buffer_add(&block->bytes, bytes.data + done, size);
        if (block->bytes.failed)
            return tk_fail_memory(error);
        done += size;
        if (size == room)
            TK_TRY(end_block(compressor, error));
    }
    return TRACEKIT_OK;
}

tracekit_status tk_compressor_end_part(tk_compressor *compressor, tk_error *error)
{
    if (!compressor->codec->is_seekable)
        return TRACEKIT_OK;
    compressor->has_parts = true;
    return current(compressor)->block.bytes.size ? end_block(compressor, error) : TRACEKIT_OK;
}

tracekit_status tk_compressor_flush(tk_compressor *compressor, tk_error *error)
{
    const tk_block *block = &current(compressor)->block;
    if (block->done == block->bytes.size)
        return write_blocks(compressor, 0, error);
    return drain(compressor, TK_CODEC_FLUSH, error);
}

tracekit_status tk_compressor_finish(tk_compressor *compressor, tk_error *error)
{
    const tk_block *block = &current(compressor)->block;
    bool is_seekable = compressor->codec->is_seekable;
    if (is_seekable && block->bytes.size == 0 && !block->is_first)
        TK_TRY(write_blocks(compressor, 0, error));
    else
        TK_TRY(drain(compressor, TK_CODEC_END, error));
    if (is_seekable && !compressor->has_parts)
        return TRACEKIT_OK;
    return tk_raw_output_write(compressor->raw, compressor->trailer.data, compressor->trailer.size,
                               error);
}

void tk_compressor_free(tk_compressor *compressor)
{
    if (!compressor)
        return;
    tk_workers_free(&compressor->workers);
    for (size_t index = 0; index < compressor->ring_size; index++) {
        tk_block *block = &compressor->ring[index].block;
        if (block->state)
            compressor->codec->free_compressor(block->state);
        tk_buffer_free(&block->bytes);
        tk_buffer_free(&block->stored);
    }
    tk_buffer_free(&compressor->trailer);
    free(compressor);
}
