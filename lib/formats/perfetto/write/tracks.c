#include "formats/perfetto/write/tracks.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "model/arg_text.h"
#include "model/metadata.h"

enum {
    MOST_ENDED_FLOWS = 1 << 16,
    MOST_COUNTER_BYTES = 4 * 1024 * 1024
};

/* The encoder's data in a process of the timeline. */
typedef struct process_data {
    tk_pb_owner owner;
    tk_str labels;
} process_data;

/* The fields that a descriptor has beyond those of its process, thread or counter. */
typedef struct descriptor {
    tk_pb_shown_track *track;
    uint64_t parent;
    tk_str name;
    const tk_pb_owner *owner;
} descriptor;

void tk_pb_tracks_start(tk_pb_tracks *tracks, tk_pb_output *output, size_t slice_size)
{
    tracks->output = output;
    tk_layout_start(&tracks->layout,
                    (tk_data_sizes){slice_size, sizeof(tk_pb_thread), sizeof(process_data)});
    tracks->layout.timeline.flows.most_ended = MOST_ENDED_FLOWS;
    /* Viewers take 0 for the idle thread. */
    tracks->ids = TK_SHOWN_IDS(1, INT32_MAX);
    tracks->counters = TK_MAP_OF(tk_pb_shown_track);
}

void tk_pb_tracks_free(tk_pb_tracks *tracks)
{
    tk_timeline *timeline = &tracks->layout.timeline;
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++)
        free(TK_DATA(tk_pb_thread, tk_timeline_thread_at(timeline, index))->lanes.items);
    tk_timeline_free(timeline);
    tk_shown_ids_free(&tracks->ids);
    tk_map_free(&tracks->counters);
    free(tracks->stale.items);
    tk_buffer_free(&tracks->name);
}

static tk_str shown_text(tk_str text)
{
    return tk_utf8_prefix(text, TK_PB_LONGEST_LABEL);
}

/* What has been added to `tracks->name`, which is left empty. */
static tk_str take_name(tk_pb_tracks *tracks)
{
    tk_str name = tk_buffer_str(&tracks->name);
    tracks->output->out->failed |= tracks->name.failed;
    tracks->name.size = 0;
    return shown_text(name);
}

/* The table's copy of a text outlasts the event. */
static tk_id lasting_id(tk_id spelled, tk_id in_table)
{
    if (tk_id_is_text(spelled))
        spelled.text = in_table.text;
    return spelled;
}

/* Makes the note that gives a track's events the event's ids, and a counter's name and key. */
static void note_track(tk_pb_tracks *tracks, tk_pb_shown_track *track, const tk_thread *thread,
                       const tk_event *event, const tk_str *key)
{
    tk_pb_output *output = tracks->output;
    tk_timeline_ids(&tracks->layout.timeline, thread, &track->pid, &track->tid);
    track->pid = lasting_id(event->pid, track->pid);
    track->tid = lasting_id(event->tid, track->tid);
    track->section = output->section;
    tk_event model = {.pid = event->pid, .tid = event->tid};
    tk_arg series = {.type = TRACEKIT_TYPE_NULL};
    if (key) {
        series.key = *key;
        model.flags = TK_HAS_NAME | TK_HAS_ARGS;
        model.name = event->name;
        model.args = &series;
        model.arg_count = 1;
    }
    tk_shaper_alone(&output->shaper, &model);
    tk_pb_count_definition(output, output->shaper.shape.size + output->shaper.values.size);
    if (!output->is_plain)
        tk_pb_note_track(output);
}

/* Returns where further fields go, which may have `room` bytes of text; or NULL. */
static char *open_descriptor(tk_pb_tracks *tracks, descriptor fields, size_t room, char **start)
{
    char *at = tk_pb_open_packet(tracks->output, fields.name.size + room + 12 * TK_PB_FIELD_ROOM);
    if (!fields.track->uuid)
        fields.track->uuid = ++tracks->count;
    if (!at)
        return NULL;
    *start = tk_pb_put_open(at, TK_PB_PACKET_TRACK_DESCRIPTOR);
    at = tk_pb_put_number(*start, TK_PB_TRACK_UUID, fields.track->uuid);
    if (fields.parent)
        at = tk_pb_put_number(at, TK_PB_TRACK_PARENT_UUID, fields.parent);
    if (fields.name.size)
        at = tk_pb_put_text(at, TK_PB_TRACK_NAME, fields.name);
    if (fields.owner && fields.owner->has_rank)
        at = tk_pb_put_number(at, TK_PB_TRACK_SIBLING_RANK, (uint64_t)(int64_t)fields.owner->rank);
    return at;
}

