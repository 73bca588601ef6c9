#include "formats/fxt/write/tracks.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "model/scheduling.h"

void tk_fxt_tracks_start_alone(tk_fxt_tracks *tracks, tk_placements *out)
{
    tracks->out = out;
    tracks->stands_alone = true;
    tracks->ids = TK_SHOWN_IDS(0, UINT32_MAX);
    tracks->layout.restarts = tracks->layout.without_time = 0;
}

void tk_fxt_tracks_start(tk_fxt_tracks *tracks, size_t slice_size)
{
    tracks->ids = TK_SHOWN_IDS(0, UINT32_MAX);
    tracks->processes = TK_THREADS_OF(uint32_t);
    tk_layout_start(&tracks->layout, (tk_data_sizes){slice_size, sizeof(tk_fxt_track), 0});
    tk_flows *flows = &tracks->layout.timeline.flows;
    flows->most_ended = TK_FXT_FLOW_SOURCES / 2;
    flows->ends_free_ids = flows->parts_fan_outs = true;
}

/* A lack of memory shows in the placements' arena. */
static uint32_t shown_id(tk_fxt_tracks *tracks, tk_id id)
{
    if (!tracks->stands_alone)
        return tk_shown_id(&tracks->ids, id, &tracks->out->arena.failed);
    /* Records that stand alone share no counter, so there the id itself picks the substitute. */
    return tk_id_is_in_range(&tracks->ids, id) ? (uint32_t)id.number
                                               : tk_substitute_id(tk_id_hash(id, 0));
}

/* Places the name that the buffer holds, and frees that. */
static bool place_name(tk_fxt_tracks *tracks, tk_shown_thread thread, tk_placed kind,
                       tk_buffer *text)
{
    tk_arena *arena = &tracks->out->arena;
    tk_str *name = text->failed ? NULL : tk_arena_take(arena, sizeof *name);
    if (name)
        *name = tk_arena_copy(arena, tk_utf8_prefix(tk_buffer_str(text), TK_FXT_MAX_STRING));
    tk_buffer_free(text);
    return name && !arena->failed &&
           (!name->size ||
            tk_place_as(tracks->out, (tk_placement){NULL, {.name = name}, thread, kind}));
}

static bool name_after_id(tk_fxt_tracks *tracks, tk_shown_thread thread, tk_placed kind, tk_id id)
{
    if (tracks->stands_alone || tk_id_is_shown(&tracks->ids, id))
        return true;
    tk_buffer name = {0};
    tk_add_id(&name, id);
    return place_name(tracks, thread, kind, &name);
}

bool tk_fxt_show_process(tk_fxt_tracks *tracks, const tk_event *event, bool is_named, uint32_t *pid)
{
    tk_id id = tk_process_id(event);
    if (tracks->stands_alone || tk_id_is_shown(&tracks->ids, id)) {
        *pid = shown_id(tracks, id);
        return true;
    }
    uint32_t *shown = tk_process_of(&tracks->processes, event);
    if (!shown)
        return false;
    bool is_new = *shown == 0;
    *pid = *shown = is_new ? shown_id(tracks, id) : *shown;
    return !is_new || is_named ||
           name_after_id(tracks, (tk_shown_thread){.pid = *pid}, TK_PLACED_HIDDEN_PROCESS_NAME, id);
}

bool tk_fxt_show_thread(tk_fxt_tracks *tracks, const tk_event *event, bool is_named,
                        tk_fxt_track *track)
{
    track->is_known = true;
    if (!tk_fxt_show_process(tracks, event, false, &track->shown.pid))
        return false;
    tk_id id = tk_thread_id(event);
    track->shown.tid = shown_id(tracks, id);
    return is_named || name_after_id(tracks, track->shown, TK_PLACED_HIDDEN_THREAD_NAME, id);
}

