/*
 * A legacy complete event counts whole microseconds, so any other span is split: it is a begin, and
 * at once a bare end with a later time. Viewers sort by time and keep the file's order at ties, so
 * that end comes before all else of its time.
 */
#include "formats/perfetto/write/display.h"

#include "model/ahead.h"

enum {
    MOST_LABEL_BYTES = 1024 * 1024
};

/* The encoder's data in a slice of a thread. */
typedef struct slice_data {
    int64_t split_end; /* of the slice or of the nearest span around it that is split; else -1 */
    uint32_t name;     /* these two are hashes, of a begin */
    uint32_t category;
} slice_data;

/* Viewers join the points of a flow by these, and by the id. */
typedef struct flow_labels {
    tk_str name;
    tk_str category;
    uint64_t scope; /* what else tells it apart, to be added to the id */
} flow_labels;

static bool write_alone(tk_pb_display *display, const tk_event *event)
{
    tk_pb_write_alone(&display->output, event);
    return true;
}

/* Every event that is not a track event comes here. */
static TK_NEVER_INLINE bool write_unshown(tk_pb_display *display, const tk_event *event)
{
    tk_pb_take_samples(&display->samples, event);
    if (event->phase == TRACEKIT_PHASE_MEMBER) {
        tk_pb_write_member(&display->output, event, !display->in_member);
        display->in_member = event->flags & TK_MEMBER_CONTINUES;
        return true;
    }
    tk_layout_skip(&display->tracks.layout, event);
    write_alone(display, event);
    if (event->phase == TRACEKIT_PHASE_METADATA)
        tk_pb_take_metadata(&display->tracks, event);
    if (!display->sorted)
        tk_pb_describe_stale(&display->tracks);
    return true;
}

static tk_pb_record_kind kind_of_flow(char phase)
{
    return phase == 's'   ? TK_PB_RECORD_FLOW_START
           : phase == 't' ? TK_PB_RECORD_FLOW_STEP
                          : TK_PB_RECORD_FLOW_END;
}

/* An end does not free its id in viewers, so a further flow of that id has a new one. */
static uint64_t flow_id(const tk_pb_display *display, const tk_flow_point *point, uint64_t scope)
{
    return display->sorted && point->new_id ? point->new_id : point->link.number + scope;
}

TK_ALWAYS_INLINE void carry_flow(const tk_pb_display *display, const tk_step *step,
                                 tk_pb_record *record)
{
    const tk_flow_point *point = step->flow;
    if (TK_LIKELY(!point))
        return;
    /* Viewers renumber other flows from 0 among these ids, which the scope keeps large. */
    record->bind_id = flow_id(display, point, point->link.scope);
    record->flow_direction = (uint8_t)((point->phase != 's' ? TK_PB_FLOW_IN : 0) |
                                       (point->phase != 'f' ? TK_PB_FLOW_OUT : 0));
}

/* Shows the flow ends that have waited for the slice, which has just been written. */
static void write_arrivals(tk_pb_display *display, const tk_waiting_flow *flow,
                           const tk_pb_record *slice)
{
    for (; flow; flow = flow->next) {
        const flow_labels *labels = tk_word_map_find(&display->flow_labels, flow->point.link.scope);
        if (!labels)
            continue;
        tk_pb_record end = {.kind = TK_PB_RECORD_FLOW_END,
                            .binds_enclosing = true,
                            .track = slice->track,
                            .time = slice->time,
                            .name = labels->name,
                            .category = labels->category,
                            .id = flow_id(display, &flow->point, labels->scope)};
        tk_pb_write_hidden(&display->output, &end, NULL);
    }
}

TK_ALWAYS_INLINE uint32_t label_hash(tk_str label)
{
    return label.size ? tk_str_hash(label) : 0;
}

/* Keeps what later ends and flows must know of a slice as viewers have it. */
TK_ALWAYS_INLINE void note_slice(tk_slice *slice, const tk_event *event, const tk_pb_record *record)
{
    slice_data *data = TK_DATA(slice_data, slice);
    const tk_slice *parent = slice->parent;
    data->split_end = record->is_split ? record->time + record->length
                      : parent && parent->lane == slice->lane
                          ? TK_DATA(slice_data, parent)->split_end
                          : -1;
    if (record->kind == TK_PB_RECORD_BEGIN && !record->is_split) {
        data->name = label_hash(event->name);
        data->category = label_hash(event->category);
    }
}

