#include "formats/fxt/write/display.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "formats/fxt/kinds.h"
#include "formats/fxt/write/native.h"
#include "formats/fxt/write/shapes.h"

#include "model/ahead.h"
#include "model/phase.h"

#define NO_RECORD TK_FXT_EVENT_TYPES

/* What the timeline is asked for. Events that are not sorted are shown as they come. */
enum {
    IN_ANY_ORDER = TK_ASYNC | TK_ASYNC_LABELS | TK_FLOWS,
    WHEN_SORTED = IN_ANY_ORDER | TK_PAIRS | TK_NESTING | TK_LANES | TK_TRUST_ORDER
};

/* Where a start or a step was written. */
typedef struct tk_flow_source {
    uint64_t number;
    uint64_t time;
    tk_thread *thread;
    unsigned lane;
} tk_flow_source;

/* The record type of each phase, plus 1. */
#define SHOWN_AS(type) (TK_FXT_##type + 1)
static const uint8_t types_of_phases[256] = {
    ['i'] = SHOWN_AS(INSTANT),       ['I'] = SHOWN_AS(INSTANT),
    ['R'] = SHOWN_AS(INSTANT),       ['C'] = SHOWN_AS(COUNTER),
    ['B'] = SHOWN_AS(BEGIN),         ['E'] = SHOWN_AS(END),
    ['X'] = SHOWN_AS(COMPLETE),      ['b'] = SHOWN_AS(ASYNC_BEGIN),
    ['S'] = SHOWN_AS(ASYNC_BEGIN),   ['n'] = SHOWN_AS(ASYNC_INSTANT),
    ['T'] = SHOWN_AS(ASYNC_INSTANT), ['p'] = SHOWN_AS(ASYNC_INSTANT),
    ['e'] = SHOWN_AS(ASYNC_END),     ['F'] = SHOWN_AS(ASYNC_END),
    ['s'] = SHOWN_AS(FLOW_BEGIN),    ['t'] = SHOWN_AS(FLOW_STEP),
    ['f'] = SHOWN_AS(FLOW_END)};

static inline tk_fxt_event_type type_of_phase(char phase)
{
    unsigned type = types_of_phases[(unsigned char)phase];
    return type ? type - 1 : NO_RECORD;
}

static void make_room_in_tables(tk_display *display)
{
    if (TK_UNLIKELY(tk_records_are_crowded(&display->records) ||
                    tk_notes_are_crowded(&display->notes)))
        tk_notes_restart(&display->notes);
}

static void write_hidden(tk_display *display, const tk_event_record *record)
{
    make_room_in_tables(display);
    tk_note_hidden(&display->notes);
    tk_write_event_record(&display->records, record, &display->notes.blobs);
}

/* Starts the shape for a record that shows these ids, and no time, name or category of the event.
 */
static void start_untimed_shape(tk_notes *notes, const tk_event *event, tk_id pid, tk_id tid,
                                bool has_name)
{
    tk_shape_start(notes, event);
    if (event->flags & TK_HAS_TIME)
        tk_shape_add_time(notes, TK_ITEM_TIME, event->time);
    if (event->flags & TK_HAS_DURATION)
        tk_shape_add_time(notes, TK_ITEM_DURATION, event->duration);
    if (event->name.size && !has_name)
        tk_shape_add_text(notes, TK_ITEM_NAME, event->name);
    if (event->category.size)
        tk_shape_add_text(notes, TK_ITEM_CATEGORY, event->category);
    tk_shape_id(notes, TK_ITEM_PID, event->pid, pid);
    tk_shape_id(notes, TK_ITEM_TID, event->tid, tid);
    tk_shape_fields(notes, event, NULL);
}

static bool write_alone(tk_display *display, const tk_event *event)
{
    uint32_t count;
    start_untimed_shape(&display->notes, event, (tk_id){0}, (tk_id){0}, false);
    tk_shape_args(&display->notes, event, TK_ARGS_UNSHOWN, NULL, &count);
    tk_write_alone(&display->notes);
    return true;
}

static bool show_named_thread(tk_display *display, const tk_event *metadata, tk_shown_thread *shown)
{
    tk_timeline *timeline = &display->tracks.timeline;
    tk_fxt_track alone = {0};
    tk_fxt_track *track = &alone;
    if (display->records.has_tables) {
        tk_thread *thread = tk_timeline_thread(timeline, metadata, 0);
        if (!thread || (display->sorted && !tk_timeline_take_name(timeline, thread, metadata)))
            return false;
        track = TK_DATA(tk_fxt_track, thread);
    }
    bool is_shown = track->is_known || tk_fxt_show_thread(&display->tracks, metadata, true, track);
    *shown = track->shown;
    return is_shown;
}

