#include "formats/fxt/write/display.h"

#include "formats/fxt/index.h"
#include <stdlib.h>

#include "base/utf8.h"
#include "formats/fxt/write/native.h"
#include "formats/fxt/write/shapes.h"
#include "model/ahead.h"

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

static void write_alone(tk_display *display, const tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_MEMBER) {
        tk_write_member(&display->notes, event, !display->in_member);
        display->in_member = event->flags & TK_MEMBER_CONTINUES;
        return;
    }
    tk_shaper_alone(&display->notes.shaper, event);
    tk_write_alone(&display->notes);
}

static void write_name(tk_display *display, const tk_event *event, tk_shown_thread thread,
                       bool of_process)
{
    tk_notes *notes = &display->notes;
    const tk_arg *name = TK_ARG(event, "name");
    tk_shaper_start_untimed(&notes->shaper, event, tk_id_of(thread.pid),
                            of_process ? (tk_id){0} : tk_id_of(thread.tid), true);
    tk_arg args[TK_FXT_MAX_ARGS];
    uint32_t count;
    if (name == event->args) {
        tk_shape_args(notes, event, TK_ARGS_NAMING, args, &count);
    } else {
        tk_shaper_add(&notes->shaper, TK_ITEM_SKIP_ARG);
        tk_shape_args(notes, event, TK_ARGS_UNSHOWN, NULL, &count);
        args[count++] = tk_arg_of_string(
            name->key, tk_utf8_prefix(name->text, tk_longest_string(&display->records)));
    }
    if (!tk_shaper_is_bare(&notes->shaper) || event->flags != (TK_HAS_NAME | TK_HAS_ARGS))
        tk_note_object(notes);
    tk_write_name_record(&display->records, thread, of_process, args, count, &notes->blobs);
}

static void write_hidden_name(tk_display *display, const tk_placement *placement)
{
    tk_arg name = tk_arg_of_string(TK_STR("name"), *placement->name);
    tk_note_hidden(&display->notes);
    tk_write_name_record(&display->records, placement->thread,
                         placement->kind == TK_PLACED_HIDDEN_PROCESS_NAME, &name, 1,
                         &display->notes.blobs);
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
        tk_shaper_add_text(&notes->shaper, kind, own);
}

