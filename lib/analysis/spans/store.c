#include "analysis/spans/store.h"

#include <stdlib.h>

enum {
    CHUNK_BYTES = 128 * 1024,
    VARINTS_PER_SPAN = 7
};

typedef struct tk_stored_chunk {
    uint64_t offset;
    size_t size;
} tk_stored_chunk;

tracekit_status tk_store_start(tk_span_store *store, const tk_options *options, tk_error *error)
{
    store->options = *options;
    store->error = error;
    tk_paged_array_init(&store->times, &store->options, error);
    tk_paged_array_init(&store->extras, &store->options, error);
    /* The sort before the store has most of the memory budget. */
    store->starts = tk_spool_new(options->memory / 8, tk_temp_dir(options));
    store->end_args = tk_spool_new(options->memory / 16, tk_temp_dir(options));
    bool has_empty_text = tk_map_add(&store->dictionary, TK_STR("")) == 0;
    return has_empty_text && store->starts && store->end_args ? TRACEKIT_OK : tk_fail_memory(error);
}

static TK_NEVER_INLINE uint32_t add_to_dictionary(tk_span_store *store, tk_str text)
{
    if (tk_map_bytes(&store->dictionary) + text.size > store->options.memory / 8)
        return TK_MAP_ABSENT;
    uint32_t index = tk_map_add(&store->dictionary, text);
    store->chunk.failed |= index == TK_MAP_ABSENT;
    return index;
}

/* An index, or once the dictionary is full, a size and the bytes. */
TK_ALWAYS_INLINE char *put_text(tk_span_store *store, char *at, tk_str text)
{
    if (text.size == 0)
        return tk_put_varint(at, 0);
    uint32_t index = tk_map_index(&store->dictionary, text, tk_str_hash(text));
    if (TK_LIKELY(index != TK_MAP_ABSENT) ||
        (index = add_to_dictionary(store, text)) != TK_MAP_ABSENT)
        return tk_put_varint(at, (uint64_t)index << 1);
    return tk_put_bytes(tk_put_varint(at, (uint64_t)text.size << 1 | 1), text.data, text.size);
}

void tk_store_begin(tk_span_store *store, const tk_span *span)
{
    if (TK_UNLIKELY(store->chunk.size >= CHUNK_BYTES))
        tk_store_flush(store);
    uint64_t id = ++store->count;
    char *at = tk_buffer_room(&store->chunk, (size_t)VARINTS_PER_SPAN * TK_VARINT_MAX +
                                                 span->name.text.size + span->category.text.size +
                                                 span->begin_args.size);
    if (TK_UNLIKELY(!at))
        return;
    at = tk_put_varint(at, span->thread->index);
    at = tk_put_varint(at, (uint64_t)span->start - (uint64_t)store->last_start);
    at = tk_put_varint(at, span->parent ? id - span->parent : 0);
    at = tk_put_varint(at, (uint64_t)span->depth << 1 | span->is_async);
    at = put_text(store, at, span->name.text);
    at = put_text(store, at, span->category.text);
    at = tk_put_varint(at, span->begin_args.size);
    if (TK_UNLIKELY(span->begin_args.size))
        at = tk_put_bytes(at, span->begin_args.data, span->begin_args.size);
    tk_buffer_commit(&store->chunk, at);
    store->last_start = span->start;
}

/* The place is where the bytes end, so it is never 0. Their size stands there. */
uint64_t tk_store_end_args(tk_span_store *store, tk_str args)
{
    if (args.size == 0)
        return 0;
    tk_spool_append(store->end_args, args.data, args.size, store->error);
    uint64_t place = tk_spool_size(store->end_args);
    tk_spool_append(store->end_args, &args.size, sizeof args.size, store->error);
    return place;
}

void tk_store_extras(tk_span_store *store, uint64_t id, tk_span_extras extras)
{
    TK_PAGED_AT(&store->times, tk_stored_times, id)->self_and_has_extras |= 1;
    *TK_PAGED_AT(&store->extras, tk_span_extras, id) = extras;
    store->has_cpu_time |= extras.cpu >= 0;
}