static const tk_pb_shown_track *track_of_instant(tk_pb_tracks *tracks, const tk_event *event,
                                                 tk_thread *thread)
{
    const tk_arg *scope = TK_FIELD(event, "s");
    if (tk_arg_is_string(scope, TK_STR("g")))
        return tk_pb_global_track(tracks, thread, event);
    if (tk_arg_is_string(scope, TK_STR("p")))
        return tk_pb_process_track(tracks, thread, event);
    return tk_pb_lane_track(tracks, thread, 0, event);
}

/* A begin, a complete event or an instant. */
TK_ALWAYS_INLINE bool write_slice(tk_pb_display *display, const tk_event *event, tk_role role,
                                  const tk_step *step, tk_pb_record *record, bool sorted)
{
    tk_pb_thread *thread = TK_DATA(tk_pb_thread, step->thread);
    unsigned lane = sorted && step->slice ? step->slice->lane : 0;
    record->track = role == TK_ROLE_INSTANT && !step->slice
                        ? track_of_instant(&display->tracks, event, step->thread)
                        : tk_pb_lane_track(&display->tracks, step->thread, lane, event);
    if (TK_UNLIKELY(!record->track))
        return false;
    record->kind = role == TK_ROLE_INSTANT ? TK_PB_RECORD_INSTANT : TK_PB_RECORD_BEGIN;
    if (role == TK_ROLE_COMPLETE ||
        (role == TK_ROLE_BEGIN && sorted && TK_UNLIKELY(event->flags & TK_PASSED_OVER))) {
        record->length = TK_MAX(tk_event_end(event), record->time) - record->time;
        record->is_passed_over = role == TK_ROLE_BEGIN;
        record->is_split = record->length % 1000 != 0;
        record->kind = record->is_split ? TK_PB_RECORD_BEGIN : TK_PB_RECORD_COMPLETE;
    } else if (role == TK_ROLE_BEGIN && lane == 0) {
        thread->open_begins++;
    }
    if (lane == 0 && record->track == &thread->owner.track) {
        thread->last_split = record->is_split ? record->time + record->length : 0;
        thread->split_until = TK_MAX(thread->split_until, thread->last_split);
    }
    if (sorted && TK_LIKELY(step->slice))
        note_slice(step->slice, event, record);
    carry_flow(display, step, record);
    tk_pb_write_record(&display->records, event, record, NULL);
    if (sorted && TK_UNLIKELY(step->arrived))
        write_arrivals(display, step->arrived, record);
    return true;
}

/* Viewers match an end by the labels that it has, so it keeps only those that they would find. */
TK_ALWAYS_INLINE bool write_end(tk_pb_display *display, const tk_event *event, const tk_step *step,
                                tk_pb_record *record, bool sorted)
{
    tk_pb_thread *thread = TK_DATA(tk_pb_thread, step->thread);
    const tk_slice *begin = sorted ? step->slice : NULL;
    unsigned lane = begin ? begin->lane : 0;
    if (TK_LIKELY(begin)) {
        const slice_data *data = TK_DATA(slice_data, begin);
        /* The end of a split span that ends now has closed this one, and left itself to close. */
        bool is_swapped = data->split_end == record->time;
        if (TK_UNLIKELY(is_swapped || data->name != label_hash(event->name)))
            record->name = (tk_str){0};
        if (is_swapped || data->category != label_hash(event->category))
            record->category = (tk_str){0};
        thread->open_begins -= lane == 0;
    } else if (sorted && !display->tracks.layout.restarts &&
               (thread->open_begins || thread->split_until > record->time)) {
        return write_alone(display, event);
    } else if (sorted || thread->split_until) {
        record->name = record->category = (tk_str){0};
    }
    record->kind = TK_PB_RECORD_END;
    record->track = tk_pb_lane_track(&display->tracks, step->thread, lane, event);
    if (TK_LIKELY(record->track))
        tk_pb_write_record(&display->records, event, record, NULL);
    return record->track;
}