static void close_descriptor(tk_pb_tracks *tracks, char *start, char *end)
{
    tk_pb_close_packet(tracks->output, tk_pb_put_close(start, end));
}

/* Numbers the owner, and returns its name. An id that loses its place stands in for that. */
static tk_str show_owner(tk_pb_tracks *tracks, tk_pb_owner *owner, tk_id id, tk_str name)
{
    owner->is_stale = false;
    if (!owner->shown_id)
        owner->shown_id = tk_shown_id(&tracks->ids, id, &tracks->output->out->failed);
    if (name.size || tk_id_is_shown(&tracks->ids, id))
        return shown_text(name);
    tk_add_id(&tracks->name, id);
    return take_name(tracks);
}

static void describe_process(tk_pb_tracks *tracks, const tk_thread *thread)
{
    process_data *process = TK_DATA(process_data, thread->process);
    tk_pb_owner *owner = &process->owner;
    tk_id pid;
    tk_id tid;
    tk_timeline_ids(&tracks->layout.timeline, thread, &pid, &tid);
    tk_str name = show_owner(tracks, owner, pid, thread->process->name);
    char *start;
    char *at = open_descriptor(tracks, (descriptor){&owner->track, .owner = owner},
                               (size_t)name.size + process->labels.size, &start);
    if (!at)
        return;
    char *inner = tk_pb_put_open(at, TK_PB_TRACK_PROCESS);
    at = tk_pb_put_number(inner, TK_PB_PROCESS_PID, owner->shown_id);
    if (name.size)
        at = tk_pb_put_text(at, TK_PB_PROCESS_NAME, name);
    if (process->labels.size)
        at = tk_pb_put_text(at, TK_PB_PROCESS_LABELS, process->labels);
    close_descriptor(tracks, start, tk_pb_put_close(inner, at));
}

/* The thread's process, once viewers know it as it is. */
static const tk_pb_owner *known_process(tk_pb_tracks *tracks, const tk_thread *thread)
{
    const tk_pb_owner *process = &TK_DATA(process_data, thread->process)->owner;
    if (!process->track.uuid || process->is_stale)
        describe_process(tracks, thread);
    return process;
}

/* `event` is NULL if none needs the track yet. */
static void describe_thread(tk_pb_tracks *tracks, const tk_thread *thread, const tk_event *event)
{
    tk_pb_owner *owner = &TK_DATA(tk_pb_thread, thread)->owner;
    const tk_pb_owner *process = known_process(tracks, thread);
    if (event)
        note_track(tracks, &owner->track, thread, event, NULL);
    tk_id pid;
    tk_id tid;
    tk_timeline_ids(&tracks->layout.timeline, thread, &pid, &tid);
    tk_str name = show_owner(tracks, owner, tid, thread->name);
    char *start;
    char *at =
        open_descriptor(tracks, (descriptor){&owner->track, .owner = owner}, name.size, &start);
    if (!at)
        return;
    char *inner = tk_pb_put_open(at, TK_PB_TRACK_THREAD);
    at = tk_pb_put_number(inner, TK_PB_THREAD_PID, process->shown_id);
    at = tk_pb_put_number(at, TK_PB_THREAD_TID, owner->shown_id);
    if (name.size)
        at = tk_pb_put_text(at, TK_PB_THREAD_NAME, name);
    close_descriptor(tracks, start, tk_pb_put_close(inner, at));
}

/* Ranks count only where the descriptor of uuid 0 says so. */
static void order_by_rank(tk_pb_tracks *tracks)
{
    char *at = tk_pb_open_packet(tracks->output, 4 * TK_PB_FIELD_ROOM);
    tracks->has_ranks = true;
    if (!at)
        return;
    char *start = tk_pb_put_open(at, TK_PB_PACKET_TRACK_DESCRIPTOR);
    at = tk_pb_put_number(start, TK_PB_TRACK_UUID, 0);
    at = tk_pb_put_number(at, TK_PB_TRACK_PROCESS_ORDERING, TK_PB_ORDER_EXPLICIT);
    at = tk_pb_put_number(at, TK_PB_TRACK_THREAD_ORDERING, TK_PB_ORDER_EXPLICIT);
    close_descriptor(tracks, start, at);
}

