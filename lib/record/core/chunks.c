/* Finding room for records in a lane's chunk, and moving on to the next chunk. */
#include "record/core/lane.h"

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
static bool make_room(tk_lane *lane, size_t words)
{
    if (TK_LIKELY((size_t)(lane->limit - lane->cursor) >= words))
        return true;
    uint64_t *page = lane->limit;
    size_t reach = whole_pages(words);
    if ((size_t)(lane->chunk.end - page) < reach)
        return false;
    if (reach > TK_FXT_MAX_WORDS)
        page[TK_FXT_MAX_WORDS] = tk_padding(reach - TK_FXT_MAX_WORDS);
    TK_PUBLISH(*page, tk_padding(TK_MIN(reach, (size_t)TK_FXT_MAX_WORDS)));
    TK_SIGNAL_FENCE();
    lane->limit = page + reach;
    TK_PUBLISH(lane->cursor, page);
    return true;
}

static void commit_copy(tk_lane *lane, const uint64_t *records, size_t words)
{
    memcpy(lane->cursor + 1, records + 1, (words - 1) * sizeof *records);
    tk_lane_commit(lane, lane->cursor, records[0], words);
}

static bool add_copy(tk_lane *lane, const uint64_t *records, size_t words)
{
    if (!make_room(lane, words))
        return false;
    commit_copy(lane, records, words);
    return true;
}

static size_t definition_words(const tk_name *name)
{
    return name && name->index ? 1 + tk_fxt_words(name->text.size) : 0;
}

static bool define(tk_lane *lane, const tk_name *name)
{
    if (!name || !name->index || lane->defined[name->index])
        return true;
    size_t words = definition_words(name);
    if (!make_room(lane, words))
        return false;
    tk_put_stream(lane->cursor + 1, name->text);
    tk_lane_commit(lane, lane->cursor, tk_fxt_string_header(words, name->index, name->text.size),
                   words);
    lane->defined[name->index] = lane->new_definition;
    lane->last_defined = TK_MAX(lane->last_defined, name->index);
    return true;
}

static bool introduce(tk_lane *lane)
{
    if (!lane->is_introduced && lane->thread_ref) {
        uint64_t record[THREAD_WORDS] = {tk_fxt_thread_header(lane->thread_ref),
                                         (uint64_t)lane->pid, (uint64_t)lane->tid};
        if (!add_copy(lane, record, THREAD_WORDS))
            return false;
    }
    lane->is_introduced = true;
    if (!lane->is_titled && lane->title[0]) {
        uint64_t record[TK_TITLE_WORDS];
        uint64_t *end = tk_put_title(record, lane->pid, lane->tid, lane->title);
        if (!add_copy(lane, record, (size_t)(end - record)))
            return false;
    }
    lane->is_titled = true;
    return true;
}

/* Without these, later ends would close the wrong spans. */
static bool pay_owed_ends(tk_lane *lane)
{
    uint64_t record[] = {tk_fxt_event_header(4, TK_FXT_END, 0, 0, 0, 0),
                         (uint64_t)lane->owed_end_time, (uint64_t)lane->pid, (uint64_t)lane->tid};
    for (; lane->owed_ends > 0; lane->owed_ends--) {
        if (!add_copy(lane, record, TK_COUNT(record)))
            return false;
    }
    return true;
}

TK_ALWAYS_INLINE bool reserve_in_chunk(tk_lane *lane, size_t words, const tk_name *category,
                                       const tk_name *name)
{
    if (TK_UNLIKELY(!lane->is_introduced || !lane->is_titled || lane->owed_ends) &&
        !(introduce(lane) && pay_owed_ends(lane)))
        return false;
    return define(lane, category) && define(lane, name) && make_room(lane, words);
}

/* Copies the span's begin to the new chunk, unless that is half full, and erases the old one. */
static void take_along(tk_lane *lane, tk_span *span, size_t words_to_come)
{
    uint64_t *old = span->record;
    size_t words = tk_record_words(*old);
    size_t most = words + definition_words(span->category) + definition_words(span->name);
    size_t left = (size_t)(lane->chunk.end - lane->cursor);
    size_t kept_free = TK_MAX(words_to_come, (size_t)(lane->chunk.end - lane->chunk.start) / 2);
    if (left >= 2 * most + kept_free && reserve_in_chunk(lane, words, span->category, span->name)) {
        span->record = lane->cursor;
        commit_copy(lane, old, words);
    } else {
        span->duties |= TK_SPAN_HELD_BACK;
        span->held = NULL;
        span->minimum = 0;
    }
    tk_record_erase(old);
}

