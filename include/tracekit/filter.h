/*
 * Keeping part of a trace, so that what remains is valid.
 *
 *     tracekit_selection *selection = tracekit_selection_new();
 *     tracekit_selection_include(selection, TRACEKIT_PROPERTY_CATEGORY, "gpu*");
 *     tracekit_selection_set_min_duration(selection, 5000);
 *     tracekit_source *source = tracekit_filter(tracekit_read_path("in.json", NULL), selection);
 *     tracekit_selection_free(selection);
 *
 * Times are nanoseconds, and strings are copied. Every call accepts a NULL selection. The first
 * error stays, and becomes that of any filter made from the selection.
 */
#ifndef TRACEKIT_FILTER_H
#define TRACEKIT_FILTER_H

#include <stdbool.h>
#include <stdint.h>

#include "source.h"
#include "status.h"

typedef struct tracekit_selection tracekit_selection;

typedef enum tracekit_property {
    TRACEKIT_PROPERTY_CATEGORY = 0, /* any member of the event's list */
    TRACEKIT_PROPERTY_NAME = 1,
    TRACEKIT_PROPERTY_PHASE = 2,
    TRACEKIT_PROPERTY_THREAD = 3,  /* the tid, "pid:tid" or the thread's name */
    TRACEKIT_PROPERTY_PROCESS = 4, /* the pid, or the process's name or labels */
    TRACEKIT_PROPERTY_ARG = 5      /* "KEY=PATTERN", "KEY" for any value, or as in "KEY>=5" */
} tracekit_property;

typedef enum tracekit_syntax {
    TRACEKIT_SYNTAX_GLOB = 0,  /* *, ?, [...] and \ on the whole value */
    TRACEKIT_SYNTAX_FIXED = 1, /* the whole value, as it is */
    TRACEKIT_SYNTAX_REGEX = 2  /* a POSIX extended expression, found anywhere in the value */
} tracekit_syntax;

typedef enum tracekit_origin {
    TRACEKIT_ORIGIN_TRACE = 0,      /* a time as the trace gives it */
    TRACEKIT_ORIGIN_FIRST_EVENT = 1 /* a time since the first timed event */
} tracekit_origin;

/* A selection that keeps everything, or NULL if there is no memory. */
TRACEKIT_API tracekit_selection *tracekit_selection_new(void);
TRACEKIT_API void tracekit_selection_free(tracekit_selection *selection);

/* TRACEKIT_OK and "", or the first error, such as a bad pattern. */
TRACEKIT_API tracekit_status tracekit_selection_status(const tracekit_selection *selection);
TRACEKIT_API const char *tracekit_selection_message(const tracekit_selection *selection);

/* How the patterns that are added from now on are read. Default: TRACEKIT_SYNTAX_GLOB. */
TRACEKIT_API void tracekit_selection_set_syntax(tracekit_selection *selection,
                                                tracekit_syntax syntax);

/*
 * An event is included if, in some group, it matches a pattern of each property that the group
 * has. A selection starts with one group, and may have 63. Exclusions hold for all groups, and win.
 */
TRACEKIT_API void tracekit_selection_include(tracekit_selection *selection,
                                             tracekit_property property, const char *pattern);
TRACEKIT_API void tracekit_selection_exclude(tracekit_selection *selection,
                                             tracekit_property property, const char *pattern);
TRACEKIT_API void tracekit_selection_next_group(tracekit_selection *selection);

/*
 * The window, from its start up to but without its end. Any two of the three may be set; a
 * duration alone counts from the first timed event.
 */
TRACEKIT_API void tracekit_selection_set_start(tracekit_selection *selection, int64_t time,
                                               tracekit_origin origin);
TRACEKIT_API void tracekit_selection_set_end(tracekit_selection *selection, int64_t time,
                                             tracekit_origin origin);
TRACEKIT_API void tracekit_selection_set_duration(tracekit_selection *selection, int64_t duration);

/* Narrows the window to the spans whose name matches, of those that last at least `duration`. */
TRACEKIT_API void tracekit_selection_during(tracekit_selection *selection, const char *pattern);
TRACEKIT_API void tracekit_selection_set_during_min(tracekit_selection *selection,
                                                    int64_t duration);

/*
 * Narrows to the spans whose name matches and that last at least `duration`, with what they hold on
 * their threads.
 */
TRACEKIT_API void tracekit_selection_under(tracekit_selection *selection, const char *pattern);
TRACEKIT_API void tracekit_selection_set_under_min(tracekit_selection *selection, int64_t duration);

/*
 * Narrows to the GPU work that a process launched during its spans whose name matches, which
 * tracekit_selection_set_during_min limits too. What tracekit_selection_under takes stays beside
 * it.
 */
TRACEKIT_API void tracekit_selection_launched_during(tracekit_selection *selection,
                                                     const char *pattern);

/* Cuts spans to the window. Default: false, which leaves them their true times. */
TRACEKIT_API void tracekit_selection_set_clip(tracekit_selection *selection, bool clip);

/* These remove spans only. The outermost spans have depth 1; a depth of 0 sets no limit. */
TRACEKIT_API void tracekit_selection_set_min_duration(tracekit_selection *selection,
                                                      int64_t duration);
TRACEKIT_API void tracekit_selection_set_max_duration(tracekit_selection *selection,
                                                      int64_t duration);
TRACEKIT_API void tracekit_selection_set_max_depth(tracekit_selection *selection, uint64_t depth);

/*
 * Narrows to the causal chains of these source events: the events whose argument "source" is the
 * id, as the recorder writes it for tasks, and what lies within such spans on their threads.
 */
TRACEKIT_API void tracekit_selection_include_chain(tracekit_selection *selection, uint64_t source);

/* Removes the arguments, or the top-level members, whose key matches. NULL matches every key. */
TRACEKIT_API void tracekit_selection_drop_args(tracekit_selection *selection, const char *pattern);
TRACEKIT_API void tracekit_selection_drop_members(tracekit_selection *selection,
                                                  const char *pattern);

/*
 * Whether a filter that selects nothing ends in TRACEKIT_ERROR_MISSING, with a message that lists
 * the nearest values that exist. Default: false, which gives that message as a warning.
 */
TRACEKIT_API void tracekit_selection_set_must_match(tracekit_selection *selection, bool must_match);

/*
 * The selected events of `input`, which it sorts first unless its options keep the order. The
 * selection is copied; NULL, as from a failed tracekit_selection_new, makes the result NULL.
 */
TRACEKIT_API tracekit_source *tracekit_filter(tracekit_source *input,
                                              const tracekit_selection *selection);

/*
 * The events that a filter has given, and has read; top-level members are not events. Both are
 * final once it has ended, and 0 for a source that tracekit_filter did not return.
 */
TRACEKIT_API uint64_t tracekit_filter_kept(const tracekit_source *filter);
TRACEKIT_API uint64_t tracekit_filter_total(const tracekit_source *filter);

#endif
