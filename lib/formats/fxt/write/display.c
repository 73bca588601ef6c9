#include "formats/fxt/write/display.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "formats/fxt/kinds.h"
#include "formats/fxt/write/native.h"
#include "formats/fxt/write/shapes.h"
#include "model/ahead.h"
#include "model/phase.h"

#define NO_RECORD TK_FXT_EVENT_TYPES

enum {
    MOST_WAITING_FLOWS = 65536
};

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

static bool write_name(tk_display *display, const tk_event *event, const tk_arg *name,
                       bool of_process)
{
    tk_notes *notes = &display->notes;
    tk_shown_thread thread = {0};
    const tk_fxt_track *track =
        of_process ? NULL : tk_fxt_track_named(&display->tracks, event, name->text);
    if (of_process ? !tk_fxt_process_named(&display->tracks, event, &thread.pid) : !track)
        return false;
    if (track)
        thread = track->shown;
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
    display->without_time += type_of_phase(event->phase) != NO_RECORD;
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
        tk_shape_add_time(notes, TK_ITEM_DURATION, event->duration);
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

static void write_flow_in(tk_display *display, tk_event_record slice, char phase, uint64_t key)
{
    slice.type = type_of_phase(phase);
    slice.last_word = key;
    write_hidden(display, &slice);
}

static void write_flows_of_slice(tk_display *display, const tk_event *event, tk_fxt_track *track,
                                 const tk_event_record *slice)
{
    tk_fxt_track_extras *extras = track->extras;
    for (size_t index = 0; extras && index < extras->waiting_flows.count; index++)
        write_flow_in(display, *slice, 'f', extras->waiting_flows.items[index]);
    if (extras)
        extras->waiting_flows.count = 0;
    tk_link link;
    char phase = tk_bound_flow(event, &link);
    if (phase)
        write_flow_in(display, *slice, phase, tk_link_key(link));
}

TK_ALWAYS_INLINE bool write_slice(tk_display *display, const tk_event *event, tk_fxt_track *track,
                                  tk_event_record *record)
{
    tk_fxt_event_type type = record->type;
    int64_t start = (int64_t)record->time;
    unsigned lane = 0;
    if (type == TK_FXT_COMPLETE || (event->flags & TK_MEASURED)) {
        int64_t end = TK_MAX(tk_event_end(event), start);
        record->last_word = (uint64_t)end;
        if (display->sorted &&
            !tk_lanes_place(&track->lanes, start, end, type == TK_FXT_BEGIN, &lane, NULL))
            return false;
    } else if (type == TK_FXT_END && track->lanes.begins.count) {
        lane = tk_lanes_end(&track->lanes);
    }
    if (TK_UNLIKELY(lane) && !(record->thread = tk_fxt_track_lane(&display->tracks, track, lane)))
        return false;
    write_record(display, event, record, NULL);
    track->last_slice = (tk_fxt_last_slice){start, type, lane};
    track->open_begins += (type == TK_FXT_BEGIN) - (type == TK_FXT_END && track->open_begins);
    if ((event->field_count || track->extras) && type != TK_FXT_END)
        write_flows_of_slice(display, event, track, record);
    return true;
}

static bool write_counter(tk_display *display, const tk_event *event, tk_event_record *record)
{
    tk_arg series[TK_FXT_MAX_ARGS];
    uint32_t plotted = 0;
    for (uint32_t index = 0; index < event->arg_count && !plotted; index++)
        plotted += tk_plotted_arg(&display->records, &event->args[index], series);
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
        if (tk_plotted_arg(&display->records, &event->args[index], &series[record->arg_count]))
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

static bool write_async(tk_display *display, const tk_event *event, tk_event_record *record)
{
    tk_link link;
    if (!tk_async_link(event, &link))
        link = (tk_link){.scope = tk_id_hash(tk_process_id(event), tk_str_hash(event->category))};
    record->last_word = tk_link_key(link);
    if (record->type == TK_FXT_ASYNC_END)
        record->name = tk_async_names_end(&display->async_names, record->last_word, event->name);
    else if (record->type == TK_FXT_ASYNC_BEGIN && display->records.has_tables &&
             !tk_async_names_begin(&display->async_names, record->last_word, event->name))
        return false;
    write_record(display, event, record, &link);
    return true;
}

static bool wait_for_next_slice(tk_display *display, const tk_event *event, tk_fxt_track *track,
                                uint64_t key)
{
    tk_fxt_track_extras *extras = tk_fxt_track_extras_of(track);
    return extras && write_alone(display, event) &&
           (extras->waiting_flows.count == MOST_WAITING_FLOWS ||
            TK_PUSH(extras->waiting_flows, key));
}

/* The lane of the slice around a flow. It may move the record back into a span that has just ended.
 */
static unsigned find_enclosing(const tk_fxt_track *track, tk_event_record *record)
{
    int lane = tk_lanes_holding(&track->lanes, (int64_t)record->time);
    const tk_fxt_last_slice *last = &track->last_slice;
    if (lane >= 0 || track->open_begins || last->type != TK_FXT_END ||
        last->time != (int64_t)record->time)
        return (unsigned)TK_MAX(lane, 0);
    record->time -= record->time > 0;
    return last->lane;
}

/* FXT binds a flow only to the slice around it, and the sort has put spans of its time before it.
 */
static bool write_flow(tk_display *display, const tk_event *event, tk_fxt_track *track,
                       tk_event_record *record)
{
    tk_link link;
    if (!tk_flow_link(event, &link))
        return write_alone(display, event);
    record->last_word = tk_link_key(link);
    const tk_fxt_last_slice *last = &track->last_slice;
    unsigned lane = 0;
    if (record->type == TK_FXT_FLOW_END && !tk_flow_binds_enclosing(event)) {
        bool has_just_begun = last->time == (int64_t)record->time &&
                              (last->type == TK_FXT_BEGIN || last->type == TK_FXT_COMPLETE);
        if (!has_just_begun && display->records.has_tables)
            return wait_for_next_slice(display, event, track, record->last_word);
        lane = last->lane;
    } else if (display->sorted) {
        lane = find_enclosing(track, record);
    }
    if (lane && !(record->thread = tk_fxt_track_lane(&display->tracks, track, lane)))
        return false;
    write_record(display, event, record, &link);
    return true;
}

TK_ALWAYS_INLINE bool write_event(tk_display *display, const tk_event *event)
{
    tk_fxt_event_type type = type_of_phase(event->phase);
    make_room_in_tables(display);
    if (event->field_count && (type == TK_FXT_INSTANT || event->phase == TRACEKIT_PHASE_METADATA) &&
        TK_FIELD(event, TK_KIND_FIELD) && tk_write_native(&display->notes, event))
        return true;
    if (TK_UNLIKELY(type == NO_RECORD || !(event->flags & TK_HAS_TIME)))
        return write_unshown(display, event);
    tk_fxt_track *track = tk_fxt_track_of(&display->tracks, event);
    if (TK_UNLIKELY(!track))
        return false;
    tk_event_record record = {.type = type,
                              .thread = &track->shown,
                              .time = (uint64_t)TK_MAX(event->time, 0),
                              .name = event->name,
                              .category = event->category};
    if (type == TK_FXT_COUNTER)
        return write_counter(display, event, &record);
    if (type <= TK_FXT_COMPLETE)
        return write_slice(display, event, track, &record);
    return type <= TK_FXT_ASYNC_END ? write_async(display, event, &record)
                                    : write_flow(display, event, track, &record);
}

bool tk_display_events(tk_display *display, const tk_event *events, size_t count)
{
    if (display->records.has_tables)
        tk_encode_cache_forget_events(&display->cache);
    for (size_t index = 0; index < count; index++) {
        tk_expect_later_events(&events[index], count - index);
        if (TK_UNLIKELY(!write_event(display, &events[index])))
            return false;
    }
    return !display->records.out->failed && !tk_notes_failed(&display->notes);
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
    tk_async_names_free(&display->async_names);
    tk_encode_cache_free(&display->cache);
    tk_fxt_tracks_free(&display->tracks);
    tk_notes_free(&display->notes);
    tk_records_free(&display->records);
}