static void move_into(tk_lane *lane, const tk_chunk *chunk, size_t words_to_come)
{
    lane->chunk = *chunk;
    lane->limit = chunk->start;
    TK_PUBLISH(lane->cursor, chunk->start);
    tk_lane_forget_strings(lane);
    lane->is_introduced = false;
    if (lane->begins == TK_BEGINS_FOLLOW)
        lane->is_titled = false;
    for (tk_span *span = lane->spans + 1; span <= lane->spans + lane->depth; span++) {
        if (span->duties & TK_SPAN_HAS_NO_RECORD)
            continue;
        if (lane->begins == TK_BEGINS_FOLLOW)
            take_along(lane, span, words_to_come);
        else
            span->duties |= TK_SPAN_OUT_OF_REACH;
    }
}

static size_t size_of(const tk_chunk *chunk)
{
    return (size_t)(chunk->end - chunk->start) * sizeof *chunk->start;
}

static bool take_chunk(tk_lane *lane, size_t words, tk_chunk *chunk)
{
    if (!tk_lane_is_current(lane))
        return false;
    if (words > tk_session.sink->most_words) {
        tk_session_lose("an event is too large for the recording");
        return false;
    }
    tk_chunk_order order = {.least_words = whole_pages(words),
                            .wanted_words = TK_MAX(whole_pages(words), lane->next_chunk_words),
                            .cursor = &lane->cursor,
                            .for_notes = lane->is_for_notes};
    if (tk_session.sink->take(&order, chunk)) {
        lane->retry_time = 0;
        lane->next_chunk_words = TK_MIN(2 * lane->next_chunk_words, (size_t)LARGEST_USUAL_CHUNK);
        return true;
    }
    if (!lane->is_for_notes)
        lane->retry_time = tk_system_time(CLOCK_MONOTONIC) + RETRY_DELAY;
    if (tk_lane_is_current(lane))
        tk_session_lose(NULL);
    return false;
}

/* The old chunk stays if there is no new one, so that the spans in it can still end. */
static bool next_chunk(tk_lane *lane, size_t words)
{
    if (lane->retry_time && tk_system_time(CLOCK_MONOTONIC) < lane->retry_time) {
        tk_session_lose(NULL);
        return false;
    }
    tk_chunk old = lane->chunk;
    uint64_t *old_cursor = lane->cursor;
    tk_chunk chunk;
    tk_locked locked;
    tk_lock(&locked);
    bool taken = take_chunk(lane, words, &chunk);
    if (taken) {
        move_into(lane, &chunk, words);
        if (old.release)
            old.release(&old, old_cursor);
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
static size_t words_needed(const tk_lane *lane, size_t words, size_t definitions)
{
    size_t before = THREAD_WORDS + TK_TITLE_WORDS + definitions + 4 * (size_t)lane->owed_ends;
    if (before + words <= TK_PAGE_WORDS)
        return before + words;
    return whole_pages(2 * before) + whole_pages(words);
}

bool tk_lane_reserve(tk_lane *lane, size_t words, const tk_name *category, const tk_name *name)
{
    if (TK_LIKELY(reserve_in_chunk(lane, words, category, name)))
        return true;
    size_t definitions = definition_words(category) + definition_words(name);
    if (!next_chunk(lane, words_needed(lane, words, definitions)))
        return false;
    if (reserve_in_chunk(lane, words, category, name))
        return true;
    tk_session_lose("an event is too large for the recording");
    return false;
}

void tk_lane_introduce(tk_lane *lane)
{
    tk_lane_reserve(lane, 0, NULL, NULL);
}

/* No padding can cover so much, so it appears in pieces; the lock hides them from copiers. */
static bool add_long_group(tk_lane *lane, const uint64_t *records, size_t words)
{
    size_t most = 0;
    for (size_t at = 0; at < words; at += tk_record_words(records[at]))
        most += whole_pages(tk_record_words(records[at]));
    if ((size_t)(lane->chunk.end - lane->limit) < most && !next_chunk(lane, most))
        return false;
    tk_locked locked;
    tk_lock(&locked);
    for (size_t at = 0; at < words; at += tk_record_words(records[at]))
        add_copy(lane, records + at, tk_record_words(records[at]));
    tk_unlock(&locked);
    return true;
}

bool tk_lane_add_records(tk_lane *lane, const uint64_t *records, size_t words)
{
    if (words > TK_FXT_MAX_WORDS)
        return tk_lane_reserve(lane, 0, NULL, NULL) && add_long_group(lane, records, words);
    if (!tk_lane_reserve(lane, words, NULL, NULL))
        return false;
    commit_copy(lane, records, words);
    return true;
}

void tk_lane_release_chunk(tk_lane *lane)
{
    tk_chunk chunk = lane->chunk;
    uint64_t *cursor = lane->cursor;
    lane->chunk = (tk_chunk){0};
    lane->cursor = lane->limit = NULL;
    if (chunk.release)
        chunk.release(&chunk, cursor);
    else if (chunk.start)
        tk_unmap(chunk.start, size_of(&chunk));
}