bool tk_fxt_show_named_thread(tk_fxt_tracks *tracks, const tk_event *metadata, bool names_lanes,
                              tk_shown_thread *shown)
{
    tk_timeline *timeline = &tracks->layout.timeline;
    tk_fxt_track *track = &(tk_fxt_track){0};
    if (!tracks->stands_alone) {
        tk_thread *thread = tk_timeline_thread(timeline, metadata, 0);
        if (!thread || (names_lanes && !tk_timeline_take_name(timeline, thread, metadata)))
            return false;
        track = TK_DATA(tk_fxt_track, thread);
    }
    bool is_shown = track->is_known || tk_fxt_show_thread(tracks, metadata, true, track);
    *shown = track->shown;
    return is_shown;
}

bool tk_fxt_show_lane(tk_fxt_tracks *tracks, tk_thread *thread, unsigned lane,
                      tk_shown_thread *shown)
{
    tk_fxt_track *track = TK_DATA(tk_fxt_track, thread);
    while (track->lanes.count < lane) {
        tk_shown_thread next = {track->shown.pid, tk_next_substitute(&tracks->ids)};
        tk_buffer name = {0};
        tk_add_lane_name(&name, &tracks->layout.timeline, thread, (unsigned)track->lanes.count + 1);
        if (!place_name(tracks, next, TK_PLACED_HIDDEN_THREAD_NAME, &name) ||
            !TK_PUSH(track->lanes, next))
            return false;
    }
    *shown = track->lanes.items[lane - 1];
    return true;
}

static bool needs_substitute(const tk_fxt_tracks *tracks, const tk_arg *id)
{
    return id && !tk_id_is_shown(&tracks->ids, tk_id_of(id->integer));
}

static void substitute_arg(tk_fxt_tracks *tracks, tk_arg *id)
{
    if (!needs_substitute(tracks, id))
        return;
    id->integer = shown_id(tracks, tk_id_of(id->integer));
    id->type = id->type == TRACEKIT_TYPE_KOID ? id->type : TRACEKIT_TYPE_INT;
}

/* A context switch or a wakeup with the ids that viewers see; NULL if it has those already. */
static const tk_event *substitute_scheduled(tk_fxt_tracks *tracks, const tk_event *event)
{
    tk_scheduled threads[TK_MOST_SCHEDULED];
    size_t count = tracks->stands_alone ? 0 : tk_scheduled_threads(event, threads);
    bool differs = count && !(tk_id_is_shown(&tracks->ids, event->pid) &&
                              tk_id_is_shown(&tracks->ids, event->tid));
    for (size_t at = 0; at < count; at++)
        differs |=
            needs_substitute(tracks, threads[at].pid) || needs_substitute(tracks, threads[at].tid);
    tk_event *shown = differs ? tk_arena_take(&tracks->out->arena, sizeof *shown) : NULL;
    if (!shown || !tk_event_detach(memcpy(shown, event, sizeof *shown), &tracks->out->arena))
        return NULL;
    shown->pid.number = shown_id(tracks, shown->pid);
    shown->tid.number = shown_id(tracks, shown->tid);
    count = tk_scheduled_threads(shown, threads);
    for (size_t at = 0; at < count; at++) {
        substitute_arg(tracks, threads[at].pid);
        substitute_arg(tracks, threads[at].tid);
    }
    return shown;
}

bool tk_fxt_place_native(tk_fxt_tracks *tracks, const tk_event *event)
{
    tk_placement placement = {
        event, {.substitute = substitute_scheduled(tracks, event)}, .kind = TK_PLACED_NATIVE};
    placement.thread.pid = shown_id(tracks, tk_process_id(event));
    placement.thread.tid = shown_id(tracks, tk_thread_id(event));
    return tk_place_as(tracks->out, placement);
}

void tk_fxt_tracks_free(tk_fxt_tracks *tracks)
{
    tk_timeline *timeline = &tracks->layout.timeline;
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++)
        free(TK_DATA(tk_fxt_track, tk_timeline_thread_at(timeline, index))->lanes.items);
    tk_timeline_free(timeline);
    tk_threads_free(&tracks->processes);
    tk_shown_ids_free(&tracks->ids);
}