/* Returns whether the metadata says anything that viewers show. */
static bool take_detail(tk_pb_tracks *tracks, tk_thread *thread, tk_pb_owner *owner,
                        const tk_event *metadata)
{
    tk_timeline *timeline = &tracks->layout.timeline;
    if (TK_STR_IS(metadata->name, "thread_name") || TK_STR_IS(metadata->name, "process_name")) {
        tracks->output->out->failed |= !tk_timeline_take_name(timeline, thread, metadata);
        return tk_given_name(metadata).size;
    }
    if (TK_STR_IS(metadata->name, "process_labels")) {
        tk_str *labels = &TK_DATA(process_data, thread->process)->labels;
        tk_str given = shown_text(tk_arg_string_or_empty(TK_ARG(metadata, "labels")));
        if (!tk_str_equal(given, *labels))
            *labels = tk_arena_copy(&timeline->names, given);
        tracks->output->out->failed |= timeline->names.failed;
        return given.size;
    }
    const tk_arg *index = TK_ARG(metadata, "sort_index");
    double rank;
    if (!(TK_STR_IS(metadata->name, "thread_sort_index") ||
          TK_STR_IS(metadata->name, "process_sort_index")) ||
        !index || !tk_arg_number(index, &rank))
        return false;
    owner->rank = rank > INT32_MIN ? (int32_t)TK_MIN(rank, INT32_MAX) : INT32_MIN;
    owner->has_rank = true;
    if (!tracks->has_ranks)
        order_by_rank(tracks);
    return true;
}

void tk_pb_take_metadata(tk_pb_tracks *tracks, const tk_event *metadata)
{
    bool of_thread = tk_describes_thread(metadata);
    if (!of_thread && !tk_describes_process(metadata))
        return;
    tk_thread *thread = tk_timeline_thread(&tracks->layout.timeline, metadata, TK_NAMES);
    if (!thread || !TK_RESERVE(tracks->stale, 1)) {
        tracks->output->out->failed = true;
        return;
    }
    tk_pb_owner *owner = of_thread ? &TK_DATA(tk_pb_thread, thread)->owner
                                   : &TK_DATA(process_data, thread->process)->owner;
    if (take_detail(tracks, thread, owner, metadata) && !owner->is_stale) {
        owner->is_stale = true;
        tracks->stale.items[tracks->stale.count++] = thread;
    }
}

void tk_pb_describe_stale(tk_pb_tracks *tracks)
{
    for (size_t index = 0; index < tracks->stale.count; index++) {
        const tk_thread *thread = tracks->stale.items[index];
        known_process(tracks, thread);
        if (TK_DATA(tk_pb_thread, thread)->owner.is_stale)
            describe_thread(tracks, thread, NULL);
    }
    tracks->stale.count = 0;
}

bool tk_pb_shown_ids(tk_pb_tracks *tracks, const tk_event *event, uint32_t *pid, uint32_t *tid)
{
    const tk_thread *thread = tk_timeline_thread(&tracks->layout.timeline, event, TK_NAMES);
    if (!thread)
        return false;
    const tk_pb_owner *owner = &TK_DATA(tk_pb_thread, thread)->owner;
    if (!owner->track.uuid)
        describe_thread(tracks, thread, NULL);
    *pid = TK_DATA(process_data, thread->process)->owner.shown_id;
    *tid = owner->shown_id;
    return true;
}

static bool is_noted(const tk_pb_tracks *tracks, const tk_pb_shown_track *track)
{
    return track->section == tracks->output->section;
}

const tk_pb_shown_track *tk_pb_describe_lane(tk_pb_tracks *tracks, tk_thread *thread, unsigned lane,
                                             const tk_event *event)
{
    tk_pb_thread *data = TK_DATA(tk_pb_thread, thread);
    if (!is_noted(tracks, &data->owner.track))
        describe_thread(tracks, thread, event);
    if (lane == 0)
        return &data->owner.track;
    while (data->lanes.count < lane) {
        if (!TK_PUSH(data->lanes, (tk_pb_shown_track){0}))
            return NULL;
    }
    tk_pb_shown_track *track = &data->lanes.items[lane - 1];
    if (is_noted(tracks, track))
        return track;
    note_track(tracks, track, thread, event, NULL);
    tk_add_lane_name(&tracks->name, &tracks->layout.timeline, thread, lane);
    descriptor fields = {track, data->owner.track.uuid, take_name(tracks), NULL};
    char *start;
    char *at = open_descriptor(tracks, fields, 0, &start);
    if (!at)
        return NULL;
    /* Viewers drop complete events and flows on a track that they may merge with another. */
    close_descriptor(tracks, start,
                     tk_pb_put_number(at, TK_PB_TRACK_MERGE_BEHAVIOR, TK_PB_MERGE_NEVER));
    return track;
}

