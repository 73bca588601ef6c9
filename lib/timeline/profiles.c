#include "timeline/profiles.h"

#include <stdlib.h>

#include "timeline/links.h"

enum {
    SPOOL_SHARE = 8 /* of the memory for a sort */
};

void tk_v8_profiles_init(tk_v8_profiles *profiles, const tk_source *source, tk_error *error)
{
    *profiles = (tk_v8_profiles){.options = &source->options,
                                 .error = error,
                                 .budget = tk_table_budget(&source->options, error, source->name),
                                 .arena.budget = &profiles->budget};
}

static uint64_t key_of(const tk_event *event)
{
    tk_async_link link;
    tk_async_link_of(event, &link);
    return tk_id_hash(tk_process_id(event), link.id);
}

void tk_v8_profiles_add(tk_v8_profiles *profiles, const tk_event *event)
{
    if (profiles->error->status)
        return;
    if (!profiles->spool)
        profiles->spool =
            tk_spool_new(profiles->options->memory / SPOOL_SHARE, tk_temp_dir(profiles->options));
    tk_arg *data = tk_v8_data(event);
    tk_str text = data ? data->text : TK_STR("");
    tk_v8_record record = {.event = *event,
                           .kind = tk_v8_kind_of(event),
                           .size = text.size,
                           .offset = profiles->spool ? tk_spool_size(profiles->spool) : 0,
                           .key = key_of(event),
                           .arrival = profiles->records.count};
    /* The copy is made without the data. */
    if (data)
        data->text = TK_STR("{}");
    bool succeeded = tk_event_detach(&record.event, &profiles->arena);
    if (data)
        data->text = text;
    if (succeeded && profiles->spool && tk_budget_take(&profiles->budget, sizeof record) &&
        TK_PUSH(profiles->records, record))
        tk_spool_append(profiles->spool, text.data, text.size, profiles->error);
    else
        tk_fail_memory(profiles->error);
}

tk_v8_samples tk_v8_load(tk_v8_profiles *profiles, tk_v8_record *record)
{
    tk_v8_parts parts = {0};
    if (profiles->loaded)
        profiles->loaded->text = TK_STR("{}");
    tk_arg *data = profiles->loaded = tk_v8_data(&record->event);
    if (data) {
        char *room = tk_buffer_room(&profiles->data, record->size);
        if (!room)
            tk_fail_memory(profiles->error);
        if (!profiles->error->status && tk_spool_read(profiles->spool, record->offset, room,
                                                      record->size, profiles->error) == TRACEKIT_OK)
            data->text = tk_str_of(room, record->size);
        parts = tk_v8_parts_of(data->text);
    }
    if (record->kind == TK_V8_START)
        parts = (tk_v8_parts){.start = parts.start};
    if (record->kind != TK_V8_CHUNK && !tk_v8_start_time(&parts, &record->clock))
        record->clock = record->event.time;
    return tk_v8_samples_of(&parts, record->clock, record->kind == TK_V8_WHOLE);
}

static int compare_records(const void *left, const void *right)
{
    const tk_v8_record *a = left;
    const tk_v8_record *b = right;
    if ((a->kind == TK_V8_WHOLE) != (b->kind == TK_V8_WHOLE))
        return a->kind == TK_V8_WHOLE ? 1 : -1;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (a->event.time != b->event.time)
        return a->event.time < b->event.time ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind == TK_V8_START ? -1 : 1;
    return a->arrival < b->arrival ? -1 : 1;
}

/* A second start with the same id begins another profile. The start is moved to the front. */
static void find_records(tk_v8_profile *profile, const tk_v8_record *limit)
{
    tk_v8_record *first = profile->first;
    tk_v8_record *end = first + 1;
    for (; first->kind != TK_V8_WHOLE && end < limit; end++) {
        if (end->key != first->key || end->kind == TK_V8_WHOLE ||
            (end->kind == TK_V8_START && first->kind == TK_V8_START))
            break;
        if (end->kind == TK_V8_START) {
            tk_v8_record start = *end;
            memmove(first + 1, first, (size_t)(end - first) * sizeof *first);
            *first = start;
        }
    }
    profile->end = end;
}

