#include "analysis/info/summary.h"

#include "base/utf8.h"
#include "model/edit.h"
#include "model/metadata.h"
#include "model/phase.h"
#include "sort/sort.h"
#include "timeline/step.h"

enum {
    TABLE_BYTES = 4 << 20,
    LONGEST_THREAD_NAME = 256,

    /* What an argument takes besides its key and its text: in JSON, and in a binary format. */
    JSON_ARG_BYTES = 6,
    JSON_NUMBER_BYTES = 3,
    BINARY_ARG_BYTES = 8
};

static TK_NEVER_INLINE tk_tally *add_word(tk_word_tallies *tallies, tk_str text)
{
    if (tk_map_bytes(&tallies->map) + text.size > TABLE_BYTES)
        return &tallies->rest;
    return tk_map_get(&tallies->map, text, NULL);
}

tk_tally *tk_word_tally(tk_word_tallies *tallies, tk_str text)
{
    text.hash = tk_str_hash(text);
    uint32_t index = tk_map_index(&tallies->map, text, text.hash);
    return TK_LIKELY(index != TK_MAP_ABSENT) ? tallies->map.entries.items[index].value
                                             : add_word(tallies, text);
}

static tk_thread_tally *find_thread(tk_thread_tallies *tallies, tk_id pid, tk_id tid)
{
    if (tallies->table.map.arena.size < TABLE_BYTES)
        return tk_threads_get(&tallies->table, pid, tid);
    tk_thread_tally *known = tk_threads_find(&tallies->table, pid, tid);
    return known ? known : &tallies->rest;
}

TK_ALWAYS_INLINE tk_thread_tally *thread_of(tk_summary *summary, const tk_event *event)
{
    tk_thread_tally *thread =
        TK_LIKELY(summary->threads.table.map.arena.size < TABLE_BYTES)
            ? tk_thread_of(&summary->threads.table, event)
            : find_thread(&summary->threads, tk_process_id(event), tk_thread_id(event));
    if (TK_UNLIKELY(thread && (!thread->process || thread == &summary->threads.rest))) {
        thread->process = find_thread(&summary->processes, tk_process_id(event), tk_id_of(0));
        thread->on_timeline = NULL;
    }
    return thread && thread->process ? thread : NULL;
}

static void set_name(tk_summary *summary, tk_thread_tally *named, const tk_event *event)
{
    tk_str name = tk_utf8_prefix(tk_given_name(event), LONGEST_THREAD_NAME);
    tk_producer_consider(&summary->producer, TK_CLUE_THREAD, name);
    if (name.size && !tk_str_equal(name, named->label.name) && summary->arena.size < TABLE_BYTES)
        named->label.name = tk_arena_copy(&summary->arena, name);
    summary->failed |= summary->arena.failed;
}

static void count_metadata(tk_summary *summary, const tk_event *event)
{
    bool names_thread = TK_STR_IS(event->name, "thread_name");
    if (names_thread || TK_STR_IS(event->name, "process_name")) {
        tk_thread_tally *thread = thread_of(summary, event);
        if (thread)
            set_name(summary, names_thread ? thread : thread->process, event);
        summary->failed |= !thread;
    } else if (TK_STR_IS(event->name, "fxt_provider")) {
        tk_producer_consider(&summary->producer, TK_CLUE_PROVIDER, tk_given_name(event));
    } else {
        tk_producer_consider(&summary->producer, TK_CLUE_METADATA, event->name);
    }
}

static void count_member(tk_summary *summary, const tk_event *piece)
{
    tk_tally *tally = tk_word_tally(&summary->members, piece->name);
    if (tally) {
        tally->events += !summary->member_continues;
        tally->bytes += tk_member_text(piece).size;
    }
    summary->failed |= !tally;
    if (!summary->member_continues) {
        tk_producer_consider(&summary->producer, TK_CLUE_MEMBER, piece->name);
        tk_producer_consider(&summary->producer, TK_CLUE_MEMBER_TEXT, tk_member_text(piece));
    }
    tk_sample_count_add(&summary->samples, piece);
    summary->member_continues = piece->flags & TK_MEMBER_CONTINUES;
    tk_wall_clock_read(&summary->clock, piece);
}

TK_ALWAYS_INLINE bool is_half(tk_role role)
{
    return role == TK_ROLE_BEGIN || role == TK_ROLE_END;
}

