/* Grouping events by piece, in bounded memory: a copy for each piece goes into a sort by key. */
#include "model/edit.h"
#include "model/metadata.h"
#include "ops/split/splitter.h"
#include "sort/sort.h"

/* A thread or a process, and the pieces that need its metadata. */
typedef struct owner {
    uint32_t number; /* from 1 */
    uint32_t newest; /* the head of its list of pieces, plus 1 */
    uint32_t recent; /* the piece of its latest event, plus 1 */
} owner;

typedef struct creation {
    uint64_t ordinal;
    int64_t time;
    uint32_t piece;
} creation;

typedef struct router {
    tk_splitter *splitter;
    tk_threads threads;
    tk_threads processes;
    uint32_t owners;
    tk_word_map visits;  /* for an owner and one of its pieces, the next in the list */
    tk_word_map objects; /* of creation */
    tk_word_map created; /* the creations that other pieces have got, by their keys there */
    tk_batch copies;     /* which borrow from the batch that is being visited */
    tk_arena edits;      /* what cutting arrows has added to the events of that batch */
} router;

static bool lacks_memory(router *route)
{
    tk_fail_memory(&route->splitter->base.error);
    return false;
}

static bool flush(router *route)
{
    tk_splitter *splitter = route->splitter;
    tk_sort_add(splitter->buckets, &route->copies);
    tk_batch_clear(&route->copies);
    return tk_fail_like(&splitter->base.error, &splitter->buckets->error) == TRACEKIT_OK;
}

static bool end_batch(void *context)
{
    router *route = context;
    bool flushed = route->edits.failed ? lacks_memory(route) : flush(route);
    tk_arena_clear(&route->edits);
    return flushed;
}

static bool add_copy(router *route, tk_event copy, uint64_t ordinal, uint32_t piece)
{
    if (route->splitter->mode == TK_SPLIT_EACH)
        piece = route->splitter->pieces.items[piece].number;
    if (piece == TK_GAP)
        return true;
    if (!TK_PUSH(route->copies.events, copy) ||
        !TK_PUSH(route->copies.keys, (uint64_t)piece << TK_ORDINAL_BITS | ordinal))
        return lacks_memory(route);
    return !tk_batch_is_full(&route->copies) || flush(route);
}

static uint64_t visit_key(const owner *its, uint32_t piece)
{
    return (uint64_t)its->number << 32 | piece;
}

static bool note_visit(router *route, owner *its, uint32_t piece)
{
    if (!its)
        return lacks_memory(route);
    if (!its->number)
        its->number = ++route->owners;
    bool added;
    uint32_t *next = tk_word_map_get(&route->visits, visit_key(its, piece), &added);
    if (!next)
        return lacks_memory(route);
    if (added) {
        *next = its->newest;
        its->newest = piece + 1;
    }
    its->recent = piece + 1;
    return true;
}

static bool note_owners(router *route, const tk_event *event, uint32_t piece)
{
    owner *thread = tk_thread_of(&route->threads, event);
    return (thread && thread->recent == piece + 1) ||
           (note_visit(route, thread, piece) &&
            note_visit(route, tk_process_of(&route->processes, event), piece));
}

static bool add_event(router *route, const tk_event *event, uint64_t ordinal, uint32_t piece)
{
    return note_owners(route, event, piece) && add_copy(route, *event, ordinal, piece);
}

static uint32_t last_of(const tk_splitter *splitter, tk_piece_range range)
{
    uint32_t last = TK_MIN(range.last, (uint32_t)splitter->pieces.count - 1);
    return tk_last_piece(splitter, last, range.end);
}

/* A context switch or a wakeup also goes to the piece of each thread that it names. */
static bool route_scheduled(router *route, const tk_event *event, uint64_t ordinal, uint32_t first)
{
    tk_splitter *splitter = route->splitter;
    tk_scheduled scheduled[TK_MOST_SCHEDULED];
    uint32_t last = first;
    for (size_t left = tk_scheduled_threads(event, scheduled); left--;) {
        tk_event ids;
        tk_thread *thread = tk_timeline_scheduled_ids(&splitter->timeline, scheduled[left], &ids)
                                ? tk_timeline_thread(&splitter->timeline, &ids, TK_NAMES)
                                : NULL;
        if (!thread)
            return lacks_memory(route);
        uint32_t own = *tk_own_piece(splitter, thread);
        uint32_t piece = own ? own - 1 : first;
        if (!note_owners(route, &ids, piece) ||
            (piece != first && piece != last && !add_copy(route, *event, ordinal, piece)))
            return false;
        last = piece;
    }
    return true;
}

/* An object that another thread has created is created again on that of its snapshot. */
static bool route_creation(router *route, const tk_event *event, uint64_t ordinal, uint32_t piece)
{
    uint64_t key = tk_object_key(event);
    bool creates = event->phase == 'N';
    creation *object = creates ? tk_word_map_get(&route->objects, key, NULL)
                               : tk_word_map_find(&route->objects, key);
    if (!object)
        return !creates || lacks_memory(route);
    if (creates)
        *object = (creation){ordinal, event->time, piece};
    creation first = *object;
    if (event->phase == 'D')
        tk_word_map_remove(&route->objects, object);
    bool is_needed = false;
    if (first.piece != piece &&
        !tk_word_map_get(&route->created, (uint64_t)piece << TK_ORDINAL_BITS | first.ordinal,
                         &is_needed))
        return lacks_memory(route);
    tk_event copy = tk_bare_copy(event, 'N');
    copy.time = first.time;
    for (uint32_t index = 0; is_needed && index < event->field_count; index++) {
        if (event->fields[index].type != TRACEKIT_TYPE_TIME)
            tk_event_set_field(&copy, event->fields[index], &route->edits);
    }
    return !is_needed || add_copy(route, copy, first.ordinal, piece);
}