static bool write_name(tk_display *display, const tk_event *event, const tk_arg *name,
                       bool of_process)
{
    tk_notes *notes = &display->notes;
    tk_shown_thread thread = {0};
    if (!(of_process ? tk_fxt_show_process(&display->tracks, event, true, &thread.pid)
                     : show_named_thread(display, event, &thread)))
        return false;
    start_untimed_shape(notes, event, tk_id_of(thread.pid),
                        of_process ? (tk_id){0} : tk_id_of(thread.tid), true);
    tk_arg args[TK_FXT_MAX_ARGS];
    uint32_t count;
    if (name == event->args) {
        tk_shape_args(notes, event, TK_ARGS_NAMING, args, &count);
    } else {
        tk_buffer_add_byte(&notes->shape, TK_ITEM_SKIP_ARG);
        tk_shape_args(notes, event, TK_ARGS_UNSHOWN, NULL, &count);
        args[count++] = tk_arg_of_string(
            name->key, tk_utf8_prefix(name->text, tk_longest_string(&display->records)));
    }
    if (!tk_shape_is_bare(notes) || event->flags != (TK_HAS_NAME | TK_HAS_ARGS))
        tk_note_object(notes);
    tk_write_name_record(&display->records, &thread, of_process, args, count, &notes->blobs);
    return true;
}

static bool write_unshown(tk_display *display, const tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_MEMBER) {
        tk_write_member(&display->notes, event, !display->in_member);
        display->in_member = event->flags & TK_MEMBER_CONTINUES;
        return true;
    }
    bool of_process = tk_event_is_metadata(event, TK_STR("process_name"));
    const tk_arg *name = TK_ARG(event, "name");
    if ((of_process || tk_event_is_metadata(event, TK_STR("thread_name"))) && name &&
        name->type == TRACEKIT_TYPE_STRING)
        return write_name(display, event, name, of_process);
    display->without_time +=
        type_of_phase(event->phase) != NO_RECORD && !(event->flags & TK_HAS_TIME);
    return write_alone(display, event);
}

/* Whether the fields are just those that reading the record gives. */
static bool has_plain_fields(const tk_event *event, tk_fxt_event_type type, const tk_link *link)
{
    if (!link || (type == TK_FXT_COUNTER && link->number == 0))
        return event->field_count == 0;
    const tk_arg *id = event->fields;
    if (link->scope || event->field_count != 1U + (type == TK_FXT_FLOW_END) ||
        !TK_STR_IS(id->key, "id") || (type == TK_FXT_FLOW_END && !tk_flow_binds_enclosing(event)))
        return false;
    if (type != TK_FXT_COUNTER && link->number >> 53 == 0)
        return tk_spells_id(id, link->number, TK_SPELLED_AS_NUMBER);
    return tk_spells_id(id, link->number, TK_SPELLED_WITH_0X);
}

static void fit_text(tk_notes *notes, tk_shape_item_kind kind, tk_str own, bool is_present,
                     tk_str *shown)
{
    size_t longest = tk_longest_string(notes->records);
    if (TK_UNLIKELY(shown->size > longest))
        *shown = tk_utf8_prefix(*shown, longest);
    if (TK_UNLIKELY(shown->size != own.size) && is_present)
        tk_shape_add_text(notes, kind, own);
}

/* Completes the record with the event's arguments, and writes it with the note that it needs. */
static void write_anew(tk_display *display, const tk_event *event, tk_event_record *record,
                       const tk_link *link)
{
    tk_notes *notes = &display->notes;
    tk_shape_start(notes, event);
    if (TK_UNLIKELY(event->time != (int64_t)record->time))
        tk_shape_add_time(notes, TK_ITEM_TIME, event->time);
    if (event->flags & TK_HAS_DURATION
            ? (int64_t)(record->last_word - record->time) != event->duration
            : tk_note_gives_length(notes, event))
        tk_shape_add_time(notes, TK_ITEM_DURATION,
                          event->flags & TK_PASSED_OVER ? -1 - event->duration : event->duration);
    fit_text(notes, TK_ITEM_NAME, event->name, event->flags & TK_HAS_NAME, &record->name);
    fit_text(notes, TK_ITEM_CATEGORY, event->category, true, &record->category);
    tk_shape_id(notes, TK_ITEM_PID, event->pid, tk_id_of(record->thread->pid));
    tk_shape_id(notes, TK_ITEM_TID, event->tid, tk_id_of(record->thread->tid));
    tk_arg room[TK_FXT_MAX_ARGS];
    if (event->arg_count) {
        tk_arg_use use = record->type == TK_FXT_COUNTER ? TK_ARGS_PLOTTED : TK_ARGS_SHOWN;
        record->args = tk_shape_args(notes, event, use, room, &record->arg_count);
    }
    bool is_plain =
        tk_shape_is_bare(notes) && event->phase == TK_FXT_PHASES[record->type] &&
        (event->flags & TK_SHAPE_FLAGS) ==
            tk_fxt_plain_flags(record->type, record->name, record->category, record->arg_count) &&
        (link ? has_plain_fields(event, record->type, link) : !event->field_count);
    if (!is_plain)
        tk_shape_fields(notes, event, link);
    uint32_t shape_index = tk_note_event(notes, record->type, is_plain);
    tk_write_event_record(&display->records, record, &notes->blobs);
    tk_encode_cache_store(&display->cache, notes, record, shape_index);
    record->args = NULL;
    record->arg_count = 0;
}