/* Each series is a track. The last sample stands for the event, which is then shown whole. */
static bool write_counter(tk_pb_display *display, const tk_event *event, tk_thread *thread,
                          tk_pb_record *record)
{
    tk_arg value;
    uint32_t count = event->arg_count;
    while (count && !tk_plotted_value(event, count - 1, &value))
        count--;
    if (count == 0)
        return write_alone(display, event);
    record->kind = TK_PB_RECORD_COUNTER;
    for (uint32_t index = 0; index < count; index++) {
        if (!tk_plotted_value(event, index, &value))
            continue;
        if (value.type == TRACEKIT_TYPE_UINT)
            value = (tk_arg){value.key, .real = (double)value.word, .type = TRACEKIT_TYPE_DOUBLE};
        if (!(record->track = tk_pb_counter_track(&display->tracks, thread, event, value.key)))
            return false;
        tk_pb_record sample = {record->kind, .track = record->track, .time = record->time};
        if (index + 1 < count)
            tk_pb_write_hidden(&display->output, &sample, &value);
        else
            tk_pb_write_sample(&display->records, event, record, index, &value);
    }
    return true;
}

/*
 * Viewers keep the ids of each category apart, and ignore the old phases. An end must repeat the
 * id, category and name of its begin, which JSON may leave out.
 */
static bool write_async(tk_pb_display *display, const tk_event *event, const tk_step *step,
                        tk_pb_record *record)
{
    bool is_legacy = tk_is_legacy_async(event->phase);
    record->kind = TK_PB_RECORD_ASYNC_BEGIN + (step->role - TK_ROLE_ASYNC_BEGIN);
    record->id = is_legacy ? tk_link_key(step->link.track) : step->link.id;
    if (step->slice && step->role == TK_ROLE_ASYNC_END) {
        const tk_labels *labels = step->slice->labels;
        record->name = event->name.size ? event->name : labels->name;
        record->category = event->category.size ? event->category : labels->category;
        record->id = is_legacy ? step->slice->track : step->slice->id;
    }
    tk_link link = {step->link.track.number, record->id - step->link.track.number};
    carry_flow(display, step, record);
    record->track = tk_pb_lane_track(&display->tracks, step->thread, 0, event);
    if (record->track)
        tk_pb_write_record(&display->records, event, record, &link);
    return record->track;
}

/* What scopes the flow's id besides its labels: the process, for a local id. */
static uint64_t further_scope(const tk_event *flow, tk_link link)
{
    if (TK_LIKELY(!TK_FIELD(flow, "id2")))
        return 0;
    tk_arg id = tk_arg_of_int(TK_STR("id"), 0);
    tk_link by_labels;
    tk_flow_link(
        &(tk_event){
            .name = flow->name, .category = flow->category, .fields = &id, .field_count = 1},
        &by_labels);
    return link.scope - by_labels.scope;
}

/* Its slice may be on any lane, so the end is shown once that has come. */
static bool keep_labels(tk_pb_display *display, const tk_event *flow, tk_link link)
{
    tk_arena *text = &display->label_text;
    if (text->size + display->flow_labels.count * sizeof(flow_labels) > MOST_LABEL_BYTES) {
        tk_word_map_free(&display->flow_labels);
        tk_arena_clear(text);
    }
    bool is_new = false;
    flow_labels *labels = tk_word_map_get(&display->flow_labels, link.scope, &is_new);
    if (labels && is_new)
        *labels = (flow_labels){tk_arena_copy(text, flow->name),
                                tk_arena_copy(text, flow->category), further_scope(flow, link)};
    return labels && !text->failed;
}

/* An end takes its slice from viewers at once, so a flow at that time must come just before it. */
static int64_t time_in_slice(const tk_step *step, int64_t time)
{
    const tk_slice *slice = step->slice;
    if (slice) {
        bool has_ended =
            (step->oddities & TK_FOLLOWS_END) || TK_DATA(slice_data, slice)->split_end == time;
        return time - (has_ended && slice->start < time && time > 0);
    }
    /* In JSON, a flow outside all slices still finds the last complete event. */
    int64_t end = TK_DATA(tk_pb_thread, step->thread)->last_split;
    return end && end <= time ? end - 1 : time;
}

