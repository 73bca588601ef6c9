/* Finding room for records in a buffer's chunk, and moving on to the next chunk. */
#include "record/core/spans.h"

enum {
    /* Chunks double up to this size. Larger ones fall out of the cache before they are full. */
    LARGEST_USUAL_CHUNK = 64 * TK_PAGE_WORDS,
    THREAD_WORDS = 3,
    RETRY_DELAY = 10 * TK_MILLISECOND
};

static size_t whole_pages(size_t words)
{
    return (words + TK_PAGE_WORDS - 1) / TK_PAGE_WORDS * TK_PAGE_WORDS;
}

/*
 * Moves the cursor to room within the chunk. A record stays within one page if it can, because a
 * reader of the growing file reads page by page.
 */
static bool make_room(tk_thread_buffer *buffer, size_t words)
{
    if (TK_LIKELY((size_t)(buffer->limit - buffer->cursor) >= words))
        return true;
    uint64_t *page = buffer->limit;
    size_t reach = whole_pages(words);
    if ((size_t)(buffer->chunk.end - page) < reach)
        return false;
    if (reach > TK_FXT_MAX_WORDS)
        page[TK_FXT_MAX_WORDS] = tk_padding(reach - TK_FXT_MAX_WORDS);
    TK_PUBLISH(*page, tk_padding(TK_MIN(reach, (size_t)TK_FXT_MAX_WORDS)));
    TK_SIGNAL_FENCE();
    buffer->limit = page + reach;
    TK_PUBLISH(buffer->cursor, page);
    return true;
}

static void commit_copy(tk_thread_buffer *buffer, const uint64_t *records, size_t words)
{
    memcpy(buffer->cursor + 1, records + 1, (words - 1) * sizeof *records);
    tk_thread_buffer_commit(buffer, buffer->cursor, records[0], words);
}

static bool add_copy(tk_thread_buffer *buffer, const uint64_t *records, size_t words)
{
    if (!make_room(buffer, words))
        return false;
    commit_copy(buffer, records, words);
    return true;
}

static size_t definition_words(const tk_name *name)
{
    return name && name->index ? 1 + tk_fxt_words(name->text.size) : 0;
}

static bool define(tk_thread_buffer *buffer, const tk_name *name)
{
    if (!name || !name->index || buffer->defined[name->index])
        return true;
    size_t words = definition_words(name);
    if (!make_room(buffer, words))
        return false;
    tk_put_stream(buffer->cursor + 1, name->text);
    tk_thread_buffer_commit(buffer, buffer->cursor,
                            tk_fxt_string_header(words, name->index, name->text.size), words);
    buffer->defined[name->index] = buffer->new_definition;
    buffer->last_defined = TK_MAX(buffer->last_defined, name->index);
    return true;
}

static bool introduce(tk_thread_buffer *buffer)
{
    if (!buffer->is_introduced && buffer->thread_ref) {
        uint64_t record[THREAD_WORDS] = {tk_fxt_thread_header(buffer->thread_ref),
                                         (uint64_t)buffer->pid, (uint64_t)buffer->tid};
        if (!add_copy(buffer, record, THREAD_WORDS))
            return false;
    }
    buffer->is_introduced = true;
    if (!buffer->is_titled && buffer->title[0]) {
        uint64_t record[TK_TITLE_WORDS];
        uint64_t *end = tk_put_title(record, buffer->pid, buffer->tid, buffer->title);
        if (!add_copy(buffer, record, (size_t)(end - record)))
            return false;
    }
    buffer->is_titled = true;
    return true;
}

/* Without these, later ends would close the wrong spans. */
static bool pay_owed_ends(tk_thread_buffer *buffer)
{
    uint64_t record[] = {tk_fxt_event_header(4, TK_FXT_END, 0, 0, 0, 0),
                         (uint64_t)buffer->owed_end_time, (uint64_t)buffer->pid,
                         (uint64_t)buffer->tid};
    for (; buffer->owed_ends > 0; buffer->owed_ends--) {
        if (!add_copy(buffer, record, TK_COUNT(record)))
            return false;
    }
    return true;
}

TK_ALWAYS_INLINE bool reserve_in_chunk(tk_thread_buffer *buffer, size_t words,
                                       const tk_name *category, const tk_name *name)
{
    if (TK_UNLIKELY(!buffer->is_introduced || !buffer->is_titled || buffer->owed_ends) &&
        !(introduce(buffer) && pay_owed_ends(buffer)))
        return false;
    return define(buffer, category) && define(buffer, name) && make_room(buffer, words);
}

/* Copies the span's begin to the new chunk, unless that is half full, and erases the old one. */
static void take_along(tk_thread_buffer *buffer, tk_open_span *span, size_t words_to_come)
{
    uint64_t *old = span->record;
    size_t words = tk_span_words(span);
    size_t most = words + definition_words(span->category) + definition_words(span->name);
    size_t left = (size_t)(buffer->chunk.end - buffer->cursor);
    size_t kept_free = TK_MAX(words_to_come, (size_t)(buffer->chunk.end - buffer->chunk.start) / 2);
    if (left >= 2 * most + kept_free &&
        reserve_in_chunk(buffer, words, span->category, span->name)) {
        span->record = buffer->cursor;
        commit_copy(buffer, old, words);
    } else {
        span->duties |= TK_SPAN_HELD_BACK;
        span->held = NULL;
        span->minimum = 0;
    }
    tk_record_erase(old);
}

