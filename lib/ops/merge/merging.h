/*
 * A merge under way. The first pull reads the inputs, one after another, into a section each of
 * one sort, keeping their ids apart on the way. Labels and clock bases may come last in an input,
 * so process names and members wait until all is read, and the sort shifts the times as they leave
 * it. Sealed inputs go round the sort: see stream.h.
 */
#ifndef TK_OPS_MERGE_MERGING_H
#define TK_OPS_MERGE_MERGING_H

#include "model/wall_clock.h"
#include "ops/merge/ids.h"
#include "ops/merge/members.h"
#include "ops/merge/merger.h"
#include "ops/merge/processes.h"
#include "ops/merge/scheduling.h"
#include "ops/merge/sync.h"
#include "sort/interleave.h"

typedef struct tk_merging {
    tk_source source; /* whose input is the sort */
    tracekit_merger *merger;
    tk_merge_inputs inputs;
    tk_processes processes;
    tk_members members;
    tk_merge_ids ids;
    tk_scheduling scheduling;
    tk_sync_points sync_points;
    tk_wall_clock clock; /* of the current input */
    tk_arena texts;
    tk_batch batch;
    tk_source *streams[TK_MOST_INTERLEAVED]; /* owned until all is read */
    size_t stream_count;
    bool streams_all;
    tk_index index;          /* see joint_index.h */
    int64_t metadata_gained; /* the events that it adds, less those that it takes */
    size_t candidates_read;
    size_t skipped; /* that were never traces */
    tracekit_format format;
    bool input_has_events;
    bool has_timed_metadata;
    bool has_inner_times;
    bool loaded;
} tk_merging;

/* NULL for any other source, and after an error. */
tk_merging *tk_load_unread_merge(tk_source *source);

/* Where the joint index is not narrowed, nor are those of the inputs. */
void tk_follow_joint_index(tk_merging *self);

/* Adds a batch to the sort, whose error becomes the merge's. */
tracekit_status tk_merging_add(tk_merging *self, const tk_batch *batch);

/* Makes a candidate the last of the inputs, unless it is skipped. A stream takes its source. */
tracekit_status tk_merging_read(tk_merging *self, tk_candidate *candidate);

/* For a batch from the sort: shifts the records among the metadata with their inputs. */
void tk_merging_shift_metadata(const tk_merging *self, tk_batch *batch);

#endif