TK_ALWAYS_INLINE void write_record(tk_display *display, const tk_event *event,
                                   tk_event_record *record, const tk_link *link)
{
    if (!tk_encode_from_cache(&display->cache, &display->notes, event, record))
        write_anew(display, event, record, link);
}

TK_ALWAYS_INLINE bool move_to_lane(tk_display *display, tk_thread *thread, unsigned lane,
                                   tk_event_record *record)
{
    if (TK_UNLIKELY(lane))
        record->thread = tk_fxt_show_lane(&display->tracks, thread, lane);
    return record->thread;
}

/* FXT pairs flows by id alone, and an end frees its id. So a fan-out needs a start of its own. */
static bool start_again(tk_display *display, const tk_flow_point *point, tk_event_record start)
{
    const tk_flow_source *source = &display->flow_sources[point->from % TK_FXT_FLOW_SOURCES];
    if (source->number != point->from)
        return true;
    start.type = TK_FXT_FLOW_BEGIN;
    start.time = source->time;
    start.thread = &TK_DATA(tk_fxt_track, source->thread)->shown;
    if (!move_to_lane(display, source->thread, source->lane, &start))
        return false;
    write_hidden(display, &start);
    return true;
}

/* Makes a record that lies in the step's slice that of a flow's point. */
static bool place_flow(tk_display *display, const tk_step *step, const tk_flow_point *point,
                       tk_event_record *record)
{
    record->type = type_of_phase(point->phase);
    record->last_word = display->sorted && point->new_id ? point->new_id : tk_link_key(point->link);
    if (!display->sorted)
        return true;
    if (!display->flow_sources &&
        !(display->flow_sources = calloc(TK_FXT_FLOW_SOURCES, sizeof(tk_flow_source))))
        return false;
    if (point->fans_out && !start_again(display, point, *record))
        return false;
    unsigned lane = step->slice ? step->slice->lane : 0;
    if (point->phase != 'f')
        display->flow_sources[point->number % TK_FXT_FLOW_SOURCES] =
            (tk_flow_source){point->number, record->time, step->thread, lane};
    return move_to_lane(display, step->thread, lane, record);
}

static bool write_flow_in(tk_display *display, const tk_step *step, const tk_flow_point *point,
                          tk_event_record slice)
{
    if (!place_flow(display, step, point, &slice))
        return false;
    write_hidden(display, &slice);
    return true;
}

TK_ALWAYS_INLINE bool write_slice(tk_display *display, const tk_event *event, tk_role role,
                                  const tk_step *step, tk_fxt_track *track, tk_event_record *record)
{
    unsigned lane = step->slice ? step->slice->lane : 0;
    if (TK_UNLIKELY(!move_to_lane(display, step->thread, lane, record)))
        return false;
    /* Viewers close the innermost begin, whatever an end is called. */
    if (role == TK_ROLE_END && TK_UNLIKELY(step->oddities & TK_STRAY) && track->open_begins &&
        !display->has_forgotten)
        return write_alone(display, event);
    bool is_passed_over =
        role == TK_ROLE_BEGIN && (event->flags & TK_PASSED_OVER) && display->sorted;
    if (role == TK_ROLE_COMPLETE || TK_UNLIKELY(is_passed_over))
        record->last_word = (uint64_t)TK_MAX(tk_event_end(event), (int64_t)record->time);
    else if (step->slice && lane == 0)
        track->open_begins += (role == TK_ROLE_BEGIN) - (role == TK_ROLE_END);
    if (TK_UNLIKELY(is_passed_over)) {
        record->type = TK_FXT_COMPLETE;
        display->cache.missed = NULL;
        write_anew(display, event, record, NULL);
    } else {
        write_record(display, event, record, NULL);
    }
    if (role == TK_ROLE_END)
        return true;
    for (const tk_waiting_flow *flow = step->arrived; TK_UNLIKELY(flow); flow = flow->next) {
        if (!write_flow_in(display, step, &flow->point, *record))
            return false;
    }
    return TK_LIKELY(!step->flow) || write_flow_in(display, step, step->flow, *record);
}