static void move_into(tk_thread_buffer *buffer, const tk_chunk *chunk, size_t words_to_come)
{
    buffer->chunk = *chunk;
    buffer->limit = chunk->start;
    TK_PUBLISH(buffer->cursor, chunk->start);
    tk_thread_buffer_forget_strings(buffer);
    buffer->is_introduced = false;
    if (buffer->begins == TK_BEGINS_FOLLOW)
        buffer->is_titled = false;
    for (tk_open_span *span = buffer->spans + 1; span <= buffer->spans + buffer->depth; span++) {
        if (span->duties & TK_SPAN_HAS_NO_RECORD)
            continue;
        if (buffer->begins == TK_BEGINS_FOLLOW)
            take_along(buffer, span, words_to_come);
        else
            span->duties |= TK_SPAN_OUT_OF_REACH;
    }
}

static size_t size_of(const tk_chunk *chunk)
{
    return (size_t)(chunk->end - chunk->start) * sizeof *chunk->start;
}

static bool take_chunk(tk_thread_buffer *buffer, size_t words, tk_chunk *chunk)
{
    if (!tk_thread_buffer_is_current(buffer))
        return false;
    if (words > tk_session.sink->most_words) {
        tk_session_lose("an event is too large for the recording");
        return false;
    }
    tk_chunk_order order = {.least_words = whole_pages(words),
                            .wanted_words = TK_MAX(whole_pages(words), buffer->next_chunk_words),
                            .cursor = &buffer->cursor,
                            .for_notes = buffer->is_for_notes};
    if (!tk_session.is_broken && tk_session.sink->take(&order, chunk)) {
        buffer->retry_time = 0;
        buffer->next_chunk_words =
            TK_MIN(2 * buffer->next_chunk_words, (size_t)LARGEST_USUAL_CHUNK);
        return true;
    }
    if (!buffer->is_for_notes)
        buffer->retry_time = tk_system_time(CLOCK_MONOTONIC) + RETRY_DELAY;
    if (tk_thread_buffer_is_current(buffer))
        tk_session_lose(NULL);
    return false;
}

/* The old chunk stays if there is no new one, so that the spans in it can still end. */
static bool next_chunk(tk_thread_buffer *buffer, size_t words)
{
    if (buffer->retry_time && tk_system_time(CLOCK_MONOTONIC) < buffer->retry_time) {
        tk_session_lose(NULL);
        return false;
    }
    tk_chunk old = buffer->chunk;
    uint64_t *old_cursor = buffer->cursor;
    tk_chunk chunk;
    tk_locked locked;
    tk_lock(&locked);
    bool taken = take_chunk(buffer, words, &chunk);
    if (taken) {
        move_into(buffer, &chunk, words);
        if (old.release)
            old.release(&old, old_cursor);
        /* The kernel would kill a thread that faults with the signal blocked. */
        if (tk_session.sink->is_mapped_file)
            sigdelset(&locked.signals, SIGBUS);
    }
    tk_unlock(&locked);
    if (taken && !chunk.release) {
        if (old.start)
            tk_unmap(old.start, size_of(&old));
        tk_prefault(chunk.start, size_of(&chunk));
    }
    return taken;
}

/* The size of a chunk that is sure to hold a record after what must come before it. */
static size_t words_needed(const tk_thread_buffer *buffer, size_t words, size_t definitions)
{
    size_t before = THREAD_WORDS + TK_TITLE_WORDS + definitions + 4 * (size_t)buffer->owed_ends;
    if (before + words <= TK_PAGE_WORDS)
        return before + words;
    return whole_pages(2 * before) + whole_pages(words);
}

bool tk_thread_buffer_reserve(tk_thread_buffer *buffer, size_t words, const tk_name *category,
                              const tk_name *name)
{
    if (TK_LIKELY(reserve_in_chunk(buffer, words, category, name)))
        return true;
    size_t definitions = definition_words(category) + definition_words(name);
    if (!next_chunk(buffer, words_needed(buffer, words, definitions)))
        return false;
    if (reserve_in_chunk(buffer, words, category, name))
        return true;
    tk_session_lose("an event is too large for the recording");
    return false;
}

void tk_thread_buffer_introduce(tk_thread_buffer *buffer)
{
    tk_thread_buffer_reserve(buffer, 0, NULL, NULL);
}

/* No padding can cover so much, so it appears in pieces; the lock hides them from copiers. */
static bool add_long_group(tk_thread_buffer *buffer, const uint64_t *records, size_t words)
{
    size_t most = 0;
    for (size_t at = 0; at < words; at += tk_record_words(records[at]))
        most += whole_pages(tk_record_words(records[at]));
    if ((size_t)(buffer->chunk.end - buffer->limit) < most && !next_chunk(buffer, most))
        return false;
    tk_locked locked;
    tk_lock(&locked);
    for (size_t at = 0; at < words; at += tk_record_words(records[at]))
        add_copy(buffer, records + at, tk_record_words(records[at]));
    tk_unlock(&locked);
    return true;
}

bool tk_thread_buffer_add_records(tk_thread_buffer *buffer, const uint64_t *records, size_t words)
{
    if (words > TK_FXT_MAX_WORDS)
        return tk_thread_buffer_reserve(buffer, 0, NULL, NULL) &&
               add_long_group(buffer, records, words);
    if (!tk_thread_buffer_reserve(buffer, words, NULL, NULL))
        return false;
    commit_copy(buffer, records, words);
    return true;
}

void tk_thread_buffer_release_chunk(tk_thread_buffer *buffer)
{
    tk_chunk chunk = buffer->chunk;
    uint64_t *cursor = buffer->cursor;
    buffer->chunk = (tk_chunk){0};
    buffer->cursor = buffer->limit = NULL;
    if (chunk.release)
        chunk.release(&chunk, cursor);
    else if (chunk.start)
        tk_unmap(chunk.start, size_of(&chunk));
}