TK_ALWAYS_INLINE bool is_async_half(tk_role role)
{
    return role == TK_ROLE_ASYNC_BEGIN || role == TK_ROLE_ASYNC_END;
}

TK_ALWAYS_INLINE tk_event_kind kind_of(const tk_event *event, tk_role role)
{
    char phase = event->phase;
    if (role == TK_ROLE_COMPLETE || phase == 'X')
        return TK_KIND_COMPLETE;
    if (is_half(role) || tk_is_begin_or_end(phase))
        return TK_KIND_BEGIN_OR_END;
    if (tk_is_async(phase))
        return tk_is_thread_state(event) ? TK_KIND_OTHER : TK_KIND_ASYNC;
    if (tk_is_instant(phase))
        return TK_KIND_INSTANT;
    if (tk_is_flow(phase))
        return TK_KIND_FLOW;
    return phase == 'C' ? TK_KIND_COUNTER : phase == 'M' ? TK_KIND_METADATA : TK_KIND_OTHER;
}

TK_ALWAYS_INLINE tk_tally *length_class(tk_summary *summary, int64_t length)
{
    size_t order = 0;
    for (int64_t limit = TK_SHORTEST_CLASS; order < TK_LENGTH_CLASSES - 1 && length >= limit;
         limit *= 10)
        order++;
    return &summary->lengths[order];
}

/* A binary format stores a string once and refers to it, so only longer texts count. */
TK_ALWAYS_INLINE uint64_t estimate_arg_bytes(const tk_summary *summary, const tk_event *event)
{
    uint64_t bytes = 0;
    for (uint32_t at = 0; at < event->arg_count; at++) {
        const tk_arg *arg = &event->args[at];
        uint32_t text = tk_type_has_text(arg->type) ? arg->text.size : JSON_NUMBER_BYTES;
        bytes += summary->is_binary ? BINARY_ARG_BYTES + text / BINARY_ARG_BYTES * BINARY_ARG_BYTES
                                    : JSON_ARG_BYTES + (uint64_t)arg->key.size + text;
    }
    return bytes;
}

typedef struct counted_begin {
    uint64_t bytes;
    tk_tally *name;
    tk_tally *category;
} counted_begin;

/* The slice of a begin or an end, or NULL. `*thread` is looked up unless it is known. */
TK_ALWAYS_INLINE tk_slice *pair(tk_summary *summary, const tk_event *half, tk_role role,
                                tk_thread **thread)
{
    if (TK_UNLIKELY(summary->budget.exceeded))
        return NULL;
    tk_step step;
    if (TK_LIKELY((*thread || (*thread = tk_timeline_thread(&summary->timeline, half, 0))) &&
                  tk_timeline_step_on(&summary->timeline, half, role, *thread, &step,
                                      TK_PAIRS | TK_ASYNC | TK_CHECK_ORDER)))
        return step.slice;
    summary->failed |= !summary->budget.exceeded;
    return NULL;
}

/* Counts the event under its name, category and length; an end, under those of its begin. */
TK_ALWAYS_INLINE void count_labels(tk_summary *summary, const tk_event *event, tk_tally tally,
                                   tk_thread **thread, tk_role role)
{
    /* Most async ends repeat the labels of their begins, so only a pass with a sort pairs them. */
    if (role == TK_ROLE_ASYNC_END && !summary->sort)
        summary->timeline.needs_sort |= !event->name.size || !event->category.size;
    tk_slice *slice = is_half(role) || (is_async_half(role) && summary->sort)
                          ? pair(summary, event, role, thread)
                          : NULL;
    counted_begin *begin = slice ? TK_DATA(counted_begin, slice) : NULL;
    bool ends = begin && (role == TK_ROLE_END || role == TK_ROLE_ASYNC_END);
    tk_tally *name = ends ? begin->name : tk_word_tally(&summary->names, event->name);
    tk_tally *category =
        ends ? begin->category : tk_word_tally(&summary->categories, event->category);
    if (TK_UNLIKELY(!name || !category)) {
        summary->failed = true;
        return;
    }
    tk_tally_add(name, tally);
    tk_tally_add(category, tally);
    if (ends && role == TK_ROLE_END)
        tk_tally_add(length_class(summary, tk_slice_length(slice)),
                     (tk_tally){2, begin->bytes + tally.bytes});
    else if (begin && !ends)
        *begin = (counted_begin){tally.bytes, name, category};
    else if ((event->flags & TK_HAS_DURATION) && event->duration >= 0)
        tk_tally_add(length_class(summary, event->duration), tally);
}