/* A chunk is flushed just after its last sample. */
static void guess_start(tk_v8_profiles *profiles, tk_v8_record *chunk)
{
    tk_v8_samples samples = tk_v8_load(profiles, chunk);
    while (tk_v8_next_sample(&samples))
        continue;
    chunk->clock = tk_subtract_clamped(chunk->event.time, samples.time);
    chunk->faults |= TK_V8_NO_START;
}

static void read_record(tk_v8_profiles *profiles, tk_v8_profile *profile, tk_v8_record *record)
{
    const tk_v8_record *start = profile->first;
    tk_v8_samples samples = tk_v8_load(profiles, record);
    tk_v8_tree_add(&profile->tree, &samples.parts);
    for (int64_t node = 0; tk_v8_next_sample(&samples); node = samples.node) {
        if (samples.count == 1 || samples.node != node)
            tk_v8_node_of(&profile->tree, samples.node);
        profiles->first_time = TK_MIN(profiles->first_time, samples.time);
        profiles->last_time = TK_MAX(profiles->last_time, samples.time);
    }
    if (record + 1 < profile->end)
        record[1].clock = samples.time;
    record->profile = profile;
    record->last_node = profile->tree.last;
    record->first_sample = profile->sample_count;
    record->sample_count = (uint32_t)samples.count;
    profile->sample_count += samples.count;
    record->faults |= samples.is_uneven ? TK_V8_UNEVEN : 0;
    if (start->kind == TK_V8_START &&
        (record->arrival < start->arrival || record->event.time < start->event.time))
        record->faults |= TK_V8_EARLY;
}

static void read_profile(tk_v8_profiles *profiles, tk_v8_profile *profile)
{
    if (profile->first->kind == TK_V8_CHUNK)
        guess_start(profiles, profile->first);
    for (tk_v8_record *record = profile->first; record < profile->end; record++)
        read_record(profiles, profile, record);
    const tk_v8_node *node = NULL;
    for (tk_v8_record *record = profile->first; record < profile->end; record++) {
        while (node != record->last_node) {
            node = node ? node->next : profile->tree.first;
            record->faults |= node->call_frame.size ? 0 : TK_V8_MISSING_NODE;
        }
        profile->faults |= record->faults;
    }
    tk_v8_tree_finish(&profile->tree);
    profile->start_time = profile->first->clock;
    profiles->sample_count += profile->sample_count;
}

tracekit_status tk_v8_profiles_finish(tk_v8_profiles *profiles)
{
    profiles->first_time = INT64_MAX;
    profiles->last_time = INT64_MIN;
    if (profiles->records.count == 0 || profiles->error->status)
        return profiles->error->status;
    tk_v8_record *record = profiles->records.items;
    const tk_v8_record *limit = record + profiles->records.count;
    qsort(record, profiles->records.count, sizeof *record, compare_records);
    for (tk_v8_profile **link = &profiles->first; record < limit; link = &(*link)->next) {
        if (!(*link = tk_arena_take(&profiles->arena, sizeof **link)))
            break;
        **link = (tk_v8_profile){.first = record, .tree = tk_v8_tree_in(&profiles->arena)};
        find_records(*link, limit);
        read_profile(profiles, *link);
        record = (*link)->end;
    }
    return profiles->arena.failed ? tk_fail_memory(profiles->error) : profiles->error->status;
}

void tk_v8_profiles_free(tk_v8_profiles *profiles)
{
    for (tk_v8_profile *profile = profiles->first; profile; profile = profile->next)
        tk_v8_tree_free(&profile->tree);
    free(profiles->records.items);
    tk_arena_free(&profiles->arena);
    tk_spool_free(profiles->spool);
    tk_buffer_free(&profiles->data);
    profiles->budget.used = 0;
    *profiles = (tk_v8_profiles){.options = profiles->options,
                                 .error = profiles->error,
                                 .budget = profiles->budget,
                                 .arena.budget = &profiles->budget};
}

bool tk_timeline_place_sample(tk_timeline *timeline, tk_event *sample)
{
    if (sample->pid.kind != TK_ID_ABSENT || sample->tid.kind == TK_ID_ABSENT ||
        tk_id_is_text(sample->tid))
        return true;
    tk_arg tid = tk_arg_of_int(TK_STR("tid"), sample->tid.number);
    tk_event ids;
    if (!tk_timeline_scheduled_ids(timeline, (tk_scheduled){.tid = &tid}, &ids))
        return false;
    sample->pid = ids.pid;
    return true;
}