tracekit_status tk_store_flush(tk_span_store *store)
{
    tk_stored_chunk chunk = {tk_spool_size(store->starts), store->chunk.size};
    store->chunk.size = 0;
    store->last_start = 0;
    if (store->chunk.failed || (chunk.size && !TK_PUSH(store->chunks, chunk)))
        return tk_fail_memory(store->error);
    TK_TRY(store->error->status);
    return tk_spool_append(store->starts, store->chunk.data, chunk.size, store->error);
}

void tk_store_free(tk_span_store *store)
{
    free(store->threads.items);
    tk_map_free(&store->dictionary);
    free(store->chunks.items);
    tk_spool_free(store->starts);
    tk_buffer_free(&store->chunk);
    tk_paged_array_free(&store->times);
    tk_paged_array_free(&store->extras);
    tk_spool_free(store->end_args);
}

static bool read_into(tk_buffer *buffer, const tk_spool *spool, uint64_t offset, size_t size,
                      tk_error *error)
{
    buffer->size = 0;
    if (!tk_buffer_room(buffer, size)) {
        tk_fail_memory(error);
        return false;
    }
    if (tk_spool_read(spool, offset, buffer->data, size, error) != TRACEKIT_OK)
        return false;
    buffer->size = size;
    return true;
}

static bool read_chunk(tk_span_store *store, tk_store_cursor *cursor)
{
    if (cursor->next_chunk == store->chunks.count)
        return false;
    const tk_stored_chunk *chunk = &store->chunks.items[cursor->next_chunk++];
    cursor->at = 0;
    cursor->span.start = 0;
    return read_into(&cursor->chunk, store->starts, chunk->offset, chunk->size, store->error);
}

static void read_extras(tk_span_store *store, tk_store_cursor *cursor)
{
    tk_span_extras extras = *TK_PAGED_AT(&store->extras, tk_span_extras, cursor->span.id);
    cursor->span.cpu = TK_MAX(extras.cpu, TK_NO_CPU_TIME);
    uint32_t size;
    if (extras.args &&
        tk_spool_read(store->end_args, extras.args, &size, sizeof size, store->error) ==
            TRACEKIT_OK &&
        read_into(&cursor->end_args, store->end_args, extras.args - size, size, store->error))
        cursor->span.end_args = tk_buffer_str(&cursor->end_args);
}

TK_ALWAYS_INLINE tk_span_text take_text(const tk_span_store *store, const char **at)
{
    uint64_t word = tk_take_varint(at);
    if (TK_LIKELY(!(word & 1)))
        return (tk_span_text){store->dictionary.entries.items[word >> 1].key,
                              (uint32_t)(word >> 1)};
    *at += word >> 1;
    return (tk_span_text){tk_str_of(*at - (word >> 1), (size_t)(word >> 1)), TK_MAP_ABSENT};
}

bool tk_store_next(tk_span_store *store, tk_store_cursor *cursor)
{
    if (TK_UNLIKELY(cursor->at == cursor->chunk.size) && !read_chunk(store, cursor))
        return false;
    tk_span *span = &cursor->span;
    const char *at = cursor->chunk.data + cursor->at;
    span->id++;
    span->thread = store->threads.items[tk_take_varint(&at)];
    span->start = (int64_t)((uint64_t)span->start + tk_take_varint(&at));
    uint64_t word = tk_take_varint(&at);
    span->parent = word ? span->id - word : 0;
    word = tk_take_varint(&at);
    span->depth = (uint32_t)(word >> 1);
    span->is_async = word & 1;
    span->name = take_text(store, &at);
    span->category = take_text(store, &at);
    word = tk_take_varint(&at);
    span->begin_args = tk_str_of(at, (size_t)word);
    cursor->at = (size_t)(at + word - cursor->chunk.data);

    tk_stored_times times = *TK_PAGED_AT(&store->times, tk_stored_times, span->id);
    span->duration = (int64_t)(times.duration_and_unfinished >> 1);
    span->is_unfinished = times.duration_and_unfinished & 1;
    span->self = (int64_t)(times.self_and_has_extras >> 1);
    span->cpu = TK_NO_CPU_TIME;
    span->end_args = TK_STR("");
    if (times.self_and_has_extras & 1)
        read_extras(store, cursor);
    return !store->error->status;
}

void tk_store_cursor_free(tk_store_cursor *cursor)
{
    tk_buffer_free(&cursor->chunk);
    tk_buffer_free(&cursor->end_args);
    *cursor = (tk_store_cursor){0};
}