static bool route_event(void *context, tk_event *event, uint64_t ordinal)
{
    router *route = context;
    tk_splitter *splitter = route->splitter;
    if (tk_role_of(event) >= TK_ROLE_METADATA)
        return true;
    tk_piece_range range = *tk_range_of(splitter, ordinal);
    uint32_t last = last_of(splitter, range);
    if (!tk_cut_flows(event, &splitter->marks, ordinal, &route->edits))
        return true;
    if (!add_event(route, event, ordinal, range.first) ||
        !route_scheduled(route, event, ordinal, range.first))
        return false;
    if (tk_is_object(event->phase) && !tk_splits_in_time(splitter))
        return route_creation(route, event, ordinal, range.first);
    /* Arrows that a slice carries are drawn where it starts, not in the pieces that repeat it. */
    if (range.first < last && tk_carries_flow(event)) {
        /* The first copy shares the fields, which this is about to change. */
        if (!flush(route))
            return false;
        tk_cut_carried_flow(event, TK_MARK_CUT);
    }
    for (uint32_t piece = range.first + 1; piece <= last; piece++) {
        if (!tk_count_repeat(splitter, piece) || !add_event(route, event, ordinal, piece))
            return false;
    }
    return true;
}

/* The thread or process whose pieces a metadata event follows, or NULL. */
static const owner *owner_of(router *route, const tk_event *metadata)
{
    tk_id pid = tk_process_id(metadata);
    if (tk_describes_thread(metadata))
        return tk_threads_find(&route->threads, pid, tk_thread_id(metadata));
    if (tk_describes_process(metadata) ||
        (!tk_splits_in_time(route->splitter) && tk_comes_from_process(metadata)))
        return tk_threads_find(&route->processes, pid, tk_id_of(0));
    return NULL;
}

static bool route_metadata(void *context, tk_event *event, uint64_t ordinal)
{
    router *route = context;
    tk_splitter *splitter = route->splitter;
    tk_role role = tk_role_of(event);
    if (role < TK_ROLE_METADATA)
        return !tk_event_is_timed(event);
    if (tk_store_holds(&splitter->members, event))
        return true;
    const owner *its = role == TK_ROLE_METADATA ? owner_of(route, event) : NULL;
    for (uint32_t link = its ? its->newest : 0; link;) {
        if (!add_copy(route, *event, ordinal, link - 1))
            return false;
        link = *(const uint32_t *)tk_word_map_find(&route->visits, visit_key(its, link - 1));
    }
    /* The name of something without events has no place in a piece that is for something else. */
    bool is_misplaced = role == TK_ROLE_METADATA && !tk_splits_in_time(splitter) && route->owners &&
                        (tk_describes_thread(event) || tk_describes_process(event));
    if (its || is_misplaced)
        return true;
    uint32_t last = last_of(splitter, *tk_range_of(splitter, ordinal));
    /* What is for the first piece alone must not end in the gap before it. */
    last += last == 0 && splitter->mode == TK_SPLIT_EACH && splitter->pieces.items[1].number == 0;
    for (uint32_t piece = 0; piece <= last; piece++) {
        if (!add_copy(route, *event, ordinal, piece))
            return false;
    }
    return true;
}

tracekit_status tk_split_fill_buckets(tk_splitter *splitter)
{
    tk_options options = splitter->base.options;
    options.progress_handler = NULL;
    /* The layers of spans share their buckets. */
    if (!splitter->buckets || splitter->mode != TK_SPLIT_EACH) {
        tracekit_source_free(splitter->buckets);
        splitter->buckets = tk_sort_new(&options, TK_SORT_BY_KEY);
    }
    if (!splitter->buckets)
        return tk_fail_memory(&splitter->base.error);
    router route = {.splitter = splitter,
                    .threads = TK_THREADS_OF(owner),
                    .processes = TK_THREADS_OF(owner),
                    .objects = TK_WORD_MAP_WITHIN(&splitter->budget, creation),
                    .created = TK_WORD_MAP_WITHIN(&splitter->budget, bool),
                    .visits = TK_WORD_MAP_WITHIN(&splitter->budget, uint32_t)};
    route.threads.map.arena.budget = route.processes.map.arena.budget = &splitter->budget;
    if (tk_split_visit(splitter, (tk_split_visitor){route_event, end_batch, &route}) == TRACEKIT_OK)
        tk_split_visit(splitter, (tk_split_visitor){route_metadata, end_batch, &route});
    if (route.threads.key.failed || route.processes.key.failed)
        lacks_memory(&route);
    tk_threads_free(&route.threads);
    tk_threads_free(&route.processes);
    tk_word_map_free(&route.visits);
    tk_word_map_free(&route.objects);
    tk_word_map_free(&route.created);
    tk_batch_free(&route.copies);
    tk_arena_free(&route.edits);
    return splitter->base.error.status;
}
