#include "formats/fxt/write/tracks.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "model/scheduling.h"

/* Real ids in this range get substitutes too, so that the range is free without a look ahead. */
#define FIRST_SUBSTITUTE 0x7f000000U
#define LAST_SUBSTITUTE 0x7fffffffU

/* Fixed, so that the bytes do not depend on --memory. Beyond them the display is best effort. */
#define TIMELINE_MEMORY TK_MIB(24)
#define MOST_OPEN_FLOWS (1 << 17)

void tk_fxt_tracks_start(tk_fxt_tracks *tracks, tk_notes *notes)
{
    tracks->notes = notes;
    tracks->budget.limit = TIMELINE_MEMORY;
    tk_timeline *timeline = &tracks->timeline;
    tk_timeline_init(timeline, (tk_data_sizes){.thread = sizeof(tk_fxt_track)}, &tracks->budget);
    tk_timeline_exempt_threads(timeline);
    timeline->flows.most_open = MOST_OPEN_FLOWS;
    timeline->flows.most_ended = TK_FXT_FLOW_SOURCES / 2;
    timeline->flows.ends_free_ids = timeline->flows.parts_fan_outs = true;
    tracks->substitutes = TK_WORD_MAP_OF(uint32_t);
    tracks->processes = TK_THREADS_OF(uint32_t);
}

static bool can_show(const tk_fxt_tracks *tracks, tk_id id)
{
    if (tk_id_is_text(id) || id.number < 0 || id.number > UINT32_MAX)
        return false;
    return id.number < FIRST_SUBSTITUTE || id.number > LAST_SUBSTITUTE ||
           !tracks->notes->records->has_tables;
}

static uint32_t substitute(uint64_t number)
{
    return FIRST_SUBSTITUTE + (uint32_t)(number % (LAST_SUBSTITUTE - FIRST_SUBSTITUTE + 1));
}

uint32_t tk_fxt_shown_id(tk_fxt_tracks *tracks, tk_id id)
{
    tk_records *records = tracks->notes->records;
    if (can_show(tracks, id))
        return (uint32_t)id.number;
    /* Records that stand alone share no counter, so there the id itself picks the substitute. */
    if (!records->has_tables)
        return substitute(tk_id_hash(id, 0));
    if (tk_id_is_text(id))
        return substitute(tracks->substitute_count++);
    uint32_t *shown = tk_word_map_get(&tracks->substitutes, (uint64_t)id.number, NULL);
    if (shown && !*shown)
        *shown = substitute(tracks->substitute_count++);
    records->out->failed |= !shown;
    return shown ? *shown : 0;
}

static void write_name(tk_fxt_tracks *tracks, const tk_shown_thread *thread, bool of_process,
                       tk_str name)
{
    tk_notes *notes = tracks->notes;
    if (name.size == 0)
        return;
    tk_arg arg = tk_arg_of_string(TK_STR("name"), tk_utf8_prefix(name, TK_FXT_MAX_STRING));
    tk_note_hidden(notes);
    tk_write_name_record(notes->records, thread, of_process, &arg, 1, &notes->blobs);
}

static bool show_arg(tk_fxt_tracks *tracks, tk_arg *id)
{
    if (!id || can_show(tracks, tk_id_of(id->integer)))
        return false;
    id->integer = tk_fxt_shown_id(tracks, tk_id_of(id->integer));
    id->type = id->type == TRACEKIT_TYPE_KOID ? id->type : TRACEKIT_TYPE_INT;
    return true;
}

static bool show_number(tk_fxt_tracks *tracks, tk_id *id)
{
    if (id->kind != TK_ID_NUMBER || can_show(tracks, *id))
        return false;
    id->number = tk_fxt_shown_id(tracks, *id);
    return true;
}

bool tk_fxt_show_scheduled(tk_fxt_tracks *tracks, tk_event *event)
{
    tk_scheduled threads[TK_MOST_SCHEDULED];
    size_t count = tk_scheduled_threads(event, threads);
    int changes = count ? show_number(tracks, &event->pid) + show_number(tracks, &event->tid) : 0;
    for (size_t index = 0; index < count; index++)
        changes += show_arg(tracks, threads[index].pid) + show_arg(tracks, threads[index].tid);
    return changes > 0;
}

static bool name_after_id(tk_fxt_tracks *tracks, const tk_shown_thread *thread, bool of_process,
                          tk_id id)
{
    if (can_show(tracks, id) || !tracks->notes->records->has_tables)
        return true;
    tk_buffer name = {0};
    tk_add_id(&name, id);
    write_name(tracks, thread, of_process, tk_buffer_str(&name));
    bool done = !name.failed;
    tk_buffer_free(&name);
    return done;
}

bool tk_fxt_show_process(tk_fxt_tracks *tracks, const tk_event *event, bool is_named, uint32_t *pid)
{
    tk_id id = tk_process_id(event);
    if (can_show(tracks, id) || !tracks->notes->records->has_tables) {
        *pid = tk_fxt_shown_id(tracks, id);
        return true;
    }
    uint32_t *shown = tk_process_of(&tracks->processes, event);
    if (!shown)
        return false;
    bool is_new = *shown == 0;
    *pid = *shown = is_new ? tk_fxt_shown_id(tracks, id) : *shown;
    return !is_new || is_named || name_after_id(tracks, &(tk_shown_thread){.pid = *pid}, true, id);
}

bool tk_fxt_show_thread(tk_fxt_tracks *tracks, const tk_event *event, bool is_named,
                        tk_fxt_track *track)
{
    track->is_known = true;
    if (!tk_fxt_show_process(tracks, event, false, &track->shown.pid))
        return false;
    track->shown.tid = tk_fxt_shown_id(tracks, tk_thread_id(event));
    return is_named || name_after_id(tracks, &track->shown, false, tk_thread_id(event));
}

tk_shown_thread *tk_fxt_show_lane(tk_fxt_tracks *tracks, tk_thread *thread, unsigned lane)
{
    tk_fxt_track *track = TK_DATA(tk_fxt_track, thread);
    bool failed = false;
    while (track->lanes.count < lane && !failed) {
        tk_shown_thread shown = {track->shown.pid, substitute(tracks->substitute_count++), 0, 0};
        tk_buffer name = {0};
        tk_add_lane_name(&name, &tracks->timeline, thread, (unsigned)track->lanes.count + 1);
        write_name(tracks, &shown, false, tk_buffer_str(&name));
        failed = name.failed || !TK_PUSH(track->lanes, shown);
        tk_buffer_free(&name);
    }
    return failed ? NULL : &track->lanes.items[lane - 1];
}

void tk_fxt_tracks_free(tk_fxt_tracks *tracks)
{
    for (size_t index = 0; index < tk_timeline_thread_count(&tracks->timeline); index++)
        free(TK_DATA(tk_fxt_track, tk_timeline_thread_at(&tracks->timeline, index))->lanes.items);
    tk_timeline_free(&tracks->timeline);
    tk_threads_free(&tracks->processes);
    tk_word_map_free(&tracks->substitutes);
}
