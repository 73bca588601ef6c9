/* What a filter knows of each thread and process. */
#ifndef TK_OPS_FILTER_TRACKS_H
#define TK_OPS_FILTER_TRACKS_H

#include "model/threads.h"
#include "ops/cut/arrows.h"
#include "ops/filter/matcher.h"

/* What threads and processes have alike. */
typedef struct tk_owner {
    tk_hits hits;      /* of its ids and of every name that it is given */
    tk_str name;       /* the first, where there are patterns that it could be suggested for */
    bool is_known;     /* its ids have been matched */
    bool is_described; /* by metadata */
    bool has_events;   /* as a survey or a plan found */
    bool kept;         /* some of them remain */
} tk_owner;

typedef struct tk_filter_track {
    tk_owner thread; /* first, so that a track is an owner too */
    tk_owner *process;
    tk_verdict seen;   /* the groups that accept some event of it, whatever its thread is called */
    tk_verdict shared; /* and those that accept all of them */
    uint64_t unended;  /* its begins less its ends, as the survey goes */
    uint64_t kept_begins; /* open, kept, and outside all that `anchors` has */
    tk_anchors anchors;
    int64_t latest_half; /* the time of its latest begin or end */
} tk_filter_track;

/* Failures go to the matcher's error. */
typedef struct tk_tracks {
    tk_matcher *matcher;
    tk_threads threads;
    tk_threads processes;
    tk_arena names;
} tk_tracks;

void tk_tracks_init(tk_tracks *tracks, tk_matcher *matcher);
void tk_tracks_free(tk_tracks *tracks);

tk_filter_track *tk_tracks_meet(tk_tracks *tracks, tk_filter_track *track, const tk_event *event);

/* NULL after a failure. */
TK_ALWAYS_INLINE tk_filter_track *tk_track_of(tk_tracks *tracks, const tk_event *event)
{
    tk_filter_track *track = tk_thread_of(&tracks->threads, event);
    return TK_LIKELY(track && track->process) ? track : tk_tracks_meet(tracks, track, event);
}

static inline tk_verdict tk_verdict_on_track(const tk_matcher *matcher,
                                             const tk_filter_track *track)
{
    return tk_verdict_of(matcher, TRACEKIT_PROPERTY_THREAD, track->thread.hits) &
           tk_verdict_of(matcher, TRACEKIT_PROPERTY_PROCESS, track->process->hits);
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

/* Works out what is `kept` from what a survey has `seen`, where patterns alone decide. */
void tk_tracks_keep_seen(tk_tracks *tracks);

/* Whether every thread and process that has metadata is `kept`. */
bool tk_tracks_keep_all_described(const tk_tracks *tracks);

/* Whether the survey has found that the patterns accept every event. */
bool tk_tracks_accept_all(const tk_tracks *tracks);

/*
 * Whether the thread or process that a metadata event describes remains. `regardless` asks only
 * whether the patterns allow it. Other metadata goes only with a process that they turn away.
 */
bool tk_tracks_remains(tk_tracks *tracks, const tk_event *metadata, bool regardless);

#endif
