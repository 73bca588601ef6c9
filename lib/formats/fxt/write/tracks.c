#include "formats/fxt/write/tracks.h"

#include <stdlib.h>

#include "base/utf8.h"

/* Real ids in this range get substitutes too, so that the range is free without a look ahead. */
#define FIRST_SUBSTITUTE 0x7f000000U
#define LAST_SUBSTITUTE 0x7fffffffU

enum {
    LONGEST_LANE_NAME = 200
};

typedef struct shown_process {
    uint32_t pid;
    bool is_known;
} shown_process;

void tk_fxt_tracks_start(tk_fxt_tracks *tracks, tk_notes *notes)
{
    tracks->notes = notes;
    tracks->threads = TK_THREADS_OF(tk_fxt_track);
    tracks->processes = TK_THREADS_OF(shown_process);
}

static bool can_show(const tk_fxt_tracks *tracks, tk_id id)
{
    if (tk_id_is_text(id) || id.number < 0 || id.number > UINT32_MAX)
        return false;
    return id.number < FIRST_SUBSTITUTE || id.number > LAST_SUBSTITUTE ||
           !tracks->notes->records->has_tables;
}

/* Records that stand alone share no counter, so there the id itself picks the substitute. */
static uint32_t substitute_for(tk_fxt_tracks *tracks, tk_id id)
{
    uint64_t number =
        tracks->notes->records->has_tables ? tracks->substitutes++ : tk_id_hash(id, 0);
    return FIRST_SUBSTITUTE + (uint32_t)(number % (LAST_SUBSTITUTE - FIRST_SUBSTITUTE + 1));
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

static bool keep_name(tk_fxt_tracks *tracks, tk_fxt_track *track, tk_str name)
{
    name = tk_utf8_prefix(name, LONGEST_LANE_NAME);
    if (track->name.size == 0 && track != &tracks->only)
        track->name = tk_arena_copy(&tracks->names, name);
    return !tracks->names.failed;
}

/* The id that has lost its place stays visible as the name. */
static bool name_after_id(tk_fxt_tracks *tracks, const tk_shown_thread *thread, tk_fxt_track *track,
                          tk_id id)
{
    if (!tracks->notes->records->has_tables)
        return true;
    tk_buffer name = {0};
    tk_add_id(&name, id);
    write_name(tracks, thread, !track, tk_buffer_str(&name));
    bool done = !name.failed && (!track || keep_name(tracks, track, tk_buffer_str(&name)));
    tk_buffer_free(&name);
    return done;
}

static bool find_process(tk_fxt_tracks *tracks, const tk_event *event, bool is_named, uint32_t *pid)
{
    tk_id id = tk_process_id(event);
    if (can_show(tracks, id) || !tracks->notes->records->has_tables) {
        *pid = can_show(tracks, id) ? (uint32_t)id.number : substitute_for(tracks, id);
        return true;
    }
    shown_process *process = tk_process_of(&tracks->processes, event);
    if (!process)
        return false;
    bool is_new = !process->is_known;
    if (is_new)
        *process = (shown_process){substitute_for(tracks, id), true};
    *pid = process->pid;
    return !is_new || is_named || name_after_id(tracks, &(tk_shown_thread){.pid = *pid}, NULL, id);
}

bool tk_fxt_process_named(tk_fxt_tracks *tracks, const tk_event *event, uint32_t *shown_pid)
{
    return find_process(tracks, event, true, shown_pid);
}

bool tk_fxt_track_introduce(tk_fxt_tracks *tracks, tk_fxt_track *track, const tk_event *event,
                            bool is_named)
{
    track->is_known = true;

    if (!find_process(tracks, event, false, &track->shown.pid))
        return false;
    tk_id id = tk_thread_id(event);
    if (can_show(tracks, id)) {
        track->shown.tid = (uint32_t)id.number;
        return true;
    }
    track->shown.tid = substitute_for(tracks, id);
    return is_named || name_after_id(tracks, &track->shown, track, id);
}

tk_fxt_track *tk_fxt_track_named(tk_fxt_tracks *tracks, const tk_event *event, tk_str name)
{
    tk_fxt_track *track = tk_fxt_track_find(tracks, event);
    if (!track || (!track->is_known && !tk_fxt_track_introduce(tracks, track, event, true)))
        return NULL;
    return keep_name(tracks, track, name) ? track : NULL;
}

tk_fxt_track_extras *tk_fxt_track_extras_of(tk_fxt_track *track)
{
    if (!track->extras)
        track->extras = calloc(1, sizeof *track->extras);
    return track->extras;
}

tk_shown_thread *tk_fxt_track_lane(tk_fxt_tracks *tracks, tk_fxt_track *track, unsigned lane)
{
    tk_fxt_track_extras *extras = tk_fxt_track_extras_of(track);
    while (extras && extras->lanes.count < lane) {
        tk_shown_thread thread = {.pid = track->shown.pid,
                                  .tid = substitute_for(tracks, tk_id_of(0))};
        tk_buffer name = {0};
        if (track->name.size)
            tk_buffer_add_str(&name, track->name);
        else
            tk_add_id(&name, tk_id_of(track->shown.tid));
        tk_buffer_printf(&name, TK_LANE_SUFFIX, (unsigned)extras->lanes.count + 1);
        write_name(tracks, &thread, false, tk_buffer_str(&name));
        if (name.failed || !TK_PUSH(extras->lanes, thread))
            extras = NULL;
        tk_buffer_free(&name);
    }
    return extras ? &extras->lanes.items[lane - 1] : NULL;
}

void tk_fxt_tracks_free(tk_fxt_tracks *tracks)
{
    for (size_t index = 0; index < tk_threads_count(&tracks->threads); index++) {
        tk_fxt_track *track = tk_threads_at(&tracks->threads, index);
        tk_lanes_free(&track->lanes);
        if (track->extras) {
            free(track->extras->lanes.items);
            free(track->extras->waiting_flows.items);
            free(track->extras);
        }
    }
    tk_threads_free(&tracks->threads);
    tk_threads_free(&tracks->processes);
    tk_arena_free(&tracks->names);
}