static bool write_flow(tk_pb_display *display, const tk_event *event, const tk_step *step,
                       tk_pb_record *record)
{
    const tk_flow_point *point = step->flow;
    if (!point)
        return write_alone(display, event);
    if (display->sorted && point->waits)
        return keep_labels(display, event, point->link) && write_alone(display, event);
    tk_link link = {point->link.number, further_scope(event, point->link)};
    record->kind = kind_of_flow(point->phase);
    record->id = flow_id(display, point, link.scope);
    record->binds_enclosing =
        point->phase == 'f' && (display->sorted || tk_flow_binds_enclosing(event));
    if (display->sorted)
        record->time = time_in_slice(step, record->time);
    record->track = tk_pb_lane_track(&display->tracks, step->thread,
                                     step->slice ? step->slice->lane : 0, event);
    if (record->track)
        tk_pb_write_record(&display->records, event, record,
                           record->id == tk_link_key(link) ? &link : NULL);
    return record->track;
}

static TK_NEVER_INLINE void start_section(tk_pb_display *display)
{
    tk_pb_records_clear(&display->records);
    tk_pb_start_section(&display->output);
}

TK_ALWAYS_INLINE bool write_event(tk_pb_display *display, const tk_event *event, bool sorted,
                                  tk_role role)
{
    if (TK_UNLIKELY(tk_pb_section_is_over(&display->output)) && !display->in_member)
        start_section(display);
    if (TK_UNLIKELY(tk_pb_may_be_native(event)) && tk_pb_write_native(&display->native, event))
        return true;
    if (!sorted && TK_UNLIKELY(display->native.held_bytes))
        tk_pb_flush_bundles(&display->native);
    if (TK_UNLIKELY(role == TK_ROLE_ALONE || role >= TK_ROLE_METADATA))
        return write_unshown(display, event);
    if (TK_UNLIKELY(display->tracks.stale.count))
        tk_pb_describe_stale(&display->tracks);
    tk_step step;
    unsigned features = TK_NAMES | (sorted ? TK_LAYOUT_SORTED : TK_LAYOUT_IN_ANY_ORDER);
    if (TK_UNLIKELY(!tk_layout_step(&display->tracks.layout, event, role, &step, features)))
        return false;
    tk_pb_record record = {
        .time = TK_MAX(event->time, 0), .name = event->name, .category = event->category};
    if (role == TK_ROLE_END)
        return write_end(display, event, &step, &record, sorted);
    if (role <= TK_ROLE_BEGIN)
        return write_slice(display, event, role, &step, &record, sorted);
    if (role == TK_ROLE_COUNTER)
        return write_counter(display, event, step.thread, &record);
    return role == TK_ROLE_FLOW ? write_flow(display, event, &step, &record)
                                : write_async(display, event, &step, &record);
}

TK_ALWAYS_INLINE bool write_events(tk_pb_display *display, const tk_event *events, size_t count,
                                   bool sorted)
{
    for (size_t index = 0; index < count; index++) {
        const tk_event *event = &events[index];
        tk_expect_later_events(event, count - index);
        tk_expect_later_flows(&display->tracks.layout.timeline.flows, event, count - index);
        if (TK_UNLIKELY(!TK_WITH_ROLE_OF(event, write_event, display, event, sorted)))
            return false;
    }
    return !tk_pb_output_failed(&display->output);
}

bool tk_pb_display_events(tk_pb_display *display, const tk_event *events, size_t count)
{
    if (display->output.section == 0)
        start_section(display);
    if (count == 0 && !display->in_member)
        tk_pb_flush_bundles(&display->native);
    return display->sorted ? write_events(display, events, count, true)
                           : write_events(display, events, count, false);
}

void tk_pb_display_start(tk_pb_display *display, bool sorted, const tk_options *options)
{
    display->sorted = sorted;
    display->flow_labels = TK_WORD_MAP_OF(flow_labels);
    tk_pb_output_start(&display->output, options->plain);
    tk_pb_tracks_start(&display->tracks, &display->output, sizeof(slice_data));
    tk_pb_native_start(&display->native, &display->output, !sorted);
    tk_pb_samples_start(&display->samples, &display->tracks, options);
    tk_pb_records_start(&display->records, &display->output);
}

void tk_pb_display_free(tk_pb_display *display)
{
    tk_word_map_free(&display->flow_labels);
    tk_arena_free(&display->label_text);
    tk_pb_records_clear(&display->records);
    tk_pb_samples_free(&display->samples);
    tk_pb_native_free(&display->native);
    tk_pb_tracks_free(&display->tracks);
    tk_pb_output_free(&display->output);
}