static bool write_counter(tk_display *display, const tk_event *event, tk_event_record *record)
{
    tk_arg series[TK_FXT_MAX_ARGS];
    uint32_t plotted = 0;
    for (uint32_t index = 0; index < event->arg_count && !plotted; index++)
        plotted += tk_plotted_arg(&display->records, event, index, series);
    if (!plotted)
        return write_alone(display, event);
    tk_link link = {.number = tk_counter_id(event)};
    record->last_word = link.number;
    write_record(display, event, record, &link);

    /* The series past the first 15 follow in further records. */
    record->args = series;
    plotted = 0;
    for (uint32_t index = 0; event->arg_count > TK_FXT_MAX_ARGS && index < event->arg_count;
         index++) {
        if (tk_plotted_arg(&display->records, event, index, &series[record->arg_count]))
            record->arg_count += ++plotted > TK_FXT_MAX_ARGS;
        if (record->arg_count == TK_FXT_MAX_ARGS ||
            (record->arg_count && index + 1 == event->arg_count)) {
            write_hidden(display, record);
            record->arg_count = 0;
        }
    }
    record->args = NULL;
    return true;
}

/* An end must repeat the id, category and name of its begin, which JSON may leave out. */
static bool write_async(tk_display *display, const tk_event *event, const tk_step *step,
                        tk_event_record *record)
{
    tk_link link = step->link.track;
    record->last_word = tk_link_key(link);
    if (step->slice && record->type == TK_FXT_ASYNC_END) {
        const tk_labels *labels = step->slice->labels;
        record->name = event->name.size ? event->name : labels->name;
        record->category = event->category.size ? event->category : labels->category;
        record->last_word = step->slice->track;
        link.scope = record->last_word - link.number;
    }
    write_record(display, event, record, &link);
    return true;
}

/* FXT binds a flow only to the slice around it, so one that waits is shown inside its slice. */
static bool write_flow(tk_display *display, const tk_event *event, const tk_step *step,
                       tk_event_record *record)
{
    if (!step->flow || step->flow->waits)
        return write_alone(display, event);
    if ((step->oddities & TK_FOLLOWS_END) && step->slice->start < event->time)
        record->time -= record->time > 0;
    if (!place_flow(display, step, step->flow, record))
        return false;
    bool has_own_id = record->last_word == tk_link_key(step->flow->link);
    write_record(display, event, record, has_own_id ? &step->flow->link : NULL);
    return true;
}

/* A context switch with substitutes is for display only, and the event itself goes in a note. */
static bool write_native(tk_display *display, const tk_event *event)
{
    tk_buffer *out = display->records.out;
    size_t size = out->size;
    if (!tk_write_native(&display->notes, event))
        return false;
    tk_arg args[2 * TK_FXT_MAX_ARGS];
    tk_event shown = *event;
    if (!display->records.has_tables || !event->arg_count || event->arg_count > TK_COUNT(args))
        return true;
    shown.args = memcpy(args, event->args, event->arg_count * sizeof *args);
    if (!tk_fxt_show_scheduled(&display->tracks, &shown))
        return true;
    out->size = size;
    write_alone(display, event);
    tk_note_hidden(&display->notes);
    tk_write_note(&display->records, &display->notes.blobs);
    tk_write_native(&display->notes, &shown);
    return true;
}

/* What can be told of an event without a timeline. */
static void step_alone(const tk_event *event, tk_step *step)
{
    *step = (tk_step){.role = tk_role_of(event)};
    tk_flow_point *point = &step->point;
    if (tk_is_async_role(step->role))
        tk_async_link_of(event, &step->link);
    else if (step->role != TK_ROLE_FLOW)
        point->phase = tk_bound_flow(event, &point->link);
    else if (tk_flow_link(event, &point->link))
        point->phase = event->phase;
    step->flow = point->phase ? point : NULL;
}

/* A trace must be written whatever it holds, so a full timeline forgets what is open. */
static TK_NEVER_INLINE bool step_afresh(tk_display *display, const tk_event *event, tk_step *step)
{
    if (!display->tracks.budget.exceeded)
        return false;
    display->tracks.budget.exceeded = false;
    display->has_forgotten = true;
    tk_timeline_restart(&display->tracks.timeline);
    free(display->flow_sources);
    display->flow_sources = NULL;
    step_alone(event, step);
    step->thread = tk_timeline_thread(&display->tracks.timeline, event, 0);
    return step->thread;
}

