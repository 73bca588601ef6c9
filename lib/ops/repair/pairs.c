#include "ops/repair/pairs.h"

#include <stdlib.h>

#include "ops/repair/edit.h"
#include "ops/validate/budget.h"
#include "ops/validate/slices.h"

/* Beyond this many comparisons, a key that both halves have is written twice; the last counts. */
enum {
    MAX_KEY_COMPARISONS = 4096
};

typedef struct open_pair {
    uint64_t number;
    int64_t time;
    uint32_t name_hash;
    bool is_empty;
} open_pair;

typedef struct tie_thread {
    TK_ARRAY(open_pair) open;
    bool has_empty_pair;
    int64_t empty_pair_time;
} tie_thread;

typedef struct pair_end {
    tk_event *event; /* NULL where it has nothing but the thread's time */
    int64_t thread_time;
    bool has_thread_time;
} pair_end;

void tk_pairs_init(tk_pairs *pairs)
{
    *pairs = (tk_pairs){.threads = TK_THREADS_OF(tie_thread),
                        .moments = TK_WORD_SET,
                        .ends = TK_WORD_MAP_OF(pair_end)};
}

static const tk_arg *thread_time_of(const tk_event *event)
{
    const tk_arg *time = TK_FIELD(event, "tts");
    return time && time->type == TRACEKIT_TYPE_TIME ? time : NULL;
}

static bool survey_end(tk_pairs *pairs, open_pair pair, const tk_event *event)
{
    if (!pair.is_empty &&
        !tk_word_map_find(&pairs->moments, tk_thread_hash(event, (uint64_t)pair.time)))
        return true;
    const tk_arg *thread_time = thread_time_of(event);
    bool says_more = event->arg_count || event->field_count > (thread_time != NULL) ||
                     (event->name.size && tk_str_hash(event->name) != pair.name_hash);
    if (!says_more && !thread_time)
        return true;
    pair_end *end = tk_word_map_get(&pairs->ends, pair.number, NULL);
    if (!end)
        return false;
    *end = (pair_end){says_more ? tk_hold(event, &pairs->bytes) : NULL,
                      thread_time ? thread_time->integer : 0, thread_time != NULL};
    return end->event || !says_more;
}

/* A pair of length 0 becomes a complete event, and so ties with the begins on either side of it. */
bool tk_pairs_survey(tk_pairs *pairs, const tk_event *event)
{
    if (!tk_is_begin_or_end(event->phase) && !tk_is_whole_span(event))
        return true;
    tie_thread *thread = tk_thread_of(&pairs->threads, event);
    if (!thread)
        return false;
    if (event->phase == 'E')
        return !thread->open.count ||
               survey_end(pairs, thread->open.items[--thread->open.count], event);

    bool is_empty = event->phase == 'B' && event->duration == 0;
    bool is_tied = event->phase == 'X' || is_empty
                       ? thread->open.count && TK_LAST(thread->open).time == event->time
                       : thread->has_empty_pair && thread->empty_pair_time == event->time;
    if (is_tied &&
        !tk_word_map_get(&pairs->moments, tk_thread_hash(event, (uint64_t)event->time), NULL))
        return false;
    if (is_empty) {
        thread->has_empty_pair = true;
        thread->empty_pair_time = event->time;
    }
    if (event->phase == 'X')
        return true;
    open_pair pair = {pairs->surveyed++, event->time, tk_str_hash(event->name), is_empty};
    return TK_COUNTED_PUSH(pairs->bytes, thread->open, pair);
}

/* `list` without the keys that `more` has, then `more`. */
static tk_arg *merge_lists(const tk_arg *list, uint32_t *count, tk_arg *more, uint32_t more_count,
                           tk_arena *arena)
{
    tk_arg *merged = tk_arena_take(arena, ((size_t)*count + more_count) * sizeof *merged);
    bool compares = (uint64_t)*count * more_count <= MAX_KEY_COMPARISONS;
    uint32_t size = 0;
    for (uint32_t index = 0; merged && index < *count; index++) {
        if (!compares || !tk_find(more, more_count, list[index].key))
            merged[size++] = list[index];
    }
    for (uint32_t index = 0; merged && index < more_count; index++)
        merged[size++] = more[index];
    *count = size;
    return merged;
}

/* On an end these keys mean nothing, or another thing than on a complete event. */
static void adapt_end_fields(tk_event *end)
{
    static const tk_str unused[] = {TK_STR_INIT("tts"), TK_STR_INIT("ts"), TK_STR_INIT("dur"),
                                    TK_STR_INIT("tdur")};
    tk_move_bound_flow(end, NULL, NULL);
    for (size_t index = 0; index < TK_COUNT(unused); index++)
        tk_event_remove_field(end, unused[index]);
    for (uint32_t index = 0; index < end->field_count; index++) {
        tk_str *key = &end->fields[index].key;
        if (TK_STR_IS(*key, "sf") || TK_STR_IS(*key, "stack"))
            *key = key->size == 2 ? TK_STR("esf") : TK_STR("estack");
    }
}

static void add_end(tk_event *span, const pair_end *end, tk_arena *arena)
{
    const tk_arg *start = thread_time_of(span);
    if (start && end->has_thread_time) {
        int64_t length = tk_subtract_clamped(end->thread_time, start->integer);
        tk_event_set_field(
            span, (tk_arg){.key = TK_STR("tdur"), .integer = length, .type = TRACEKIT_TYPE_TIME},
            arena);
    }
    if (!end->event)
        return;
    tk_event copy = *end->event;
    if (!tk_event_detach(&copy, arena))
        return;
    tk_rename_end(&copy, span->name, arena);
    adapt_end_fields(&copy);
    span->args = merge_lists(span->args, &span->arg_count, copy.args, copy.arg_count, arena);
    span->fields =
        merge_lists(span->fields, &span->field_count, copy.fields, copy.field_count, arena);
    span->flags |= copy.flags & TK_HAS_ARGS;
}

bool tk_pairs_join(tk_pairs *pairs, tk_event *begin, tk_arena *arena)
{
    uint64_t number = pairs->passed++;
    bool is_tied = begin->duration == 0 ||
                   tk_word_map_find(&pairs->moments, tk_thread_hash(begin, (uint64_t)begin->time));
    if (!is_tied || begin->duration == TK_NEVER_ENDS)
        return false;
    begin->phase = 'X';
    begin->flags = (uint16_t)((begin->flags | TK_HAS_DURATION) & ~TK_MEASURED);
    tk_event_remove_field(begin, TK_STR("dur"));
    const pair_end *end = tk_word_map_find(&pairs->ends, number);
    if (end)
        add_end(begin, end, arena);
    return true;
}

size_t tk_pairs_bytes(const tk_pairs *pairs)
{
    return pairs->bytes + tk_map_bytes(&pairs->threads.map) + tk_word_map_bytes(&pairs->moments) +
           tk_word_map_bytes(&pairs->ends);
}

void tk_pairs_free(tk_pairs *pairs)
{
    for (size_t index = 0; index < tk_threads_count(&pairs->threads); index++)
        free(((tie_thread *)tk_threads_at(&pairs->threads, index))->open.items);
    size_t cursor = 0;
    for (pair_end *end; (end = tk_word_map_next(&pairs->ends, &cursor, NULL));)
        tk_let_go(end->event, &pairs->bytes);
    tk_threads_free(&pairs->threads);
    tk_word_map_free(&pairs->moments);
    tk_word_map_free(&pairs->ends);
    pairs->bytes = 0;
}