/* Completes the record with the event's arguments, and writes it with the note that it needs. */
static void write_anew(tk_display *display, const tk_event *event, tk_event_record *record,
                       const tk_link *link)
{
    tk_notes *notes = &display->notes;
    tk_shaper_start(&notes->shaper, event);
    if (TK_UNLIKELY(event->time != (int64_t)record->time))
        tk_shaper_add_time(&notes->shaper, TK_ITEM_TIME, event->time);
    if (event->flags & TK_HAS_DURATION
            ? (int64_t)(record->last_word - record->time) != event->duration
            : tk_note_gives_length(notes, event))
        tk_shaper_add_time(&notes->shaper, TK_ITEM_DURATION,
                           event->flags & TK_PASSED_OVER ? -1 - event->duration : event->duration);
    fit_text(notes, TK_ITEM_NAME, event->name, event->flags & TK_HAS_NAME, &record->name);
    fit_text(notes, TK_ITEM_CATEGORY, event->category, true, &record->category);
    tk_shaper_fit_id(&notes->shaper, TK_ITEM_PID, event->pid, tk_id_of(record->thread.pid));
    tk_shaper_fit_id(&notes->shaper, TK_ITEM_TID, event->tid, tk_id_of(record->thread.tid));
    tk_arg room[TK_FXT_MAX_ARGS];
    if (event->arg_count) {
        tk_arg_use use = record->type == TK_FXT_COUNTER ? TK_ARGS_PLOTTED : TK_ARGS_SHOWN;
        record->args = tk_shape_args(notes, event, use, room, &record->arg_count);
    }
    bool is_plain =
        tk_shaper_is_bare(&notes->shaper) && event->phase == TK_FXT_PHASES[record->type] &&
        (event->flags & TK_SHAPE_FLAGS) ==
            tk_fxt_plain_flags(record->type, record->name, record->category, record->arg_count) &&
        (link ? has_plain_fields(event, record->type, link) : !event->field_count);
    if (!is_plain)
        tk_shaper_add_fields(&notes->shaper, event, link);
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

TK_ALWAYS_INLINE void write_slice(tk_display *display, const tk_placement *placement,
                                  tk_fxt_event_type type)
{
    tk_event_record record = tk_record_of(placement->event, type, placement->thread);
    if (type == TK_FXT_COMPLETE)
        record.last_word = (uint64_t)TK_MAX(tk_event_end(placement->event), (int64_t)record.time);
    if (type == TK_FXT_COMPLETE && TK_UNLIKELY(placement->kind == TK_PLACED_PASSED_OVER)) {
        display->cache.missed = NULL;
        write_anew(display, placement->event, &record, NULL);
    } else {
        write_record(display, placement->event, &record, NULL);
    }
}

static void write_counter(tk_display *display, const tk_event *event, tk_event_record *record)
{
    tk_arg series[TK_FXT_MAX_ARGS];
    uint32_t plotted = 0;
    for (uint32_t index = 0; index < event->arg_count && !plotted; index++)
        plotted += tk_plotted_arg(&display->records, event, index, series);
    if (!plotted) {
        write_alone(display, event);
        return;
    }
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
}

/* A context switch with substitutes is for display only, and the event itself goes in a note. */
static void write_native(tk_display *display, const tk_placement *placement)
{
    const tk_event *event = placement->event;
    tk_buffer *out = display->records.out;
    size_t size = out->size;
    if (!tk_write_native(&display->notes, event)) {
        if (tk_event_is_timed(event))
            write_slice(display, placement, TK_FXT_INSTANT);
        else
            write_alone(display, event);
    } else if (placement->substitute) {
        out->size = size;
        write_alone(display, event);
        tk_note_hidden(&display->notes);
        tk_write_note(&display->records, &display->notes.blobs);
        tk_write_native(&display->notes, placement->substitute);
    }
}

static void write_other(tk_display *display, const tk_placement *placement)
{
    const tk_event *event = placement->event;
    tk_event_record record;
    switch (placement->kind) {
    case TK_PLACED_PASSED_OVER:
        write_slice(display, placement, TK_FXT_COMPLETE);
        break;
    case TK_PLACED_INSTANT:
        write_slice(display, placement, TK_FXT_INSTANT);
        break;
    case TK_PLACED_COUNTER:
        record = tk_record_of(event, TK_FXT_COUNTER, placement->thread);
        write_counter(display, event, &record);
        break;
    case TK_PLACED_LINK:
        record = placement->linked->record;
        write_record(display, event, &record,
                     placement->linked->has_link ? &placement->linked->link : NULL);
        break;
    case TK_PLACED_THREAD_NAME:
    case TK_PLACED_PROCESS_NAME:
        write_name(display, event, placement->thread, placement->kind == TK_PLACED_PROCESS_NAME);
        break;
    case TK_PLACED_NATIVE:
        write_native(display, placement);
        break;
    case TK_PLACED_ALONE:
        write_alone(display, event);
        break;
    case TK_PLACED_LANDMARK:
        tk_display_write_landmark(display);
        break;
    case TK_PLACED_HIDDEN_LINK:
        write_hidden(display, &placement->linked->record);
        break;
    default:
        write_hidden_name(display, placement);
    }
}

void tk_display_write_landmark(tk_display *display)
{
    char body[TK_VARINT_MAX];
    size_t size = (size_t)(tk_put_varint(body, display->section) - body);
    tk_fxt_add_extension(display->records.out, TK_EXTENSION_LANDMARK, tk_str_of(body, size));
}

bool tk_display_write(tk_display *display, const tk_placements *placements)
{
    tk_encode_cache_forget_events(&display->cache);
    const tk_placement *placement = placements->list.items;
    for (size_t left = placements->list.count; left; left--, placement++) {
        if (display->expects_events && left > 2 * TK_EVENTS_AHEAD)
            tk_expect_event(placement[2 * TK_EVENTS_AHEAD].event, placement[TK_EVENTS_AHEAD].event);
        make_room_in_tables(display);
        if (placement->kind == TK_PLACED_COMPLETE)
            write_slice(display, placement, TK_FXT_COMPLETE);
        else if (placement->kind <= TK_PLACED_END)
            write_slice(display, placement,
                        placement->kind == TK_PLACED_BEGIN ? TK_FXT_BEGIN : TK_FXT_END);
        else
            write_other(display, placement);
    }
    return !display->records.out->failed && !tk_notes_failed(&display->notes);
}

bool tk_display_start(tk_display *display, bool has_tables)
{
    display->notes.records = &display->records;
    display->notes.shapes = TK_MAP_OF(const tk_shape *);
    tk_encode_cache_start(&display->cache);
    return !has_tables || (display->records.tables = calloc(1, sizeof(tk_record_tables)));
}

void tk_display_free(tk_display *display)
{
    tk_encode_cache_free(&display->cache);
    tk_notes_free(&display->notes);
    tk_records_free(&display->records);
}