/* Returns the event's track, or NULL if there is no memory. */
TK_ALWAYS_INLINE tk_fxt_track *take_step(tk_display *display, const tk_event *event, tk_role role,
                                         tk_step *step, unsigned features)
{ /* A complete event without a duration is drawn with none. */
    tk_event drawn;
    if (TK_UNLIKELY(role == TK_ROLE_COMPLETE && !(event->flags & TK_HAS_DURATION))) {
        drawn = *event;
        drawn.flags |= TK_HAS_DURATION;
        event = &drawn;
    }
    tk_timeline *timeline = &display->tracks.timeline;
    tk_thread *thread = tk_timeline_thread(timeline, event, features);
    if (TK_UNLIKELY(!thread ||
                    !tk_timeline_step_on(timeline, event, role, thread, step, features)) &&
        !step_afresh(display, event, step))
        return NULL;
    return TK_DATA(tk_fxt_track, step->thread);
}

TK_ALWAYS_INLINE bool write_event(tk_display *display, const tk_event *event, unsigned features,
                                  tk_role role)
{
    bool is_span = role >= TK_ROLE_COMPLETE && role <= TK_ROLE_END;
    tk_fxt_event_type type = role == TK_ROLE_COMPLETE ? TK_FXT_COMPLETE
                             : role == TK_ROLE_BEGIN  ? TK_FXT_BEGIN
                             : role == TK_ROLE_END    ? TK_FXT_END
                                                      : type_of_phase(event->phase);
    make_room_in_tables(display);
    if (event->field_count && (type == TK_FXT_INSTANT || role == TK_ROLE_METADATA) &&
        TK_FIELD(event, TK_KIND_FIELD) && write_native(display, event))
        return true;
    if (TK_UNLIKELY(role == TK_ROLE_ALONE || role >= TK_ROLE_METADATA))
        return write_unshown(display, event);
    tk_step step;
    tk_fxt_track alone;
    tk_fxt_track *track = features ? take_step(display, event, role, &step, features) : &alone;
    if (!features) {
        alone = (tk_fxt_track){0};
        step_alone(event, &step);
    }
    if (TK_UNLIKELY(!track || !track->is_known) &&
        (!track || !tk_fxt_show_thread(&display->tracks, event, false, track)))
        return false;
    tk_event_record record = {.type = type,
                              .thread = &track->shown,
                              .time = (uint64_t)TK_MAX(event->time, 0),
                              .name = event->name,
                              .category = event->category};
    if (role == TK_ROLE_COUNTER)
        return write_counter(display, event, &record);
    if (is_span || role == TK_ROLE_INSTANT)
        return write_slice(display, event, role, &step, track, &record);
    return tk_is_async_role(role) ? write_async(display, event, &step, &record)
                                  : write_flow(display, event, &step, &record);
}

TK_ALWAYS_INLINE bool write_events(tk_display *display, const tk_event *events, size_t count,
                                   unsigned features)
{
    for (size_t index = 0; index < count; index++) {
        tk_expect_later_events(&events[index], count - index);
        if (TK_UNLIKELY(
                !TK_WITH_ROLE_OF(&events[index], write_event, display, &events[index], features)))
            return false;
    }
    return !display->records.out->failed && !tk_notes_failed(&display->notes);
}

bool tk_display_events(tk_display *display, const tk_event *events, size_t count)
{
    if (!display->records.has_tables)
        return write_events(display, events, count, 0);
    tk_encode_cache_forget_events(&display->cache);
    return display->sorted ? write_events(display, events, count, WHEN_SORTED)
                           : write_events(display, events, count, IN_ANY_ORDER);
}

bool tk_display_start(tk_display *display, bool has_tables)
{
    display->notes.records = &display->records;
    display->notes.shapes = TK_MAP_OF(const tk_shape *);
    tk_encode_cache_start(&display->cache);
    tk_fxt_tracks_start(&display->tracks, &display->notes);
    display->records.has_tables = has_tables;
    if (has_tables)
        display->records.recent_values = calloc(TK_RECENT_VALUES, sizeof(uint16_t));
    return !has_tables || display->records.recent_values;
}

void tk_display_free(tk_display *display)
{
    free(display->flow_sources);
    tk_encode_cache_free(&display->cache);
    tk_fxt_tracks_free(&display->tracks);
    tk_notes_free(&display->notes);
    tk_records_free(&display->records);
}