static TK_NEVER_INLINE void put_off(tk_summary *summary, const tk_event *half, uint64_t bytes)
{
    tk_event copy = tk_bare_copy(half, half->phase);
    copy.field_count = tk_is_async(half->phase) ? half->field_count : 0; /* its id */
    summary->failed |=
        !TK_PUSH(summary->halves.events, copy) || !TK_PUSH(summary->halves.keys, bytes);
}

TK_ALWAYS_INLINE void count_time(tk_summary *summary, const tk_event *event, tk_tally tally)
{
    summary->start = TK_MIN(summary->start, event->time);
    summary->end = TK_MAX(summary->end, event->phase == 'X' ? tk_event_end(event) : event->time);
    summary->out_of_order += event->time < summary->previous_time;
    summary->previous_time = event->time;
    tk_time_clusters_add(&summary->clusters, event);
    tk_tally *bucket = tk_density_at(&summary->density, event->time);
    if (TK_LIKELY(bucket))
        tk_tally_add(bucket, tally);
    else
        summary->failed = true;
}

TK_ALWAYS_INLINE void count_content(tk_summary *summary, const tk_event *event, tk_tally tally,
                                    tk_role role)
{
    tk_thread_tally *thread = thread_of(summary, event);
    if (TK_UNLIKELY(!thread)) {
        summary->failed = true;
        return;
    }
    tk_tally_add(&thread->tally, tally);
    tk_tally_add(&thread->process->tally, tally);
    if ((is_half(role) || is_async_half(role)) && summary->sort)
        put_off(summary, event, tally.bytes);
    else
        count_labels(summary, event, tally, &thread->on_timeline, role);
    if (event->arg_count && event->phase != 'C') {
        uint64_t arg_bytes = estimate_arg_bytes(summary, event);
        summary->arg_bytes += TK_MIN(arg_bytes, tally.bytes);
    }
    if (TK_LIKELY(event->flags & TK_HAS_TIME))
        count_time(summary, event, tally);
    if (TK_UNLIKELY(tk_may_hold_samples(event)))
        tk_sample_count_add(&summary->samples, event);
}

/* An event takes the bytes up to `end`, where the next starts. */
TK_ALWAYS_INLINE void count_event(tk_summary *summary, const tk_event *event, uint64_t end,
                                  tk_role role)
{
    if (TK_UNLIKELY(role == TK_ROLE_MEMBER)) {
        count_member(summary, event);
        return;
    }
    tk_tally tally = {1, end > event->offset ? end - event->offset : 0};
    tk_tally_add(&summary->kinds[kind_of(event, role)], tally);
    if (role != TK_ROLE_BEGIN && role != TK_ROLE_END && TK_UNLIKELY(tk_may_be_omission(event)))
        tk_count_omission(&summary->omissions, event, true);
    if (TK_UNLIKELY(role == TK_ROLE_METADATA))
        count_metadata(summary, event);
    else
        count_content(summary, event, tally, role);
}

/* The last of them ends at `end`. */
static void count_events(tk_summary *summary, const tk_event *event, size_t count, uint64_t end)
{
    for (; count-- && !summary->failed; event++)
        TK_WITH_ROLE_OF(event, count_event, summary, event, count ? event[1].offset : end);
}

/* A batch is counted once the next is there, which tells where its last event ends. */
static void count_batches(tk_summary *summary, tk_source *source, tk_batch *batch, tk_batch *next)
{
    tracekit_status status = tk_pull(source, batch);
    while (status == TRACEKIT_OK && !summary->failed && !summary->timeline.needs_sort) {
        const tk_event *events = batch->events.items;
        size_t last = batch->events.count - 1;
        count_events(summary, events, last, events[last].offset);
        status = tk_pull(source, next);
        count_events(summary, &events[last], 1,
                     status == TRACEKIT_OK ? next->events.items[0].offset : source->read.size);
        if (summary->sort && tk_sort_add(summary->sort, &summary->halves) != TRACEKIT_OK)
            return;
        tk_batch_clear(&summary->halves);
        tk_batch_swap(batch, next);
    }
    while (summary->sort && !summary->failed && tk_pull(summary->sort, batch) == TRACEKIT_OK) {
        for (size_t at = 0; at < batch->events.count && !summary->failed; at++) {
            const tk_event *half = &batch->events.items[at];
            count_labels(summary, half, (tk_tally){1, batch->keys.items[at]}, &(tk_thread *){NULL},
                         tk_role_of(half));
        }
    }
}