/* Ids that are text are names, which viewers show even if the thread's own track has no event. */
static void show_text_ids(tk_pb_tracks *tracks, const tk_thread *thread, const tk_event *event)
{
    if ((tk_id_is_text(event->pid) || tk_id_is_text(event->tid)) &&
        !TK_DATA(tk_pb_thread, thread)->owner.track.uuid)
        describe_thread(tracks, thread, NULL);
}

const tk_pb_shown_track *tk_pb_process_track(tk_pb_tracks *tracks, tk_thread *thread,
                                             const tk_event *event)
{
    show_text_ids(tracks, thread, event);
    tk_pb_shown_track *track = &TK_DATA(process_data, thread->process)->owner.track;
    if (!is_noted(tracks, track)) {
        note_track(tracks, track, thread, event, NULL);
        describe_process(tracks, thread);
    }
    return track;
}

const tk_pb_shown_track *tk_pb_global_track(tk_pb_tracks *tracks, tk_thread *thread,
                                            const tk_event *event)
{
    show_text_ids(tracks, thread, event);
    tk_pb_shown_track *track = &tracks->global;
    if (is_noted(tracks, track))
        return track;
    note_track(tracks, track, thread, event, NULL);
    char *start;
    char *at = open_descriptor(tracks, (descriptor){track, .name = TK_STR("Global")}, 0, &start);
    if (at)
        close_descriptor(tracks, start, at);
    return track;
}

/* As viewers name a series of JSON. */
static tk_str counter_name(tk_pb_tracks *tracks, const tk_event *event, tk_str key)
{
    const tk_arg *id = TK_FIELD(event, "id");
    tk_buffer_add_str(&tracks->name, event->name);
    if (id && tk_counter_id(event)) {
        tk_buffer scratch = {0};
        tk_buffer_add_text(&tracks->name, " id: ");
        tk_buffer_add_str(&tracks->name, tk_arg_text(id, &scratch));
        tracks->name.failed |= scratch.failed;
        tk_buffer_free(&scratch);
    }
    tk_buffer_add_byte(&tracks->name, ' ');
    tk_buffer_add_str(&tracks->name, key);
    return take_name(tracks);
}

static tk_pb_shown_track *find_counter(tk_pb_tracks *tracks, uint64_t process,
                                       const tk_event *event, tk_str key)
{
    char *start =
        tk_buffer_room(&tracks->name, 3 * (size_t)TK_VARINT_MAX + event->name.size + key.size);
    if (!start)
        return NULL;
    char *at = tk_put_varint(tk_put_varint(start, process), tk_counter_id(event));
    at = tk_put_bytes(tk_put_shape_text(at, event->name), key.data, key.size);
    tk_str series = tk_str_of(start, (size_t)(at - start));
    if (tk_map_bytes(&tracks->counters) < MOST_COUNTER_BYTES)
        return tk_map_get(&tracks->counters, series, NULL);
    tk_pb_shown_track *track = tk_map_find(&tracks->counters, series);
    if (track)
        return track;
    uint64_t uuid = tk_hash_bytes(series.data, series.size, 0) | UINT64_C(1) << 62;
    tracks->any_counter = (tk_pb_shown_track){.uuid = uuid};
    return &tracks->any_counter;
}

const tk_pb_shown_track *tk_pb_counter_track(tk_pb_tracks *tracks, tk_thread *thread,
                                             const tk_event *event, tk_str key)
{
    show_text_ids(tracks, thread, event);
    uint64_t process = known_process(tracks, thread)->track.uuid;
    tk_pb_shown_track *track = find_counter(tracks, process, event, key);
    if (!track || is_noted(tracks, track))
        return track;
    note_track(tracks, track, thread, event, &key);
    descriptor fields = {track, process, counter_name(tracks, event, key), NULL};
    char *start;
    char *at = open_descriptor(tracks, fields, 0, &start);
    if (!at)
        return NULL;
    close_descriptor(tracks, start, tk_pb_put_text(at, TK_PB_TRACK_COUNTER, TK_STR("")));
    return track;
}
