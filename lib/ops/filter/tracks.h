/* What a filter knows of each thread and process. */
#ifndef TK_OPS_FILTER_TRACKS_H
#define TK_OPS_FILTER_TRACKS_H

#include "model/threads.h"
#include "ops/cut/flows.h"
#include "ops/filter/matcher.h"

/* What threads and processes have alike. */
typedef struct tk_owner {
    tk_hits hits;      /* of its ids and labels, and of its last name */
    tk_hits id_hits;   /* the same without the name */
    bool is_known;     /* its ids have been matched */
    bool is_described; /* by metadata */
    bool has_events;   /* as a prescan or a plan found */
    bool kept;         /* some of them remain */
} tk_owner;

/* The data of a thread of the timeline, as an owner is that of a process. */
typedef struct tk_filter_track {
    tk_owner thread; /* first, so that a track is an owner too */
    tk_owner *process;
    tk_match_set seen; /* the groups that accept some event of it, whatever its thread is called */
    tk_match_set shared; /* and those that accept all of them */
    uint64_t unended;    /* its begins less its ends, as the prescan goes */
    int64_t latest_half; /* the time of its latest begin or end */
} tk_filter_track;

/* The data of a slice. */
typedef struct tk_filter_span {
    uint64_t ordinal;
    tk_match_set groups;
    tk_hits arg_hits;
    bool kept;
    bool in_chain;
    int64_t reach; /* up to which it, or a span around it, takes what it holds: see causes.h */
} tk_filter_span;

/* Failures go to the matcher's error. */
typedef struct tk_tracks {
    tk_matcher *matcher;
    tk_budget budget;
    tk_timeline timeline;
} tk_tracks;

void tk_tracks_init(tk_tracks *tracks, tk_matcher *matcher, tk_source *owner);

static inline tk_filter_track *tk_track_in(tk_thread *thread)
{
    return TK_DATA(tk_filter_track, thread);
}

tk_thread *tk_tracks_meet(tk_tracks *tracks, tk_thread *thread, const tk_event *event);

/* The event's thread, or NULL after a failure. */
TK_ALWAYS_INLINE tk_thread *tk_tracks_thread(tk_tracks *tracks, const tk_event *event)
{
    tk_thread *thread = tk_timeline_thread(&tracks->timeline, event, TK_NAMES);
    return TK_LIKELY(thread && tk_track_in(thread)->process)
               ? thread
               : tk_tracks_meet(tracks, thread, event);
}

TK_ALWAYS_INLINE tk_filter_track *tk_track_of(tk_tracks *tracks, const tk_event *event)
{
    tk_thread *thread = tk_tracks_thread(tracks, event);
    return TK_LIKELY(thread) ? tk_track_in(thread) : NULL;
}

static inline tk_match_set tk_groups_on_track(const tk_matcher *matcher,
                                              const tk_filter_track *track)
{
    return tk_groups_of(matcher, TRACEKIT_PROPERTY_THREAD, track->thread.hits) &
           tk_groups_of(matcher, TRACEKIT_PROPERTY_PROCESS, track->process->hits);
}

static inline void tk_track_keep(tk_filter_track *track)
{
    track->thread.kept = true;
    track->process->kept = true;
}

static inline void tk_track_note_event(tk_filter_track *track)
{
    track->thread.has_events = true;
    track->process->has_events = true;
}

/* Notes a begin or end. False if it is earlier than the one before it. */
static inline bool tk_track_advance(tk_filter_track *track, int64_t time)
{
    bool in_order = time >= track->latest_half;
    track->latest_half = time;
    return in_order;
}

/* Takes in a metadata event, and the name that it may give. */
void tk_tracks_learn(tk_tracks *tracks, const tk_event *metadata);

/* Forgets the spans that were open, for a new pass. */
void tk_tracks_restart(tk_tracks *tracks);

/* Works out what is `kept` from what a prescan has `seen`, where patterns alone decide. */
void tk_tracks_keep_seen(tk_tracks *tracks);

/* Whether every thread and process that has metadata is `kept`. */
bool tk_tracks_keep_all_described(const tk_tracks *tracks);

/* Whether the prescan has found that the patterns accept every event. */
bool tk_tracks_accept_all(const tk_tracks *tracks);

/*
 * Whether the thread or process that a metadata event describes remains. `regardless` asks only
 * whether the patterns allow it. Other metadata goes only with a process that they turn away.
 */
bool tk_tracks_remains(tk_tracks *tracks, const tk_event *metadata, bool regardless);

#endif