static tracekit_status read_once(tk_summary *summary, tk_source *source, bool sorts,
                                 tk_error *error)
{
    *summary = (tk_summary){
        .names.map = TK_MAP_OF(tk_tally),
        .categories.map = TK_MAP_OF(tk_tally),
        .members.map = TK_MAP_OF(tk_tally),
        .threads.table = TK_THREADS_OF(tk_thread_tally),
        .processes.table = TK_THREADS_OF(tk_thread_tally),
        .density = TK_DENSITY_INIT,
        .budget.limit = TK_MAX(source->options.memory, TK_LEAST_TABLE_MEMORY),
        .start = INT64_MAX,
        .end = INT64_MIN,
        .previous_time = INT64_MIN,
        .is_binary = tracekit_format_is_binary(tracekit_source_format(source)),
    };
    tk_timeline_init(&summary->timeline, (tk_data_sizes){.slice = sizeof(counted_begin)},
                     &summary->budget);
    if (sorts && !(summary->sort = tk_sort_new(&source->options, TK_SORT_QUIET)))
        return tk_fail_memory(error);
    tk_batch batch = {0};
    tk_batch next = {0};
    tk_sample_count_init(&summary->samples, source);
    count_batches(summary, source, &batch, &next);
    tk_sample_count_finish(&summary->samples);
    summary->start = TK_MIN(summary->start, summary->samples.first);
    summary->end = TK_MAX(summary->end, summary->samples.last);
    tk_batch_free(&batch);
    tk_batch_free(&next);

    for (size_t kind = 0; kind < TK_KIND_COUNT; kind++)
        tk_tally_add(&summary->all, summary->kinds[kind]);
    if (summary->failed || summary->threads.table.key.failed || summary->processes.table.key.failed)
        return tk_fail_memory(error);
    tk_fail_like(error, &source->error);
    return sorts ? tk_fail_like(error, &summary->sort->error) : error->status;
}

/* Most files have each thread's begins and ends in order, and need no sort. */
tracekit_status tk_summary_read(tk_summary *summary, tk_source *source, tk_error *error)
{
    bool can_retry = tk_is_unread_file(source);
    TK_TRY(read_once(summary, source, !can_retry, error));
    if (!can_retry || !summary->timeline.needs_sort)
        return TRACEKIT_OK;
    tk_summary_free(summary);
    tracekit_source_rewind(source);
    return read_once(summary, source, true, error);
}

/* Each section's events are taken to be spread evenly over its time. */
bool tk_summary_of_index(tk_summary *summary, const tk_index *index)
{
    enum {
        PARTS = 16
    };
    *summary = (tk_summary){.all = {index->events, index->size},
                            .density = TK_DENSITY_INIT,
                            .start = index->first_time,
                            .end = index->last_end};
    for (size_t number = 0; number < index->section_count; number++) {
        tk_section_summary section = index->section_at(index, number);
        int64_t step = tk_subtract_clamped(section.last_time, section.first_time) / (PARTS - 1);
        for (unsigned left = PARTS; left && section.first_time <= section.last_time; left--) {
            tk_tally *bucket =
                tk_density_at(&summary->density, section.last_time - step * (left - 1));
            if (!bucket)
                return false;
            tk_tally part = {section.events / left, section.bytes / left};
            tk_tally_add(bucket, part);
            section.events -= part.events;
            section.bytes -= part.bytes;
        }
    }
    return true;
}

void tk_summary_free(tk_summary *summary)
{
    tk_map_free(&summary->names.map);
    tk_map_free(&summary->categories.map);
    tk_map_free(&summary->members.map);
    tk_threads_free(&summary->threads.table);
    tk_threads_free(&summary->processes.table);
    tk_density_free(&summary->density);
    tk_arena_free(&summary->arena);
    tk_timeline_free(&summary->timeline);
    tracekit_source_free(summary->sort);
    tk_batch_free(&summary->halves);
}
